// Two ways to put blocks in reusable allocations. Both favor blocks early in
// `order`, and set the `locations`, by block, of those that they place.
#ifndef XLA_LITE_PACK_REUSE_PLACEMENT_H_
#define XLA_LITE_PACK_REUSE_PLACEMENT_H_

#include "xla_lite/pack/budget.h"
#include "xla_lite/pack/instance.h"
#include "xla_lite/pack/pack.h"

namespace xla_lite::pack {

// Fills `windows` one after another, each on a skyline, in nearly linear time.
void ReuseOnSkylines(const Instance& instance, absl::Span<const Window> windows,
                     absl::Span<const int32_t> order,
                     std::vector<Location>& locations, Budget& budget);

// Tries each block in every allocation, smallest first, until the budget is
// spent. It can put a block with gaps in several windows of one allocation.
void ReuseFirstFit(const Instance& instance, absl::Span<const int32_t> order,
                   std::vector<Location>& locations, Budget& budget);

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_REUSE_PLACEMENT_H_

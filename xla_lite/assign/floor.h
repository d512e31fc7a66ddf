#ifndef XLA_LITE_ASSIGN_FLOOR_H_
#define XLA_LITE_ASSIGN_FLOOR_H_

#include <cstdint>

#include "xla_lite/assign/in_place_reuse.h"

namespace xla_lite {

// The reuses without which the load would rise above its peak.
std::vector<InPlaceReuse> ReusesAtPeaks(const Buffers& buffers,
                                        const Lifetimes& lifetimes,
                                        absl::Span<const InPlaceReuse> reuses,
                                        Slot end);

// The temp bytes of one color that no packing of this order can go below: at
// the worst slot, what is live, less every reuse that could be taken there
// and less the outputs' memory. `lifetimes` are those before any reuse.
int64_t FloorOfOrder(const Buffers& buffers, const Lifetimes& lifetimes,
                     absl::Span<const InPlaceReuse> reuses, Color color,
                     Slot end);

}  // namespace xla_lite

#endif  // XLA_LITE_ASSIGN_FLOOR_H_

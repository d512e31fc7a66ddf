// Lower bounds on the height.
#ifndef XLA_LITE_PACK_FLOOR_H_
#define XLA_LITE_PACK_FLOOR_H_

#include "absl/types/span.h"
#include "xla_lite/pack/instance.h"

namespace xla_lite::pack {

struct Floor {
  int64_t height = 0;
  int32_t section = 0;  // Where the heap's load, with padding, is highest.
};

// The heap's peak load if the `candidates` for reuse could be cut up to fill
// every idle byte of the reusable allocations.
Floor FindFloor(const Instance& instance, absl::Span<const int32_t> candidates);

// A higher bound from one section: a candidate needs a window that is at least
// its size, begins no later and ends no sooner. It lets the reuse planner stop
// early where no attempt can reach FindFloor's bound.
int64_t FloorAt(const Instance& instance, absl::Span<const int32_t> candidates,
                int32_t section);

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_FLOOR_H_

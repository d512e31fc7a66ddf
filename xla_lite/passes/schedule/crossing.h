#ifndef XLA_LITE_PASSES_SCHEDULE_CROSSING_H_
#define XLA_LITE_PASSES_SCHEDULE_CROSSING_H_

#include "xla_lite/passes/schedule/load_profile.h"

namespace xla_lite {

// The profile's order with `crossings` moved to the other side of `pivot`.
//
// Connected ones move as a group. With `far` set, a group goes as far as it
// keeps its gain, which relieves the neighbouring peaks too; without, it stops
// next to the pivot.
Order Cross(const LoadProfile& profile, Node pivot, const Order& crossings,
            bool far);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_CROSSING_H_

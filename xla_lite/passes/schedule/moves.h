// The ways in which the search makes, bounds and changes an order.
#ifndef XLA_LITE_PASSES_SCHEDULE_MOVES_H_
#define XLA_LITE_PASSES_SCHEDULE_MOVES_H_

#include <cstdint>
#include <stop_token>

#include "xla_lite/passes/schedule/load_profile.h"

namespace xla_lite {

// The lowest of the given order, depth-first ones, and their eager variants. If
// `is_nested`, a depth-first order whatever its peak: lifetimes that nest pack
// better than lifetimes that cross.
LoadProfile StartingOrder(const MemoryGraph& graph, bool is_nested);

// Makes what is derived from inputs alone, such as a converted weight, just
// before its first use, unless that raises the peak. Shorter lifetimes pack
// better, and the other moves look only at the peak.
void PrepareJustInTime(LoadProfile& profile);

struct Cut {
  int64_t floor = 0;  // With each callee at its floor.
  int64_t load = 0;   // With each callee in its present order.
};

// The least load that any order can have while `pivot` runs. Its ancestors have
// run by then and its descendants have not; a minimum cut decides the rest. If
// `later` is valid, only orders that run it after the pivot count, so it must
// not be an ancestor.
//
// Takes what it spends from `steps`, and is still a floor if they run out. If
// they do not, `crossings` gets the nodes that must change sides of the pivot
// to reach that load, in the profile's order.
Cut FindCut(const LoadProfile& profile, Node pivot, Node later, int64_t& steps,
            const std::stop_token& stop, Order* crossings);

// The profile's order with `crossings` moved to the other side of `pivot`.
// Connected ones move as a group, and as far as they can without freeing less,
// which lowers the neighbouring peaks too.
Order Cross(const LoadProfile& profile, Node pivot, const Order& crossings);

// Lowers the peak by seeded random moves aimed at it, until it is down to
// `goal`, about `steps` nodes have been looked at, or a stop is requested. It
// never raises the peak.
void ImproveLocally(LoadProfile& profile, int64_t goal, int64_t steps,
                    uint64_t seed, const std::stop_token& stop);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_MOVES_H_

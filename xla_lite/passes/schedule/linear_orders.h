// Orders that take linear time to make.
#ifndef XLA_LITE_PASSES_SCHEDULE_LINEAR_ORDERS_H_
#define XLA_LITE_PASSES_SCHEDULE_LINEAR_ORDERS_H_

#include "xla_lite/passes/schedule/load_profile.h"

namespace xla_lite {

// The best of the given order, depth-first ones, and their eager variants.
LoadProfile BestStartingOrder(const MemoryGraph& graph);

// A depth-first order that owes nothing to the given one. Its lifetimes nest,
// which packs better than the same peak with lifetimes that cross.
LoadProfile NestedOrder(const MemoryGraph& graph);

// Makes what is derived from inputs alone, such as a converted weight, just
// before its first use, unless that raises the peak. It undoes the drift of
// moves that made no difference to the peak.
void PrepareJustInTime(LoadProfile& profile);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_LINEAR_ORDERS_H_

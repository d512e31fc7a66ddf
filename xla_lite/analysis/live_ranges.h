#ifndef XLA_LITE_ANALYSIS_LIVE_RANGES_H_
#define XLA_LITE_ANALYSIS_LIVE_RANGES_H_

#include "xla_lite/analysis/aliasing.h"

namespace xla_lite {

// Includes both ends. Both are kNoSlot for a value of an embedded computation.
struct LiveRange {
  bool Contains(Slot slot) const { return start <= slot && slot <= end; }

  Slot start = kNoSlot;
  Slot end = kNoSlot;
  // The instruction whose use of the value, or hold on it, sets `end`. Invalid
  // if the value lasts for the module's caller.
  InstructionId last_user;
};

// Within a buffer each range ends no later than the next begins, and the
// buffer's address is free in the holes between them.
using LiveRanges = IdVector<ValueId, LiveRange>;

LiveRanges FindLiveRanges(const Module& module, const Timeline& timeline,
                          const Dataflow& dataflow, const Aliasing& aliasing);

}  // namespace xla_lite

#endif  // XLA_LITE_ANALYSIS_LIVE_RANGES_H_

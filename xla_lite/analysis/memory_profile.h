// The bytes that a plan has in use over time.
//
// Live ranges include both ends, so an operand and the result that overwrites
// it are both live in one slot. Here each byte has one holder at a time: a
// value holds its slice from its birth until it dies or another value is born
// on any of its bytes. What is in use therefore never exceeds what is
// allocated, even under an order other than the one that the plan was made for.
#ifndef XLA_LITE_ANALYSIS_MEMORY_PROFILE_H_
#define XLA_LITE_ANALYSIS_MEMORY_PROFILE_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "xla_lite/analysis/analysis.h"
#include "xla_lite/base/groups.h"
#include "xla_lite/ir/assignment.h"

namespace xla_lite {

class MemoryProfile {
 public:
  // From `begin` up to, but not including, `end`. May be empty.
  struct Hold {
    bool Contains(Slot slot) const { return begin <= slot && slot < end; }

    Slot begin = 0;
    Slot end = 0;
  };

  struct Peak {
    Slot slot = 0;  // The first at which most is in use.
    int64_t bytes = 0;
    std::vector<ValueId> values;  // In id order.
  };

  // `assignment` has one placement per value, in id order. Both arguments must
  // outlive the profile.
  MemoryProfile(const Analysis& analysis, const Assignment& assignment);

  // A constant holds its slice throughout, and a thread-local value never.
  const Hold& HoldOf(ValueId value) const { return holds_[value]; }
  absl::Span<const ValueId> ValuesIn(AllocationId allocation) const {
    return values_in_[allocation];
  }
  Peak PeakOf(Color color) const;

 private:
  const Slice& SliceOf(ValueId value) const {
    return assignment_.placements[value.value()].slice;
  }
  void HoldConstant(absl::Span<const ValueId> values);
  void HoldInTurn(absl::Span<const ValueId> values);

  const Analysis& analysis_;
  const Assignment& assignment_;
  Groups<AllocationId, ValueId> values_in_;
  IdVector<ValueId, Hold> holds_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_ANALYSIS_MEMORY_PROFILE_H_

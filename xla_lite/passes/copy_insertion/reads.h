#ifndef XLA_LITE_PASSES_COPY_INSERTION_READS_H_
#define XLA_LITE_PASSES_COPY_INSERTION_READS_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "xla_lite/analysis/analysis.h"

namespace xla_lite {

// Slots doubled, to leave a moment between each two for control flow.
using Moment = int32_t;
inline constexpr Moment kNever = -2;

inline Moment During(Slot slot) { return 2 * slot; }
inline Moment Before(Slot slot) { return 2 * slot - 1; }

// When each value's bytes are really needed. Unlike a live range, this ignores
// aliasing, and knows that branches exclude each other.
class Reads {
 public:
  explicit Reads(const Analysis& analysis);

  Moment Last(ValueId value) const;

  // Whether some path from `moment`, which lies in `computation`, reads it.
  bool AnyAfter(ValueId value, Moment moment, ComputationId computation) const;

  // When a loop or conditional begins, which is before its callees' slots.
  Moment Entering(const Instruction& caller) const;

 private:
  void AddControlFlowReads(InstructionId id);
  void Add(absl::Span<const ValueId> values, Moment moment);
  void AddRoot(ComputationId computation);
  Moment FirstAfter(ValueId value, Moment moment) const;

  const Analysis& analysis_;
  const Module& module_;
  std::vector<std::pair<ValueId, Moment>> reads_;  // Sorted.
};

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_COPY_INSERTION_READS_H_

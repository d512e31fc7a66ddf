#include "xla_lite/passes/copy_insertion/reads.h"

#include <algorithm>
#include <limits>

#include "xla_lite/analysis/uses.h"

namespace xla_lite {

Reads::Reads(const Analysis& analysis)
    : analysis_(analysis), module_(*analysis.module) {
  const Timeline& timeline = analysis.timeline;
  // The reads inside a callee stand for those of its caller.
  const Readers readers = FindReaders(analysis, [&](InstructionId id) {
    const Opcode opcode = module_[id].opcode;
    return opcode != Opcode::kWhile && opcode != Opcode::kConditional &&
           opcode != Opcode::kCall;
  });
  for (ValueId value : readers.ids()) {
    for (InstructionId id : readers[value]) {
      reads_.emplace_back(value, During(timeline.slots[id]));
    }
  }
  for (InstructionId id : timeline.instructions) AddControlFlowReads(id);
  AddRoot(module_.entry);
  std::sort(reads_.begin(), reads_.end());
}

// A loop or a conditional reads its first operand as it begins, and each
// callee's root as that ends. A loop's state must also outlast its condition.
void Reads::AddControlFlowReads(InstructionId id) {
  const Instruction& instruction = module_[id];
  const Dataflow& dataflow = analysis_.dataflow;
  if (instruction.opcode == Opcode::kWhile ||
      instruction.opcode == Opcode::kConditional) {
    Add(dataflow.ValuesOf(instruction.operands[0]), Entering(instruction));
    for (ComputationId callee : instruction.callees) AddRoot(callee);
  }
  if (instruction.opcode == Opcode::kWhile) {
    const ComputationId condition = instruction.callees[1];
    Add(dataflow.ValuesOf(module_[condition].parameters[0]),
        Before(analysis_.timeline.spans[condition].end));
  }
}

void Reads::Add(absl::Span<const ValueId> values, Moment moment) {
  for (ValueId value : values) reads_.emplace_back(value, moment);
}

void Reads::AddRoot(ComputationId computation) {
  Add(analysis_.dataflow.ValuesOf(module_[computation].root),
      Before(analysis_.timeline.spans[computation].end));
}

Moment Reads::Entering(const Instruction& caller) const {
  const ComputationId first =
      caller.callees[caller.opcode == Opcode::kWhile ? 1 : 0];
  return Before(analysis_.timeline.spans[first].begin);
}

Moment Reads::Last(ValueId value) const {
  const auto after =
      std::upper_bound(reads_.begin(), reads_.end(),
                       std::pair(value, std::numeric_limits<Moment>::max()));
  return after != reads_.begin() && after[-1].first == value ? after[-1].second
                                                             : kNever;
}

Moment Reads::FirstAfter(ValueId value, Moment moment) const {
  const auto next =
      std::upper_bound(reads_.begin(), reads_.end(), std::pair(value, moment));
  return next != reads_.end() && next->first == value ? next->second : kNever;
}

bool Reads::AnyAfter(ValueId value, Moment moment,
                     ComputationId computation) const {
  const Timeline& timeline = analysis_.timeline;
  for (Moment next = FirstAfter(value, moment); next != kNever;) {
    const InstructionId caller = analysis_.calls[computation].caller;
    if (next <= Before(timeline.spans[computation].end)) return true;
    if (module_[caller].opcode == Opcode::kConditional) {
      next = FirstAfter(value, Before(timeline.slots[caller]));
    }
    computation = module_[caller].parent;
  }
  return false;
}

}  // namespace xla_lite

#include "xla_lite/report/model/roles.h"

namespace xla_lite {

Roles::Roles(const Analysis& analysis)
    : analysis_(analysis),
      phases_(FindPhases(analysis)),
      stacks_(FindStacks(analysis)) {
  for (const Stack& stack : stacks_) stack_in_[stack.buffer] = &stack;
  if (has_gradient()) FindResiduals();
}

// XLA may put off a step of the forward pass until the backward pass needs its
// result. That step's operands are then the ones that are kept.
void Roles::FindResiduals() {
  const Timeline& timeline = analysis_.timeline;
  std::vector<Slot> backward_before(timeline.end() + 2);
  for (Slot slot = 0; slot <= timeline.end(); ++slot) {
    const bool counts =
        slot < timeline.end() && IsInBackwardPass(phases_[slot]);
    backward_before[slot + 1] = backward_before[slot] + (counts ? 1 : 0);
  }
  const auto& buffer_of = analysis_.aliasing.buffer_of;
  std::vector<bool> feeds_backward(analysis_.aliasing.values_of.size());
  is_residual_.resize(feeds_backward.size());
  for (auto id = std::ssize(analysis_.dataflow.values); id-- > 0;) {
    const ValueId value(id);
    const LiveRange& range = analysis_.live_ranges[value];
    if (!range.last_user.valid() || range.start == kNoSlot) continue;
    const BufferId buffer = buffer_of[value];
    const Phase made_in = PhaseOf(buffer);
    const Phase read_in = PhaseOf(range.last_user);
    const auto results = analysis_.dataflow.ValuesOf(range.last_user);
    const bool feeds =
        IsInBackwardPass(read_in) ||
        (!IsControlFlow((*analysis_.module)[range.last_user].opcode) &&
         feeds_backward[buffer_of[results.back()].value()]);
    if (!feeds) continue;
    feeds_backward[buffer.value()] = true;
    const bool waits =
        made_in == Phase::kRecomputed
            ? read_in == Phase::kBackward
            : backward_before[range.end + 1] > backward_before[range.start];
    if (made_in != Phase::kBackward && waits)
      is_residual_[buffer.value()] = true;
  }
}

Phase Roles::PhaseOf(InstructionId id) const {
  const Slot slot = analysis_.timeline.slots[id];
  return has_gradient() && slot != kNoSlot ? phases_[slot] : Phase::kOutside;
}

Phase Roles::PhaseOf(BufferId buffer) const {
  const Stack* stack = StackIn(buffer);
  if (stack != nullptr) return PhaseOf(stack->loop);
  // An accumulator begins as zeros, which may have no name.
  const auto values = analysis_.aliasing.values_of[buffer];
  const Phase first = PhaseOf(analysis_[values[0]].instruction());
  return first == Phase::kOutside
             ? PhaseOf(analysis_[values.back()].instruction())
             : first;
}

const Stack* Roles::StackIn(BufferId buffer) const {
  const auto entry = stack_in_.find(buffer);
  return entry == stack_in_.end() ? nullptr : entry->second;
}

std::optional<Producer> Roles::GatherBehind(BufferId buffer) const {
  const Producer producer =
      BehindMovesAndLoops(analysis_, ProducerOf(analysis_, FirstValue(buffer)));
  const Opcode opcode = (*analysis_.module)[producer.id].opcode;
  if (opcode != Opcode::kAllGather && opcode != Opcode::kAllGatherStart) {
    return std::nullopt;
  }
  return producer;
}

ArrayRole Roles::OfTemp(BufferId buffer) const {
  const bool is_stack = StackIn(buffer) != nullptr;
  if (!is_stack && GatherBehind(buffer)) return ArrayRole::kGathered;
  if (IsResidual(buffer)) return ArrayRole::kResidual;
  if (PhaseOf(buffer) == Phase::kBackward) return ArrayRole::kGradient;
  return is_stack ? ArrayRole::kStacked : ArrayRole::kWorking;
}

}  // namespace xla_lite

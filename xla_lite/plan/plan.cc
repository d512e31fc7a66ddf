#include "xla_lite/plan/plan.h"

#include <algorithm>

#include "xla_lite/assign/buffer_assigner.h"
#include "xla_lite/assign/overwrite_rules.h"

namespace xla_lite {
namespace {

bool IsReadOnly(const Assignment& assignment, const Slice& slice) {
  if (slice.size == 0) return false;
  const Allocation& allocation = assignment.allocations[slice.allocation];
  return allocation.is_constant ||
         (allocation.is_parameter() && !allocation.is_output);
}

}  // namespace

InstructionId Plan::Translate(InstructionId original) const {
  if (translation_.empty()) return original;
  return original.valid() && original.value() < std::ssize(translation_)
             ? translation_[original]
             : InstructionId();
}

absl::StatusOr<ValueId> Plan::ValueOf(InstructionId instruction,
                                      const ShapeIndex& index) const {
  const InstructionId id = Translate(instruction);
  if (!id.valid() || id.value() >= std::ssize(module_->instructions())) {
    return absl::NotFoundError("the plan has no such instruction");
  }
  const absl::string_view name = module()[id].name;
  if (!analysis_.dataflow.HasValues(id)) {
    return Invalid(name, " has no memory: it is fused, or never runs");
  }
  const auto node = module_->shape(id).NodeAt(index);
  if (!node) return Invalid(name, " has no element ", ToString(index));
  return analysis_.dataflow.ValueAt({id, *node});
}

absl::StatusOr<Slice> Plan::SliceOf(InstructionId instruction,
                                    const ShapeIndex& index) const {
  XLA_LITE_ASSIGN_OR_RETURN(const ValueId value, ValueOf(instruction, index));
  return slice(value);
}

absl::StatusOr<LiveRange> Plan::LiveRangeOf(InstructionId instruction,
                                            const ShapeIndex& index) const {
  XLA_LITE_ASSIGN_OR_RETURN(const ValueId value, ValueOf(instruction, index));
  return analysis_.live_ranges[value];
}

absl::StatusOr<bool> Plan::SharesMemory(InstructionId a,
                                        const ShapeIndex& a_index,
                                        InstructionId b,
                                        const ShapeIndex& b_index) const {
  XLA_LITE_ASSIGN_OR_RETURN(const Slice first, SliceOf(a, a_index));
  XLA_LITE_ASSIGN_OR_RETURN(const Slice second, SliceOf(b, b_index));
  return first.Overlaps(second);
}

Bytes Plan::bytes() const {
  Bytes bytes;
  for (const Allocation& allocation : allocations()) bytes.Add(allocation);
  return bytes;
}

Bytes Plan::bytes(MemoryKind kind) const {
  return BytesIn(kind, backend(), assignment_);
}

std::map<Color, Bytes> Plan::BytesByColor() const {
  std::map<Color, Bytes> bytes;
  for (const Allocation& allocation : allocations()) {
    bytes[allocation.color].Add(allocation);
  }
  return bytes;
}

std::vector<SharingDecision> Plan::SharingOf(ValueId value) const {
  const Dataflow& dataflow = analysis_.dataflow;
  const Aliasing& aliasing = analysis_.aliasing;
  const BufferValue& result = analysis_[value];
  const Slot slot = analysis_.timeline.slots[result.instruction()];
  OverwriteRules rules(module(), target_);
  const auto decide = [&](ValueId operand) {
    const BufferId buffer = aliasing.buffer_of[operand];
    if (buffer == aliasing.buffer_of[value]) return Sharing::kMustAlias;
    if (slice(operand).Overlaps(slice(value))) return Sharing::kShared;
    if (IsReadOnly(assignment_, slice(operand))) return Sharing::kReadOnly;
    if (analysis_.live_ranges[operand].end > slot) return Sharing::kStillLive;
    if (analysis_[operand].color() != result.color()) {
      return Sharing::kColorDiffers;
    }
    const Sharing verdict = rules.JudgeAll(
        dataflow, result.position(), [&](ValueId id) { return id == operand; });
    return verdict == Sharing::kShared ? Sharing::kPlacedApart : verdict;
  };
  std::vector<SharingDecision> decisions;
  if (slot == kNoSlot || !result.IsArray()) return decisions;
  std::vector<ValueId> operands;
  const Instruction& definer = analysis_.DefinerOf(value);
  for (InstructionId operand : definer.operands) {
    for (ValueId id : ValuesRead(dataflow, definer, operand)) {
      if (analysis_[id].IsArray()) operands.push_back(id);
    }
  }
  std::sort(operands.begin(), operands.end());
  operands.erase(std::unique(operands.begin(), operands.end()), operands.end());
  decisions.reserve(operands.size());
  for (ValueId id : operands) decisions.push_back({id, decide(id)});
  return decisions;
}

std::vector<ColorProblem> Plan::PackingProblems() const {
  std::vector<ColorProblem> problems;
  const absl::StatusOr<Buffers> buffers = DescribeBuffers(analysis_, target_);
  // Only a stored plan can have outputs that ours could not.
  if (!buffers.ok()) return problems;
  const BufferAssigner assigner(analysis_, target_, *buffers);
  for (const auto& [color, heap] : assigner.heaps()) {
    ColorProblem& entry = problems.emplace_back();
    entry.color = color;
    entry.problem = heap.problem;
    for (BufferId item : heap.items) {
      entry.first_values.push_back(analysis_.aliasing.values_of[item][0]);
    }
  }
  return problems;
}

}  // namespace xla_lite

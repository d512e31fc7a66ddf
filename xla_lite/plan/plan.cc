#include "xla_lite/plan/plan.h"

#include <utility>

#include "absl/container/btree_set.h"
#include "xla_lite/analysis/uses.h"
#include "xla_lite/assign/buffer_assigner.h"
#include "xla_lite/assign/overwrite_rules.h"

namespace xla_lite {

Plan::Plan(PreparedModule prepared, PlacedOrder order)
    : prepared_(std::move(prepared)), order_(std::move(order)) {
  order_.buffers = Buffers();
  // XLA expects an order for reducers too.
  for (ComputationId id : order_.schedule.ids()) {
    if (order_.schedule[id].empty() &&
        analysis().calls[id].context == Context::kEmbedded) {
      const auto members = module()[id].instructions;
      order_.schedule[id].assign(members.begin(), members.end());
    }
  }
}

bool Plan::is_estimate() const {
  return prepared_.is_unoptimized || repairs().copies > 0 ||
         repairs().cloned_computations > 0;
}

InstructionId Plan::Translate(InstructionId original) const {
  const auto& translation = prepared_.translation;
  if (translation.empty()) return original;
  return original.valid() && original.value() < std::ssize(translation)
             ? translation[original]
             : InstructionId();
}

absl::StatusOr<ValueId> Plan::ValueOf(InstructionId instruction,
                                      const ShapeIndex& index) const {
  const InstructionId id = Translate(instruction);
  if (!id.valid() || id.value() >= std::ssize(module().instructions())) {
    return absl::NotFoundError("the plan has no such instruction");
  }
  const absl::string_view name = module()[id].name;
  if (!analysis().dataflow.HasValues(id)) {
    return Invalid(name, " has no memory: it is fused, or never runs");
  }
  const auto node = module().shape(id).NodeAt(index);
  if (!node) return Invalid(name, " has no element ", ToString(index));
  return analysis().dataflow.ValueAt({id, *node});
}

absl::StatusOr<Slice> Plan::SliceOf(InstructionId instruction,
                                    const ShapeIndex& index) const {
  XLA_LITE_ASSIGN_OR_RETURN(const ValueId value, ValueOf(instruction, index));
  return slice(value);
}

absl::StatusOr<LiveRange> Plan::LiveRangeOf(InstructionId instruction,
                                            const ShapeIndex& index) const {
  XLA_LITE_ASSIGN_OR_RETURN(const ValueId value, ValueOf(instruction, index));
  return analysis().live_ranges[value];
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
  for (const auto& [color, part] : BytesByColor()) bytes += part;
  return bytes;
}

Bytes Plan::bytes(MemoryKind kind) const {
  return BytesIn(kind, backend(), assignment());
}

std::map<Color, Bytes> Plan::BytesByColor() const {
  std::map<Color, Bytes> bytes;
  for (const Allocation& allocation : allocations()) {
    bytes[allocation.color].Add(allocation);
  }
  return bytes;
}

std::vector<SharingDecision> Plan::SharingOf(ValueId value) const {
  const Dataflow& dataflow = analysis().dataflow;
  const Aliasing& aliasing = analysis().aliasing;
  const BufferValue& result = analysis()[value];
  const Slot slot = analysis().timeline.slots[result.instruction()];
  OverwriteRules rules(module(), target());
  const auto decide = [&](ValueId operand) {
    const BufferId buffer = aliasing.buffer_of[operand];
    if (buffer == aliasing.buffer_of[value]) return Sharing::kMustAlias;
    if (slice(operand).Overlaps(slice(value))) return Sharing::kShared;
    if (slice(operand).size > 0 &&
        allocations()[slice(operand).allocation].is_read_only())
      return Sharing::kReadOnly;
    if (analysis().live_ranges[operand].end > slot) return Sharing::kStillLive;
    if (analysis()[operand].color() != result.color()) {
      return Sharing::kColorDiffers;
    }
    const Sharing verdict = rules.JudgeAll(
        dataflow, result.position(), [&](ValueId id) { return id == operand; });
    return verdict == Sharing::kShared ? Sharing::kPlacedApart : verdict;
  };
  std::vector<SharingDecision> decisions;
  if (slot == kNoSlot || !result.IsArray()) return decisions;
  absl::btree_set<ValueId> operands;
  ForEachValueRead(analysis(), result.instruction(), [&](ValueId id) {
    if (analysis()[id].IsArray()) operands.insert(id);
  });
  for (ValueId id : operands) decisions.push_back({id, decide(id)});
  return decisions;
}

std::vector<ColorProblem> Plan::PackingProblems() const {
  std::vector<ColorProblem> problems;
  const absl::StatusOr<Buffers> buffers = DescribeBuffers(analysis(), target());
  // Only a stored plan can have outputs that ours could not.
  if (!buffers.ok()) return problems;
  const BufferAssigner assigner(analysis(), target(), *buffers);
  for (const auto& [color, heap] : assigner.heaps()) {
    ColorProblem& entry =
        problems.emplace_back(ColorProblem{color, heap.problem, {}});
    for (BufferId item : heap.items) {
      entry.first_values.push_back(analysis().aliasing.values_of[item][0]);
    }
  }
  return problems;
}

}  // namespace xla_lite

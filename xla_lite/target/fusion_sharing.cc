#include "xla_lite/target/fusion_sharing.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/algorithm/container.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/target/gpu_emitter.h"

namespace xla_lite {
namespace {

constexpr int kTrackedOutputs = 64;

// An output fusion runs as a library call that accumulates into its result.
bool IsAccumulator(const Module& module, const Computation& body,
                   InstructionId parameter) {
  const Instruction& root = module[body.root];
  if (root.opcode != Opcode::kAdd || root.operands.size() != 2) return false;
  const bool is_first = root.operands[0] == parameter;
  const Opcode other = module[root.operands[is_first ? 1 : 0]].opcode;
  return (is_first || root.operands[1] == parameter) &&
         (other == Opcode::kDot || other == Opcode::kConvolution);
}

}  // namespace

void FusionSharing::Reach::Add(Reach other, uint8_t more_hazards) {
  hazards |= other.hazards | more_hazards;
  if (other.outputs == 0) return;
  if (outputs != 0 && other.first_output != first_output) {
    hazards |= kSeveralOutputs;
  }
  if (outputs == 0 || other.first_output < first_output) {
    std::swap(other.first_output, first_output);
    std::swap(other.outputs, outputs);
  }
  const int32_t shift = other.first_output - first_output;
  if (other.outputs != 0 && shift < kTrackedOutputs) {
    outputs |= other.outputs << shift;
  }
}

Sharing FusionSharing::Judge(const Instruction& fusion, int32_t result_node,
                             int operand) {
  const Computation& body = module_[fusion.callees[0]];
  if (fusion.fusion_kind == FusionKind::kOutput &&
      !IsAccumulator(module_, body, body.parameters[operand])) {
    return Sharing::kNotElementwise;
  }
  const Reach& reach = ReachOf(fusion, operand);
  const int32_t bit = result_node - reach.first_output;
  if (bit < 0 || bit >= kTrackedOutputs || (reach.outputs >> bit & 1) == 0 ||
      reach.Has(kOutOfStep) || reach.Has(kPlainOutput | kTransposedOutput)) {
    return Sharing::kNotElementwise;
  }
  return reach.Has(kEmitterDependent) ||
                 reach.Has(kSeveralOutputs | kMayRunApart)
             ? Sharing::kEmitterDependent
             : Sharing::kShared;
}

FusionSharing::Nodes FusionSharing::OutputsOf(const Instruction& fusion,
                                              int operand) {
  const Reach& reach = ReachOf(fusion, operand);
  Nodes nodes;
  for (uint64_t bits = reach.outputs; bits != 0; bits &= bits - 1) {
    nodes.push_back(reach.first_output + std::countr_zero(bits));
  }
  return nodes;
}

const FusionSharing::Reach& FusionSharing::ReachOf(const Instruction& fusion,
                                                   int operand) {
  if (summarized_ != fusion.callees[0]) Summarize(fusion);
  return ReachOf(module_[summarized_].parameters[operand]);
}

void FusionSharing::Summarize(const Instruction& fusion) {
  summarized_ = fusion.callees[0];
  const Computation& body = module_[summarized_];
  const auto members = body.instructions;
  first_ = members.front().value();
  reach_.assign(members.back().value() - first_ + 1, {});
  offsets_.clear();
  AddOutputs(fusion);

  const Opcode root = module_[body.root].opcode;
  const bool is_gpu = backend_ == Backend::kGpu;
  const bool is_gpu_multi_output = is_gpu && root == Opcode::kTuple;
  const InstructionId main_reduction = is_gpu_multi_output
                                           ? FindMainReduction(module_, fusion)
                                           : InstructionId();
  for (auto id = members.rbegin(); id != members.rend(); ++id) {
    const Instruction& fused = module_[*id];
    if (*id == body.root &&
        (root == Opcode::kTuple || (is_gpu && root == Opcode::kSort))) {
      continue;
    }
    if (is_gpu && fused.opcode == Opcode::kReduce) {
      AddReduce(*id, *id == main_reduction);
      continue;
    }
    if (is_gpu_multi_output && TryUndoConcatenation(*id)) continue;
    const Reach onward = ReachOf(*id);
    const bool may_run_apart = backend_ != Backend::kCpu &&
                               fused.opcode == Opcode::kDynamicUpdateSlice;
    for (int i = 0; i < std::ssize(fused.operands); ++i) {
      ReachOf(fused.operands[i])
          .Add(onward, (KeepsStep(fused, i, onward) ? 0 : kOutOfStep) |
                           (may_run_apart ? kMayRunApart : 0));
    }
  }
}

void FusionSharing::AddOutputs(const Instruction& fusion) {
  const InstructionId root = module_[summarized_].root;
  const Shape& shape = module_.shape(root);
  const auto operands = module_[root].operands;
  if (module_[root].opcode == Opcode::kTuple) {
    constexpr uint8_t kHazardsByOrder[] = {kPlainOutput, kMayRunApart,
                                           kMayRunApart | kTransposedOutput};
    const std::vector<LoopOrder> orders =
        backend_ == Backend::kCpu ? std::vector<LoopOrder>(reach_.size())
                                  : FindLoopOrders(module_, fusion);
    for (int i = 0; i < std::ssize(operands); ++i) {
      const LoopOrder order = orders[operands[i].value() - first_];
      ReachOf(operands[i])
          .Add(Reach::Output(shape.ElementNode(i),
                             kHazardsByOrder[static_cast<int>(order)]));
    }
  } else if (module_[root].opcode == Opcode::kSort &&
             backend_ == Backend::kGpu) {
    // A sort copies each operand to its result, and works there.
    for (int i = 0; i < std::ssize(operands); ++i) {
      const int32_t node = shape.IsTuple() ? i + 1 : 0;
      Reach& reach = ReachOf(operands[i]);
      const bool is_copied =
          module_[operands[i]].opcode == Opcode::kParameter &&
          reach.outputs == 0 && node < shape.node_count() &&
          module_.shape_id({root, node}) == module_[operands[i]].shape;
      reach.Add(Reach::Output(node), is_copied ? 0 : kOutOfStep);
    }
  } else {
    ReachOf(root).Add(Reach::Output(0));
  }
}

bool FusionSharing::KeepsStep(const Instruction& fused, int operand,
                              Reach onward) const {
  const Shape& from = module_.shape(fused.operands[operand]);
  const Shape& to = module_[fused.shape];
  const bool is_gpu = backend_ == Backend::kGpu;
  switch (fused.opcode) {
    case Opcode::kCopy:
      return backend_ == Backend::kCpu;
    case Opcode::kBitcast:
      return is_gpu && from.element_count() == to.element_count();
    case Opcode::kReshape:
      return onward.Has(kConcatenated) && from.IsRowMajor() && to.IsRowMajor();
    case Opcode::kConcatenate:  // Its only users are slices that undo it.
      return is_gpu && onward.outputs == 0 && onward.hazards == 0;
    case Opcode::kGetTupleElement:
      return module_[fused.operands[0]].opcode == Opcode::kReduce;
    case Opcode::kDynamicUpdateSlice:
      if (operand != 0) return false;
      break;
    default:
      if (!fused.info().Is(kElementwise)) return false;
  }
  return module_[fused.operands[operand]].shape == fused.shape ||
         (from.dimensions() == to.dimensions() &&
          (backend_ == Backend::kCpu ||
           from.layout().minor_to_major == to.layout().minor_to_major));
}

// A reduction's own outputs are shorter than its inputs, so they take none.
void FusionSharing::AddReduce(InstructionId reduce, bool is_main) {
  const auto operands = module_[reduce].operands;
  const uint8_t hazards =
      (ReachOf(reduce).hazards & (kOutOfStep | kEmitterDependent)) |
      (is_main ? kSeveralOutputs : kEmitterDependent);
  for (size_t i = 0; i < operands.size(); ++i) {
    ReachOf(operands[i]).hazards |=
        i < operands.size() / 2 ? hazards : uint8_t{kOutOfStep};
  }
}

// A horizontal fusion concatenates its parts and slices each back out.
bool FusionSharing::TryUndoConcatenation(InstructionId slice) {
  const Instruction& fused = module_[slice];
  if (fused.opcode != Opcode::kSlice || fused.operands.size() != 1)
    return false;
  const Instruction& whole = module_[fused.operands[0]];
  if (whole.opcode != Opcode::kConcatenate ||
      module_[whole.shape].rank() != 1) {
    return false;
  }
  std::vector<int64_t>& offsets = offsets_[fused.operands[0]];
  if (offsets.empty()) {
    offsets.push_back(0);
    for (InstructionId part : whole.operands) {
      offsets.push_back(std::min(
          offsets.back() + module_.shape(part).element_count(), kMaxBytes));
    }
  }
  const absl::StatusOr<Attributes> attributes = module_.AttributesOf(slice);
  if (!attributes.ok() || attributes->slice.size() != 1) return false;
  const auto [start, limit, stride] = attributes->slice[0];
  const auto end = absl::c_upper_bound(offsets, start);
  if (end == offsets.begin() || end == offsets.end() || end[-1] != start ||
      *end != limit || stride != 1) {
    return false;
  }
  ReachOf(whole.operands[end - offsets.begin() - 1])
      .Add(ReachOf(slice), kConcatenated | kMayRunApart);
  return true;
}

}  // namespace xla_lite

#include "xla_lite/verify/overwrites.h"

#include <algorithm>

#include "xla_lite/ir/backend_config.h"
#include "xla_lite/verify/elements.h"

namespace xla_lite::verify {
namespace {

// Which of an instruction's results a position is.
int64_t ResultNumber(const Module& module, Position result) {
  if (result.node == 0) return 0;
  return module.shape(result.instruction).ElementHolding(result.node);
}

}  // namespace

Safety OverwriteJudge::Judge(Position result, int operand,
                             int32_t operand_node) {
  if (options_.may_overwrite) {
    if (const auto answer = options_.may_overwrite(module_, result, operand)) {
      return *answer ? Safety::kSafe : Safety::kUnsafe;
    }
  }
  // TPU emitters are not public.
  const Safety otherwise =
      options_.backend == Backend::kTpu ? Safety::kNotProved : Safety::kUnsafe;
  if (operand_node != 0) return otherwise;
  const Instruction& user = module_[result.instruction];
  if (user.opcode == Opcode::kFusion) {
    return std::max(JudgeFusion(result, operand), otherwise);
  }
  if (user.opcode == Opcode::kCustomCall) {
    return std::max(JudgeLibraryCall(result, operand), otherwise);
  }
  if (!LineUp(module_.shape(user.operands[operand]), module_.shape(result))) {
    return otherwise;
  }
  switch (user.opcode) {
    case Opcode::kAllReduce:
    case Opcode::kCollectiveBroadcast:
    case Opcode::kSort:
      return operand == ResultNumber(module_, result) ? Safety::kSafe
                                                      : otherwise;
    case Opcode::kTriangularSolve:
      return operand == 1 ? Safety::kSafe : otherwise;
    case Opcode::kDynamicUpdateSlice:
      return operand == 0 ? Safety::kSafe : otherwise;
    default:
      return user.opcode == Opcode::kCopy || IsElementwise(module_, user)
                 ? Safety::kSafe
                 : otherwise;
  }
}

Safety OverwriteJudge::JudgeUpdate(Position result, int operand) {
  const Instruction& fusion = module_[result.instruction];
  if (fusion.opcode != Opcode::kFusion || !fusion.aliases().empty() ||
      options_.backend == Backend::kTpu) {
    return Safety::kSafe;
  }
  const Route& route = routes_.From(fusion, operand);
  // XLA fuses a slice into an update only if it has matched their windows.
  const bool has_other_reads =
      route.Has(kArbitrary | kRelayout | kReduced | kSpread | kSliced |
                kWindow | kSeveralOutputs);
  return has_other_reads ? Safety::kNotProved : Safety::kSafe;
}

// A cuBLASLt product may be written over the matrix that it adds.
Safety OverwriteJudge::JudgeLibraryCall(Position result, int operand) const {
  const Instruction& call = module_[result.instruction];
  if (call.custom_call_target() != "__cublas$lt$matmul" || operand != 2 ||
      ResultNumber(module_, result) != 0) {
    return Safety::kUnsafe;
  }
  const std::optional<double> beta =
      NumberInConfig(module_.origin(result.instruction).backend_config, "beta");
  if (beta == 0.0) return Safety::kUnsafe;
  return beta && LineUp(module_.shape(call.operands[2]), module_.shape(result))
             ? Safety::kSafe
             : Safety::kNotProved;
}

Safety OverwriteJudge::JudgeFusion(Position result, int operand) {
  if (options_.backend == Backend::kCpu) return JudgeCpuFusion(result, operand);
  if (options_.backend == Backend::kGpu) return JudgeGpuFusion(result, operand);
  const Safety cpu = JudgeCpuFusion(result, operand);
  const Safety gpu = JudgeGpuFusion(result, operand);
  return options_.strict ? std::min(cpu, gpu) : std::max(cpu, gpu);
}

// A CPU loop runs over logical indices, and computes all outputs at each.
Safety OverwriteJudge::JudgeCpuFusion(Position result, int operand) {
  const Instruction& fusion = module_[result.instruction];
  const Route& route = routes_.From(fusion, operand);
  const Shape& from = module_.shape(fusion.operands[operand]);
  const Shape& to = module_.shape(result);
  if (!HaveSameElementSlots(from, to) ||
      route.Has(kArbitrary | kSliced | kReduced | kSpread)) {
    return Safety::kUnsafe;
  }
  // Without a bitcast, the two layouts alone say where an element moves.
  if (!LineUp(from, to) && !route.Has(kReinterpret) &&
      ChangesLayout(from, to)) {
    return Safety::kUnsafe;
  }
  const bool is_in_step = LineUp(from, to) && !route.update_of.valid() &&
                          !route.Has(kIndexAccesses & ~kRelayout);
  return is_in_step ? Safety::kSafe : Safety::kNotProved;
}

// A GPU kernel runs over addresses, and may run over its outputs in turn.
Safety OverwriteJudge::JudgeGpuFusion(Position result, int operand) {
  const Instruction& fusion = module_[result.instruction];
  const Computation& body = module_[fusion.callees[0]];
  const Route& route = routes_.From(fusion, operand);
  const int64_t number = ResultNumber(module_, result);
  InstructionId output = body.root;
  if (module_[output].opcode == Opcode::kTuple && result.node > 0) {
    output = module_[output].operands[number];
  }
  InstructionId writer = output;
  while (module_[writer].opcode == Opcode::kBitcast) {
    writer = module_[writer].operands[0];
  }
  // Triton may load whole rows before it stores any.
  const bool spreads_unsafely =
      route.Has(kSpread) && fusion.fusion_kind != FusionKind::kCustom;
  const bool reads_elsewhere =
      route.Has(kArbitrary | kRelayout | kSliced) || spreads_unsafely ||
      (route.Has(kWindow) &&
       module_[writer].opcode != Opcode::kDynamicUpdateSlice);
  const bool has_two_orders =
      route.Has(kAfterTranspose) && route.Has(kBesideTranspose);
  const bool sorts_another =
      route.Has(kSorted | kScattered) && output == body.root &&
      (route.output != number || route.Has(kSeveralOutputs));
  if (!HaveSameElementSlots(module_.shape(fusion.operands[operand]),
                            module_.shape(result)) ||
      reads_elsewhere || has_two_orders || sorts_another) {
    return Safety::kUnsafe;
  }
  const bool is_open =
      route.Has(kUnclear | kSpread | kWindow | kScattered) ||
      route.update_of.valid() ||
      (route.Has(kSeveralOutputs) && route.Has(kOwnOrder)) ||
      (route.Has(kSeveralOutputs) ? !Reaches(body.parameters[operand], output)
                                  : route.output != number);
  return is_open ? Safety::kNotProved : Safety::kSafe;
}

bool OverwriteJudge::Reaches(InstructionId from, InstructionId to) {
  visited_.resize(module_.instructions().size());
  queue_.assign(1, to);
  for (size_t i = 0; i < queue_.size() && !visited_[from]; ++i) {
    for (InstructionId operand : module_[queue_[i]].operands) {
      if (operand < from || visited_[operand]) continue;
      visited_[operand] = true;
      queue_.push_back(operand);
    }
  }
  const bool reaches = from == to || visited_[from];
  for (InstructionId id : queue_) visited_[id] = false;
  return reaches;
}

}  // namespace xla_lite::verify

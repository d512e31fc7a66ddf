#include "xla_lite/assign/overwrite_rules.h"

#include <utility>
#include "xla_lite/ir/backend_config.h"

namespace xla_lite {
namespace {

// The caller's rule is asked about every result for this many operands.
constexpr int kMaxAskedOperands = 256;

}  // namespace

OverwriteRules::Nodes OverwriteRules::Candidates(InstructionId id,
                                                 int operand) {
  const Instruction& instruction = module_[id];
  const int32_t count = module_[instruction.shape].node_count();
  if (count == 1) return {0};
  Nodes nodes;
  if (target_.may_overwrite && operand < kMaxAskedOperands) {
    for (int32_t node = 0; node < count; ++node) nodes.push_back(node);
  } else if (instruction.info().overwrites == Overwrites::kByBody) {
    return fusions_.OutputsOf(instruction, operand);
  } else if (instruction.info().overwrites == Overwrites::kByLibrary) {
    nodes.push_back(1);
  } else if (operand + 1 < count) {
    nodes.push_back(operand + 1);
  }
  return nodes;
}

Sharing OverwriteRules::Judge(Position result, int operand) {
  const Instruction& instruction = module_[result.instruction];
  if (target_.may_overwrite) {
    if (const auto answer = target_.may_overwrite(module_, result, operand)) {
      return *answer ? Sharing::kShared : Sharing::kCallerRefused;
    }
  }
  if (instruction.opcode == Opcode::kCopy) return Sharing::kCopy;
  if (!ShapesLineUp(instruction, module_.shape_id(result),
                    module_[instruction.operands[operand]].shape)) {
    return Sharing::kShapeDiffers;
  }
  bool allowed = false;
  switch (instruction.info().overwrites) {
    case Overwrites::kNothing:
      break;
    case Overwrites::kAny:
      allowed = result.node == 0;
      break;
    case Overwrites::kSecond:
      allowed = operand == 1;
      break;
    case Overwrites::kMatching:
      allowed = operand == std::max(result.node - 1, 0);
      break;
    case Overwrites::kMatchingOnGpu:
      allowed = target_.backend == Backend::kGpu &&
                operand == std::max(result.node - 1, 0);
      break;
    case Overwrites::kByLibrary:
      allowed = IsGpuLibraryAccumulator(result, operand);
      break;
    case Overwrites::kByBody:
      return fusions_.Judge(instruction, result.node, operand);
  }
  return allowed ? Sharing::kShared : Sharing::kNotElementwise;
}

bool OverwriteRules::ShapesLineUp(const Instruction& instruction,
                                  ShapeId result, ShapeId operand) const {
  const Shape& to = module_[result];
  const Shape& from = module_[operand];
  if (!to.IsArray() || !from.IsArray()) return false;
  if (result == operand) return true;
  // GPU fusions address elements by their linear index.
  return target_.backend == Backend::kGpu &&
         instruction.opcode == Opcode::kFusion &&
         to.element_count() == from.element_count() &&
         to.byte_size() == from.byte_size() &&
         to.element_bits() == from.element_bits();
}

// cuBLASLt and hipBLASLt compute alpha * A * B + beta * C, and may do so over
// C. With a beta of 0, operand 2 is something else. Result 1 is a workspace.
bool OverwriteRules::IsGpuLibraryAccumulator(Position result,
                                             int operand) const {
  return target_.backend == Backend::kGpu && operand == 2 && result.node <= 1 &&
         module_[result.instruction].custom_call_target() ==
             "__cublas$lt$matmul" &&
         NumberInConfig(module_.origin(result.instruction).backend_config,
                        "beta")
                 .value_or(0) != 0;
}

}  // namespace xla_lite

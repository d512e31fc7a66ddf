#ifndef XLA_LITE_ASSIGN_OVERWRITE_RULES_H_
#define XLA_LITE_ASSIGN_OVERWRITE_RULES_H_

#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "xla_lite/analysis/analysis.h"
#include "xla_lite/assign/target.h"
#include "xla_lite/target/fusion_sharing.h"
#include "xla_lite/target/sharing.h"

namespace xla_lite {

// Decides whether an instruction still computes the right result when that is
// written over an operand. Lifetimes are the caller's concern. It keeps the
// summary of the last fusion, so ask about one instruction at a time.
class OverwriteRules {
 public:
  OverwriteRules(const Module& module, const Target& target)
      : module_(module), target_(target), fusions_(module, target.backend) {}

  // kShared, or the reason against it.
  Sharing Judge(Position result, int operand);

  // The same for every operand of the instruction that holds a value for which
  // `is_overwritten` is true.
  template <typename Predicate>
  Sharing JudgeAll(const Dataflow& dataflow, Position result,
                   const Predicate& is_overwritten) {
    const auto operands = module_[result.instruction].operands;
    for (int operand = 0; operand < std::ssize(operands); ++operand) {
      for (ValueId value : dataflow.ValuesOf(operands[operand])) {
        if (!is_overwritten(value)) continue;
        const Sharing verdict = Judge(result, operand);
        if (verdict != Sharing::kShared) return verdict;
      }
    }
    return Sharing::kShared;
  }

  // The nodes of an instruction's result that are worth judging against an
  // operand. They are few, so a wide instruction does not cost the square of
  // its width.
  using Nodes = FusionSharing::Nodes;
  Nodes Candidates(InstructionId id, int operand);

  // False if Judge() refuses everything for this instruction.
  bool MayOverwriteAnything(const Instruction& instruction) const {
    if (instruction.info().overwrites != Overwrites::kNothing) return true;
    return target_.may_overwrite && (instruction.info().flow == Flow::kDefine ||
                                     instruction.opcode == Opcode::kCopy);
  }

 private:
  bool ShapesLineUp(const Instruction& instruction, ShapeId result,
                    ShapeId operand) const;
  bool IsGpuLibraryAccumulator(Position result, int operand) const;

  const Module& module_;
  const Target& target_;
  FusionSharing fusions_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_ASSIGN_OVERWRITE_RULES_H_

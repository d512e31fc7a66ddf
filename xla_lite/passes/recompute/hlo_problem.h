// A sequential computation as a Problem, and a solution as edits to it.
//
// Parameters, constants and views (bitcasts, tuples and their elements) are not
// steps. A view is placed, or cloned, where a run first needs it.
#ifndef XLA_LITE_PASSES_RECOMPUTE_HLO_PROBLEM_H_
#define XLA_LITE_PASSES_RECOMPUTE_HLO_PROBLEM_H_

#include <vector>

#include "xla_lite/analysis/cost.h"
#include "xla_lite/assign/overwrite_rules.h"
#include "xla_lite/ir/rewriter.h"
#include "xla_lite/passes/recompute/problem.h"

namespace xla_lite::recompute {

struct HloProblem {
  Problem problem;
  IdVector<StepId, InstructionId> instructions;
  // For each step that runs callees, the array that stands for their own temp.
  std::vector<ArrayId> callee_temps;
};

inline bool IsView(Opcode opcode) {
  return opcode == Opcode::kBitcast || opcode == Opcode::kTuple ||
         opcode == Opcode::kGetTupleElement;
}

class HloProblems {
 public:
  // The arguments must outlive this.
  HloProblems(const Analysis& analysis, const Schedule& schedule,
              const Target& target);

  // The sizes of callee_temps are left at 0.
  HloProblem Build(ComputationId id);

 private:
  class Builder;
  struct Edge {
    InstructionId before;
    InstructionId after;
    bool binds_repeats = false;
  };

  const Analysis& analysis_;
  const Schedule& schedule_;
  const Target& target_;
  CostModel costs_;
  OverwriteRules rules_;
  IdVector<ComputationId, std::vector<Edge>> edges_;
  IdVector<InstructionId, bool> has_control_edges_;
};

// Puts the computation in the order of `sequence`, with a clone for each
// repeat.
void Apply(const Module& module, ComputationId id, const HloProblem& problem,
           const Sequence& sequence, Rewriter& rewriter);

}  // namespace xla_lite::recompute

#endif  // XLA_LITE_PASSES_RECOMPUTE_HLO_PROBLEM_H_

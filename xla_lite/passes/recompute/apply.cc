// Writes a solution into the module.
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/passes/recompute/hlo_problem.h"

namespace xla_lite::recompute {
namespace {

class Applier {
 public:
  Applier(const Module& module, ComputationId id, const HloProblem& problem,
          Rewriter& rewriter)
      : module_(module),
        id_(id),
        rewriter_(rewriter),
        steps_(problem.instructions.begin(), problem.instructions.end()) {
    for (InstructionId member : module[id].instructions)
      rewriter.Remove(member);
    for (InstructionId parameter : module[id].parameters) {
      if (!steps_.contains(parameter)) Run(parameter);
    }
  }

  // Appends one run of an instruction, after the views that it needs.
  InstructionId Run(InstructionId id) {
    std::vector<InstructionId> operands;
    for (InstructionId operand : module_[id].operands)
      operands.push_back(Latest(operand));
    return Append(id, std::move(operands));
  }

  // What holds the latest results behind `id`. Views nest without limit, so
  // this keeps its own stack.
  InstructionId Latest(InstructionId id) {
    std::vector<InstructionId> stack = {id};
    while (!stack.empty()) {
      const InstructionId view = stack.back();
      if (IsCurrent(view)) {
        stack.pop_back();
        continue;
      }
      std::vector<InstructionId> operands;
      for (InstructionId operand : module_[view].operands) {
        IsCurrent(operand) ? operands.push_back(placed_[operand].id)
                           : stack.push_back(operand);
      }
      if (stack.back() != view) continue;
      const Placed& last = placed_[view];
      if (!last.id.valid() || last.operands != operands)
        Append(view, std::move(operands));
      placed_[view].repeats_seen = repeats_;
    }
    return placed_[id].id;
  }

 private:
  struct Placed {
    InstructionId id;
    std::vector<InstructionId> operands;
    int64_t repeats_seen = -1;  // A view may be stale after any repeat.
  };

  bool IsCurrent(InstructionId id) {
    return steps_.contains(id) || placed_[id].repeats_seen == repeats_;
  }

  InstructionId Append(InstructionId id, std::vector<InstructionId> operands) {
    const Rewriter::Place end{id_, {}};
    Placed& placed = placed_[id];
    if (placed.id.valid()) {
      placed.id = rewriter_.Clone(end, id);
      if (steps_.contains(id)) ++repeats_;
    } else {
      rewriter_.Restore(end, id);
      placed.id = id;
    }
    for (int i = 0; i < std::ssize(operands); ++i) {
      if (rewriter_[placed.id].operands[i] != operands[i])
        rewriter_.SetOperand(placed.id, i, operands[i]);
    }
    placed.operands = std::move(operands);
    return placed.id;
  }

  const Module& module_;
  const ComputationId id_;
  Rewriter& rewriter_;
  const absl::flat_hash_set<InstructionId> steps_;
  absl::flat_hash_map<InstructionId, Placed> placed_;
  int64_t repeats_ = 0;
};

}  // namespace

void Apply(const Module& module, ComputationId id, const HloProblem& problem,
           const Sequence& sequence, Rewriter& rewriter) {
  Applier applier(module, id, problem, rewriter);
  for (StepId step : sequence) applier.Run(problem.instructions[step]);
  rewriter.SetRoot(applier.Latest(module[id].root));
}

}  // namespace xla_lite::recompute

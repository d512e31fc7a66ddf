// Chooses repeats and an order for a whole module.
//
//   hlo_problem, apply    from a computation to a Problem, and back
//   problem               steps and arrays; how a sequence is measured
//   cuts, keep_or_repeat  a first solution, from minimum cuts
//   anneal, slots         moves that improve it
//   lower_bound           the extra time that no solution goes below
#ifndef XLA_LITE_PASSES_RECOMPUTE_RECOMPUTE_H_
#define XLA_LITE_PASSES_RECOMPUTE_RECOMPUTE_H_

#include <cstdint>
#include <map>
#include <stop_token>

#include "absl/status/statusor.h"
#include "xla_lite/passes/recompute/cuts.h"
#include "xla_lite/passes/recompute/hlo_problem.h"

namespace xla_lite::recompute {

class Recomputer {
 public:
  // The first three must outlive this.
  Recomputer(const Analysis& analysis, const Schedule& schedule,
             const Target& target, int effort, std::stop_token stop);

  // Looks for the least extra time at which at most `bytes` of device temp are
  // live at once. Returns the peak that it reached. A later call goes on from
  // the earlier one's solution, with fewer moves.
  int64_t FitTo(int64_t bytes);

  // Makes the next FitTo() start the entry from cuts again.
  void Restart() { parts_.at(module_.entry).is_resumed = false; }

  absl::StatusOr<Rewritten> Rewrite() const;

  // Calls `visit(instruction, extra_runs)` for what is repeated.
  void ForEachRepeat(
      absl::FunctionRef<void(InstructionId, int64_t)> visit) const;

  // Counts only the entry's own arrays, and so holds whatever its callees do.
  double LeastExtraSeconds(int64_t bytes) const;

 private:
  struct Part {
    HloProblem hlo;
    PricedSolution best;
    uint32_t searches = 0;
    bool is_resumed = false;
  };

  void Build(HloProblems& problems, ComputationId id);
  void UpdateCalleeTemps(Part& part);
  absl::Span<const ComputationId> CalleesOf(const Part& part,
                                            ArrayId temp) const;
  void Search(Part& part, int64_t bytes);
  void Fit(ComputationId id, int64_t bytes);

  const Module& module_;
  const Schedule& schedule_;
  const int effort_;
  const std::stop_token stop_;
  std::map<ComputationId, Part> parts_;
};

}  // namespace xla_lite::recompute

#endif  // XLA_LITE_PASSES_RECOMPUTE_RECOMPUTE_H_

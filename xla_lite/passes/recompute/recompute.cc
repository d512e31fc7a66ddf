#include "xla_lite/passes/recompute/recompute.h"

#include <algorithm>
#include <utility>

#include "xla_lite/ir/async.h"
#include "xla_lite/passes/recompute/anneal.h"

namespace xla_lite::recompute {

Recomputer::Recomputer(const Analysis& analysis, const Schedule& schedule,
                       const Target& target, int effort, std::stop_token stop)
    : module_(*analysis.module),
      schedule_(schedule),
      effort_(effort),
      stop_(std::move(stop)) {
  HloProblems problems(analysis, schedule, target);
  Build(problems, module_.entry);
}

// This and Fit() recurse over calls only, whose depth is limited.
void Recomputer::Build(HloProblems& problems, ComputationId id) {
  Part& part = parts_[id];
  part.hlo = problems.Build(id);
  for (ArrayId temp : part.hlo.callee_temps) {
    for (ComputationId callee : CalleesOf(part, temp)) Build(problems, callee);
  }
  part.best.solution = WithoutRepeats(part.hlo.problem);
  UpdateCalleeTemps(part);
}

absl::Span<const ComputationId> Recomputer::CalleesOf(const Part& part,
                                                      ArrayId temp) const {
  return CalleesRunBy(
      module_, part.hlo.instructions[part.hlo.problem.arrays[temp].producer]);
}

void Recomputer::UpdateCalleeTemps(Part& part) {
  for (ArrayId temp : part.hlo.callee_temps) {
    int64_t& size = part.hlo.problem.arrays[temp].size = 0;
    for (ComputationId callee : CalleesOf(part, temp)) {
      size = std::max(size, parts_.at(callee).best.solution.peak);
    }
  }
  part.best.solution = Measure(part.hlo.problem, part.best.solution.sequence);
}

void Recomputer::Search(Part& part, int64_t bytes) {
  constexpr int64_t kMovesPerStep = 60;
  constexpr int64_t kMinMoves = 5'000;
  constexpr int64_t kMaxMoves = 1'000'000;
  const Problem& problem = part.hlo.problem;
  const bool is_resumed = std::exchange(part.is_resumed, true);
  ++part.searches;
  // Small problems are searched longer for their size, but tiny ones need not
  // be.
  const int64_t steps = std::ssize(problem.steps);
  const int64_t moves =
      effort_ *
      std::clamp(kMovesPerStep * steps,
                 std::min(kMovesPerStep * steps * steps / 2, kMinMoves),
                 kMaxMoves);
  if (!is_resumed) part.best = CutToBudget(problem, bytes, stop_);
  part.best = Anneal(problem, bytes, std::move(part.best),
                     {.moves = is_resumed ? moves / 4 : moves,
                      .seed = part.searches,
                      .is_resumed = is_resumed,
                      .stop = stop_});
}

// A repeat in a loop costs its time at every step, so callees give way only
// where their caller cannot.
void Recomputer::Fit(ComputationId id, int64_t bytes) {
  Part& part = parts_.at(id);
  Search(part, bytes);
  const Solution& solution = part.best.solution;
  if (solution.peak <= bytes) return;
  IdVector<StepId, int64_t> loads(part.hlo.problem.steps.size());
  for (size_t run = 0; run < solution.sequence.size(); ++run) {
    loads[solution.sequence[run]] = solution.loads[run];
  }
  bool has_shrunk = false;
  for (ArrayId temp : part.hlo.callee_temps) {
    const Array& array = part.hlo.problem.arrays[temp];
    const int64_t room =
        std::max<int64_t>(bytes - loads[array.producer] + array.size, 0);
    for (ComputationId callee : CalleesOf(part, temp)) {
      const int64_t before = parts_.at(callee).best.solution.peak;
      if (before <= room || stop_.stop_requested()) continue;
      Fit(callee, room);
      has_shrunk |= parts_.at(callee).best.solution.peak < before;
    }
  }
  UpdateCalleeTemps(part);
  if (has_shrunk) Search(part, bytes);
}

int64_t Recomputer::FitTo(int64_t bytes) {
  Fit(module_.entry, bytes);
  return parts_.at(module_.entry).best.solution.peak;
}

absl::StatusOr<Rewritten> Recomputer::Rewrite() const {
  Rewriter rewriter(module_, schedule_);
  for (const auto& [id, part] : parts_) {
    if (part.searches > 0)
      Apply(module_, id, part.hlo, part.best.solution.sequence, rewriter);
  }
  return std::move(rewriter).Finish();
}

void Recomputer::ForEachRepeat(
    absl::FunctionRef<void(InstructionId, int64_t)> visit) const {
  for (const auto& [id, part] : parts_) {
    IdVector<StepId, int64_t> runs(part.hlo.problem.steps.size());
    for (StepId step : part.best.solution.sequence) ++runs[step];
    for (StepId step : runs.ids()) {
      if (runs[step] > 1) visit(part.hlo.instructions[step], runs[step] - 1);
    }
  }
}

double Recomputer::LeastExtraSeconds(int64_t bytes) const {
  const HloProblem& entry = parts_.at(module_.entry).hlo;
  Problem problem = entry.problem;
  for (ArrayId temp : entry.callee_temps) problem.arrays[temp].size = 0;
  return recompute::LeastExtraSeconds(problem, bytes, stop_);
}

}  // namespace xla_lite::recompute

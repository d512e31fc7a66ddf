#include "xla_lite/passes/recompute/keep_or_repeat.h"

#include <algorithm>
#include <limits>

#include "xla_lite/passes/schedule/closure.h"

namespace xla_lite::recompute {

// As a closure: a repeat costs its time and requires its operands to be needed.
// A needed array costs its weight, and is refunded if its step is repeated.
Cut KeepOrRepeat(const Problem& problem, const Moment& moment, double price,
                 const std::stop_token& stop) {
  using Vertex = ClosureSolver::Vertex;
  ClosureSolver solver;
  const auto add = [&](int64_t cost) {
    const Vertex vertex = solver.AddVertex();
    solver.CostOf(vertex) = cost;
    return vertex;
  };
  double all = 1;
  for (int64_t weight : moment.weights) all += static_cast<double>(weight);
  Cut cut{.repeats = IdVector<StepId, bool>(problem.steps.size())};
  IdVector<ArrayId, Vertex> needs(problem.arrays.size());
  IdVector<StepId, Vertex> repeats(problem.steps.size());
  // Backwards, so that steps which nothing could need are left out.
  for (auto index = std::ssize(problem.steps); index-- > 0;) {
    const StepId id(index);
    if (!moment.has_run[id]) continue;
    const Step& step = problem.steps[id];
    for (ArrayId array : step.results) {
      if (moment.is_needed[array]) cut.bytes += moment.weights[array];
      if (!moment.may_repeat[id] ||
          (!moment.is_needed[array] && !needs[array].valid())) {
        continue;
      }
      if (!repeats[id].valid()) {
        repeats[id] = add(
            static_cast<int64_t>(std::min(moment.seconds[id] / price, all)));
      }
      const Vertex refund = add(-moment.weights[array]);
      solver.Require(refund, repeats[id]);
      if (needs[array].valid()) solver.Require(refund, needs[array]);
    }
    if (!repeats[id].valid()) continue;
    for (const Read& read : step.reads) {
      if (moment.is_needed[read.array]) continue;
      Vertex& need = needs[read.array];
      if (!need.valid()) need = add(moment.weights[read.array]);
      solver.Require(repeats[id], need);
    }
  }
  int64_t steps = std::numeric_limits<int64_t>::max();
  cut.bytes += solver.Solve(steps, stop);
  if (!solver.is_exact()) return cut;
  IdVector<Vertex, bool> chosen(solver.size());
  solver.Choose(chosen);
  for (StepId id : problem.steps.ids()) {
    cut.repeats[id] = repeats[id].valid() && chosen[repeats[id]];
  }
  return cut;
}

}  // namespace xla_lite::recompute

// When a step first runs, in any order, its ancestors have run and its
// descendants have not. What these need of those is then kept or made again.
// For any price, the cheapest such choice, less the price of the budget, is no
// more than the extra time of a solution.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "absl/algorithm/container.h"
#include "xla_lite/passes/recompute/cuts.h"
#include "xla_lite/passes/recompute/keep_or_repeat.h"

namespace xla_lite::recompute {
namespace {

Moment FirstRunOf(const Problem& problem, StepId middle) {
  Moment moment(problem);
  moment.has_run[middle] = true;
  for (auto index = middle.value(); index >= 0; --index) {
    const StepId id(index);
    if (!moment.has_run[id]) continue;
    const Step& step = problem.steps[id];
    moment.may_repeat[id] = step.may_repeat && id != middle;
    moment.seconds[id] = step.seconds;
    for (const Read& read : step.reads) {
      moment.has_run[problem.arrays[read.array].producer] = true;
    }
    for (ArrayId array : step.results) {
      if (!problem.arrays[array].is_alias)
        moment.weights[array] = problem.arrays[array].size;
    }
  }
  IdVector<StepId, bool> follows(problem.steps.size());
  follows[middle] = true;
  for (auto index = middle.value() + 1; index < std::ssize(problem.steps);
       ++index) {
    const auto& reads = problem.steps[StepId(index)].reads;
    if (absl::c_none_of(reads, [&](const Read& read) {
          return follows[problem.arrays[read.array].producer];
        })) {
      continue;
    }
    follows[StepId(index)] = true;
    for (const Read& read : reads) moment.is_needed[read.array] = true;
  }
  return moment;
}

// Takes the step's own arrays out of the choice, and returns their bytes.
int64_t TakeArraysInUse(const Problem& problem, StepId id, Moment& moment) {
  int64_t bytes = 0;
  for (ArrayId array : problem.steps[id].results) {
    bytes += std::exchange(moment.weights[array], 0);
  }
  for (const Read& read : problem.steps[id].reads) {
    if (!read.may_overwrite)
      bytes += std::exchange(moment.weights[read.array], 0);
  }
  return bytes;
}

int64_t BytesWithoutRepeats(const Problem& problem, StepId id) {
  Moment moment = FirstRunOf(problem, id);
  int64_t bytes = TakeArraysInUse(problem, id, moment);
  for (ArrayId array : problem.arrays.ids()) {
    if (moment.is_needed[array]) bytes += moment.weights[array];
  }
  return bytes;
}

double BoundAt(const Problem& problem, StepId id, int64_t budget,
               const std::stop_token& stop) {
  constexpr int kPrices = 14;
  Moment moment = FirstRunOf(problem, id);
  const int64_t room = budget - TakeArraysInUse(problem, id, moment);
  const auto excess_at = [&](double price) {
    return static_cast<double>(
        KeepOrRepeat(problem, moment, price, stop).bytes - room);
  };
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (excess_at(kInfinity) > 0) return kInfinity;

  // The bound is concave in the price, so a golden section search finds its
  // top.
  const double unit =
      TotalSeconds(problem) / static_cast<double>(std::max<int64_t>(
                                  BytesWithoutRepeats(problem, id), 1));
  if (unit <= 0) return 0;
  const auto bound_at = [&](double exponent) {
    const double price = unit * std::exp2(exponent);
    return price * excess_at(price);
  };
  constexpr double kShare = 0.618;
  double near = -10;
  double far = 8;
  double inner = near + kShare * (far - near);
  double best = bound_at(inner);
  for (int i = 0; i < kPrices; ++i) {
    const double other = near + kShare * (inner - near);
    const double bound = bound_at(other);
    if (bound > best) {
      far = std::exchange(inner, other);
      best = bound;
    } else {
      near = std::exchange(far, other);
    }
  }
  return std::max(best, 0.0);
}

}  // namespace

double LeastExtraSeconds(const Problem& problem, int64_t budget,
                         const std::stop_token& stop) {
  // Any step gives a bound. The best lie near the peak, with all on one side or
  // the other.
  constexpr ptrdiff_t kCandidates = 32;
  constexpr ptrdiff_t kTried = 2;
  const Solution start = WithoutRepeats(problem);
  Sequence steps = start.sequence;
  std::ranges::stable_sort(steps, std::greater(),
                           [&](StepId id) { return start.loads[id.value()]; });
  std::vector<std::pair<int64_t, StepId>> candidates;
  for (ptrdiff_t i = 0; i < std::min(kCandidates, std::ssize(steps)); ++i) {
    candidates.emplace_back(BytesWithoutRepeats(problem, steps[i]), steps[i]);
  }
  absl::c_sort(candidates, std::greater());
  double bound = 0;
  for (ptrdiff_t i = 0; i < std::min(kTried, std::ssize(candidates)); ++i) {
    if (candidates[i].first <= budget) break;
    bound =
        std::max(bound, BoundAt(problem, candidates[i].second, budget, stop));
  }
  return bound;
}

}  // namespace xla_lite::recompute

#include "xla_lite/passes/recompute/cuts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/algorithm/container.h"
#include "xla_lite/passes/recompute/keep_or_repeat.h"

namespace xla_lite::recompute {
namespace {

// The moment just after run number `last`.
Moment MomentAfter(const Problem& problem, const Sequence& sequence,
                   size_t last) {
  Moment moment(problem);
  IdVector<StepId, bool> is_read(problem.steps.size());
  for (size_t run = 0; run <= last; ++run) {
    const Step& step = problem.steps[sequence[run]];
    moment.has_run[sequence[run]] = true;
    moment.may_repeat[sequence[run]] = step.may_repeat && run < last;
    is_read[sequence[run]] = false;
    for (const Read& read : step.reads)
      is_read[problem.arrays[read.array].producer] = true;
    // Of equal arrays, the earliest is absent longest if it is dropped. This
    // also makes equal layers give way one by one as the price rises.
    const double weight =
        1.25 - 0.25 * static_cast<double>(run) / static_cast<double>(last + 1);
    for (ArrayId id : step.results) {
      moment.weights[id] = static_cast<int64_t>(
          weight * static_cast<double>(problem.arrays[id].size));
    }
  }
  for (StepId id : problem.steps.ids()) {
    const Step& step = problem.steps[id];
    // A step that nothing has read yet is only put off.
    const bool is_moved = !is_read[id] && step.precedences.empty();
    moment.seconds[id] = is_moved ? 0 : step.seconds;
    for (const Precedence& precedence : step.precedences) {
      if (precedence.binds_repeats && precedence.before == id &&
          moment.has_run[precedence.after]) {
        moment.may_repeat[id] = false;
      }
    }
  }
  for (size_t run = sequence.size(); --run > last;) {
    const Step& step = problem.steps[sequence[run]];
    for (ArrayId id : step.results) moment.is_needed[id] = false;
    for (const Read& read : step.reads) moment.is_needed[read.array] = true;
  }
  return moment;
}

// Runs each of `repeats` once more after `last`, as late as it can.
Sequence WithRepeats(const Problem& problem, const Sequence& sequence,
                     size_t last, IdVector<StepId, bool> repeats) {
  Sequence result(sequence.begin(),
                  sequence.begin() + static_cast<ptrdiff_t>(last) + 1);
  std::vector<std::pair<StepId, bool>>
      stack;  // And whether its operands are ready.
  for (size_t run = last + 1; run < sequence.size(); ++run) {
    repeats[sequence[run]] = true;
    stack.emplace_back(sequence[run], false);
    while (!stack.empty()) {
      const auto [id, is_ready] = stack.back();
      stack.pop_back();
      if (is_ready) result.push_back(id);
      if (is_ready || !repeats[id]) continue;
      repeats[id] = false;
      stack.emplace_back(id, true);
      const Step& step = problem.steps[id];
      for (const Read& read : step.reads) {
        stack.emplace_back(problem.arrays[read.array].producer, false);
      }
      for (const Precedence& precedence : step.precedences) {
        if (precedence.binds_repeats)
          stack.emplace_back(precedence.before, false);
      }
    }
  }
  return result;
}

// Lowering one peak may uncover another, or make one among the repeats.
Solution CutAtPrice(const Problem& problem, const Solution& start,
                    int64_t budget, double price, const std::stop_token& stop) {
  constexpr int kMaxPeaks = 8;
  Solution best = start;
  Solution now = start;
  for (int round = 0; round < kMaxPeaks && now.peak > budget; ++round) {
    const auto last =
        static_cast<size_t>(absl::c_max_element(now.loads) - now.loads.begin());
    Cut cut = KeepOrRepeat(problem, MomentAfter(problem, now.sequence, last),
                           price, stop);
    Solution next = Measure(problem, WithRepeats(problem, now.sequence, last,
                                                 std::move(cut.repeats)));
    if (next.sequence == now.sequence || next.peak > now.peak) break;
    now = std::move(next);
    if (now.IsBetterThan(best, budget)) best = now;
  }
  return best;
}

}  // namespace

PricedSolution CutToBudget(const Problem& problem, int64_t budget,
                           const std::stop_token& stop) {
  constexpr int kHalvings = 6;
  const Solution start = WithoutRepeats(problem);
  // At this price, all of the peak is worth running everything twice.
  const double unit = TotalSeconds(problem) /
                      static_cast<double>(std::max<int64_t>(start.peak, 1));
  PricedSolution best{start, unit};
  if (start.peak <= budget || unit <= 0) return best;
  const auto fits_at = [&](double price) {
    Solution solution = CutAtPrice(problem, start, budget, price, stop);
    const bool fits = solution.peak <= budget;
    if (solution.IsBetterThan(best.solution, budget))
      best = {std::move(solution), price};
    return fits;
  };
  double high = unit / 64;
  while (!fits_at(high)) {
    high *= 2;
    if (high > unit * 16) return best;
  }
  double low = high / 2;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = std::sqrt(low * high);
    (fits_at(middle) ? high : low) = middle;
  }
  return best;
}

}  // namespace xla_lite::recompute

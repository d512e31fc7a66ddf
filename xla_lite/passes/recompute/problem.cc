#include "xla_lite/passes/recompute/problem.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"

namespace xla_lite::recompute {

bool Solution::IsBetterThan(const Solution& other, int64_t budget) const {
  return std::pair(std::max(peak, budget), extra_seconds) <
         std::pair(std::max(other.peak, budget), other.extra_seconds);
}

Solution Measure(const Problem& problem, const Sequence& sequence) {
  IdVector<StepId, int32_t> runs_left(problem.steps.size());
  for (StepId id : sequence) ++runs_left[id];
  std::vector<bool> has_run(problem.steps.size());
  std::vector<bool> is_live(problem.arrays.size());
  Solution solution;
  int64_t load = 0;
  for (auto run = sequence.rbegin(); run != sequence.rend(); ++run) {
    const Step& step = problem.steps[*run];
    const auto is_read = [&](ArrayId id) -> bool {
      return is_live[id.value()];
    };
    const bool is_first = --runs_left[*run] == 0;
    const bool must_stay =
        is_first && (!has_run[run->value()] || !step.precedences.empty());
    if (!must_stay && absl::c_none_of(step.results, is_read)) continue;
    if (has_run[run->value()]) solution.extra_seconds += step.seconds;
    has_run[run->value()] = true;

    int64_t only_writing = 0;
    int64_t only_reading = 0;
    int64_t results = 0;
    for (ArrayId id : step.results) {
      const Array& array = problem.arrays[id];
      if (is_read(id)) load -= array.size;
      is_live[id.value()] = false;
      (array.overwrites ? only_writing : results) += array.size;
    }
    for (const auto [id, may_overwrite] : step.reads) {
      if (is_read(id)) continue;
      is_live[id.value()] = true;
      load += problem.arrays[id].size;
      if (may_overwrite) only_reading += problem.arrays[id].size;
    }
    solution.sequence.push_back(*run);
    solution.loads.push_back(load + results +
                             std::max<int64_t>(only_writing - only_reading, 0));
    solution.peak = std::max(solution.peak, solution.loads.back());
  }
  absl::c_reverse(solution.sequence);
  absl::c_reverse(solution.loads);
  return solution;
}

double TotalSeconds(const Problem& problem) {
  double seconds = 0;
  for (const Step& step : problem.steps) seconds += step.seconds;
  return seconds;
}

Solution WithoutRepeats(const Problem& problem) {
  Sequence sequence;
  sequence.reserve(problem.steps.size());
  for (StepId id : problem.steps.ids()) sequence.push_back(id);
  return Measure(problem, sequence);
}

}  // namespace xla_lite::recompute

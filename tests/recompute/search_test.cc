#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <random>

#include "gtest/gtest.h"
#include "xla_lite/passes/recompute/anneal.h"
#include "xla_lite/passes/recompute/slots.h"

namespace xla_lite::recompute {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

// A forward chain, and a backward one that reads some of it. Step i makes array
// i.
Problem RandomProblem(uint32_t seed, int steps) {
  std::mt19937 random(seed);
  Problem problem;
  for (int i = 0; i < steps; ++i) {
    Step step{.results = {ArrayId(i)},
              .seconds = static_cast<double>(1 + random() % 9),
              .may_repeat = random() % 8 != 0};
    for (int j = 0; j < i; ++j) {
      const bool mirrors = i + j == steps - 1;
      if (random() % 10 < (j == i - 1 || mirrors ? 9U : 1U))
        step.reads.push_back({ArrayId(j)});
    }
    problem.arrays.Add({.producer = problem.steps.Add(step),
                        .size = 1000 * static_cast<int64_t>(1 + random() % 9)});
  }
  return problem;
}

// The least extra time over all orders and repeats: a shortest path through the
// states (steps that have run, arrays in memory).
double Optimum(const Problem& problem, int64_t budget) {
  const auto count = static_cast<int>(problem.steps.size());
  std::vector<bool> is_settled(size_t{1} << (2 * count));
  using Entry = std::pair<double, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  queue.emplace(0, 0);
  while (!queue.empty()) {
    const auto [seconds, state] = queue.top();
    queue.pop();
    if (is_settled[state]) continue;
    is_settled[state] = true;
    if (state >> count == (1 << count) - 1) return seconds;
    int64_t load = 0;
    for (int i = 0; i < count; ++i)
      load += (state >> i & 1) * problem.arrays[ArrayId(i)].size;
    for (int i = 0; i < count; ++i) {
      const Step& step = problem.steps[StepId(i)];
      const bool has_run = (state >> (count + i) & 1) != 0;
      if ((state >> i & 1) != 0) {
        queue.emplace(seconds, state & ~(1 << i));
      } else if ((step.may_repeat || !has_run) &&
                 load + problem.arrays[ArrayId(i)].size <= budget &&
                 std::ranges::all_of(
                     step.reads, [state = state](const Read& read) {
                       return (state >> read.array.value() & 1) != 0;
                     })) {
        queue.emplace(seconds + (has_run ? step.seconds : 0),
                      state | 1 << i | 1 << (count + i));
      }
    }
  }
  return kNever;
}

void ExpectLegal(const Problem& problem, const Sequence& sequence) {
  IdVector<StepId, int> runs(problem.steps.size());
  for (StepId id : sequence) {
    for (const Read& read : problem.steps[id].reads) {
      EXPECT_GT(runs[problem.arrays[read.array].producer], 0);
    }
    for (const Precedence& edge : problem.steps[id].precedences) {
      if (edge.after == id) {
        EXPECT_GT(runs[edge.before], 0);
      } else if (edge.binds_repeats) {
        EXPECT_EQ(runs[edge.after], 0);
      }
    }
    EXPECT_TRUE(++runs[id] == 1 || problem.steps[id].may_repeat);
  }
  EXPECT_EQ(std::ranges::count(runs, 0), 0);
}

Solution Solve(const Problem& problem, int64_t budget) {
  return Anneal(problem, budget, CutToBudget(problem, budget), {.moves = 5000})
      .solution;
}

TEST(Search, IsNearTheOptimumAndTheBoundIsNeverAboveIt) {
  int need_repeats = 0;
  int missed = 0;
  int bounded = 0;
  double ratios = 0;
  for (uint32_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = RandomProblem(seed, 8);
    const int64_t budget =
        WithoutRepeats(problem).peak * (75 + seed % 20) / 100;
    const double optimum = Optimum(problem, budget);
    const double bound = LeastExtraSeconds(problem, budget);
    EXPECT_LE(bound, optimum);
    if (optimum == kNever || optimum == 0) continue;
    ++need_repeats;
    bounded += bound > 0 ? 1 : 0;
    const Solution solution = Solve(problem, budget);
    ExpectLegal(problem, solution.sequence);
    if (solution.peak > budget) {
      ++missed;
      continue;
    }
    EXPECT_GE(solution.extra_seconds, optimum);
    ratios += solution.extra_seconds / optimum;
  }
  EXPECT_GE(need_repeats, 50);
  EXPECT_GE(bounded, need_repeats / 2);
  EXPECT_LE(missed, need_repeats / 20);
  EXPECT_LE(ratios / (need_repeats - missed), 1.05);
}

TEST(Search, KeepsPrecedences) {
  int with_repeats = 0;
  for (uint32_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Problem problem = RandomProblem(seed, 16);
    std::mt19937 random(seed);
    for (int i = 0; i < 6; ++i) {
      const StepId before(static_cast<int64_t>(random() % 8));
      const StepId after(before.value() + 1 +
                         static_cast<int64_t>(random() % 8));
      problem.AddPrecedence({before, after, i % 2 == 0});
    }
    const int64_t budget = WithoutRepeats(problem).peak * 3 / 4;
    ExpectLegal(problem, CutToBudget(problem, budget).solution.sequence);
    const Solution solution = Solve(problem, budget);
    ExpectLegal(problem, solution.sequence);
    with_repeats += solution.extra_seconds > 0 ? 1 : 0;
  }
  EXPECT_GE(with_repeats, 30);
}

TEST(Slots, AgreeWithMeasuringAfresh) {
  int changes = 0;
  for (uint32_t seed = 0; seed < 30; ++seed) {
    Problem problem = RandomProblem(seed, 12);
    std::mt19937 random(seed);
    for (Step& step : problem.steps) {
      for (Read& read : step.reads) read.may_overwrite = random() % 3 == 0;
      problem.arrays[step.results[0]].overwrites = random() % 2 == 0;
    }
    Slots slots(problem, WithoutRepeats(problem).sequence, 1000);
    for (int move = 0; move < 200; ++move) {
      const auto slot = static_cast<Slots::Slot>(random() % slots.size());
      slots.At(slot).valid()
          ? slots.Remove(slot)
          : slots.Add(StepId(static_cast<int64_t>(random() % 12)), slot);
      slots.load().Refresh();
      const Solution fresh = Measure(problem, slots.ToSequence());
      if (fresh.sequence != slots.ToSequence()) {
        slots.Rollback();
        continue;
      }
      slots.Commit();
      changes += fresh.extra_seconds > 0 ? 1 : 0;
      ASSERT_EQ(slots.load().peak(), fresh.peak) << seed;
      ASSERT_NEAR(slots.extra_seconds(), fresh.extra_seconds, 1e-9);
      ASSERT_GE(slots.load().soft_peak() + 1e-6,
                static_cast<double>(fresh.peak));
    }
  }
  EXPECT_GE(changes, 500);
}

}  // namespace
}  // namespace xla_lite::recompute

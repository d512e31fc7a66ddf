#include "xla_lite/pack/exact/search.h"

#include <algorithm>
#include <bit>

namespace xla_lite::pack {
namespace {

// Easy instances are solved soonest by short, independent runs. After this many
// come longer runs, most of them guided by the fullest partial packing.
constexpr uint64_t kOpeningRuns = 30;

// The search at the goal starts with steps for about a hundred runs, and then
// gets a share of the descent's.
constexpr int64_t kFirstGoalStepsPerBlockPair = 200;
constexpr int64_t kDescentStepsPerGoalStep = 8;

// 1, 1, 2, 1, 1, 2, 4, ... for `run` = 1, 2, 3, ...
int64_t Luby(uint64_t run) {
  while (!std::has_single_bit(run + 1)) run -= std::bit_floor(run) - 1;
  return static_cast<int64_t>((run + 1) / 2);
}

int64_t DeadEndsAllowed(uint64_t run) {
  return run <= kOpeningRuns ? 100 * Luby(run)
                             : std::max<int64_t>(500, 16 * Luby(run));
}

}  // namespace

SearchResult Search::Run(int64_t capacity, Budget& budget) {
  const int64_t dead_ends = DeadEndsAllowed(++runs_);
  brancher_.Restart(random_, runs_ > kOpeningRuns && random_.Below(4) > 0);
  SearchResult result = RunBottomUp(capacity, dead_ends, budget);
  budget.Spend(state_.TakeSteps());
  if (!result.refuted || !instance_.has_partial_gaps) return result;
  return SearchDisjunctively(instance_, conflicts_, capacity, dead_ends,
                             budget);
}

SearchResult Search::RunBottomUp(int64_t capacity, int64_t dead_ends,
                                 Budget& budget) {
  constexpr int64_t kStepsPerChoice = 100;
  if (!state_.Reset(capacity)) return {.capacity = capacity, .refuted = true};
  Region region = brancher_.FirstRegion();
  while (dead_ends > 0 && !budget.exhausted()) {
    budget.Spend(state_.TakeSteps() + kStepsPerChoice +
                 int64_t{2} * (region.last - region.first));
    int32_t block = brancher_.Choose(region);
    if (state_.Place(block, region)) {
      if (state_.unplaced() == 0) return {capacity, state_.offsets()};
      region = brancher_.NextRegion(region, instance_.blocks[block]);
      continue;
    }
    brancher_.NoteProgress();
    do {
      --dead_ends;
      brancher_.NoteDeadEnd();
      block = state_.Backjump(region);
      if (block < 0) return {.capacity = capacity, .refuted = true};
    } while (!state_.Defer(block, region));
  }
  return {capacity};
}

CapacitySearch::CapacitySearch(const Instance& instance, uint64_t seed)
    : instance_(instance),
      conflicts_(instance),
      seed_(seed),
      at_goal_(instance, conflicts_, seed),
      goal_steps_left_(kFirstGoalStepsPerBlockPair * instance.count() *
                       instance.count()) {}

SearchResult CapacitySearch::Run(const Goal& goal, int64_t height,
                                 Budget& budget) {
  const int64_t before = budget.spent();
  if (goal.minimize && goal_steps_left_ <= 0) {
    SearchResult result = Descend(goal.height, height, budget);
    goal_steps_left_ += (budget.spent() - before) / kDescentStepsPerGoalStep;
    return result;
  }
  SearchResult result = at_goal_.Run(goal.height, budget);
  if (result.refuted) goal_steps_left_ = 0;
  goal_steps_left_ -= budget.spent() - before;
  return result;
}

SearchResult CapacitySearch::Descend(int64_t goal, int64_t height,
                                     Budget& budget) {
  if (restarts_left_ == 0 || capacity_ < goal || capacity_ >= height) {
    if (stride_ < instance_.granularity) {
      stride_ = std::max((height - goal) / 4, instance_.granularity);
      restart_limit_ *= 2;
    }
    stride_ = std::min(stride_, (height - goal + 1) / 2);
    capacity_ = height - stride_;
    restarts_left_ = restart_limit_;
    // The weights and the guide from one capacity mislead a search at another.
    descent_.emplace(instance_, conflicts_, ++seed_);
  }
  SearchResult result = descent_->Run(capacity_, budget);
  if (!result.offsets && !result.refuted && --restarts_left_ == 0) stride_ /= 2;
  return result;
}

}  // namespace xla_lite::pack

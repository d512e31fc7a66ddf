// The exact search: restarts at one capacity, and the choice of capacities.
#ifndef XLA_LITE_PACK_EXACT_SEARCH_H_
#define XLA_LITE_PACK_EXACT_SEARCH_H_

#include "xla_lite/pack/budget.h"
#include "xla_lite/pack/exact/branching.h"

namespace xla_lite::pack {

struct Goal {
  int64_t height;  // Any packing within it will do.
  bool minimize;   // Whether a lower packing that misses `height` is of use.
};

// A run finds offsets, proves that there are none, or gives up.
struct SearchResult {
  int64_t capacity;
  std::optional<Offsets> offsets = std::nullopt;
  bool refuted = false;
};

class Search {
 public:
  Search(const Instance& instance, const Conflicts& conflicts, uint64_t seed)
      : instance_(instance),
        conflicts_(conflicts),
        state_(instance, conflicts),
        brancher_(instance, state_),
        random_(seed) {}

  // One run from scratch, with new priorities and a limit on dead ends. The
  // limits follow Luby's unbounded sequence, so repeated runs are complete.
  SearchResult Run(int64_t capacity, Budget& budget);

 private:
  SearchResult RunBottomUp(int64_t capacity, int64_t dead_ends, Budget& budget);

  const Instance& instance_;
  const Conflicts& conflicts_;
  SearchState state_;
  Brancher brancher_;
  Random random_;
  uint64_t runs_ = 0;
};

// Blocks with partial gaps can hook into each other: one lies above the other
// at one time and below it at another. No bottom-up search finds that, so this
// slower, complete one checks the capacities that were refuted.
SearchResult SearchDisjunctively(const Instance& instance,
                                 const Conflicts& conflicts, int64_t capacity,
                                 int64_t dead_ends, Budget& budget);

// Two searches take turns. One aims at the goal, which is often feasible and
// prunes best. The other, the descent, aims between the goal and the best
// height known, and moves nearer to that height while it fails.
class CapacitySearch {
 public:
  CapacitySearch(const Instance& instance, uint64_t seed);

  // One run at a capacity from the goal up to, but not including, `height`.
  SearchResult Run(const Goal& goal, int64_t height, Budget& budget);

 private:
  SearchResult Descend(int64_t goal, int64_t height, Budget& budget);

  const Instance& instance_;
  Conflicts conflicts_;
  uint64_t seed_;
  Search at_goal_;
  int64_t goal_steps_left_;  // Until the descent has a turn.

  std::optional<Search> descent_;
  int64_t capacity_ = 0;
  int64_t stride_ = kUnbounded;  // From the best height down to the capacity.
  int64_t restart_limit_ = 100;  // At one capacity.
  int64_t restarts_left_ = 0;
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_EXACT_SEARCH_H_

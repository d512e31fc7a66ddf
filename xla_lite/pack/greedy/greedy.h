// Runs the greedy packers, one pass at a time.
#ifndef XLA_LITE_PACK_GREEDY_GREEDY_H_
#define XLA_LITE_PACK_GREEDY_GREEDY_H_

#include "xla_lite/pack/budget.h"
#include "xla_lite/pack/instance.h"
#include "xla_lite/pack/random.h"

namespace xla_lite::pack {

class Greedy {
 public:
  Greedy(const Instance& instance, uint64_t seed)
      : instance_(instance), random_(seed) {}

  // Runs the next pass, and returns its packing if that is below `to_beat`. The
  // first pass always runs to its end, whatever the budget.
  std::optional<Offsets> Next(int64_t to_beat, int64_t target, Budget& budget);

  // Whether every listed pass has run. Later ones repeat the best priorities,
  // raising those of the blocks that ended furthest above `target`. That is for
  // instances too large for the exact search.
  bool tried_all() const;

 private:
  const Instance& instance_;
  size_t next_pass_ = 0;
  std::vector<double> priorities_;  // By block.
  Random random_;
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_GREEDY_GREEDY_H_

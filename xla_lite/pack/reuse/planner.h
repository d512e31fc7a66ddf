// Chooses the blocks that go in reusable allocations, so that the load left to
// the heap has a low peak.
#ifndef XLA_LITE_PACK_REUSE_PLANNER_H_
#define XLA_LITE_PACK_REUSE_PLANNER_H_

#include "xla_lite/pack/budget.h"
#include "xla_lite/pack/instance.h"
#include "xla_lite/pack/pack.h"
#include "xla_lite/pack/random.h"

namespace xla_lite::pack {

struct Reuse {
  std::vector<Location> locations;  // By block; no offsets in the heap yet.
  int64_t peak = 0;                 // Of the heap's load, with padding.
};

class ReusePlanner {
 public:
  ReusePlanner(const Instance& instance, uint64_t seed);

  // Makes another attempt, which may also raise the floor.
  Reuse Next(Budget& budget);

  // Whether any block fits in any reusable allocation.
  bool has_choices() const { return !candidates_.empty(); }
  int64_t floor() const { return floor_; }
  int attempts() const { return attempts_; }

 private:
  std::vector<int32_t> Order();
  void CountPeak(int32_t section);

  const Instance& instance_;
  std::vector<int32_t> candidates_;  // The blocks that fit, by falling size.
  std::vector<int32_t> peaks_;    // By block: the peaks so far in its lifetime.
  std::vector<int32_t> bounded_;  // The sections that FloorAt has seen.
  int64_t floor_ = 0;
  int attempts_ = 0;
  Random random_;
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_REUSE_PLANNER_H_

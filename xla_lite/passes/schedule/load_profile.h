#ifndef XLA_LITE_PASSES_SCHEDULE_LOAD_PROFILE_H_
#define XLA_LITE_PASSES_SCHEDULE_LOAD_PROFILE_H_

#include <cstdint>
#include <limits>
#include <vector>

#include "xla_lite/passes/schedule/memory_graph.h"

namespace xla_lite {

// An order and the load at each of its steps. A change to a window of the order
// is judged in time proportional to that window.
class LoadProfile {
 public:
  static constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

  LoadProfile(const MemoryGraph& graph, const Order& order);

  // Computes the loads if `window`, a valid rearrangement of the nodes from
  // step `first` on, took their place. Gives up at a load above `limit`.
  bool Try(int32_t first, absl::Span<const Node> window, int64_t limit);
  absl::Span<const int64_t> tried_loads() const { return tried_loads_; }
  // Makes the last Try(), which must have had these arguments and succeeded.
  void Commit(int32_t first, absl::Span<const Node> window);

  const MemoryGraph& graph() const { return *graph_; }
  const Order& order() const { return order_; }
  absl::Span<const int64_t> loads() const { return loads_; }
  int32_t StepOf(Node node) const { return steps_[node]; }
  // The step of an item's last user; past the end if it has none.
  int32_t LastStepOf(ItemId item) const { return last_steps_[item]; }
  int32_t PeakStep() const;
  int64_t Peak() const { return loads_[PeakStep()]; }

 private:
  const MemoryGraph* graph_;
  Order order_;
  IdVector<Node, int32_t> steps_;
  IdVector<ItemId, int32_t> last_steps_;
  std::vector<int64_t> loads_;
  std::vector<int64_t> resident_;  // After each step.
  std::vector<int64_t> tried_loads_;
  std::vector<int64_t> tried_resident_;
  IdVector<ItemId, uint32_t> freed_in_try_;
  uint32_t tries_ = 0;
};

// A soft maximum, summed over `loads`: 1 for a load at `peak`, and about 1/e
// for each `softness` below it. It falls when one of many equal peaks does,
// which the maximum would not show.
double Pressure(absl::Span<const int64_t> loads, int64_t peak,
                int64_t softness);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_LOAD_PROFILE_H_

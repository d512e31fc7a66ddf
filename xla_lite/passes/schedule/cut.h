#ifndef XLA_LITE_PASSES_SCHEDULE_CUT_H_
#define XLA_LITE_PASSES_SCHEDULE_CUT_H_

#include <cstdint>
#include <stop_token>
#include <utility>

#include "xla_lite/passes/schedule/closure.h"
#include "xla_lite/passes/schedule/load_profile.h"

namespace xla_lite {

// The least load that any order can have while one node runs. Its ancestors
// have run by then and its descendants have not; a minimum cut decides the
// rest. That load is a floor for the peak of every order.
class CutFinder {
 public:
  struct Cut {
    int64_t floor = 0;  // With each callee at its floor.
    int64_t load = 0;   // With each callee in its present order.
  };

  CutFinder(const MemoryGraph& graph, std::stop_token stop)
      : graph_(graph), stop_(std::move(stop)) {}

  // Takes what it spends from `steps`, and is still a floor if they run out.
  // With a `later`, which must not be an ancestor of the pivot, only the orders
  // that run it after the pivot count.
  Cut Find(Node pivot, int64_t& steps, Node later = {});

  // The nodes that change sides of the pivot, in the profile's order, if that
  // is to reach the last cut found. None if the steps ran out.
  Order Crossings(const LoadProfile& profile);

 private:
  using Vertex = ClosureSolver::Vertex;
  enum class Side : uint8_t { kOpen, kBefore, kAfter };

  void FindSides(Node later);
  // Returns what the item costs whatever the cut.
  int64_t AddItem(ItemId item);
  // Lists those that the pivot could be the last to use; returns their bytes.
  int64_t OverwritableOperands();
  bool IsOverwritten(ItemId item) const;

  const MemoryGraph& graph_;
  std::stop_token stop_;
  Node pivot_;
  IdVector<Node, Side> sides_;
  IdVector<Node, Vertex> vertices_;
  std::vector<ItemId> overwritable_;
  bool cut_decides_overwrites_ = false;
  ClosureSolver solver_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_CUT_H_

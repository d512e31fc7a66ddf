#include "xla_lite/passes/schedule/search.h"

#include <algorithm>

#include "xla_lite/base/parallel.h"
#include "xla_lite/passes/schedule/crossing.h"
#include "xla_lite/passes/schedule/cut.h"
#include "xla_lite/passes/schedule/linear_orders.h"
#include "xla_lite/passes/schedule/local_search.h"
#include "xla_lite/passes/schedule/pressure.h"

namespace xla_lite {
namespace {

// A peak within this part of the goal has met it: packing loses as much.
constexpr int64_t kCloseEnough = 2048;
// Local searches that run side by side. Fixed, so that the result does not
// depend on the machine.
constexpr int kLanes = 2;

// Alternates two kinds of move. A minimum cut at the peak shows how low that
// step can get, which raises the floor, and what must cross it to get there.
// Where that is no help, random local moves take over.
class Search {
 public:
  Search(const MemoryGraph& graph, const SearchOptions& options)
      : graph_(graph),
        options_(options),
        profile_(options.starts_nested ? NestedOrder(graph)
                                       : BestStartingOrder(graph)),
        cuts_(graph, options.stop),
        steps_(options.steps),
        least_loads_(graph.size(), LoadProfile::kNoLimit),
        goal_(options.free_bytes),
        floor_(graph.arriving) {}

  SearchResult Run(absl::FunctionRef<void(double)> progress) && {
    const int64_t all_steps = steps_;
    int64_t local_steps = 16 * graph_.size();
    while (steps_ > 0 && !IsDone()) {
      if (CutAtPeak()) continue;
      RaiseFloor(local_steps);
      if (IsDone()) break;
      SearchLocally(std::clamp<int64_t>(steps_, 0, local_steps));
      local_steps += local_steps / 2;
      progress(1 - static_cast<double>(std::max<int64_t>(steps_, 0)) /
                       static_cast<double>(all_steps));
    }
    if (options_.starts_nested) PrepareJustInTime(profile_);
    return {profile_.order(), profile_.Peak(), floor_};
  }

 private:
  bool IsDone() const {
    const int64_t slack = (goal_ - options_.free_bytes) / kCloseEnough;
    return profile_.Peak() <= goal_ + slack / options_.effort ||
           options_.stop.stop_requested();
  }

  int64_t CutAt(Node pivot) {
    const CutFinder::Cut cut = cuts_.Find(pivot, steps_);
    floor_ = std::max(floor_, cut.floor);
    goal_ = std::max(goal_, cut.load);
    return least_loads_[pivot] = cut.load;
  }

  // The node at the peak may be a bystander, so others are cut too. One that
  // has been seen at a low load cannot give a high floor.
  void RaiseFloor(int64_t steps) {
    std::vector<std::pair<int64_t, Node>> candidates;
    for (Node node : least_loads_.ids()) {
      int64_t& least = least_loads_[node];
      least = std::min(least, profile_.loads()[profile_.StepOf(node)]);
      const MemoryGraph::Step& step = graph_.steps[node];
      // Large results are the likelier cause.
      if (least > goal_ && (step.produced > 0 || step.transient != 0)) {
        candidates.emplace_back(least + step.produced / 8, node);
      }
    }
    std::make_heap(candidates.begin(), candidates.end());
    steps_ -= graph_.size();
    const int64_t until = std::max<int64_t>(steps_ - steps, 0);
    while (!candidates.empty() && steps_ > until) {
      const Node node = candidates.front().second;
      std::pop_heap(candidates.begin(), candidates.end());
      candidates.pop_back();
      if (least_loads_[node] <= goal_) continue;
      CutAt(node);
      if (IsDone()) return;
    }
  }

  // Returns whether the order improved.
  bool CutAtPeak() {
    const int32_t step = profile_.PeakStep();
    const int64_t peak = profile_.loads()[step];
    const Node pivot = profile_.order()[step];
    if (CutAt(pivot) >= peak || IsDone()) return false;
    const Order crossings = cuts_.Crossings(profile_);
    if (crossings.empty()) return false;
    const Pressure pressure(peak, (peak - goal_) / 4);
    const double before = pressure(profile_.loads());
    for (const bool far : {true, false}) {
      const Order order = Cross(profile_, pivot, crossings, far);
      steps_ -= graph_.size();
      if (profile_.Try(0, order, peak) &&
          pressure(profile_.tried_loads()) < before) {
        profile_.Commit(0, order);
        return true;
      }
    }
    CutPair(pivot, crossings);
    return false;
  }

  // A cut may owe its low load to running a rival first, such as the other of
  // two backward passes, that is no cheaper to run first. One of the two does.
  void CutPair(Node pivot, const Order& crossings) {
    Node rival;
    int64_t most = 0;
    for (Node node : crossings) {
      int64_t bytes = 0;
      for (const MemoryGraph::Use& use : graph_.uses[node]) bytes += use.size;
      if (bytes > most && profile_.StepOf(node) > profile_.StepOf(pivot)) {
        most = bytes;
        rival = node;
      }
    }
    if (!rival.valid()) return;
    const CutFinder::Cut first = cuts_.Find(pivot, steps_, rival);
    if (first.load <= goal_) return;
    const CutFinder::Cut second = cuts_.Find(rival, steps_, pivot);
    floor_ = std::max(floor_, std::min(first.floor, second.floor));
    goal_ = std::max(goal_, std::min(first.load, second.load));
  }

  void SearchLocally(int64_t steps) {
    std::vector<LoadProfile> lanes(kLanes, profile_);
    constexpr int64_t kWorthAThread = 100'000;
    ParallelFor(kLanes, steps < kWorthAThread ? 1 : options_.threads,
                [&](size_t lane) {
                  ImproveLocally(lanes[lane], goal_, steps / kLanes,
                                 seed_ + lane, options_.stop);
                });
    seed_ += kLanes;
    steps_ -= steps;
    profile_ = *std::min_element(
        lanes.begin(), lanes.end(),
        [](const auto& a, const auto& b) { return a.Peak() < b.Peak(); });
  }

  const MemoryGraph& graph_;
  const SearchOptions& options_;
  LoadProfile profile_;
  CutFinder cuts_;
  int64_t steps_;
  IdVector<Node, int64_t> least_loads_;  // The lowest known for each node.
  // No peak below this is possible, or of any use, while callees stay as they
  // are.
  int64_t goal_;
  int64_t floor_;
  uint64_t seed_ = 1;
};

}  // namespace

SearchResult SearchOrder(const MemoryGraph& graph, const SearchOptions& options,
                         absl::FunctionRef<void(double)> progress) {
  return Search(graph, options).Run(progress);
}

}  // namespace xla_lite

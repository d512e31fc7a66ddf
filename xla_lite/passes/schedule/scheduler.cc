#include "xla_lite/passes/schedule/scheduler.h"

#include <algorithm>
#include <queue>

#include "absl/functional/function_ref.h"
#include "xla_lite/base/parallel.h"
#include "xla_lite/passes/schedule/moves.h"

namespace xla_lite {
namespace {

// Local searches that run side by side from different seeds. The count is
// fixed, so that the result does not depend on the machine.
constexpr int kLocalSearches = 2;
constexpr int64_t kMinStepsForThreads = 100'000;

// A step is a look at one node. Large modules get fewer for each.
int64_t StepsPerNode(const SchedulerOptions& options, int64_t nodes) {
  if (options.effort == 0) return std::min<int64_t>(200, 300'000 / nodes);
  const int64_t usual = std::min<int64_t>(2000, 200'000'000 / nodes);
  return usual * options.effort / (options.is_retry ? 3 : 1);
}

// Orders one graph by alternating two kinds of move. A minimum cut at the peak
// shows how low that step can get, which raises the floor, and what must cross
// it to get there. Where that is no help, random local moves take over.
class Search {
 public:
  // `free_bytes` of the load exist anyway, so a lower peak is worth nothing.
  Search(const MemoryGraph& graph, const SchedulerOptions& options,
         int64_t free_bytes)
      : graph_(graph),
        options_(options),
        free_bytes_(free_bytes),
        profile_(StartingOrder(graph, options.starts_nested)),
        least_loads_(graph.size(), LoadProfile::kNoLimit) {}

  // `progress` is told the fraction of steps used. Returns whether they ran
  // out.
  bool Run(int64_t steps, absl::FunctionRef<void(double)> progress) {
    steps_ = steps;
    int64_t local_steps = 16 * graph_.size();
    while (steps_ > 0 && !IsDone()) {
      if (CutAtPeak()) continue;
      RaiseFloor(local_steps);
      if (IsDone()) break;
      SearchLocally(std::clamp<int64_t>(steps_, 0, local_steps));
      local_steps += local_steps / 2;
      progress(1 - static_cast<double>(std::max<int64_t>(steps_, 0)) /
                       static_cast<double>(steps));
    }
    if (options_.starts_nested) PrepareJustInTime(profile_);
    progress(1);
    return steps_ <= 0;
  }

  const LoadProfile& profile() const { return profile_; }
  int64_t floor() const { return floor_; }

 private:
  // Packing loses more than the last 0.05%, so that is not searched for.
  bool IsDone() const {
    const int64_t slack = (goal_ - free_bytes_) / 2048;
    return profile_.Peak() <= goal_ + slack / std::max(options_.effort, 1) ||
           options_.stop.stop_requested();
  }

  Cut CutAt(Node pivot, Node later, Order* crossings = nullptr) {
    return FindCut(profile_, pivot, later, steps_, options_.stop, crossings);
  }

  // Records a cut that every order must pay for. Returns its load.
  int64_t Record(const Cut& cut) {
    floor_ = std::max(floor_, cut.floor);
    goal_ = std::max(goal_, cut.load);
    return cut.load;
  }

  // The highest cut may be at another node than the peak. No node's cut is
  // above a load that it has had, so nodes are cut in the order of that bound.
  void RaiseFloor(int64_t steps) {
    std::priority_queue<std::pair<int64_t, Node>> queue;
    for (Node node : least_loads_.ids()) {
      int64_t& least = least_loads_[node];
      least = std::min(least, profile_.loads()[profile_.StepOf(node)]);
      const MemoryGraph::Step& step = graph_.steps[node];
      if (least > goal_ && (step.produced > 0 || step.transient != 0)) {
        queue.emplace(least, node);
      }
    }
    steps_ -= graph_.size();
    const int64_t until = std::max<int64_t>(steps_ - steps, 0);
    for (; !queue.empty() && steps_ > until; queue.pop()) {
      const auto [least, node] = queue.top();
      if (least <= goal_ || IsDone()) return;
      least_loads_[node] = Record(CutAt(node, {}));
    }
  }

  // Returns whether the order improved.
  bool CutAtPeak() {
    const int32_t step = profile_.PeakStep();
    const int64_t peak = profile_.loads()[step];
    const Node pivot = profile_.order()[step];
    Order crossings;
    least_loads_[pivot] = Record(CutAt(pivot, {}, &crossings));
    if (IsDone() || crossings.empty()) return false;
    const Order order = Cross(profile_, pivot, crossings);
    steps_ -= graph_.size();
    const int64_t softness = (peak - goal_) / 4;
    if (profile_.Try(0, order, peak) &&
        Pressure(profile_.tried_loads(), peak, softness) <
            Pressure(profile_.loads(), peak, softness)) {
      profile_.Commit(0, order);
      return true;
    }
    CutPair(pivot, crossings);
    return false;
  }

  // The pivot's cut may be low only because it runs some other node first,
  // whose own cut is low only after the pivot: two backward passes, say. One of
  // the two must go first, so the cheaper way to do that raises the floor.
  void CutPair(Node pivot, const Order& crossings) {
    Node other;
    int64_t most = 0;
    for (Node node : crossings) {
      const int64_t bytes = graph_.BytesUsedBy(node);
      if (bytes > most && profile_.StepOf(node) > profile_.StepOf(pivot)) {
        most = bytes;
        other = node;
      }
    }
    if (!other.valid()) return;
    const Cut first = CutAt(pivot, other);
    if (first.load <= goal_) return;
    const Cut second = CutAt(other, pivot);
    Record({std::min(first.floor, second.floor),
            std::min(first.load, second.load)});
  }

  void SearchLocally(int64_t steps) {
    std::vector<LoadProfile> profiles(kLocalSearches, profile_);
    const int threads = steps < kMinStepsForThreads ? 1 : options_.threads;
    ParallelFor(kLocalSearches, threads, [&](size_t i) {
      ImproveLocally(profiles[i], goal_, steps / kLocalSearches, seed_ + i,
                     options_.stop);
    });
    seed_ += kLocalSearches;
    steps_ -= steps;
    profile_ = *std::ranges::min_element(profiles, {}, &LoadProfile::Peak);
  }

  const MemoryGraph& graph_;
  const SchedulerOptions& options_;
  const int64_t free_bytes_;
  LoadProfile profile_;
  IdVector<Node, int64_t> least_loads_;  // The lowest known for each node.
  // No lower peak is possible, or of any use, with the callees as they are.
  int64_t goal_ = free_bytes_;
  int64_t floor_ = graph_.live_in;  // With the callees in any order.
  int64_t steps_ = 0;
  uint64_t seed_ = 1;
};

}  // namespace

Rescheduled MinimizeMemory(MemoryModel& model,
                           const SchedulerOptions& options) {
  Schedule schedule = model.schedule;
  IdVector<ComputationId, int64_t> peaks(schedule.size());
  IdVector<ComputationId, int64_t> floors(schedule.size());
  int64_t nodes_done = 0;
  bool ran_out = false;
  for (MemoryGraph& graph : model.graphs) {
    if (options.stop.stop_requested()) break;
    for (const MemoryGraph::Call& call : graph.calls) {
      graph.steps[call.node].transient = call.Transient(peaks);
      graph.steps[call.node].least_transient = call.Transient(floors);
    }
    const ComputationId id = graph.computation;
    Search search(graph, options, id == model.entry ? model.output_bytes : 0);
    const int64_t steps = StepsPerNode(options, model.nodes) * graph.size();
    ran_out |= search.Run(steps, [&](double fraction) {
      const double done =
          static_cast<double>(nodes_done) + fraction * graph.size();
      if (options.progress) options.progress(done / model.nodes);
    });
    nodes_done += graph.size();
    peaks[id] = search.profile().Peak();
    floors[id] = search.floor();
    std::ranges::transform(
        search.profile().order(), schedule[id].begin(),
        [&](Node node) { return model.schedule[id][node.value()]; });
  }
  return {std::move(schedule),
          std::max<int64_t>(peaks[model.entry] - model.output_bytes, 0),
          std::max<int64_t>(floors[model.entry] - model.output_bytes, 0),
          ran_out};
}

}  // namespace xla_lite

#include "xla_lite/passes/schedule/load_profile.h"

#include <algorithm>

namespace xla_lite {

LoadProfile::LoadProfile(const MemoryGraph& graph, const Order& order)
    : graph_(&graph),
      order_(order.size()),
      steps_(order.size()),
      last_steps_(graph.items.size()),
      loads_(order.size()),
      resident_(order.size()),
      freed_in_try_(graph.items.size()) {
  for (ItemId item : graph.items.ids()) {
    if (!graph.users[item].empty()) continue;
    last_steps_[item] = graph.size();
    resident_.back() += graph.items[item].size;
  }
  Try(0, order, kNoLimit);
  Commit(0, order);
}

// Runs backwards: what is resident after the window does not change, and the
// first user met of an item that dies within it is its last.
bool LoadProfile::Try(int32_t first, absl::Span<const Node> window,
                      int64_t limit) {
  const int32_t end = first + static_cast<int32_t>(window.size());
  tried_loads_.resize(window.size());
  tried_resident_.resize(window.size());
  ++tries_;
  int64_t resident = resident_[end - 1];
  for (size_t i = window.size(); i-- > 0;) {
    const MemoryGraph::Step& step = graph_->steps[window[i]];
    tried_resident_[i] = resident;
    int64_t overwritten = 0;
    for (const MemoryGraph::Use& use : graph_->uses[window[i]]) {
      if (last_steps_[use.item] >= end || freed_in_try_[use.item] == tries_) {
        continue;
      }
      freed_in_try_[use.item] = tries_;
      resident += use.size;
      if (use.may_overwrite) overwritten += use.size;
    }
    tried_loads_[i] =
        resident + step.transient - std::min(overwritten, step.overwritable);
    if (tried_loads_[i] > limit) return false;
    resident -= step.produced;
  }
  return true;
}

void LoadProfile::Commit(int32_t first, absl::Span<const Node> window) {
  const int32_t end = first + static_cast<int32_t>(window.size());
  std::copy(tried_loads_.begin(), tried_loads_.end(), loads_.begin() + first);
  std::copy(tried_resident_.begin(), tried_resident_.end(),
            resident_.begin() + first);
  for (int32_t step = first; step < end; ++step) {
    const Node node = order_[step] = window[step - first];
    steps_[node] = step;
    for (const MemoryGraph::Use& use : graph_->uses[node]) {
      if (last_steps_[use.item] < end) last_steps_[use.item] = step;
    }
  }
}

int32_t LoadProfile::PeakStep() const {
  return static_cast<int32_t>(std::ranges::max_element(loads_) -
                              loads_.begin());
}

// An eighth power stands in for exp(), whose last bit differs among machines.
double Pressure(absl::Span<const int64_t> loads, int64_t peak,
                int64_t softness) {
  const int64_t zero = peak - 8 * std::max<int64_t>(softness, 1);
  const double scale = 1.0 / static_cast<double>(peak - zero);
  double sum = 0;
  for (int64_t load : loads) {
    if (load <= zero) continue;
    double term = static_cast<double>(load - zero) * scale;
    for (int power = 1; power < 8; power *= 2) term *= term;
    sum += term;
  }
  return sum;
}

}  // namespace xla_lite

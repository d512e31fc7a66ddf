#include "xla_lite/passes/schedule/closure.h"

#include <algorithm>

namespace xla_lite {

int64_t ClosureSolver::Solve(int64_t& steps, const std::stop_token& stop) {
  arcs_ = {costs_.size(), [&](const auto& add) {
             for (int32_t i = 0; i < std::ssize(requirements_); ++i) {
               const Requirement& r = requirements_[i];
               add(r.from, Arc{r.to, i, true});
               add(r.to, Arc{r.from, i, false});
             }
           }};
  // Push-relabel in waves: label all vertices, then push from the far end.
  while (steps > 0 && !is_exact_ && !stop.stop_requested()) {
    is_exact_ = !Label();
    for (size_t i = by_distance_.size(); i-- > 0;) {
      if (costs_[by_distance_[i]] < 0) Push(by_distance_[i]);
    }
    steps -= std::ssize(by_distance_) + std::ssize(costs_) / 8 + 1;
  }
  int64_t gains = 0;
  for (int64_t cost : costs_) gains += std::min<int64_t>(cost, 0);
  return gains;
}

// Returns whether some gain can still reach a cost.
bool ClosureSolver::Label() {
  distances_.assign(costs_.size(), kUnreached);
  by_distance_.clear();
  for (Vertex vertex : costs_.ids()) {
    if (costs_[vertex] <= 0) continue;
    distances_[vertex] = 0;
    by_distance_.push_back(vertex);
  }
  bool found = false;
  for (size_t i = 0; i < by_distance_.size(); ++i) {
    const Vertex vertex = by_distance_[i];
    for (const Arc& arc : arcs_[vertex]) {
      if (distances_[arc.other] != kUnreached ||
          (arc.is_forward && requirements_[arc.requirement].flow == 0)) {
        continue;
      }
      distances_[arc.other] = distances_[vertex] + 1;
      by_distance_.push_back(arc.other);
      found |= costs_[arc.other] < 0;
    }
  }
  return found;
}

void ClosureSolver::Push(Vertex vertex) {
  const int32_t nearer = distances_[vertex] - 1;
  if (nearer < 0) return;
  for (const Arc& arc : arcs_[vertex]) {
    if (distances_[arc.other] != nearer) continue;
    int64_t amount = -costs_[vertex];
    if (!arc.is_forward) {
      amount = std::min(amount, requirements_[arc.requirement].flow);
    }
    // An unpaid cost takes no more than it needs, leaving the rest for others.
    if (nearer == 0) amount = std::clamp<int64_t>(costs_[arc.other], 0, amount);
    requirements_[arc.requirement].flow += arc.is_forward ? amount : -amount;
    costs_[vertex] += amount;
    costs_[arc.other] -= amount;
    if (costs_[vertex] == 0) return;
  }
}

void ClosureSolver::Choose(IdVector<Vertex, bool>& chosen) {
  // A cheapest choice holds every leftover gain and nothing that reaches an
  // unpaid cost, and no more flow can leave it.
  std::vector<Vertex> stack;
  for (Vertex vertex : costs_.ids()) {
    chosen[vertex] = distances_[vertex] == kUnreached &&
                     (chosen[vertex] || costs_[vertex] < 0);
    if (chosen[vertex]) stack.push_back(vertex);
  }
  while (!stack.empty()) {
    const Vertex vertex = stack.back();
    stack.pop_back();
    for (const Arc& arc : arcs_[vertex]) {
      if (chosen[arc.other] ||
          (!arc.is_forward && requirements_[arc.requirement].flow == 0)) {
        continue;
      }
      chosen[arc.other] = true;
      stack.push_back(arc.other);
    }
  }
}

}  // namespace xla_lite

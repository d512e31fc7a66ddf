#include "xla_lite/passes/schedule/cut.h"

#include <algorithm>

namespace xla_lite {

CutFinder::Cut CutFinder::Find(Node pivot, int64_t& steps, Node later) {
  pivot_ = pivot;
  FindSides(later);
  solver_.Clear();
  vertices_.assign(graph_.size(), {});
  for (Node node : sides_.ids()) {
    if (sides_[node] != Side::kOpen) continue;
    // An input that takes no memory, such as a parameter, decides nothing.
    if (graph_.predecessors[node].empty() && graph_.uses[node].empty() &&
        graph_.steps[node].produced == 0) {
      continue;
    }
    vertices_[node] = solver_.AddVertex();
    for (Node before : graph_.predecessors[node]) {
      if (vertices_[before].valid()) {
        solver_.Require(vertices_[node], vertices_[before]);
      }
    }
  }
  const MemoryGraph::Step& step = graph_.steps[pivot];
  // If the results have room for every operand that they might overwrite, the
  // cut decides which of those are gone. If not, the best case is assumed.
  const int64_t candidates = OverwritableOperands();
  cut_decides_overwrites_ = candidates <= step.overwritable;
  int64_t load =
      step.produced - (cut_decides_overwrites_ ? 0 : step.overwritable);
  for (ItemId item : graph_.items.ids()) load += AddItem(item);
  steps -= graph_.size();
  load += solver_.Solve(steps, stop_);
  return {load + step.least_transient, load + step.transient};
}

void CutFinder::FindSides(Node later) {
  sides_.assign(graph_.size(), Side::kOpen);
  sides_[pivot_] = Side::kAfter;
  for (int32_t i = pivot_.value(); i >= 0; --i) {
    if (sides_[Node(i)] == Side::kOpen) continue;
    for (Node node : graph_.predecessors[Node(i)]) sides_[node] = Side::kBefore;
  }
  if (!later.valid()) later = pivot_;
  sides_[later] = Side::kAfter;
  for (int32_t i = std::min(pivot_, later).value(); i < graph_.size(); ++i) {
    if (sides_[Node(i)] != Side::kAfter) continue;
    for (Node node : graph_.successors[Node(i)]) sides_[node] = Side::kAfter;
  }
}

// An item costs its size once its producer has run, and gives it back once all
// its users have.
int64_t CutFinder::AddItem(ItemId item) {
  const auto& [size, producer] = graph_.items[item];
  const Side born = producer.valid() ? sides_[producer] : Side::kBefore;
  if (born == Side::kAfter) return 0;
  if (born == Side::kOpen) solver_.AddCost(vertices_[producer], size);
  const int64_t certain = born == Side::kBefore ? size : 0;
  const auto users = graph_.users[item];
  int32_t open_users = 0;
  Vertex all_done;
  for (Node user : users) {
    if (user == pivot_ && IsOverwritten(item)) continue;
    if (sides_[user] == Side::kAfter) return certain;
    if (sides_[user] == Side::kBefore) continue;
    ++open_users;
    all_done = vertices_[user];
  }
  if (open_users == 0) return users.empty() ? certain : 0;
  if (open_users > 1) {
    all_done = solver_.AddVertex();
    for (Node user : users) {
      if (vertices_[user].valid()) solver_.Require(all_done, vertices_[user]);
    }
  }
  solver_.AddCost(all_done, -size);
  return certain;
}

int64_t CutFinder::OverwritableOperands() {
  overwritable_.clear();
  int64_t bytes = 0;
  for (const MemoryGraph::Use& use : graph_.uses[pivot_]) {
    const auto users = graph_.users[use.item];
    const auto is_later = [&](Node user) {
      return user != pivot_ && sides_[user] == Side::kAfter;
    };
    if (use.may_overwrite &&
        std::none_of(users.begin(), users.end(), is_later)) {
      bytes += use.size;
      overwritable_.push_back(use.item);
    }
  }
  std::sort(overwritable_.begin(), overwritable_.end());
  return bytes;
}

bool CutFinder::IsOverwritten(ItemId item) const {
  return cut_decides_overwrites_ &&
         std::binary_search(overwritable_.begin(), overwritable_.end(), item);
}

Order CutFinder::Crossings(const LoadProfile& profile) {
  Order crossings;
  if (!solver_.is_exact()) return crossings;
  const auto has_run = [&](Node node) {
    return profile.StepOf(node) < profile.StepOf(pivot_);
  };
  IdVector<Vertex, bool> chosen(solver_.size());
  for (Node node : vertices_.ids()) {
    if (vertices_[node].valid()) chosen[vertices_[node]] = has_run(node);
  }
  solver_.Choose(chosen);
  for (Node node : profile.order()) {
    const Vertex vertex = vertices_[node];
    if (sides_[node] != Side::kOpen) continue;
    if ((!vertex.valid() || chosen[vertex]) != has_run(node)) {
      crossings.push_back(node);
    }
  }
  return crossings;
}

}  // namespace xla_lite

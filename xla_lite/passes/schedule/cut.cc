#include <algorithm>

#include "xla_lite/passes/schedule/closure.h"
#include "xla_lite/passes/schedule/moves.h"

namespace xla_lite {
namespace {

using Vertex = ClosureSolver::Vertex;
enum class Side : uint8_t { kOpen, kBefore, kAfter };
using Sides = IdVector<Node, Side>;

// The side of the pivot that dependencies force on each node.
Sides FindSides(const MemoryGraph& graph, Node pivot, Node later) {
  Sides sides(graph.size(), Side::kOpen);
  sides[pivot] = Side::kAfter;
  for (int32_t i = pivot.value(); i >= 0; --i) {
    if (sides[Node(i)] == Side::kOpen) continue;
    for (Node node : graph.predecessors[Node(i)]) sides[node] = Side::kBefore;
  }
  sides[later] = Side::kAfter;
  for (int32_t i = std::min(pivot, later).value(); i < graph.size(); ++i) {
    if (sides[Node(i)] != Side::kAfter) continue;
    for (Node node : graph.successors[Node(i)]) sides[node] = Side::kAfter;
  }
  return sides;
}

// Marks the operands that the pivot may overwrite if the cut makes it their
// last user. If its results lack the room for all of them, marks none and
// returns the most that overwriting could save.
int64_t FindOverwritten(const MemoryGraph& graph, const Sides& sides,
                        Node pivot, IdVector<ItemId, bool>& is_overwritten) {
  const auto is_later = [&](Node user) {
    return user != pivot && sides[user] == Side::kAfter;
  };
  int64_t bytes = 0;
  for (const auto& [size, item, may_overwrite] : graph.uses[pivot]) {
    if (may_overwrite && std::ranges::none_of(graph.users[item], is_later)) {
      bytes += size;
      is_overwritten[item] = true;
    }
  }
  if (bytes <= graph.steps[pivot].overwritable) return 0;
  is_overwritten.assign(graph.items.size(), false);
  return graph.steps[pivot].overwritable;
}

}  // namespace

Cut FindCut(const LoadProfile& profile, Node pivot, Node later, int64_t& steps,
            const std::stop_token& stop, Order* crossings) {
  const MemoryGraph& graph = profile.graph();
  const Sides sides = FindSides(graph, pivot, later.valid() ? later : pivot);
  // Each open node is a vertex, which is chosen if it runs before the pivot.
  ClosureSolver solver;
  IdVector<Node, Vertex> vertices(graph.size());
  const auto add_vertex = [&](absl::Span<const Node> required) {
    const Vertex vertex = solver.AddVertex();
    for (Node node : required) {
      if (vertices[node].valid()) solver.Require(vertex, vertices[node]);
    }
    return vertex;
  };
  for (Node node : sides.ids()) {
    if (sides[node] != Side::kOpen) continue;
    vertices[node] = add_vertex(graph.predecessors[node]);
  }
  const MemoryGraph::Step& step = graph.steps[pivot];
  IdVector<ItemId, bool> is_overwritten(graph.items.size());
  int64_t load =
      step.produced - FindOverwritten(graph, sides, pivot, is_overwritten);
  // An item costs its size once its producer has run, and gives it back once
  // all of its users have.
  for (ItemId item : graph.items.ids()) {
    const auto [size, producer] = graph.items[item];
    const Side born = producer.valid() ? sides[producer] : Side::kBefore;
    if (born == Side::kAfter) continue;
    (born == Side::kOpen ? solver.CostOf(vertices[producer]) : load) += size;
    const auto users = graph.users[item];
    bool stays = users.empty();
    int32_t open_users = 0;
    Vertex all_done;
    for (Node user : users) {
      if (user == pivot && is_overwritten[item]) continue;
      stays |= sides[user] == Side::kAfter;
      if (sides[user] != Side::kOpen) continue;
      ++open_users;
      all_done = vertices[user];
    }
    if (stays) continue;
    if (open_users > 1) all_done = add_vertex(users);
    (open_users > 0 ? solver.CostOf(all_done) : load) -= size;
  }
  steps -= graph.size();
  load += solver.Solve(steps, stop);

  if (crossings && solver.is_exact()) {
    const auto has_run = [&](Node node) {
      return profile.StepOf(node) < profile.StepOf(pivot);
    };
    IdVector<Vertex, bool> chosen(solver.size());
    for (Node node : vertices.ids()) {
      if (vertices[node].valid()) chosen[vertices[node]] = has_run(node);
    }
    solver.Choose(chosen);
    for (Node node : profile.order()) {
      if (vertices[node].valid() && chosen[vertices[node]] != has_run(node)) {
        crossings->push_back(node);
      }
    }
  }
  return {load + step.least_transient, load + step.transient};
}

}  // namespace xla_lite

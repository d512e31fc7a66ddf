// Orders that take linear time to make.
#include <algorithm>
#include <utility>

#include "xla_lite/passes/schedule/moves.h"

namespace xla_lite {
namespace {

Order GivenOrder(const MemoryGraph& graph) {
  Order order;
  order.reserve(graph.size());
  for (Node node : graph.steps.ids()) order.push_back(node);
  return order;
}

// The nodes by the length of the longest path that leads to them.
Order ByDepth(const MemoryGraph& graph) {
  IdVector<Node, int32_t> depths(graph.size());
  for (Node node : graph.steps.ids()) {
    for (Node before : graph.predecessors[node]) {
      depths[node] = std::max(depths[node], depths[before] + 1);
    }
  }
  Order order = GivenOrder(graph);
  std::ranges::stable_sort(order, {}, [&](Node node) { return depths[node]; });
  return order;
}

// Whether only nodes without successors, such as a root tuple, follow the node.
bool IsResult(const MemoryGraph& graph, Node node) {
  return std::ranges::all_of(graph.successors[node], [&](Node next) {
    return graph.successors[next].empty();
  });
}

// Emits the `goals` in turn, each after those of its `inputs` that are missing.
template <typename IsGoal>
Order PostOrder(const Groups<Node, Node>& inputs, const Order& goals,
                const IsGoal& is_goal) {
  constexpr int32_t kDone = -1;
  Order order;
  order.reserve(goals.size());
  IdVector<Node, int32_t> visited(goals.size());
  std::vector<Node> stack;
  for (Node goal : goals) {
    if (visited[goal] != kDone && is_goal(goal)) stack.push_back(goal);
    while (!stack.empty()) {
      const Node node = stack.back();
      if (visited[node] < std::ssize(inputs[node])) {
        const Node input = inputs[node][visited[node]++];
        if (visited[input] != kDone) stack.push_back(input);
      } else {
        visited[node] = kDone;
        order.push_back(node);
        stack.pop_back();
      }
    }
  }
  return order;
}

// Computes each result in turn, as `ranking` lists them, and nothing before it
// is needed. A node's inputs are made in reverse ranking: if that is by depth,
// short side branches come just in time.
Order DepthFirst(const MemoryGraph& graph, const Order& ranking) {
  const Groups<Node, Node> inputs(graph.size(), [&](const auto& add) {
    for (auto node = ranking.rbegin(); node != ranking.rend(); ++node) {
      for (Node after : graph.successors[*node]) add(after, *node);
    }
  });
  return PostOrder(inputs, ranking,
                   [&](Node node) { return IsResult(graph, node); });
}

// Follows `order`, but runs a node as soon as it is ready if it frees at least
// what it takes.
Order FreeEagerly(const MemoryGraph& graph, const Order& order) {
  constexpr int32_t kDone = -1;
  IdVector<Node, int32_t> waits(graph.size());
  IdVector<Node, int64_t> growth(graph.size());
  // The count of an item's remaining users and the XOR of their ids, which is
  // the id of the last once only one is left.
  IdVector<ItemId, std::pair<int32_t, int32_t>> left(graph.items.size());
  for (Node node : graph.steps.ids()) {
    waits[node] = static_cast<int32_t>(graph.predecessors[node].size());
    growth[node] += graph.steps[node].produced;
    for (const MemoryGraph::Use& use : graph.uses[node]) {
      ++left[use.item].first;
      left[use.item].second ^= node.value();
      if (graph.users[use.item].size() == 1) growth[node] -= use.size;
    }
  }
  Order result;
  result.reserve(graph.size());
  std::vector<Node> due;
  const auto consider = [&](Node node) {
    if (waits[node] == 0 && growth[node] <= 0 &&
        graph.steps[node].transient <= 0) {
      due.push_back(node);
    }
  };
  for (Node node : graph.steps.ids()) consider(node);
  for (auto next = order.begin(); !due.empty() || next != order.end();) {
    const Node node = due.empty() ? *next++ : due.back();
    if (!due.empty()) due.pop_back();
    if (std::exchange(waits[node], kDone) == kDone) continue;
    result.push_back(node);
    for (const MemoryGraph::Use& use : graph.uses[node]) {
      auto& [count, ids] = left[use.item];
      ids ^= node.value();
      if (--count != 1) continue;
      growth[Node(ids)] -= use.size;
      consider(Node(ids));
    }
    for (Node after : graph.successors[node]) {
      --waits[after];
      consider(after);
    }
  }
  return result;
}

}  // namespace

void PrepareJustInTime(LoadProfile& profile) {
  const MemoryGraph& graph = profile.graph();
  IdVector<Node, bool> can_wait(graph.size());
  for (Node node : graph.steps.ids()) {
    can_wait[node] =
        !graph.successors[node].empty() && graph.steps[node].transient == 0 &&
        graph.BytesUsedBy(node) <= graph.steps[node].produced &&
        std::ranges::all_of(graph.predecessors[node], [&](Node input) {
          // One input that takes memory ends the chain, or all of a
          // network's layers would wait for its last.
          return can_wait[input] && graph.steps[input].produced == 0;
        });
  }
  const Order order = PostOrder(graph.predecessors, profile.order(),
                                [&](Node node) { return !can_wait[node]; });
  if (profile.Try(0, order, profile.Peak())) profile.Commit(0, order);
}

LoadProfile StartingOrder(const MemoryGraph& graph, bool is_nested) {
  const Order by_depth = ByDepth(graph);
  if (is_nested) return {graph, DepthFirst(graph, by_depth)};
  const Order given = GivenOrder(graph);
  LoadProfile best(graph, given);
  int64_t best_peak = best.Peak();
  const auto offer = [&](const Order& order) {
    if (!best.Try(0, order, best_peak - 1)) return;
    best.Commit(0, order);
    best_peak = best.Peak();
  };
  offer(FreeEagerly(graph, given));
  for (const Order* ranking : {&by_depth, &given}) {
    const Order lazy = DepthFirst(graph, *ranking);
    offer(lazy);
    offer(FreeEagerly(graph, lazy));
  }
  return best;
}

}  // namespace xla_lite

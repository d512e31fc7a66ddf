#include <algorithm>

#include "xla_lite/base/disjoint_sets.h"
#include "xla_lite/passes/schedule/moves.h"

namespace xla_lite {

Order Cross(const LoadProfile& profile, Node pivot, const Order& crossings) {
  const MemoryGraph& graph = profile.graph();
  const int32_t middle = profile.StepOf(pivot);
  IdVector<Node, bool> moves(graph.size());
  for (Node node : crossings) moves[node] = true;
  const auto goes_earlier = [&](Node node) {
    return profile.StepOf(node) > middle;
  };
  // An item is freed only once all of its users have moved, so the first of
  // them joins the rest to its group.
  IdVector<ItemId, bool> is_gathered(graph.items.size());
  DisjointSets<Node> groups(graph.size());
  // Where each node goes: just before the node that now has this step.
  IdVector<Node, int32_t> gaps(graph.size());
  for (Node node : crossings) {
    const bool earlier = goes_earlier(node);
    int32_t& gap = gaps[node];
    gap = earlier ? 0 : graph.size();
    const auto stop_at = [&](Node other) {
      const int32_t step = profile.StepOf(other);
      if (moves[other]) {
        if (goes_earlier(other) == earlier) groups.Join(node, other);
      } else if (earlier && step < middle) {
        gap = std::max(gap, step + 1);
      } else if (!earlier && step > middle) {
        gap = std::min(gap, step);
      }
    };
    for (Node other :
         earlier ? graph.predecessors[node] : graph.successors[node]) {
      stop_at(other);
    }
    for (const MemoryGraph::Use& use : graph.uses[node]) {
      if (!earlier || is_gathered[use.item]) continue;
      is_gathered[use.item] = true;
      for (Node other : graph.users[use.item]) stop_at(other);
    }
  }
  for (Node node : crossings) {
    int32_t& gap = gaps[groups.Find(node)];
    gap = goes_earlier(node) ? std::max(gap, gaps[node])
                             : std::min(gap, gaps[node]);
  }
  Order movers = crossings;
  const auto key = [&](Node node) {
    const Node group = groups.Find(node);
    return std::tuple(gaps[group], group, profile.StepOf(node));
  };
  std::ranges::sort(movers, {}, key);
  Order rest = profile.order();
  std::erase_if(rest, [&](Node node) -> bool { return moves[node]; });
  Order order(graph.size());
  std::ranges::merge(
      movers, rest, order.begin(), {},
      [&](Node node) { return gaps[groups.Find(node)]; },
      [&](Node node) { return profile.StepOf(node); });
  return order;
}

}  // namespace xla_lite

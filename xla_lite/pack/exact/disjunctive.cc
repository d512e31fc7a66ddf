// Starts with every block at the bottom and, for each two pieces that overlap,
// tries either on top.
#include "xla_lite/pack/exact/search.h"

namespace xla_lite::pack {
namespace {

// The offset of `upper` is at least `distance` more than that of `lower`.
struct Order {
  int32_t lower;
  int32_t upper;
  int64_t distance;
};

struct Choice {
  Order taken;
  std::optional<Order> alternative;
  size_t trail = 0;  // Its length before the choice.
};

// The overlap that takes the most height to resolve, with the lower of its two
// resolutions to be tried first.
std::optional<Choice> WorstOverlap(const Instance& instance,
                                   const Conflicts& conflicts,
                                   const Offsets& offsets, Budget& budget) {
  std::optional<Choice> worst;
  int64_t worst_top = 0;
  for (int32_t a = 0; a < instance.count(); ++a) {
    budget.Spend(5 * std::ssize(conflicts.Neighbors(a)));
    for (int32_t b : conflicts.Neighbors(a)) {
      if (b < a) continue;
      const auto consider = [&](const Piece& of_a, const Piece& of_b) {
        const Order b_up{a, b, of_a.high - of_b.low};
        const Order a_up{b, a, of_b.high - of_a.low};
        const int64_t b_at = offsets[a] + b_up.distance;
        const int64_t a_at = offsets[b] + a_up.distance;
        if (b_at <= offsets[b] || a_at <= offsets[a]) return;
        const int64_t b_top = b_at + instance.blocks[b].size;
        const int64_t a_top = a_at + instance.blocks[a].size;
        if (std::min(a_top, b_top) <= worst_top) return;
        worst_top = std::min(a_top, b_top);
        worst = b_top <= a_top ? Choice{b_up, a_up} : Choice{a_up, b_up};
      };
      instance.ForEachConflict(instance.blocks[a], instance.blocks[b],
                               consider);
    }
  }
  return worst;
}

}  // namespace

SearchResult SearchDisjunctively(const Instance& instance,
                                 const Conflicts& conflicts, int64_t capacity,
                                 int64_t dead_ends, Budget& budget) {
  Offsets offsets;  // The lowest that obey the orders taken.
  for (const Block& block : instance.blocks)
    offsets.push_back(block.lowest_offset());
  if (Height(instance, offsets) > capacity)
    return {.capacity = capacity, .refuted = true};
  std::vector<std::vector<Order>> above(offsets.size());  // By lower block.
  std::vector<std::pair<int32_t, int64_t>> trail;  // Blocks and old offsets.

  // Returns false if the blocks no longer fit, or the budget is spent.
  const auto take = [&](const Order& taken) {
    above[taken.lower].push_back(taken);
    std::vector<Order> pending = {taken};
    while (!pending.empty() && !budget.exhausted()) {
      const auto [lower, upper, distance] = pending.back();
      pending.pop_back();
      budget.Spend(10);
      const Block& block = instance.blocks[upper];
      const int64_t offset =
          RoundUp(offsets[lower] + distance, block.alignment);
      if (offset <= offsets[upper]) continue;
      if (block.fixed() || offset + block.size > capacity) return false;
      // This cycle would rise for ever, unless only alignment raised it.
      if (upper == taken.lower && !instance.has_coarse_alignment) return false;
      trail.emplace_back(upper, std::exchange(offsets[upper], offset));
      pending.insert(pending.end(), above[upper].begin(), above[upper].end());
    }
    return pending.empty();
  };

  std::vector<Choice> choices;
  while (const auto next = WorstOverlap(instance, conflicts, offsets, budget)) {
    choices.push_back({next->taken, next->alternative, trail.size()});
    while (!take(choices.back().taken)) {
      if (--dead_ends < 0 || budget.exhausted()) return {capacity};
      // Undoes choices up to the last one with an alternative, and takes that.
      for (; !choices.empty(); choices.pop_back()) {
        above[choices.back().taken.lower].pop_back();
        if (choices.back().alternative) break;
      }
      if (choices.empty()) return {.capacity = capacity, .refuted = true};
      Choice& last = choices.back();
      for (; trail.size() > last.trail; trail.pop_back()) {
        offsets[trail.back().first] = trail.back().second;
      }
      last.taken = *std::exchange(last.alternative, std::nullopt);
    }
  }
  return {capacity, offsets};
}

}  // namespace xla_lite::pack

#include "tests/pack/generate.h"

#include <algorithm>
#include <random>
#include <vector>

namespace xla_lite::pack {
namespace {

class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  int64_t From(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(engine_() % (most - least + 1));
  }
  bool OneIn(int64_t count) { return From(1, count) == 1; }

 private:
  std::mt19937 engine_;
};

Lifetime RandomLifetime(int64_t times, Dice& dice) {
  Lifetime lifetime;
  for (int64_t at = dice.From(0, times - 1); at < times;) {
    const int64_t end = dice.From(at + 1, times);
    lifetime.push_back({at, end});
    at = dice.OneIn(2) ? times : end + dice.From(0, 2);
  }
  return lifetime;
}

void AddPartialGaps(Item& item, Dice& dice) {
  const Lifetime whole = item.lifetime;
  item.lifetime.clear();
  for (const Interval& interval : whole) {
    for (int64_t t = interval.lower; t < interval.upper; ++t) {
      const int64_t low = dice.From(0, item.size - 1);
      if (dice.OneIn(3)) {
        item.lifetime.push_back({t, t + 1});
      } else {
        item.partial_gaps.push_back(
            {{t, t + 1}, low, dice.From(low + 1, item.size)});
      }
    }
  }
}

}  // namespace

Problem RandomProblem(const Recipe& recipe, uint32_t seed) {
  Dice dice(seed);
  const int64_t alignment = dice.From(0, 3);  // 0 stands for one each.
  const bool partial_gaps = recipe.partial_gaps && dice.OneIn(2);
  const bool fixed_offsets = recipe.fixed_offsets && dice.OneIn(2);
  const bool hints = recipe.hints && dice.OneIn(2);
  Problem problem;
  for (int i = 0; i < recipe.items; ++i) {
    Item item{RandomLifetime(recipe.times, dice), dice.From(1, recipe.largest),
              alignment > 0 ? alignment : dice.From(1, 4)};
    if (partial_gaps && dice.OneIn(2)) AddPartialGaps(item, dice);
    if (fixed_offsets && dice.OneIn(recipe.items / 2 + 1)) {
      item.fixed_offset = item.alignment * dice.From(0, recipe.items);
    }
    if (hints && dice.OneIn(2)) item.hint = dice.From(0, 4 * recipe.largest);
    if (i > 0 && dice.OneIn(8)) item = problem.items.back();
    if (dice.OneIn(40)) item = {item.lifetime, 0};
    if (dice.OneIn(40)) item.lifetime.clear();
    problem.items.push_back(item);
  }
  for (int i = 0; i < recipe.spares; ++i) {
    problem.spares.push_back(
        {RandomLifetime(recipe.times, dice), dice.From(0, 2 * recipe.largest)});
  }
  return problem;
}

Problem RandomTiling(int64_t height, uint32_t seed) {
  constexpr int64_t kTimes = 24;
  Dice dice(seed);
  Problem problem;
  std::vector<int64_t> levels(kTimes);
  while (true) {
    const auto valley = std::min_element(levels.begin(), levels.end());
    const int64_t level = *valley;
    if (level == height) return problem;
    const auto wall = std::find_if(valley, levels.end(),
                                   [&](int64_t next) { return next != level; });
    const int64_t length = dice.From(1, wall - valley);
    const int64_t size = std::min(dice.From(1, height / 4), height - level);
    std::fill_n(valley, length, level + size);
    const int64_t lower = valley - levels.begin();
    problem.items.push_back({{{lower, lower + length}}, size});
  }
}

}  // namespace xla_lite::pack

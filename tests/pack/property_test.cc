#include <algorithm>
#include <optional>

#include "gtest/gtest.h"
#include "tests/pack/generate.h"
#include "tests/pack/oracle.h"
#include "xla_lite/pack/pack.h"

namespace xla_lite::pack {
namespace {

void ExpectLeastHeight(const Problem& problem, int64_t least) {
  const Packing lowest = *Pack(problem);
  EXPECT_EQ(FindFault(problem, lowest), "");
  EXPECT_EQ(lowest.height, least);
  EXPECT_EQ(lowest.floor, least);

  const Packing fitted = *Pack(problem, {.capacity = least});
  EXPECT_EQ(fitted.outcome, Outcome::kPacked);
  EXPECT_EQ(FindFault(problem, fitted), "");
  EXPECT_EQ(fitted.height, least);

  if (least == 0) return;
  const Packing refused = *Pack(problem, {.capacity = least - 1});
  EXPECT_EQ(refused.outcome, Outcome::kInfeasible);
  EXPECT_EQ(FindFault(problem, refused), "");
  EXPECT_EQ(refused.floor, least);
}

TEST(PackPropertyTest, AgreesWithBruteForce) {
  int proved_by_search = 0;
  int with_fixed_collision = 0;
  for (uint32_t seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = RandomProblem({.items = 5,
                                           .partial_gaps = true,
                                           .fixed_offsets = true,
                                           .hints = true},
                                          seed);
    const std::optional<int64_t> least = LeastHeight(problem);
    if (!least) {
      ++with_fixed_collision;
      EXPECT_EQ(Pack(problem)->outcome, Outcome::kInfeasible);
      continue;
    }
    ExpectLeastHeight(problem, *least);
    proved_by_search += Pack(problem, {.timeout = 0})->floor < *least;
  }
  EXPECT_GT(proved_by_search, 200);
  EXPECT_GT(with_fixed_collision, 20);
}

TEST(PackPropertyTest, FloorWithSparesIsSound) {
  int tight = 0;
  constexpr int kProblems = 300;
  for (uint32_t seed = 0; seed < kProblems; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = RandomProblem({.items = 5, .spares = 3}, seed);
    const int64_t least = LeastHeight(problem).value_or(-1);
    const Packing packing = *Pack(problem);
    EXPECT_EQ(FindFault(problem, packing), "");
    EXPECT_LE(packing.floor, least);
    EXPECT_NE(Pack(problem, {.capacity = least})->outcome,
              Outcome::kInfeasible);
    tight += packing.height == least;
  }
  EXPECT_GT(tight, kProblems * 95 / 100);
}

TEST(PackPropertyTest, RestoresTilings) {
  int beyond_greedy = 0;
  for (uint32_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = RandomTiling(40, seed);
    const Packing packing = *Pack(problem, {.capacity = 40, .seed = seed});
    EXPECT_EQ(packing.outcome, Outcome::kPacked);
    EXPECT_EQ(FindFault(problem, packing), "");
    beyond_greedy += Pack(problem, {.timeout = 0})->height > 40;
  }
  EXPECT_GT(beyond_greedy, 15);
}

TEST(PackPropertyTest, LargerPackingsAreValid) {
  int checked = 0;
  int with_fixed_items = 0;
  for (uint32_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = RandomProblem({.items = 200,
                                           .times = 63,
                                           .largest = 30,
                                           .spares = seed % 2 == 0 ? 0 : 20,
                                           .partial_gaps = true,
                                           .fixed_offsets = true,
                                           .hints = true},
                                          seed);
    const Packing packing = *Pack(problem, {.effort = Effort::kQuick});
    if (packing.fixed_collision) continue;
    EXPECT_EQ(FindFault(problem, packing), "");
    EXPECT_LE(packing.floor, packing.height);
    ++checked;
    with_fixed_items += std::ranges::any_of(
        problem.items,
        [](const Item& item) { return item.fixed_offset.has_value(); });
    // With no time at all, the first pass alone must give a valid packing.
    EXPECT_EQ(FindFault(problem, *Pack(problem, {.timeout = 0})), "");
  }
  EXPECT_GT(checked, 16);
  EXPECT_GT(with_fixed_items, 4);
}

// Fixes every item where it was packed, then moves one to the bottom.
TEST(PackPropertyTest, FindsAPlantedCollision) {
  int planted = 0;
  for (uint32_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Problem problem = RandomProblem({.items = 12, .partial_gaps = true}, seed);
    Packing packing = *Pack(problem, {.effort = Effort::kQuick});
    for (size_t i = 0; i < problem.items.size(); ++i) {
      problem.items[i].fixed_offset = packing.locations[i].offset;
    }
    EXPECT_EQ(Pack(problem)->height, packing.height);
    const int32_t moved = seed % 12;
    problem.items[moved].fixed_offset = packing.locations[moved].offset = 0;
    const bool collides = FindFault(problem, packing).starts_with("misplaced");
    const auto named = Pack(problem)->fixed_collision;
    ASSERT_EQ(named.has_value(), collides);
    if (!collides) continue;
    ++planted;
    EXPECT_TRUE(named->first == moved || named->second == moved);
  }
  EXPECT_GT(planted, 40);
}

}  // namespace
}  // namespace xla_lite::pack

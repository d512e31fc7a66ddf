#include "xla_lite/pack/pack.h"

#include <utility>

#include "gtest/gtest.h"
#include "tests/pack/generate.h"
#include "tests/pack/oracle.h"

namespace xla_lite::pack {
namespace {

Packing Packed(const Problem& problem, const Options& options = {}) {
  Packing packing = *Pack(problem, options);
  EXPECT_EQ(FindFault(problem, packing), "");
  return packing;
}

TEST(PackTest, PacksNothing) { EXPECT_EQ(Packed({}).height, 0); }

TEST(PackTest, UpperEndsAreExclusive) {
  EXPECT_EQ(Packed({{{{{0, 2}}, 8}, {{{2, 4}}, 8}}}).height, 8);
  EXPECT_EQ(Packed({{{{{0, 3}}, 8}, {{{2, 4}}, 8}}}).height, 16);
}

TEST(PackTest, LeavesTheMostPaddingOnTop) {
  const Packing packing = Packed({{{{{0, 1}}, 65, 64}, {{{0, 1}}, 60, 64}}});
  EXPECT_EQ(packing.height, 129);
  EXPECT_EQ(packing.floor, 129);
}

TEST(PackTest, QuickEffortUsesHoles) {
  const Problem problem{{{{{0, 2}, {4, 6}}, 8}, {{{2, 4}}, 8}}};
  EXPECT_EQ(Packed(problem, {.effort = Effort::kQuick}).height, 8);
}

TEST(PackTest, HooksItemsIntoEachOther) {
  const Item rising{.lifetime = {},
                    .size = 2,
                    .partial_gaps = {{{0, 1}, 0, 1}, {{1, 2}, 1, 2}}};
  const Item falling{.lifetime = {},
                     .size = 2,
                     .partial_gaps = {{{0, 1}, 1, 2}, {{1, 2}, 0, 1}}};
  EXPECT_EQ(Packed({{rising, falling}}).height, 2);
}

TEST(PackTest, ReusesAnAllocationSideBySideAndInTurn) {
  const Problem problem{
      {{{{0, 4}}, 4}, {{{0, 2}}, 4}, {{{2, 4}}, 4}, {{{3, 5}}, 1}},
      {{{{0, 4}}, 8}}};
  const Packing packing = Packed(problem, {.effort = Effort::kQuick});
  EXPECT_EQ(packing.height, 1);
  EXPECT_EQ(packing.floor, 1);
}

TEST(PackTest, ReusesAnAllocationAcrossItsOwnUse) {
  const Problem problem{{{{{0, 2}, {4, 6}}, 8}}, {{{{0, 2}, {3, 6}}, 8}}};
  EXPECT_EQ(Packed(problem, {.effort = Effort::kQuick}).height, 0);
}

TEST(PackTest, FloorKnowsThatLargeItemsNeedLargeSpares) {
  const Item large{{{0, 1}}, 8};
  const Spare small{{{0, 1}}, 4};
  const Problem problem{{large, large}, {{{{0, 1}}, 8}, small, small}};
  EXPECT_EQ(Packed(problem).floor, 8);
}

TEST(PackTest, KeepsHintsThatFit) {
  const Problem problem{{{.lifetime = {{0, 2}}, .size = 4, .hint = 9},
                         {.lifetime = {{1, 3}}, .size = 4, .hint = 2}}};
  const Packing kept = Packed(problem, {.capacity = 16});
  EXPECT_EQ(kept.locations[0].offset, 9);
  EXPECT_EQ(kept.locations[1].offset, 2);
  EXPECT_EQ(Packed(problem).height, 8);
}

TEST(PackTest, UsesTheRoomBelowAHighFixedItem) {
  constexpr int64_t kCount = 30'000;
  Problem problem{{{{{0, 2 * kCount}}, 8, 8, 4 * kCount}}};
  for (int64_t i = 0; i < kCount; ++i) {
    problem.items.push_back({{{i, 2 * kCount - i}}, 8, 8});
  }
  EXPECT_LE(Pack(problem, {.effort = Effort::kQuick})->height,
            8 * (kCount + 2));
}

TEST(PackTest, NamesFixedItemsThatCollide) {
  const Packing packing =
      *Pack({{{{{0, 2}}, 4, 1, 0}, {{{0, 2}}, 4, 1, 4}, {{{1, 3}}, 4, 1, 7}}});
  EXPECT_EQ(packing.outcome, Outcome::kInfeasible);
  EXPECT_EQ(packing.fixed_collision, std::pair(1, 2));
}

// Trying every order of the equal items would take 20! steps.
TEST(PackTest, ProvesAFloorAmongEqualItems) {
  Problem problem;
  problem.items.assign(20, {{{0, 1}}, 3, 4});
  problem.items.push_back({{{0, 1}}, 2, 1});
  const Packing packing = Packed(problem);
  EXPECT_EQ(packing.height, 81);
  EXPECT_EQ(packing.floor, 81);
}

TEST(PackTest, TheOracleRejectsFaults) {
  const Problem problem{{{{{0, 2}}, 4}, {{{1, 3}}, 4}}};
  Packing packing{.locations = {{.offset = 0}, {.offset = 3}}, .height = 9};
  EXPECT_EQ(FindFault(problem, packing), "misplaced item 1");
  packing.locations[1].offset = 4;
  EXPECT_EQ(FindFault(problem, packing), "wrong height");
}

TEST(PackTest, GivingUpIsNoProof) {
  const Packing packing =
      Packed(RandomTiling(40, 1), {.capacity = 40, .timeout = 0});
  EXPECT_EQ(packing.outcome, Outcome::kGaveUp);
  EXPECT_EQ(packing.floor, 40);
}

TEST(PackTest, TakesExtremeTimesAndSizes) {
  const int64_t half = kMaxBytes / 2;
  const Problem problem{{{{{INT64_MIN, 0}}, half}, {{{-1, INT64_MAX}}, half}}};
  EXPECT_EQ(Pack(problem)->height, kMaxBytes);
  EXPECT_EQ(Pack(problem, {.capacity = INT64_MAX})->outcome, Outcome::kPacked);
}

TEST(PackTest, ReusesManyAllocations) {
  constexpr int64_t kCount = 20'000;
  Problem problem;
  for (int64_t i = 0; i < kCount; ++i) {
    problem.items.push_back({{{i, 2 * kCount - i}}, 64 + i % 7 * 64, 64});
    problem.spares.push_back({{{0, 2 * kCount + i}}, 64 + i % 7 * 64});
  }
  EXPECT_EQ(Pack(problem, {.effort = Effort::kQuick})->height, 0);
}

TEST(PackTest, RejectsMalformedProblems) {
  const std::pair<Problem, const char*> cases[] = {
      {{{{{{2, 1}}, 1}}}, "item 0: intervals must be ascending and disjoint"},
      {{{}, {{{{0, 2}, {1, 3}}, 1}}},
       "spare 0: intervals must be ascending and disjoint"},
      {{{{{{0, 1}}, -1}}}, "item 0: the size must be from 0 to 2^60"},
      {{{{{{0, 1}}, 1, 0}}}, "item 0: the alignment must be from 1 to 2^60"},
      {{{{{{0, 1}}, 1, 4, 2}}},
       "item 0: the fixed offset is not a multiple of the alignment"},
      {{{{.lifetime = {{0, 2}}, .size = 2, .partial_gaps = {{{1, 3}, 0, 1}}}}},
       "item 0: a partial gap overlaps the lifetime"},
      {{{{{{0, 1}}, kMaxBytes}, {{{0, 1}}, 1}}},
       "the sizes add up to more than 2^60"},
  };
  for (const auto& [problem, message] : cases) {
    EXPECT_EQ(Pack(problem).status().message(), message);
  }
}

}  // namespace
}  // namespace xla_lite::pack

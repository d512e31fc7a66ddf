#include <cstdint>
#include <optional>
#include <utility>

#include "gtest/gtest.h"
#include "tests/plan/tangle.h"
#include "xla_lite/plan/plan.h"

namespace xla_lite {
namespace {

// In the file's order, so that only the packing can differ.
Plan PlanWithin(std::optional<int64_t> budget, uint32_t seed) {
  Module module = Tangle(40, seed);
  const auto members = module[module.entry].instructions;
  Options options;
  options.schedule = Schedule(1, {members.begin(), members.end()});
  options.target.alignment = [](Color) { return 1; };
  options.budget = budget;
  return MakePlan(std::move(module), options).value();
}

TEST(Budget, LowersAPlanThatExceedsIt) {
  int lowered = 0;
  for (uint32_t seed = 0; seed < 20 && lowered < 3; ++seed) {
    const Plan plain = PlanWithin(std::nullopt, seed);
    const Plan within = PlanWithin(plain.device_bytes() - 1, seed);
    EXPECT_LE(within.device_bytes(), plain.device_bytes()) << seed;
    EXPECT_EQ(within.schedule(), plain.schedule()) << seed;
    lowered += within.device_bytes() < plain.device_bytes();
  }
  EXPECT_EQ(lowered, 3);
}

TEST(Budget, LeavesAPlanThatFitsOrCannotFit) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const int64_t bytes = PlanWithin(std::nullopt, seed).device_bytes();
    EXPECT_EQ(PlanWithin(bytes, seed).device_bytes(), bytes) << seed;
    EXPECT_EQ(PlanWithin(0, seed).device_bytes(), bytes) << seed;
  }
}

}  // namespace
}  // namespace xla_lite

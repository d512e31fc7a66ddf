#include <stop_token>

#include "gtest/gtest.h"
#include "tests/plan/tangle.h"
#include "xla_lite/plan/plan.h"

namespace xla_lite {
namespace {

TEST(Cancel, EndsASearchThatWouldTakeHours) {
  std::stop_source source;
  Options options;
  options.effort = 1'000'000;
  options.stop = source.get_token();
  options.progress = [&](double) { source.request_stop(); };
  EXPECT_TRUE(absl::IsCancelled(MakePlan(Tangle(1000), options).status()));
}

TEST(Cancel, AnUnusedTokenChangesNothing) {
  std::stop_source source;
  Options options;
  options.stop = source.get_token();
  const Plan plain = MakePlan(Tangle(100)).value();
  const Plan watched = MakePlan(Tangle(100), options).value();
  EXPECT_EQ(watched.schedule(), plain.schedule());
  EXPECT_EQ(watched.bytes(), plain.bytes());
}

TEST(Cancel, APackingFailsRatherThanComeOutWorse) {
  std::stop_source source;
  source.request_stop();
  const pack::Problem problem =
      MakePlan(Tangle(100)).value().PackingProblems().at(0).problem;
  EXPECT_TRUE(absl::IsCancelled(
      pack::Pack(problem, {.timeout = 3600, .stop = source.get_token()})
          .status()));
}

}  // namespace
}  // namespace xla_lite

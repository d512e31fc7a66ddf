#include <random>
#include <stop_token>
#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "xla_lite/io/text/parser.h"
#include "xla_lite/plan/plan.h"

namespace xla_lite {
namespace {

// No order of it comes near the floor, so a search takes all of its steps.
Module Tangle(int size) {
  std::mt19937 random(0);
  std::string text = "v0 = f32[64] parameter(0)\n";
  for (int i = 1; i < size; ++i) {
    const auto first = random() % i;
    const auto second = random() % i;
    absl::StrAppend(&text, "v", i, " = f32[", 1000 + random() % 100'000,
                    "] custom-call(v", first, ", v", second,
                    "), custom_call_target=\"f\"\n");
  }
  return ParseHloText(text).value();
}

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

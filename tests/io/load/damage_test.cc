// Real dumps, cut at every byte or at many.
#include <filesystem>
#include <fstream>
#include <string>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "xla_lite/io/file.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/proto/module_proto_reader.h"
#include "xla_lite/verify/verify.h"

namespace xla_lite {
namespace {

using ::testing::HasSubstr;

class DamageTest : public testing::TestWithParam<const char*> {
 protected:
  static std::string Read(const char* suffix) {
    return ReadPlainFile(std::string("tests/data/") + GetParam() + suffix +
                         ".gz")
        .value();
  }

  static absl::StatusOr<Program> LoadWithPlan(const std::string& plan) {
    const std::string stem =
        testing::TempDir() + "/" +
        std::filesystem::path(GetParam()).filename().string();
    std::ofstream(stem + ".txt") << Read(".txt");
    std::ofstream(stem + "-buffer-assignment.txt") << plan;
    return LoadProgram(stem + ".txt");
  }
};

TEST_P(DamageTest, TextCutAtAnyByteIsRefused) {
  const std::string text = Read(".txt");
  for (size_t size = 0; size <= text.rfind('}'); ++size) {
    const absl::Status status = ParseProgram(text.substr(0, size)).status();
    ASSERT_TRUE(absl::IsInvalidArgument(status)) << size;
    if (size < text.find(' ')) continue;
    ASSERT_THAT(status.message(), HasSubstr("cut short")) << size;
  }
}

TEST_P(DamageTest, AProtoCutInsideItsModuleOrPlanIsRefused) {
  const std::string proto = Read(".hlo.pb");
  const absl::string_view module = SplitProto(proto)->module;
  const size_t module_end = module.data() + module.size() - proto.data();
  for (size_t size = 0; size < proto.size(); ++size) {
    ASSERT_EQ(ParseProgram(proto.substr(0, size)).ok(), size == module_end)
        << size;
  }
}

TEST_P(DamageTest, ABareModuleCutShortNeverLosesCode) {
  const std::string proto = Read(".hlo.pb");
  const std::string module(SplitProto(proto)->module);
  const size_t count = ParseProgram(module)->module->instructions().size();
  for (size_t size = 0; size < module.size(); ++size) {
    const absl::StatusOr<Program> cut = ParseProgram(module.substr(0, size));
    ASSERT_TRUE(!cut.ok() || cut->module->instructions().size() == count)
        << size;
  }
}

TEST_P(DamageTest, APlanCutShortIsRefusedOrLosesNothing) {
  const std::string plan = Read("-buffer-assignment.txt");
  const size_t allocations =
      LoadWithPlan(plan)->assignment.value_or(Assignment()).allocations.size();
  size_t cuts = 0;
  size_t refused = 0;
  for (size_t size = 0; size < plan.size(); ++size) {
    if (plan[size] != '\n' && size % 17 != 0) continue;
    ++cuts;
    const absl::StatusOr<Program> cut = LoadWithPlan(plan.substr(0, size));
    if (!cut.ok()) {
      ++refused;
      ASSERT_THAT(cut.status().message(), HasSubstr("cut short")) << size;
      continue;
    }
    const Module& module = *cut->module;
    const Assignment stored = cut->assignment.value_or(Assignment());
    const Schedule schedule = module.schedule.value_or(Schedule());
    VerifyOptions options;
    options.backend = cut->backend;
    options.trusts_emitters = cut->is_final_for_gpu();
    ASSERT_TRUE(Verify(module, &schedule, stored, options).ok()) << size;
    ASSERT_EQ(stored.allocations.size(), allocations) << size;
  }
  EXPECT_GT(refused, cuts * 3 / 4);
}

TEST_P(DamageTest, ThePlanOfTheSameProgramForOtherSizesIsRefused) {
  const std::string other = absl::StrReplaceAll(Read("-buffer-assignment.txt"),
                                                {{"): f32[", "): f32[1"}});
  EXPECT_THAT(LoadWithPlan(other).status().message(),
              HasSubstr("same compilation"));
}

INSTANTIATE_TEST_SUITE_P(
    Releases, DamageTest,
    testing::Values(
        "jaxlib-0.12.2-cpu/module_0000.jit__lambda.cpu_after_optimizations",
        "jaxlib-0.12.1-gpu/"
        "module_0001.jit__lambda.sm_9.0a_gpu_after_optimizations"));

TEST(MissingEntryTest, OnlyTextThatCouldBeACutDumpIsRefused) {
  const std::string header =
      "HloModule m, entry_computation_layout={(f32[4]{0})->f32[4]{0}}\n";
  const std::string typed = "main { p = f32[4] parameter(0) }";
  const std::string printed =
      "%fused (p: f32[4]) -> f32[4] { ROOT %p = f32[4] parameter(0) }";
  EXPECT_TRUE(ParseProgram(header + typed).ok());
  EXPECT_TRUE(ParseProgram("HloModule m\n" + printed).ok());
  EXPECT_FALSE(ParseProgram(header + printed).ok());
  EXPECT_FALSE(
      ParseProgram(header + "relu.3 { p = f32[4] parameter(0) }").ok());
  EXPECT_FALSE(ParseProgram(header + typed, "m.after_optimizations.txt").ok());
  EXPECT_FALSE(ParseProgram(header + "add { p = f32[] parameter(0) }").ok());
}

}  // namespace
}  // namespace xla_lite

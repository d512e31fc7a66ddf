#include "xla_lite/report/diff/diff.h"

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/report/programs.h"
#include "xla_lite/report/dump_summary.h"
#include "xla_lite/report/render/json.h"

namespace xla_lite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

TEST(Diff, SaysWhenASideIsAnEstimate) {
  const Report real = ReportOn(kChain);
  const Report estimate = PlanAndReport(ParseProgram(kChain).value()).value();
  EXPECT_THAT(ToText(Compare(ParseSavedReports(ToJson(estimate)).value(),
                             {{real}, {}})),
              HasSubstr("an estimate"));
  EXPECT_THAT(ToText(Compare({{real}, {}}, {{real}, {}})),
              Not(HasSubstr("an estimate")));
}

ModuleDiff DiffOf(const std::string& edited, const char* limit = "0") {
  // Through JSON, as a saved baseline goes.
  return Compare(ParseSavedReports(ToJson(ReportOn(kChain))).value(),
                 {{ReportOn(edited)}, {}}, Tolerance::Parse(limit).value())
      .modules.at(0);
}

TEST(Diff, IgnoresNamesAndMovedLines) {
  const ModuleDiff diff = DiffOf(absl::StrReplaceAll(
      kChain, {{" e =", " e.7 ="}, {"(e)", "(e.7)"}, {"line=", "line=1"}}));
  EXPECT_THAT(diff.changes, IsEmpty());
  EXPECT_FALSE(diff.has_regressed);
}

TEST(Diff, FindsTheLinesThatGrew) {
  const std::string doubled = Edited("262144", "524288");
  const ModuleDiff diff = DiffOf(doubled, "99%");
  EXPECT_TRUE(diff.has_regressed);
  ASSERT_EQ(diff.changes.size(), 2);
  EXPECT_EQ(diff.changes[0].where, "a.py:4");
  EXPECT_EQ(diff.changes[0].bytes, kMiB);
  EXPECT_EQ(diff.changes[0].shape(), "f32[524288]");
  EXPECT_FALSE(DiffOf(doubled, "100%").has_regressed);
  EXPECT_FALSE(DiffOf(doubled, "2MiB").has_regressed);
}

TEST(Diff, CallsFewerButLargerArraysResized) {
  ModuleDiff diff = DiffOf(Edited("262144", "524288"));
  diff.changes[0].count = -1;
  EXPECT_THAT(ToText(Diff{{diff}}), Not(HasSubstr("-1 temp")));
}

// A folder of modules, each with a name and so many bytes, largest first.
DumpSummary Folder(
    const std::vector<std::pair<std::string, int64_t>>& modules) {
  DumpSummary summary;
  summary.is_folder = true;
  for (const auto& [name, bytes] : modules) {
    summary.reports.push_back(ReportOn(
        absl::StrCat("main { a = u8[", bytes, "] iota(), iota_dimension=0 }")));
    summary.reports.back().module = name;
  }
  return summary;
}

bool Fails(const DumpSummary& before, const DumpSummary& after) {
  return Compare(before, after, Tolerance{.percent = 5}).has_regressed();
}

TEST(Gate, IgnoresGrowthUnderOneMiBAndOnePercent) {
  const auto fails = [](int64_t largest, int64_t growth) {
    return Fails(Folder({{"step", largest}, {"zeros", 16}}),
                 Folder({{"step", largest}, {"zeros", 16 + growth}}));
  };
  EXPECT_FALSE(fails(1000 * kMiB, 4));
  EXPECT_FALSE(fails(1000 * kMiB, kMiB - 1));
  EXPECT_TRUE(fails(1000 * kMiB, kMiB));
  EXPECT_FALSE(fails(10'000, 99));
  EXPECT_TRUE(fails(10'000, 100));
}

TEST(Gate, FailsWhenAModuleThatMattersIsGone) {
  const DumpSummary before = Folder({{"step", 9 * kMiB}, {"zeros", 16}});
  const DumpSummary after = Folder({{"zeros", 16}});
  EXPECT_TRUE(Fails(before, after));
  EXPECT_THAT(ToText(Compare(before, after, Tolerance())),
              HasSubstr("REGRESSION: step (9 MiB) is gone"));
  EXPECT_FALSE(Compare(before, after).has_regressed());
  EXPECT_FALSE(Fails(before, Folder({{"step", 9 * kMiB}})));
  EXPECT_TRUE(Fails(Folder({{"step", 9 * kMiB}}), after));
}

TEST(Gate, TellsNamesakesApartBySize) {
  const DumpSummary before = Folder({{"f", 9 * kMiB}, {"f", 16}});
  EXPECT_TRUE(Fails(before, Folder({{"f", 16}})));
  EXPECT_FALSE(Fails(before, Folder({{"f", 8 * kMiB}})));
  EXPECT_FALSE(
      Fails(Folder({{"f", kMiB}, {"f", kMiB}}), Folder({{"f", kMiB}})));
}

TEST(Gate, HoldsANewModuleAgainstTheLargestOldOne) {
  const DumpSummary before = Folder({{"step", 9 * kMiB}, {"zeros", 16}});
  EXPECT_FALSE(Fails(before, Folder({{"step", 9 * kMiB}, {"new", 9 * kMiB}})));
  EXPECT_TRUE(Fails(before, Folder({{"new", 11 * kMiB}, {"step", 9 * kMiB}})));
}

// A step on an argument of two arrays.
DumpSummary Step(int rows, bool donates) {
  const std::string code = absl::StrReplaceAll(R"(main {
    w = f32[ROWS,64] parameter(0), metadata={op_name="m['w']"}
    b = f32[ROWS] parameter(1), metadata={op_name="m['b']"}
    t = tuple(negate(w), negate(b))
  })",
                                               {{"ROWS", absl::StrCat(rows)}});
  return {
      {ReportOn(code,
                donates ? ", input_output_alias={ {0}: (0, {}), {1}: (1, {}) }"
                        : "")},
      {}};
}

TEST(Diff, TellsResizingFromDonation) {
  for (const auto& [from, to] : {std::pair(64, 16), std::pair(16, 64)}) {
    const Diff resized = Compare(Step(from, true), Step(to, true));
    EXPECT_THAT(resized.modules.at(0).donations, IsEmpty());
    EXPECT_THAT(ToText(resized),
                AllOf(HasSubstr("resized  argument m  2 shapes"),
                      Not(HasSubstr("f32["))));
    EXPECT_EQ(resized.modules[0].changes.at(0).shape(), "");

    const Diff donated = Compare(Step(from, false), Step(to, true));
    EXPECT_EQ(donated.modules.at(0).donations.at(0).bytes, to * 65 * 4);
    const Diff kept = Compare(Step(from, true), Step(to, false));
    EXPECT_EQ(kept.modules.at(0).donations.at(0).count, -2);
  }
}

// The file is never regenerated. Its "device_bytes" counts VMEM too.
TEST(Diff, CountsOnlyHbmInAnEarlyTpuReport) {
  const Diff diff = Compare(
      LoadDumpSummary("tests/data/report_v1_tpu.json", "", {}).value(),
      LoadDumpSummary("tests/data/cases/tpu_spaces.hlo", "", {}).value());
  EXPECT_THAT(ToText(diff), HasSubstr("did not change: 16 MiB"));
  EXPECT_THAT(diff.modules.at(0).changes, IsEmpty());
}

TEST(Diff, RefusesWhatIsNotASavedReport) {
  const std::string saved = ToJson(ReportOn(kChain));
  for (const std::string& bad :
       {saved.substr(0, 99), std::string("{}"),
        "{\"a\":" + std::string(20'000, '[') + std::string(20'000, ']') + "}",
        absl::StrReplaceAll(saved, {{"version\":1", "version\":2"}}),
        absl::StrReplaceAll(saved, {{":1048576", ":-1"}}),
        absl::StrReplaceAll(saved, {{":1048576", ":9223372036854775807"}})}) {
    EXPECT_TRUE(absl::IsInvalidArgument(ParseSavedReports(bad).status()));
  }
}

}  // namespace
}  // namespace xla_lite

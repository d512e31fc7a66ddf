#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/report/programs.h"
#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/explain.h"
#include "xla_lite/report/render/html.h"
#include "xla_lite/report/render/json.h"
#include "xla_lite/report/render/liveness.h"
#include "xla_lite/report/render/text.h"
#include "xla_lite/report/render/traces.h"

namespace xla_lite {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::vector<std::string> Grouped(const Space& space, GroupBy by) {
  std::vector<std::string> rows;
  for (const Group& group : GroupArrays(space.peak, by)) {
    rows.push_back(absl::StrCat(group.key, " ", group.bytes));
  }
  return rows;
}

TEST(Peak, CountsAnOverwrittenOperandOnce) {
  const Space space = ReportOn(kChain).spaces[0];
  EXPECT_EQ(space.peak_instruction, "r");
  EXPECT_EQ(space.peak_bytes, 2 * kMiB + 4);
  EXPECT_THAT(Grouped(space, GroupBy::kSource),
              ElementsAre("/src/a.py:4 1048576", "/src/a.py:5 1048576",
                          "argument args[0] 4"));
  EXPECT_THAT(Grouped(space, GroupBy::kScope),
              ElementsAre("up 2097152", "argument args[0] 4"));
}

TEST(Peak, KeepsHostMemoryOutOfTheBudget) {
  ReportOptions options;
  options.plan.budget = kMiB + 8;
  const Report report =
      PlanAndReport(
          Scheduled(Edited("r = f32[262144]", "r = f32[262144]{0:S(5)}")),
          options)
          .value();
  EXPECT_TRUE(report.passes());
  EXPECT_EQ(report.spaces.at(1).peak_bytes, kMiB);
  EXPECT_THAT(ToText(report), HasSubstr("and 1 MiB of host memory"));
}

TEST(Sites, PreferTheUsersFrameToALibrarys) {
  const Report report = ReportOn(R"hlo(
FileNames 1 "train.py" 2 "/env/site-packages/flax/linear.py"
FunctionNames 1 "step" 2 "dense"
FileLocations 1 {file_name_id=1 function_name_id=1 line=9} 2 {file_name_id=2 function_name_id=2 line=70}
StackFrames 1 {file_location_id=1 parent_frame_id=1} 2 {file_location_id=2 parent_frame_id=2}
main { i = f32[8] iota(), iota_dimension=0, metadata={stack_frame_id=2} })hlo");
  const Array& array = report.spaces[0].peak.at(0);
  EXPECT_EQ(Grouping(report.fixed).SourceLabel(array), "train.py:9 in step");
  EXPECT_THAT(StackOf(report.frames, array.site),
              ElementsAre("/env/site-packages/flax/linear.py:70 in dense",
                          "train.py:9 in step"));
  EXPECT_EQ(ScopeOf("pjit(f)/jit(main)/a/add"), "a");
  EXPECT_EQ(OperationOf("jit(f)/a/dot_general[dims=(0/1)]"), "dot_general");
  EXPECT_EQ(ScopeOf("jit(f)/jvp(a/b)/c/add"), "jvp(a/b)/c");
}

TEST(StoredPlan, IsJudgedUnlessItIsUnsafe) {
  Program program = Scheduled(kChain);
  program.assignment = MakePlan(program).value().assignment();
  EXPECT_EQ(PlanAndReport(program).value().judged().author, Author::kXla);
  program.assignment_is_ours = true;
  EXPECT_THAT(ToText(PlanAndReport(program).value()), Not(HasSubstr("XLA's")));

  for (Placement& placement : program.assignment->placements) {
    placement.slice.offset = 0;
  }
  const Report report = PlanAndReport(program).value();
  EXPECT_FALSE(report.passes());
  EXPECT_THAT(ToText(report), HasSubstr("UNSAFE"));
}

TEST(Notes, SayWhatLimitsTheFigures) {
  const Program program = ParseProgram(R"(main {
    a = f32[8] parameter(0), sharding={devices=[2]<=[2]}
    b = f32[8] frobnicate(a)
  })")
                              .value();
  EXPECT_THAT(
      PlanAndReport(program).value().notes,
      ElementsAre(HasSubstr("yet to partition and fuse"),
                  HasSubstr("backend is unknown"), HasSubstr("frobnicate")));
  EXPECT_THAT(ReportOn(kChain).notes, IsEmpty());
}

TEST(Formats, KeepUsersTextAsText) {
  const std::string code = Edited(
      "up/exp", std::string(300, 'w') + R"(</script>\033[2J\"\302\233\377)");
  const Report report = ReportOn(code);
  const Plan plan = MakePlan(Scheduled(code)).value();
  const auto harmless = AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\x9b")),
                              Not(HasSubstr("\xff")));
  EXPECT_THAT(ToText(report), harmless);
  EXPECT_THAT(Explain(plan, "e").value(), AllOf(harmless, HasSubstr("\\x1b")));
  EXPECT_THAT(ToJson(report),
              AllOf(harmless, HasSubstr(R"(\u001b[2J\"\u009b\ufffd)")));
  EXPECT_THAT(ToHtml(report), HasSubstr(R"(\u003c/script>\\x1b)"));
  EXPECT_THAT(MapHtml("</script>", {}), HasSubstr(R"(\u003c/script>)"));
  for (absl::string_view line : absl::StrSplit(ToText(report), '\n')) {
    EXPECT_LE(line.size(), kColumns + 2) << line;  // U+FFFD takes three bytes.
  }
}

TEST(Formats, EscapeWhatReordersOrHidesText) {
  // NOLINTBEGIN(misc-misleading-bidirectional)
  EXPECT_EQ(Printable("a\u202Eb\u2066\u200B\u061C\uFEFF\u00AD\U000E0041"),
            R"(a\u202eb\u2066\u200b\u061c\ufeff\u00ad\udb40\udc41)");
  EXPECT_EQ(Printable("\u00E9\u05D0\u5C42\u2027\u202F"),
            "\u00E9\u05D0\u5C42\u2027\u202F");
  const Report report = ReportOn(Edited("/src/a.py", "/src/a\u202E.py"));
  EXPECT_THAT(ToText(report),
              AllOf(HasSubstr(R"(a\u202e.py:4)"), Not(HasSubstr("\u202E"))));
  // The page decodes its data, so the backslash must survive that.
  EXPECT_THAT(ToHtml(report),
              AllOf(HasSubstr(R"(a\\u202e.py)"), Not(HasSubstr(R"(a\u202e)"))));
  EXPECT_THAT(MapHtml("a\u202E", {}), HasSubstr(R"(a\\u202e)"));
  // NOLINTEND(misc-misleading-bidirectional)
}

TEST(Formats, ReadAndWriteSizes) {
  EXPECT_EQ(FormatBytes(1152), "1.13 KiB");
  EXPECT_EQ(FormatBytes(1023), "1023 B");
  EXPECT_EQ(FormatBytes(kMiB - 1), "1 MiB");
  EXPECT_EQ(FormatBytes(5'850'000'000), "5.45 GiB");
  EXPECT_EQ(ParseBytes("16GiB").value(), int64_t{16} << 30);
  EXPECT_EQ(ParseBytes(" 1.5 gb").value(), 1'500'000'000);
  EXPECT_EQ(ParseBytes("4096").value(), 4096);
  for (const char* bad :
       {"", "GiB", "-1", "nan", "inf", "1e30", "5%", "1,5GB", "1ib", "1 k b"}) {
    EXPECT_FALSE(ParseBytes(bad).ok()) << bad;
  }
}

TEST(Liveness, ListsAliasesAndRanges) {
  const Plan plan = MakePlan(Scheduled(R"(main {
    a = f32[8] parameter(0)
    n = f32[8] negate(a)
  })",
                                       ", input_output_alias={ {}: (0, {}) }"))
                        .value();
  EXPECT_THAT(
      LivenessJson(plan),
      HasSubstr(R"({"id":0,"instruction":"a","computation":"main",)"
                R"("shape_index":[],"shape":"f32[8]{0}","size":32,"color":0,)"
                R"("phi":false,"buffer":0,"aliases":[1],"live_range":[0,1]})"));
  EXPECT_THAT(
      LivenessCsv(MakePlan(Scheduled(kChain)).value(), Color(0)).value(),
      HasSubstr("\nr,3,5,1048576"));
}

TEST(Explain, GivesBirthKeeperPlaceAndRefusal) {
  const Plan plan = MakePlan(Scheduled(kChain)).value();
  EXPECT_THAT(Explain(plan, "%e").value(),
              AllOf(HasSubstr("at slot 2 in main"), HasSubstr("/src/a.py:4"),
                    HasSubstr("r (a.py:5) needs it until slot 3"),
                    HasSubstr("(temp, 2 MiB of device memory)"),
                    HasSubstr("b dies here and is overwritten")));
  EXPECT_THAT(Explain(plan, "jit(f)/up/rev").value(),
              HasSubstr("e is not overwritten: this reverse may read"));
  EXPECT_THAT(Explain(plan, "rr").status().ToString(),
              HasSubstr("the nearest names are r,"));
  EXPECT_THAT(Explain(plan, "e{1}").status().ToString(),
              HasSubstr("has no element {1}"));
}

TEST(Explain, TakesASourceLine) {
  const Plan plan = MakePlan(Scheduled(kChain)).value();
  for (const char* line : {"a.py:4", "src/a.py:4", "/src/a.py:4"}) {
    EXPECT_THAT(Explain(plan, line).value(),
                AllOf(HasSubstr("\ne = "), Not(HasSubstr("\nr = "))));
  }
  EXPECT_FALSE(Explain(plan, ".py:4").ok());
}

TEST(Explain, FollowsAnUnnamedStartIntoItsLoop) {
  const Plan plan = MakePlan(Scheduled(R"(
  body {
    x = f32[64] parameter(0)
    n = f32[64] negate(x), metadata={source_file="a.py" source_line=2}
  }
  go { y = f32[64] parameter(0)  yes = pred[] constant(true) }
  main {
    zeros = f32[64] broadcast(f32[] constant(0)), dimensions={}
    start = f32[64] copy(negate(zeros))
    loop = f32[64] while(start), condition=go, body=body
  })"))
                        .value();
  EXPECT_THAT(Explain(plan, "start").value(),
              AllOf(HasSubstr("from a.py:2"), HasSubstr("loop takes it over")));
  EXPECT_THAT(Explain(plan, "zeros").value(), HasSubstr("from a.py:2"));
}

}  // namespace
}  // namespace xla_lite

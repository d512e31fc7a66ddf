#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/report/programs.h"

namespace xla_lite {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kForward[] = "jit(f)/jvp()";
constexpr char kBackward[] = "jit(f)/transpose(jvp())";

std::string At(absl::string_view scope, absl::string_view operation, int line) {
  return absl::StrCat(", metadata={op_name=\"", scope, "/", operation,
                      "\" source_file=\"a.py\" source_line=", line, "}\n");
}

// A loop of 64 steps stacks a row of 1 MiB, which `row` makes from the carry
// `u` or the invariant `w`. Then `reader`'s scope sums the stack.
std::string Scan(absl::string_view row, absl::string_view scope,
                 absl::string_view reader) {
  return absl::StrReplaceAll(
      absl::StrCat(R"(
    body { s = $S parameter(0)
      i = s32[] get-tuple-element(s), index=0
      u = $U get-tuple-element(s), index=1
      w = $U get-tuple-element(s), index=2
      stack = f32[64,262144] get-tuple-element(s), index=3
      row = $U )",
                   row, At(scope, "while/body/sin", 7), R"(
      wide = f32[1,262144] bitcast(row)
      zero = s32[] constant(0)
      next = f32[64,262144] dynamic-update-slice(stack, wide, i, zero))",
                   At(scope, "while/body/dynamic_update_slice", 9), R"(
      v = $U negate(u)
      j = s32[] negate(i)
      t = $S tuple(j, v, w, next) }
    condition { s = $S parameter(0)  go = pred[] constant(true) }
    main { x = $U parameter(0)
      i = s32[] iota(), iota_dimension=0
      u = $U copy(x)
      blank = f32[64,262144] custom-call()
      t = $S tuple(i, u, x, blank)
      loop = $S while(t), body=body, condition=condition)",
                   At(scope, "while", 9), R"(
      stack = f32[64,262144] get-tuple-element(loop), index=3
      sum = f32[] custom-call(stack))",
                   At(reader, "reduce_sum", 10), "}"),
      {{"$S", "(s32[], f32[262144], f32[262144], f32[64,262144])"},
       {"$U", "f32[262144]"}});
}

// Eight layers, each of which widens its input 16 times.
std::string Layers() {
  std::string code = "main { x0 = f32[65536] parameter(0)\n";
  for (int i = 0; i < 8; ++i) {
    const std::string scope = absl::StrCat(kForward, "/layer_", i);
    absl::StrAppend(&code, "h", i, " = f32[65536,16] custom-call(x", i, ")",
                    At(scope, "tanh", 3), "x", i + 1,
                    " = f32[65536] custom-call(h", i, ")", At(scope, "add", 4));
  }
  absl::StrAppend(&code, "g8 = f32[65536] custom-call(x8)",
                  At(kBackward, "mul", 5));
  for (int i = 7; i >= 0; --i) {
    absl::StrAppend(&code, "g", i, " = f32[65536] custom-call(g", i + 1, ", h",
                    i, ", x", i, ")", At(kBackward, "mul", 3));
  }
  return code + "}";
}

// Two separate stretches, of 16 MiB and of `second` MiB.
std::string TwoPeaks(int second) {
  return absl::StrCat(R"(main { x = f32[1024] parameter(0)
    a = f32[1024,4096] custom-call(x))",
                      At("jit(f)", "mul", 1), R"(
    y = f32[1024] custom-call(a)
    b = f32[1024,)",
                      second * 256, "] custom-call(y)", At("jit(f)", "mul", 2),
                      "z = f32[1024] custom-call(b) }");
}

ArrayRole RoleOfLargest(const Report& report) {
  return report.spaces[0].peak[0].role;
}

std::vector<FindingKind> Kinds(const Report& report) {
  std::vector<FindingKind> kinds;
  kinds.reserve(report.findings.size());
  for (const Finding& finding : report.findings) kinds.push_back(finding.kind);
  return kinds;
}

TEST(Residuals, OfAScanThatNeedsNoCarryGoWithACheckpoint) {
  const Report report = ReportOn(Scan("sine(w)", kForward, kBackward));
  EXPECT_EQ(RoleOfLargest(report), ArrayRole::kResidual);
  EXPECT_EQ(report.spaces[0].peak[0].site.source, "a.py:7");
  const Finding& first = report.findings.at(0);
  EXPECT_EQ(first.kind, FindingKind::kResiduals);
  EXPECT_NEAR(first.bytes, 63 * kMiB, 4096);
  EXPECT_THAT(first.advice, HasSubstr("Wrap the function that it scans"));
}

TEST(Residuals, ThatAreNoLargerThanTheCarryNeedNestedScans) {
  const Finding first =
      ReportOn(Scan("sine(u)", kForward, kBackward)).findings.at(0);
  EXPECT_NEAR(first.bytes, (64 - 8 - 8) * kMiB, 4096);
  EXPECT_THAT(first.advice, AllOf(HasSubstr("outer one of 8 steps"),
                                  HasSubstr("in it one of 8")));
}

TEST(Stacked, WithoutAGradientNoCheckpointIsAdvised) {
  const Report report = ReportOn(Scan("sine(u)", "jit(f)", "jit(f)"));
  EXPECT_EQ(RoleOfLargest(report), ArrayRole::kStacked);
  EXPECT_EQ(report.findings.at(0).kind, FindingKind::kStacked);
  for (const Finding& finding : report.findings) {
    EXPECT_THAT(finding.advice, Not(HasSubstr("checkpoint")));
  }
}

TEST(Residuals, OfLayersLeaveTheInputsAndOneLayer) {
  const Report report = ReportOn(Layers());
  const Finding& first = report.findings.at(0);
  EXPECT_EQ(first.kind, FindingKind::kResiduals);
  EXPECT_NEAR(first.bytes, 7 * 4 * kMiB, kMiB);
  EXPECT_THAT(first.advice, HasSubstr("layer_0, layer_1"));
  EXPECT_THAT(Kinds(report),
              Not(testing::Contains(FindingKind::kIntermediate)));
}

TEST(Intermediate, SavesOnlyDownToTheNextPeak) {
  const Finding first = ReportOn(TwoPeaks(12)).findings.at(0);
  EXPECT_EQ(first.kind, FindingKind::kIntermediate);
  EXPECT_EQ(first.site.source, "a.py:1");
  EXPECT_NEAR(first.bytes, 4 * kMiB, 16384);
  EXPECT_THAT(first.advice, AllOf(HasSubstr("length 1024"),
                                  HasSubstr("lax.map(f, xs, batch_size=16)")));
}

TEST(Intermediate, IsSplitOnlyAlongAnAxisThatItsStatisticsKeep) {
  const auto advice = [](absl::string_view statistic) {
    const Report report = ReportOn(absl::StrCat(R"(main {
      x = f32[1000] parameter(0)
      a = f32[1000,128,32] custom-call(x)
      sum = f32[)",
                                                statistic, R"(] custom-call(a)
      b = f32[1000,128,32] custom-call(a, sum)
      y = f32[1000] custom-call(b) })"));
    return report.findings.empty() ? "" : report.findings[0].advice;
  };
  EXPECT_THAT(advice("1000"), HasSubstr("length 1000"));
  EXPECT_THAT(advice("128"), HasSubstr("length 128"));
  EXPECT_THAT(advice(""), Not(HasSubstr("lax.map")));
}

TEST(Broadcast, IsNamedInPlaceOfChunks) {
  const Report report = ReportOn(R"(main { x = f32[1024] parameter(0)
    b = f32[4096,1024] broadcast(x), dimensions={1}
    y = f32[4096] custom-call(b) })");
  EXPECT_EQ(report.findings.at(0).kind, FindingKind::kBroadcast);
  EXPECT_EQ(report.findings.at(0).bytes, 16 * kMiB);
  EXPECT_THAT(Kinds(report),
              Not(testing::Contains(FindingKind::kIntermediate)));
}

TEST(Broadcast, IsNotBlamedForAnArrayOfZeros) {
  const Report report = ReportOn(R"(main { zero = f32[] constant(0)
    b = f32[4096,1024] broadcast(zero), dimensions={}
    y = f32[4096] custom-call(b) })");
  EXPECT_THAT(Kinds(report), Not(testing::Contains(FindingKind::kBroadcast)));
}

TEST(Sharding, CountsTheDevicesThatHoldTheSameState) {
  const auto saving = [](absl::string_view sharding) {
    const Report report = ReportOn(absl::StrCat(
        "main { m = f32[1024,1024] parameter(0), sharding=", sharding,
        R"(, metadata={op_name="state"}
          x = f32[4] parameter(1), sharding={devices=[8]<=[8]}
          g = f32[4] custom-call(x))",
        At(kBackward, "mul", 1), "n = f32[4] custom-call(m, g)",
        At("jit(f)", "add", 2), "}"));
    EXPECT_EQ(report.devices, 8);
    const Finding& first = report.findings.at(0);
    return first.kind == FindingKind::kSharding ? first.bytes : 0;
  };
  EXPECT_EQ(saving("{replicated}"), 4 * kMiB / 8 * 7);
  EXPECT_EQ(saving("{devices=[4,1,2]<=[8] last_tile_dim_replicate}"), 2 * kMiB);
  EXPECT_EQ(saving("{mesh['a'=4,'b'=2], [{'b'}, {}]}"), 3 * kMiB);
  EXPECT_EQ(saving("{mesh['a'=4,'b'=2], [{'b'}, {'a':(1)2}]}"), 2 * kMiB);
  EXPECT_EQ(saving("{mesh['a'=4,'b'=2], [{'b','a'}, {}]}"), 0);
}

std::vector<int64_t> StepsInMiB(const std::string& code, int64_t budget) {
  ReportOptions options;
  options.plan.budget = budget;
  const Report report = PlanAndReport(Scheduled(code), options).value();
  std::vector<int64_t> totals;
  totals.reserve(report.steps.size());
  for (const BudgetStep& step : report.steps) {
    totals.push_back(step.device_bytes / kMiB);
  }
  return totals;
}

TEST(Budget, TakesOnlyTheStepsThatItNeeds) {
  EXPECT_THAT(StepsInMiB(TwoPeaks(12), 20 * kMiB), ElementsAre());
  EXPECT_THAT(StepsInMiB(TwoPeaks(12), 13 * kMiB), ElementsAre(12));
  EXPECT_THAT(StepsInMiB(TwoPeaks(12), kMiB), ElementsAre(12, 0));
}

TEST(Budget, PairsStepsThatSaveNothingAlone) {
  const std::string code = absl::StrReplaceAll(
      TwoPeaks(16), {{"b = f32[1024,4096]", "b = f32[2048,2048]"}});
  EXPECT_THAT(StepsInMiB(code, kMiB), ElementsAre(16, 0));
}

TEST(Packing, NamesTwoArraysThatCouldShare) {
  Program program = Scheduled(R"(main { x = f32[262144] parameter(0)
    a = f32[262144] custom-call(x)  y = f32[] custom-call(a)
    b = f32[262144] custom-call(x, y)  z = f32[] custom-call(b) })");
  program.assignment = MakePlan(program).value().assignment();
  for (Placement& placement : program.assignment->placements) {
    if ((*program.module)[placement.position.instruction].name != "b") continue;
    int64_t& size =
        program.assignment->allocations[placement.slice.allocation].size;
    placement.slice.offset = 2 * kMiB;
    size = 3 * kMiB;
  }
  const Finding first = PlanAndReport(program).value().findings.at(0);
  EXPECT_EQ(first.kind, FindingKind::kPacking);
  EXPECT_NEAR(first.bytes, 2 * kMiB, 4096);
  EXPECT_THAT(first.arrays, ElementsAre("a", "b"));
}

}  // namespace
}  // namespace xla_lite

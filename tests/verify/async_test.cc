// Async chains that bind late, alias a context, or pass through a loop.
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/plan/planned.h"
#include "xla_lite/verify/verify.h"

namespace xla_lite {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// $ is an array, and `work` has a temporary of its own.
std::string Text(absl::string_view computations) {
  return absl::StrReplaceAll(absl::StrCat(R"(
    work { p = $ parameter(0)  q = $ parameter(1)
           scratch = $ custom-call(p, q)  result = $ custom-call(scratch) })",
                                          computations),
                             {{"$", "f32[64]"}});
}

// What the verifier says once `moved` lies where `onto` does.
std::string JudgeMoved(const Planned& plan, const char* moved,
                       const char* onto) {
  Assignment assignment = plan->assignment();
  assignment.placements[plan.Value(moved).id().value()].slice =
      plan.SliceOf(onto);
  return std::string(
      Verify(plan->module(), &plan->schedule(), assignment).status().message());
}

TEST(LateBinding, TheCalleeRunsOnceAllIsBound) {
  const struct {
    const char* start;
    const char* update;
    const char* runs_at;
  } chains[] = {{"(($), (), s32[]) async-start(a), calls=work",
                 "(($, $), $, s32[]) async-update", "u"},
                {"(($), $, s32[]) async-start(a), calls=work",
                 "(($, $), $) async-update", "u"},
                {"(($), ()) async-start(a), calls=work",
                 "(($, $), ()) async-update", "d"},
                {"(($), ()) call-start(a), to_apply=work",
                 "(($, $), $) call-update", "u"}};
  for (const auto& [start, update, runs_at] : chains) {
    SCOPED_TRACE(start);
    const std::string text =
        Text(absl::StrCat("main { a = $ custom-call()  s = ", start,
                          " b = $ custom-call()  u = ", update, R"((s, b)
        meanwhile = $ custom-call()  d = $ async-done(u)
        r = f32[0] custom-call(d, meanwhile) })"));
    const Planned plan(text);
    EXPECT_EQ(plan->repairs().copies, 0);
    EXPECT_EQ(plan.Value("q"), plan.Value("b"));
    EXPECT_EQ(plan.Value("d"), plan.Value("result"));
    EXPECT_GT(plan.SlotOf("scratch"), plan.SlotOf("b"));
    EXPECT_LT(plan.SlotOf("scratch"), plan.SlotOf(runs_at));
    EXPECT_EQ(plan.Range("a").second, plan.SlotOf("d"));
    EXPECT_THAT(JudgeMoved(plan, "meanwhile", "b"), HasSubstr("d reads b"));
    EXPECT_THAT(JudgeMoved(plan, "meanwhile", "scratch"),
                HasSubstr("meanwhile"));
    EXPECT_TRUE(TryPlan(text, On(Backend::kCpu, Scheduling::kMinimize)).ok());
  }
}

TEST(LateBinding, TheShorthandTakesItsSignatureFromLaterSteps) {
  const Planned plan(Text(R"(main {
    a = $ custom-call()  s = ((), (), s32[]) custom-call-start(), custom_call_target="f"
    u = (($), (), s32[]) custom-call-update(s, a)  d = f32[9] custom-call-done(u) })"));
  EXPECT_EQ(plan.SliceOf("d").size, 36);
  EXPECT_EQ(plan.Range("a").second, plan.SlotOf("d"));
}

TEST(LateBinding, AnAliasWaitsForBothOfItsEnds) {
  for (const char* bound : {"()", "$"}) {
    for (const char* operand : {"0", "1"}) {
      const Planned plan(
          Text(absl::StrCat(R"(
        sum { x = $ parameter(0)  y = $ parameter(1)  z = add(x, y) }
        main { a = $ parameter(0)  b = $ parameter(1)
          s = (($), ()) async-start(a), calls=sum, output_to_operand_aliasing={{1}: ()",
                            operand, R"(, {})}
          u = (($, $), )",
                            bound, R"() async-update(s, b)  d = $ async-done(u)
          r = f32[0] custom-call(d) })")));
      // The caller keeps its parameters, so the result lies on a copy.
      EXPECT_EQ(plan->repairs().copies, 1);
      EXPECT_EQ(plan.SliceOf("d"), plan.SliceOf(*operand == '0' ? "x" : "y"));
    }
  }
}

TEST(LateBinding, AChainMustBindEverything) {
  EXPECT_THAT(TryPlan(Text(R"(main { a = $ custom-call()
                s = (($), $) async-start(a), calls=work  d = $ async-done(s) })"))
                  .status()
                  .ToString(),
              HasSubstr("no step of its chain binds all operands"));
}

TEST(Async, AContextMayBeAnOperand) {
  const Planned plan(Text(R"(main { a = $ custom-call()  flag = $ custom-call()
    s = (($, $), $, $) async-start(a, flag), calls=work, output_to_operand_aliasing={{2}: (1, {})}
    d = $ async-done(s) })"));
  EXPECT_EQ(plan->repairs().copies, 0);
  EXPECT_EQ(plan.SliceOf("s", 5), plan.SliceOf("flag"));
}

constexpr char kPipeline[] = R"(
  again { p2 = $ parameter(0)  q2 = $ parameter(1)
          scratch2 = $ custom-call(p2, q2)  result2 = $ custom-call(scratch2) }
  test { t = ((($, $), $)) parameter(0)  go = pred[] custom-call() }
  body {
    state = ((($, $), $)) parameter(0)
    early = $ custom-call()
    done = $ async-done(state#0)
    x = $ custom-call(done, early)  y = $ custom-call(x)
    next = (($, $), $) async-start(x, y), calls=again
    late = $ custom-call()
    root = tuple(next)
  }
  main {
    a = $ custom-call()  b = $ custom-call()
    first = (($, $), $) async-start(a, b), calls=work
    loop = ((($, $), $)) while(tuple(first)), condition=test, body=body
    after = $ custom-call()
    last = $ async-done(loop#0)
    r = f32[0] custom-call(last, after)
  })";

TEST(Pipelining, ACalleeRunsOnUntilTheDoneOfTheNextIteration) {
  const Planned plan(Text(kPipeline));
  EXPECT_EQ(plan->repairs().copies, 0);
  EXPECT_EQ(plan.SliceOf("result"), plan.SliceOf("result2"));
  EXPECT_THAT(JudgeMoved(plan, "late", "scratch2"),
              ContainsRegex("late .* overwrites scratch2"));
  EXPECT_THAT(JudgeMoved(plan, "early", "scratch2"),
              HasSubstr("early overwrites what next may still use"));
  EXPECT_THAT(JudgeMoved(plan, "early", "scratch"),
              ContainsRegex("early .* overwrites scratch,"));
  EXPECT_THAT(JudgeMoved(plan, "after", "scratch2"),
              ContainsRegex("after .* overwrites scratch2"));
  // The body may not run at all.
  EXPECT_THAT(JudgeMoved(plan, "after", "scratch"),
              ContainsRegex("after .* overwrites scratch,"));
  EXPECT_TRUE(
      TryPlan(Text(kPipeline), On(Backend::kGpu, Scheduling::kMinimize)).ok());
}

TEST(Pipelining, AnOperandThatMustSurviveIsCopiedBeforeItsStart) {
  const Planned plan(Text(absl::StrReplaceAll(
      kPipeline, {{"a = $ custom-call()", "a = $ parameter(0)"}})));
  EXPECT_EQ(plan->repairs().copies, 1);
  EXPECT_FALSE(plan.SliceOf("p").Overlaps(plan.SliceOf("a")));
}

TEST(Async, ACalleeThatPassesAnotherOperandOnCopiesItToTheAliasedOne) {
  const Planned plan(Text(R"(pick { x = $ parameter(0)  y = $ parameter(1) }
    main { a = $ parameter(0)  b = $ parameter(1)
      s = (($, $), $) async-start(a, b), calls=pick, output_to_operand_aliasing={{1}: (0, {})}
      d = $ async-done(s)  r = f32[0] custom-call(d) })"));
  EXPECT_EQ(plan.SliceOf("d"), plan.SliceOf("x"));
  EXPECT_EQ(plan.SliceOf("y"), plan.SliceOf("b"));
}

TEST(LateBinding, AResultThatIsItsOwnOperandEnds) {
  EXPECT_EQ(Planned(Text(R"(same { x = $ parameter(0) }
    main { s = ((), $) async-start(), calls=same  u = (($), $) async-update(s, s#1)
           d = $ async-done(u)  r = f32[0] custom-call(d) })"))
                ->bytes()
                .outputs,
            0);
}

TEST(Pipelining, ARunningResultIsNeverCopied) {
  // Two runs of `again` overlap, and one state cannot hold both results.
  const std::string text = absl::StrReplaceAll(
      kPipeline, {{"done = $ async-done(state#0)", ""},
                  {"(done, early)", "(early)"},
                  {"late = $ custom-call()", "done = $ async-done(state#0)"}});
  EXPECT_THAT(TryPlan(Text(text)).status().ToString(),
              HasSubstr("found no safe plan"));
}

}  // namespace
}  // namespace xla_lite

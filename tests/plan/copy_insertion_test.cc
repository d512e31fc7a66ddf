#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/plan/planned.h"

namespace xla_lite {
namespace {

using ::testing::HasSubstr;

// A loop over two fresh arrays, `x` and `y`, whose body returns `next`.
int64_t CopiesInLoop(const std::string& body,
                     const std::string& init = "a, b") {
  return Planned(absl::StrCat(R"(
    body {
      s = (f32[8], f32[8]) parameter(0)
      x = f32[8] get-tuple-element(s), index=0
      y = f32[8] get-tuple-element(s), index=1
      )",
                              body, R"(
    }
    condition { c = (f32[8], f32[8]) parameter(0)
                ROOT go = pred[] custom-call(c) }
    main {
      p = f32[8] parameter(0)
      a = f32[8] custom-call()
      b = f32[8] custom-call()
      init = (f32[8], f32[8]) tuple()",
                              init, R"()
      loop = (f32[8], f32[8]) while(init), condition=condition, body=body
      ROOT r = f32[1] custom-call(loop)
    })"))
      ->repairs()
      .copies;
}

constexpr char kBothChange[] = R"(
  u = f32[8] negate(x)
  v = f32[8] negate(y)
  ROOT next = (f32[8], f32[8]) tuple(u, v))";

constexpr char kUpdateThenRead[] = R"(main {
  a = f32[8] custom-call()
  u = f32[2] custom-call()
  i = s32[] constant(0)
  updated = f32[8] dynamic-update-slice(a, u, i)
  read = f32[1] custom-call(a)
  ROOT r = f32[1] custom-call(updated, read)
})";

TEST(CopyInsertion, CopiesOnlyTheLoopStateThatNeedsIt) {
  EXPECT_EQ(CopiesInLoop(kBothChange), 0);
  EXPECT_EQ(CopiesInLoop(kBothChange, "a, a"), 1);
  EXPECT_EQ(CopiesInLoop(kBothChange, "p, b"), 1);
  EXPECT_EQ(CopiesInLoop(R"(u = f32[8] reverse(x), dimensions={0}
                            ROOT next = (f32[8], f32[8]) tuple(u, y))",
                         "a, p"),
            1);
  // Each goes through a temporary.
  EXPECT_EQ(CopiesInLoop("ROOT next = (f32[8], f32[8]) tuple(y, x)"), 4);
}

TEST(CopyInsertion, CopiesWhatIsReadAfterItsUpdate) {
  const Planned plan(kUpdateThenRead);
  EXPECT_EQ(plan->repairs().copies, 1);
  EXPECT_TRUE(plan->is_estimate());
}

TEST(CopyInsertion, WithoutAScheduleTheReadGoesFirstInstead) {
  const Planned plan(MakePlan(*ParseHloText(kUpdateThenRead)));
  EXPECT_LT(plan.SlotOf("read"), plan.SlotOf("updated"));
  EXPECT_FALSE(plan->is_estimate());
}

TEST(CopyInsertion, EveryOutputGetsMemoryOfItsOwn) {
  const Planned plan(R"(main {
    p = f32[8] parameter(0)
    k = f32[] constant(1)
    a = f32[8] negate(p)
    ROOT r = (f32[8], f32[], f32[8], f32[8]) tuple(p, k, a, a)
  })");
  EXPECT_EQ(plan->repairs().copies, 3);
  EXPECT_EQ(plan->bytes().outputs, 3 * 32 + 4 + 32);
  EXPECT_EQ(plan->bytes().aliased, 0);
}

TEST(CopyInsertion, FlattensCallsAndAnswersByTheOriginalIds) {
  const absl::StatusOr<Plan> plan = TryPlan(R"(
    f { q = f32[8] parameter(0) ROOT n = f32[8] custom-call(q) }
    main {
      p = f32[8] parameter(0)
      a = f32[8] call(p), to_apply=f
      b = f32[8] call(p), to_apply=f
      ROOT r = f32[1] custom-call(a, b)
    })");
  ASSERT_TRUE(plan.ok()) << plan.status();
  EXPECT_EQ(plan->repairs().cloned_computations, 1);
  EXPECT_EQ(plan->module()[plan->Translate(InstructionId(4))].name, "b");
  EXPECT_FALSE(*plan->SharesMemory(InstructionId(3), {}, InstructionId(4), {}));
}

TEST(CopyInsertion, RefusesCallsThatMultiplyPastTheLimit) {
  std::string text = "f0 { ROOT p = f32[] parameter(0) }";
  for (int i = 1; i < 80; ++i) {
    absl::StrAppend(&text, " f", i, " { p = f32[] parameter(0)",
                    " a = f32[] call(p), to_apply=f", i - 1,
                    " ROOT b = f32[] call(a), to_apply=f", i - 1, " }");
  }
  EXPECT_THAT(TryPlan(text).status().ToString(), HasSubstr("flattening calls"));
}

TEST(CopyInsertion, ExtraDonationsDelayTheUpdate) {
  Options options;
  options.donations = {{{0}, 0, {}}};
  const Planned plan(R"(main {
    p = f32[64] parameter(0)
    updated = f32[64] negate(p)
    read = f32[1] custom-call(p)
    ROOT r = (f32[64], f32[1]) tuple(updated, read)
  })",
                     options);
  EXPECT_EQ(plan->bytes().aliased, 256);
  EXPECT_EQ(plan->bytes().temp, 0);
}

}  // namespace
}  // namespace xla_lite

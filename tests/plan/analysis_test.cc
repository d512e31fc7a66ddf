#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/plan/planned.h"

namespace xla_lite {
namespace {

using Range = std::pair<Slot, Slot>;

constexpr char kLoop[] = R"(
  body {
    state = (f32[64], f32[64]) parameter(0)
    x = f32[64] get-tuple-element(state), index=0
    w = f32[64] get-tuple-element(state), index=1
    small = f32[2] custom-call(x, w), custom_call_target="f"
    scratch = f32[64] custom-call(small), custom_call_target="f"
    less = f32[1] custom-call(scratch), custom_call_target="f"
    next = f32[64] custom-call(less), custom_call_target="f"
    ROOT again = (f32[64], f32[64]) tuple(next, w)
  }
  condition {
    seen = (f32[64], f32[64]) parameter(0)
    ROOT go = pred[] custom-call(seen), custom_call_target="f"
  }
  main {
    p = f32[64] parameter(0)
    first = f32[64] negate(p)
    init = (f32[64], f32[64]) tuple(first, p)
    loop = (f32[64], f32[64]) while(init), condition=condition, body=body
    last = f32[64] get-tuple-element(loop), index=0
    ROOT out = f32[] custom-call(last), custom_call_target="f"
  })";

TEST(BufferValue, IsKeyedByInstructionAndIndex) {
  const Planned plan(R"(main {
    a = (f32[2], (s32[], token[])) custom-call(), custom_call_target="f"
    ROOT b = f32[2] custom-call(a), custom_call_target="f"
  })");
  const BufferValue& top = plan.Value("a");
  const BufferValue& leaf = plan.Value("a", 3);
  EXPECT_TRUE(top.IsTopLevel() && top.IsTuple() && !top.IsArray());
  EXPECT_TRUE(!leaf.IsTopLevel() && leaf.IsArray());
  EXPECT_FALSE(plan.Value("a", 4).IsArray());
  EXPECT_EQ(leaf.instruction(), plan.Id("a"));
  EXPECT_EQ(leaf.index(), ShapeIndex({1, 0}));
  EXPECT_EQ(leaf.shape().ToString(), "s32[]");
  EXPECT_TRUE(top < leaf && top != leaf && leaf < plan.Value("b"));
}

TEST(BufferValueDeathTest, ChecksItsColor) {
  const Planned plan("main { ROOT a = f32[] custom-call() }");
  BufferValue value(plan->module(), {plan.Id("a"), 0}, ValueId(0));
  EXPECT_FALSE(value.has_color());
  EXPECT_DEATH((void)value.color(), "no color");
  EXPECT_DEATH(value.set_color(BufferValue::Color()), "invalid color");
  value.set_color(BufferValue::Color(3));
  EXPECT_EQ(value.color(), BufferValue::Color(3));
}

TEST(Dataflow, ForwardsThroughTuplesBitcastsAndCalls) {
  const Planned plan(R"(
    f { q = (f32[4]) parameter(0)
        ROOT e = f32[4] get-tuple-element(q), index=0 }
    main {
      a = f32[4] custom-call()
      t = (f32[4]) tuple(a)
      shallow = (f32[4]) copy(t)
      c = f32[4] call(shallow), to_apply=f
      b = f32[2,2] bitcast(c)
      ROOT r = f32[1] custom-call(b)
    })");
  EXPECT_EQ(plan.Value("b"), plan.Value("a"));
  EXPECT_NE(plan.Value("shallow"), plan.Value("t"));
  EXPECT_EQ(plan.Range("a"), Range(0, plan.SlotOf("r")));
}

TEST(Dataflow, OnlyChangingLoopStateHasPhis) {
  const Planned plan(kLoop);
  EXPECT_TRUE(plan.Value("x").is_phi());
  EXPECT_EQ(plan.Value("w"), plan.Value("p"));
  EXPECT_EQ(plan.Value("loop", 2), plan.Value("p"));
  for (const char* name : {"x", "next", "last"}) {
    EXPECT_EQ(plan.SliceOf(name), plan.SliceOf("first")) << name;
  }
  EXPECT_FALSE(plan->is_estimate());
}

TEST(LiveRanges, LoopStateHasAHoleThatOthersUse) {
  const Planned plan(kLoop);
  EXPECT_LT(plan.SlotOf("go"), plan.SlotOf("state"));
  EXPECT_EQ(plan.Range("x"), Range(plan.SlotOf("state"), plan.SlotOf("small")));
  EXPECT_EQ(plan.Range("next"),
            Range(plan.SlotOf("next"), plan.SlotOf("loop")));
  EXPECT_EQ(plan.Range("p"), Range(0, plan->analysis().timeline.end()));
  // Two arrays of 256 bytes, and room for only one.
  EXPECT_LT(plan->bytes().temp, 512);
}

TEST(LiveRanges, AsyncOperandsAndScratchLastUntilTheDone) {
  const Planned plan(R"(
    work { q = f32[8] parameter(0)
           scratch = f32[16] custom-call(q)
           ROOT result = f32[8] custom-call(scratch) }
    main {
      a = f32[8] custom-call()
      start = ((f32[8]), f32[8], s32[]) async-start(a), calls=work
      between = f32[8] custom-call()
      done = f32[8] async-done(start)
      ROOT r = f32[1] custom-call(done, between)
    })");
  EXPECT_EQ(plan.Value("done"), plan.Value("result"));
  EXPECT_EQ(plan.Range("a").second, plan.SlotOf("done"));
  EXPECT_EQ(plan.Range("scratch").second, plan.SlotOf("done"));
}

TEST(Aliasing, AFusedUpdateIsInPlaceWithoutAnAttribute) {
  const Planned plan(R"(
    f { q = f32[8] parameter(0)
        u = f32[2] parameter(1)
        i = s32[] constant(0)
        d = f32[8] dynamic-update-slice(q, u, i)
        ROOT v = f32[2,4] bitcast(d) }
    main {
      a = f32[8] custom-call()
      b = f32[2] custom-call()
      c = f32[2,4] fusion(a, b), kind=kLoop, calls=f
      ROOT r = f32[1] custom-call(c)
    })");
  EXPECT_EQ(plan.SharingOf("c", "a"), Sharing::kMustAlias);
  EXPECT_EQ(plan.SliceOf("c"), plan.SliceOf("a"));
}

TEST(Aliasing, BranchesAgreeOnOneAddress) {
  const Planned plan(R"(
    yes { y = f32[8] parameter(0) ROOT up = f32[8] exponential(y) }
    no { n = f32[8] parameter(0) ROOT down = f32[8] log(n) }
    main {
      go = pred[] parameter(0)
      a = f32[8] parameter(1)
      ROOT c = f32[8] conditional(go, a, a), true_computation=yes,
                                             false_computation=no
    })");
  EXPECT_EQ(plan.SliceOf("up"), plan.SliceOf("down"));
  EXPECT_TRUE(plan.AllocationOf("up").is_output);
}

TEST(Dataflow, EqualElementsThatChangePlacesAreInvariant) {
  const Planned plan(R"(
    body {
      s = (f32[8], f32[8], f32[8]) parameter(0)
      x = f32[8] get-tuple-element(s), index=0
      y = f32[8] get-tuple-element(s), index=1
      z = f32[8] get-tuple-element(s), index=2
      ROOT next = (f32[8], f32[8], f32[8]) tuple(y, z, x)
    }
    condition { c = (f32[8], f32[8], f32[8]) parameter(0)
                ROOT go = pred[] custom-call(c) }
    main {
      p = f32[8] parameter(0)
      init = (f32[8], f32[8], f32[8]) tuple(p, p, p)
      loop = (f32[8], f32[8], f32[8]) while(init), condition=condition, body=body
      ROOT r = f32[1] custom-call(loop)
    })");
  EXPECT_FALSE(plan->is_estimate());
  EXPECT_EQ(plan.Value("loop", 1), plan.Value("p"));
}

// Each level fuses `repeats` fusions of the level below.
std::string NestedUpdates(int levels, int repeats) {
  std::string text = R"(f0 { p = f32[8] parameter(0) u = f32[1] constant({1})
    i = s32[] constant(0) ROOT d = f32[8] dynamic-update-slice(p, u, i) })";
  for (int level = 0; level < levels; ++level) {
    absl::StrAppend(&text, " f", level + 1, " { v0 = f32[8] parameter(0)");
    for (int i = 0; i < repeats; ++i) {
      absl::StrAppend(&text, " v", i + 1, " = f32[8] fusion(v", i,
                      "), kind=kLoop, calls=f", level);
    }
    text += " }";
  }
  return absl::StrCat(text, " main { a = f32[8] custom-call()",
                      " b = f32[8] fusion(a), kind=kLoop, calls=f", levels,
                      " }");
}

TEST(Aliasing, LooksThroughOneNestedFusionAtEachLevel) {
  EXPECT_EQ(Planned(NestedUpdates(100, 2)).SharingOf("b", "a"),
            Sharing::kMustAlias);
  EXPECT_EQ(Planned(NestedUpdates(1, 3)).SharingOf("b", "a"),
            Sharing::kNotElementwise);
}

TEST(Aliasing, ADonatedTupleGivesOnlyItsTable) {
  const Planned plan(R"(, input_output_alias={ {}: (0, {}) } main {
    p = (f32[8]) parameter(0)
    a = f32[8] get-tuple-element(p), index=0
    n = f32[8] negate(a)
    ROOT t = (f32[8]) tuple(n)
  })");
  EXPECT_EQ(plan->bytes().aliased, 8);
  EXPECT_EQ(plan.SharingOf("n", "a"), Sharing::kReadOnly);
}

TEST(Aliasing, RefusesWhatNoPlanCanHonour) {
  const auto refusal = [](const char* text) {
    return TryPlan(text).status().ToString();
  };
  EXPECT_THAT(refusal(R"(, input_output_alias={ {}: (0, {}) } main {
                p = f32[8] parameter(0) ROOT r = f32[9] custom-call() })"),
              ::testing::HasSubstr("the donated p has only 32"));
  EXPECT_THAT(refusal(R"(main { a = f32[8] custom-call()
                ROOT r = (f32[8], f32[8]) custom-call(a),
                  output_to_operand_aliasing={{0}: (0, {}), {1}: (0, {})} })"),
              ::testing::HasSubstr("both update operand 0"));
  EXPECT_THAT(refusal(R"(f { ROOT q = f32[8] parameter(0) }
                main { ROOT s = ((), ()) async-start(), calls=f })"),
              ::testing::HasSubstr("no step of its chain binds"));
}

TEST(Aliasing, ADonationMayGrowUntilTheModuleIsPartitioned) {
  const Planned plan(R"(, input_output_alias={ {}: (0, {}) } main {
    p = f32[8] parameter(0), sharding={replicated}
    ROOT r = f32[32] custom-call(), sharding={devices=[4]<=[4]}
  })");
  EXPECT_EQ(plan->bytes().aliased, 128);
}

}  // namespace
}  // namespace xla_lite

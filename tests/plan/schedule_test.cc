#include <string>

#include "gtest/gtest.h"
#include "tests/plan/planned.h"

namespace xla_lite {
namespace {

Options Minimize() { return On(Backend::kCpu, Scheduling::kMinimize); }

// Makes `count` arrays of 4 KiB with `opcode`, and only then shrinks each.
std::string FanOut(int count, const std::string& opcode = "custom-call(p)") {
  std::string text = "p = f32[1] parameter(0)\n";
  std::string results;
  for (int i = 0; i < count; ++i) {
    absl::StrAppend(&text, "big", i, " = f32[1024] ", opcode, "\n");
  }
  for (int i = 0; i < count; ++i) {
    absl::StrAppend(&text, "small", i, " = f32[0] custom-call(big", i, ")\n");
    absl::StrAppend(&results, i > 0 ? ", " : "", "small", i);
  }
  return absl::StrCat(text, "ROOT r = f32[1] custom-call(", results, ")\n");
}

TEST(Scheduler, FindsTheBestOrderAndProvesIt) {
  const std::string text = "main {" + FanOut(8) + "}";
  EXPECT_EQ(Planned(text)->bytes().temp, 8 * 4096);
  EXPECT_EQ(Planned(text)->floor().any_order, std::nullopt);
  const Planned plan(text, Minimize());
  EXPECT_EQ(plan->bytes().temp, 4096);
  // The bound credits the output's 4 idle bytes.
  EXPECT_EQ(plan->floor().any_order, 4096 - 4);
}

TEST(Scheduler, ProvesAPeakThatEitherOfTwoMustReach) {
  // Each use could find the other array gone, but not both can.
  const Planned plan(R"(main {
    a = (f32[1024], f32[0]) custom-call()
    b = (f32[1024], f32[0]) custom-call()
    from_a = f32[0] get-tuple-element(a), index=1
    from_b = f32[0] get-tuple-element(b), index=1
    use_a = f32[512] custom-call(a, from_b)
    use_b = f32[512] custom-call(b, from_a)
    ROOT r = f32[0] custom-call(use_a, use_b)
  })",
                     Minimize());
  EXPECT_GE(plan->floor().any_order, 4 * (2 * 1024 + 512));
}

TEST(Scheduler, ReordersLoopBodies) {
  const Planned plan("body {" + FanOut(4) + R"(}
    condition { c = f32[1] parameter(0) ROOT go = pred[] custom-call(c) }
    main { a = f32[1] custom-call()
           ROOT loop = f32[1] while(a), condition=condition, body=body })",
                     Minimize());
  EXPECT_EQ(plan->bytes().temp, 4096);
  EXPECT_GE(plan->floor().any_order, 4096 - 4);
}

TEST(Scheduler, KeepsCollectivesAndSideEffectsInOrder) {
  const Planned plan(R"(
    effect { q = f32[1] parameter(0)
             ROOT e = f32[1] custom-call(q), custom_call_has_side_effect=true }
    main {
      p = f32[1] parameter(0)
      first = f32[1024] all-gather(p), dimensions={0}
      second = f32[1] call(p), to_apply=effect
      third = f32[1024] all-gather(p), dimensions={0}
      fourth = f32[1] custom-call(first), custom_call_has_side_effect=true
      ROOT r = f32[1] custom-call(second, third, fourth)
    })",
                     Minimize());
  EXPECT_LT(plan.SlotOf("first"), plan.SlotOf("second"));
  EXPECT_LT(plan.SlotOf("second"), plan.SlotOf("third"));
  EXPECT_LT(plan.SlotOf("third"), plan.SlotOf("fourth"));
  EXPECT_TRUE(plan->floor().keeps_effect_order);
  EXPECT_GE(plan->floor().any_order, 2 * 4096);
}

TEST(Scheduler, KeepsWorkInsideEachOfItsAsyncWindows) {
  const Planned plan(R"(main {
    p = f32[1024] parameter(0)
    start1 = (f32[1024], f32[1024], u32[]) copy-start(p)
    early = f32[1024] negate(p)
    start2 = (f32[1024], f32[1024], u32[]) copy-start(p)
    both = f32[1024] exponential(p)
    done1 = f32[1024] copy-done(start1)
    late = f32[1] custom-call(early, both)
    done2 = f32[1024] copy-done(start2)
    x = f32[1] custom-call(done1)
    y = f32[1] custom-call(done2)
    ROOT r = f32[1] custom-call(x, y, late)
  })",
                     Minimize());
  const auto is_inside = [&](const char* work, const std::string& window) {
    return plan.SlotOf("start" + window) < plan.SlotOf(work) &&
           plan.SlotOf(work) < plan.SlotOf("done" + window);
  };
  EXPECT_TRUE(is_inside("early", "1") && is_inside("both", "1"));
  EXPECT_TRUE(is_inside("both", "2") && is_inside("late", "2"));
  EXPECT_TRUE(plan->floor().keeps_async_windows);
}

TEST(Scheduler, KeepsAReadBeforeTheUpdateThatNoEdgeRecords) {
  const Planned plan(R"(main {
    a = f32[8] custom-call()
    read = f32[1024] custom-call(a)
    u = f32[2] custom-call()
    i = s32[] constant(0)
    updated = f32[8] dynamic-update-slice(a, u, i)
    big = f32[1024] custom-call(updated)
    small = f32[1] custom-call(big)
    ROOT r = f32[1] custom-call(read, small)
  })",
                     Minimize());
  EXPECT_LT(plan.SlotOf("read"), plan.SlotOf("updated"));
  EXPECT_EQ(plan->repairs().copies, 0);
}

TEST(Scheduler, KeepsAnEarlyLaunchNextToItsFusion) {
  const Planned plan(R"(
    f1 { q = f32[1] parameter(0) ROOT b = f32[1024] broadcast(q) }
    f2 { q = f32[1] parameter(0) ROOT b = f32[1024] broadcast(q) }
    f3 { q = f32[1024] parameter(0) ROOT s = f32[1] slice(q), slice={[0:1]} }
    main {
      p = f32[1] parameter(0)
      launcher = f32[1024] fusion(p), kind=kLoop, calls=f1,
          frontend_attributes={xla.pdl_launch="true"}
      launched = f32[1024] fusion(p), kind=kLoop, calls=f2
      other = f32[1] fusion(launcher), kind=kLoop, calls=f3
      ROOT r = f32[1] custom-call(other, launched)
    })",
                     Minimize());
  EXPECT_EQ(plan.SlotOf("launched"), plan.SlotOf("launcher") + 1);
}

TEST(Scheduler, SpendsHostMemoryToSaveDeviceMemory) {
  const Planned plan(R"(main {
    a = f32[1024] custom-call()
    b = f32[1024] custom-call()
    small = f32[0] custom-call(b)
    offloaded = f32[4096]{0:S(5)} custom-call(a)
    ROOT r = f32[0] custom-call(offloaded, small)
  })",
                     Minimize());
  EXPECT_EQ(plan->BytesByColor().at(Color(0)).temp, 4096);
  EXPECT_EQ(plan->floors().at(Color(5)).this_order, 4 * 4096);
}

TEST(Scheduler, AnOperandThatACalleeIgnoresAddsNothingToTheFloor) {
  const Planned plan(R"(, input_output_alias={ {}: (0, {}) }
    f { ignored = f32[1024] parameter(0) ROOT k = f32[0] custom-call() }
    main {
      p = f32[1024] parameter(0)
      ROOT r = f32[1024] custom-call(), custom_call_has_side_effect=true
      c = f32[0] call(p), to_apply=f, control-predecessors={r}
    })",
                     Minimize());
  EXPECT_EQ(plan->bytes().temp, 0);
  EXPECT_EQ(plan->floor().any_order, 0);
}

}  // namespace
}  // namespace xla_lite

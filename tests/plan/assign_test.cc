#include <string>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/plan/planned.h"

namespace xla_lite {
namespace {

using ::testing::HasSubstr;

// `b`, of `shape`, is a fusion of `body` over `a`, which dies there.
Sharing FusionSharing(Backend backend, const std::string& shape,
                      const std::string& body, int32_t node = 0) {
  return Planned(absl::StrCat("f { q = f32[8,8] parameter(0) ", body, R"( }
                   main { a = f32[8,8] custom-call()
                          b = )",
                              shape, R"( fusion(a), kind=kLoop, calls=f
                          ROOT r = f32[1] custom-call(b) })"),
                 On(backend))
      .SharingOf("b", "a", node);
}

TEST(Assigner, GivesEachKindItsAllocation) {
  const Planned plan(R"(, input_output_alias={ {0}: (1, {}) }
    sum { x = f32[] parameter(0) y = f32[] parameter(1) ROOT s = f32[] add(x, y) }
    main {
      kept = f32[100] parameter(0)
      donated = f32[10] parameter(1)
      zero = f32[] constant(0)
      big = f32[100] negate(kept)
      total = f32[] reduce(big, zero), dimensions={0}, to_apply=sum
      updated = f32[10] negate(donated)
      ROOT r = (f32[10], f32[]) tuple(updated, total)
    })");
  EXPECT_EQ(plan->bytes(), (Bytes{.parameters = 440,
                                  .outputs = 40 + 4 + 16,
                                  .aliased = 40,
                                  .constants = 4,
                                  .temp = 400}));
  EXPECT_EQ(plan->floor().this_order, 400);
  EXPECT_TRUE(plan.AllocationOf("s").is_thread_local);
  EXPECT_EQ(plan.SliceOf("updated"), plan.SliceOf("donated"));
}

TEST(Assigner, PacksSeveralTemporariesIntoAnIdleOutput) {
  const Planned plan(R"(main {
    a = f32[64] custom-call()
    b = f32[64] custom-call()
    c = f32[1] custom-call(a, b)
    ROOT r = f32[128] custom-call(c)
  })");
  EXPECT_EQ(plan.SliceOf("a").allocation, plan.SliceOf("r").allocation);
  EXPECT_EQ(plan.SliceOf("b").allocation, plan.SliceOf("r").allocation);
  EXPECT_EQ(plan->bytes().temp, 4);
}

TEST(Assigner, KeepsAReasonForEachRefusal) {
  const Planned plan(R"(main {
    p = f32[64] parameter(0)
    a = f32[64] negate(p)
    b = f32[64] exponential(a)
    c = f32[64] add(a, b)
    d = f32[64] copy(c)
    e = f32[64] reverse(d), dimensions={0}
    f = s32[64] convert(e)
    g = s32[64]{0:S(1)} negate(f)
    ROOT r = f32[1] custom-call(g)
  })");
  EXPECT_EQ(plan.SharingOf("a", "p"), Sharing::kReadOnly);
  EXPECT_EQ(plan.SharingOf("b", "a"), Sharing::kStillLive);
  EXPECT_EQ(plan.SharingOf("c", "a"), Sharing::kShared);
  EXPECT_EQ(plan.SharingOf("c", "b"), Sharing::kPlacedApart);
  EXPECT_EQ(plan.SharingOf("d", "c"), Sharing::kCopy);
  EXPECT_EQ(plan.SharingOf("e", "d"), Sharing::kNotElementwise);
  EXPECT_EQ(plan.SharingOf("f", "e"), Sharing::kShapeDiffers);
  EXPECT_EQ(plan.SharingOf("g", "f"), Sharing::kColorDiffers);
}

TEST(Assigner, OverwritesThroughABitcast) {
  const Planned plan(R"(main {
    a = f32[8,8] custom-call()
    v = f32[64] bitcast(a)
    b = f32[64] negate(v)
    ROOT r = f32[1] custom-call(b)
  })");
  EXPECT_EQ(plan->bytes().temp, 256);
}

TEST(Assigner, FusionRulesDependOnTheBackend) {
  const std::string reshaped =
      "v = f32[64] bitcast(q) ROOT n = s32[64] convert(v)";
  const std::string copied = "c = f32[8,8] copy(q) ROOT n = f32[8,8] negate(c)";
  EXPECT_EQ(FusionSharing(Backend::kGpu, "s32[64]", reshaped),
            Sharing::kShared);
  EXPECT_EQ(FusionSharing(Backend::kCpu, "f32[8,8]", copied), Sharing::kShared);
  for (Backend backend : {Backend::kCpu, Backend::kUnknown}) {
    EXPECT_EQ(FusionSharing(backend, "s32[64]", reshaped),
              Sharing::kShapeDiffers);
  }
  for (Backend backend : {Backend::kGpu, Backend::kUnknown}) {
    EXPECT_EQ(FusionSharing(backend, "f32[8,8]", copied),
              Sharing::kNotElementwise);
  }
}

TEST(Assigner, SparesAnInputThatAnotherOutputStillReads) {
  const std::string shape = "(f32[8,8], f32[8,8])";
  EXPECT_EQ(FusionSharing(Backend::kGpu, shape,
                          "n = f32[8,8] negate(q) "
                          "t = f32[8,8] transpose(q), dimensions={1,0} "
                          "ROOT o = " +
                              shape + " tuple(n, t)",
                          1),
            Sharing::kNotElementwise);
}

constexpr char kReducesAndSubtracts[] = R"(
  sum { x = f32[] parameter(0) y = f32[] parameter(1) ROOT s = f32[] add(x, y) }
  f { q = f32[8,8] parameter(0)
      zero = f32[] constant(0)
      n = f32[8,8] negate(q)
      t = f32[8] reduce(n, zero), dimensions={1}, to_apply=sum
      ROOT o = (f32[8,8], f32[8]) tuple(n, t) })";

TEST(Assigner, LeavesSharingThatDependsOnTheEmitterToTheFloor) {
  const Planned plan(absl::StrCat(kReducesAndSubtracts, R"(main {
    a = f32[8,8] custom-call()
    b = (f32[8,8], f32[8]) fusion(a), kind=kCustom, calls=f
    ROOT r = f32[0] custom-call(b)
  })"),
                     On(Backend::kGpu, Scheduling::kMinimize));
  EXPECT_EQ(plan.SharingOf("b", "a", 1), Sharing::kEmitterDependent);
  EXPECT_EQ(plan->floor().this_order, 256 + 32 + 16);
  EXPECT_EQ(plan->floor().any_order, 256 + 32 + 16);
}

TEST(Assigner, KeepsSuchSharingOnlyWhereXlaForcedIt) {
  Program program;
  program.backend = Backend::kGpu;
  program.module = std::make_shared<Module>(*ParseHloText(absl::StrCat(
      "HloModule m, is_scheduled=true, input_output_alias={ {0}: (0, {}) }",
      kReducesAndSubtracts, R"(main {
        a = f32[8,8] parameter(0)
        ROOT b = (f32[8,8], f32[8]) fusion(a), kind=kCustom, calls=f
      })")));
  const Planned finished(MakePlan(program));
  EXPECT_EQ(finished->repairs().copies, 0);
  EXPECT_EQ(finished->not_proved().size(), 1);
  program.is_unoptimized = true;
  const Planned unfinished(MakePlan(program));
  EXPECT_EQ(unfinished->repairs().copies, 1);
  EXPECT_TRUE(unfinished->not_proved().empty());
}

TEST(Assigner, ReusesADonatedParameterUntilItsOutputIsWritten) {
  const Planned plan(R"(, input_output_alias={ {}: (0, {}) }
    main { p = f32[64] parameter(0)
           a = f32[64] negate(p)
           ROOT r = f32[64] exponential(a) })");
  EXPECT_EQ(plan->bytes().temp, 0);
}

TEST(Assigner, SkipsAnOverwriteThatWouldFillTheHoleInLoopState) {
  // `b` fits in the state's hole, unless `g` is put there to make `next`.
  const Planned plan(R"(
    body {
      x = f32[4096] parameter(0)
      big = f32[16384] custom-call(x)
      b = f32[4096] custom-call(big)
      g = f32[4096] custom-call(b)
      ROOT next = f32[4096] negate(g)
    }
    condition { c = f32[4096] parameter(0) ROOT go = pred[0] custom-call(c) }
    main {
      a = f32[4096] custom-call()
      loop = f32[4096] while(a), condition=condition, body=body
      ROOT r = f32[0] custom-call(loop)
    })");
  EXPECT_EQ(plan.SharingOf("next", "g"), Sharing::kPlacedApart);
  EXPECT_EQ(plan->bytes().temp, 4 * (16384 + 4096));
}

TEST(Assigner, CutsAChainOfOverwritesThatOutlastsAnIdleOutput) {
  // `a` fits in the output only if `b`, which is live as that is written, does
  // not take its place.
  const Planned plan(R"(main {
    a = f32[4096] custom-call()
    big = f32[16384] custom-call()
    b = f32[4096] negate(a)
    ROOT r = f32[4096] custom-call(b)
  })");
  EXPECT_EQ(plan.SliceOf("a"), plan.SliceOf("r"));
  EXPECT_EQ(plan->bytes().temp, 4 * 16384);
}

TEST(Assigner, AResultWithOneChoiceOfOperandChoosesFirst) {
  const Planned plan(R"(
    f { p = f32[64] parameter(0)  q = f32[64] parameter(1)
        t = tuple(add(p, q), negate(p)) }
    main { a = f32[64] custom-call()  b = f32[64] custom-call()
           c = (f32[64], f32[64]) fusion(a, b), kind=kLoop, calls=f
           r = f32[0] custom-call(c) })");
  EXPECT_EQ(plan.SliceOf("c", 1), plan.SliceOf("b"));
  EXPECT_EQ(plan.SliceOf("c", 2), plan.SliceOf("a"));
}

constexpr char kThreeLive[] = R"(main {
  a = f32[3] custom-call()
  b = f32[3] custom-call()
  c = f32[3] custom-call()
  ROOT r = f32[1] custom-call(a, b, c)
})";

TEST(Coloring, TheCallersColorsGetAllocationsAndAlignmentsOfTheirOwn) {
  Options options;
  options.target.colorer = [](IdVector<ValueId, BufferValue>& values) {
    for (BufferValue& value : values) {
      value.set_color(Color(value.name() == "b" ? 0 : 7));
    }
    return absl::OkStatus();
  };
  options.target.alignment = [](Color color) { return color.value() ? 32 : 4; };
  options.target.size = [](const BufferValue& value) {
    return value.shape().byte_size() + 1;
  };
  const Planned plan(kThreeLive, options);
  EXPECT_EQ(plan.AllocationOf("b").size, 13);
  EXPECT_EQ(plan.AllocationOf("a").size, 32 + 13);
  EXPECT_EQ(plan.AllocationOf("c").color, Color(7));
}

TEST(Coloring, AValueWithoutAColorIsAnError) {
  Options options;
  options.target.colorer = [](auto&) { return absl::OkStatus(); };
  EXPECT_THAT(TryPlan(kThreeLive, options).status().ToString(),
              HasSubstr("left a without a color"));
}

TEST(Target, TheCallersSharingRuleWins) {
  constexpr char kChain[] = R"(main {
    a = f32[64] custom-call()
    b = f32[64] custom-call(a)
    c = f32[64] negate(b)
    ROOT r = f32[1] custom-call(c)
  })";
  Options options;
  options.target.may_overwrite = [](const Module& module, Position result,
                                    int) {
    return module[result.instruction].name == "b";
  };
  const Planned plan(kChain, options);
  EXPECT_EQ(plan.SharingOf("b", "a"), Sharing::kShared);
  EXPECT_EQ(plan.SharingOf("c", "b"), Sharing::kCallerRefused);
}

TEST(Target, RefusesWhatHasNoSize) {
  EXPECT_THAT(
      TryPlan("main { ROOT a = f32[?] custom-call() }").status().ToString(),
      HasSubstr("unbounded"));
  EXPECT_THAT(TryPlan(R"(main { a = s8[1152921504606846976] custom-call()
                                ROOT b = s8[8] custom-call(a) })")
                  .status()
                  .ToString(),
              HasSubstr("overflow"));
}

TEST(Assigner, EveryResultOfAWideFusionTakesItsOperandsPlace) {
  std::string body, entry;
  std::vector<std::string> shapes, results, operands;
  for (int i = 0; i < 300; ++i) {
    absl::StrAppend(&body, " p", i, " = f32[64] parameter(", i, ") n", i,
                    " = f32[64] negate(p", i, ")");
    absl::StrAppend(&entry, " a", i, " = f32[64] custom-call()");
    shapes.emplace_back("f32[64]");
    results.push_back(absl::StrCat("n", i));
    operands.push_back(absl::StrCat("a", i));
  }
  const std::string shape = absl::StrCat("(", absl::StrJoin(shapes, ","), ")");
  const Planned plan(
      absl::StrCat("f {", body, " t = ", shape, " tuple(",
                   absl::StrJoin(results, ","), ") } main {", entry,
                   " g = ", shape, " fusion(", absl::StrJoin(operands, ","),
                   "), kind=kLoop, calls=f }"),
      On(Backend::kGpu, Scheduling::kMinimize));
  EXPECT_EQ(plan->bytes().temp, 0);
  EXPECT_EQ(plan->floor().any_order, 0);
}

TEST(Assigner, PackedElementsDoNotLineUpWithWholeBytes) {
  const Planned plan(R"(
    f { p = s4[1]{0:E(4)} parameter(0) ROOT c = s8[1] convert(p) }
    main { a = s4[1]{0:E(4)} custom-call()
           ROOT b = s8[1] fusion(a), kind=kLoop, calls=f })",
                     On(Backend::kGpu));
  EXPECT_EQ(plan.SharingOf("b", "a"), Sharing::kShapeDiffers);
}

}  // namespace
}  // namespace xla_lite

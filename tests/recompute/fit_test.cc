#include "xla_lite/xla_pass/fit.h"

#include <cmath>
#include <random>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/verify/random_module.h"
#include "xla_lite/io/load.h"

namespace xla_lite {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr int64_t kMiB = 1 << 20;

Program Read(const std::string& code, const std::string& attributes = "") {
  Program program =
      ParseProgram("HloModule m, is_scheduled=true" + attributes + "\n" +
                   absl::StrReplaceAll(code, {{"$", "f32[262144]"}}))
          .value();
  program.backend = Backend::kCpu;
  return program;
}

// `a` waits while `b` takes 2 MiB: 3 MiB of temp, or 2 if it is made again.
std::string Waiting(absl::string_view maker) {
  return absl::StrCat("a = $ ", maker, R"(
    s = f32[] custom-call(a), custom_call_target="f"
    b = f32[524288] custom-call(s), custom_call_target="f"
    t = f32[] custom-call(b), custom_call_target="f"
    r = f32[] custom-call(a, t), custom_call_target="f" )");
}

std::string Main(absl::string_view maker) {
  return absl::StrCat("main { x = $ parameter(0)\n", Waiting(maker), "}");
}

std::vector<std::string> Repeated(const Fit& fit) {
  std::vector<std::string> names;
  names.reserve(fit.repeats.size());
  for (const Repeat& repeat : fit.repeats) {
    names.emplace_back(fit.plan.module()[repeat.instruction].name);
  }
  return names;
}

// With the 1 MiB argument, and room for the scalars.
constexpr int64_t kTight = 3 * kMiB + 4096;

TEST(Fit, LeavesAModuleThatFitsAlone) {
  const Program program = Read(Main("sine(x)"));
  const Fit fit = FitToBudget(program, 5 * kMiB).value();
  EXPECT_TRUE(fit.fits());
  EXPECT_FALSE(fit.is_changed);
  EXPECT_EQ(&fit.plan.module(), program.module.get());
}

TEST(Fit, RepeatsNothingWhereAnOrderIsEnough) {
  const Fit fit = FitToBudget(Read(R"(main { x = f32[] parameter(0)
    a = $ broadcast(x), dimensions={}  b = $ broadcast(x), dimensions={}
    sa = f32[1] slice(a), slice={[0:1]}  sb = f32[1] slice(b), slice={[0:1]}
    t = (f32[1], f32[1]) tuple(sa, sb) })"),
                              kMiB + 4096)
                      .value();
  EXPECT_TRUE(fit.fits());
  EXPECT_TRUE(fit.is_changed);
  EXPECT_THAT(fit.repeats, IsEmpty());
}

TEST(Fit, MakesAWaitingArrayAgain) {
  const Fit fit = FitToBudget(Read(Main("sine(x)")), kTight).value();
  EXPECT_TRUE(fit.fits());
  EXPECT_THAT(Repeated(fit), ElementsAre("a"));
  EXPECT_NEAR(fit.extra.time, 0.25, 0.001);  // 2 MiB moved, beside 8.
  EXPECT_NEAR(fit.least_extra_time, 0.25, 0.01);
}

TEST(Fit, RepeatsNothingThatIsNotPure) {
  for (const char* maker :
       {R"(custom-call(x), custom_call_target="mine")",
        "rng(), distribution=rng_uniform", "all-gather(x), dimensions={0}"}) {
    SCOPED_TRACE(maker);
    const Fit fit = FitToBudget(Read(Main(maker)), kTight).value();
    EXPECT_FALSE(fit.fits());
    EXPECT_THAT(fit.repeats, IsEmpty());
    EXPECT_TRUE(std::isinf(fit.least_extra_time));
  }
}

TEST(Fit, NeverReadsADonatedArgumentAfterItsOverwrite) {
  const auto fit = [](const std::string& attributes) {
    return FitToBudget(Read(R"(main { x = $ parameter(0)
      a = $ sine(x)
      s = f32[] custom-call(a), custom_call_target="f"
      y = $ custom-call(s), custom_call_target="f"
      b = f32[524288] custom-call(y), custom_call_target="f"
      t = f32[] custom-call(b), custom_call_target="f"
      r = f32[] custom-call(a, t), custom_call_target="f"
      result = ($, f32[]) tuple(y, r) })",
                            attributes),
                       kTight)
        .value();
  };
  EXPECT_THAT(Repeated(fit("")), ElementsAre("a"));
  EXPECT_THAT(Repeated(fit(", input_output_alias={ {0}: (0, {}) }")),
              IsEmpty());
}

TEST(Fit, TheBoundAllowsForTempInAnIdleDonatedArgument) {
  const Fit fit =
      FitToBudget(
          Read(
              absl::StrCat(
                  "main { x = $ parameter(0)  big = f32[524288] parameter(1)\n",
                  Waiting("sine(x)"),
                  "out = f32[524288] broadcast(r), dimensions={} }"),
              ", input_output_alias={ {}: (1, {}) }"),
          kTight)
          .value();
  EXPECT_TRUE(fit.fits());
  EXPECT_LE(fit.least_extra_time, fit.extra.time);
}

TEST(Fit, SaysThatAModuleLackedCopies) {
  const Fit fit =
      FitToBudget(
          Read(absl::StrCat(
              "main { x = $ parameter(0)  y = f32[] parameter(1)\n",
              Waiting("sine(x)"), "both = (f32[], f32[]) tuple(y, r) }")),
          0)
          .value();
  EXPECT_THAT(Repeated(fit), ElementsAre("a"));
  EXPECT_EQ(fit.added_copies, 1);
}

TEST(Fit, RepeatsInsideALoop) {
  const Fit fit = FitToBudget(Read(absl::StrCat(R"(
    body { p = ($, f32[]) parameter(0)  x = $ get-tuple-element(p), index=0
    )",
                                                Waiting("sine(x)"),
                                                R"( n = ($, f32[]) tuple(x, r) }
    condition { p = ($, f32[]) parameter(0)  go = pred[] constant(true) }
    main { x = $ parameter(0)  z = f32[] iota(), iota_dimension=0  i = ($, f32[]) tuple(x, z)
      w = ($, f32[]) while(i), body=body, condition=condition
      e = f32[] get-tuple-element(w), index=1 })")),
                              kTight)
                      .value();
  EXPECT_TRUE(fit.fits());
  EXPECT_THAT(Repeated(fit), ElementsAre("a"));
}

TEST(Fit, TradesTimeForMemoryStepByStep) {
  const std::vector<Fit> curve = FitTradeOff(Read(Main("sine(x)"))).value();
  ASSERT_EQ(curve.size(), 2);
  EXPECT_EQ(curve[0].extra.time, 0);
  EXPECT_NEAR(curve[0].device_bytes - curve[1].device_bytes, kMiB, 4096);
}

// A forward and a backward pass, with views, updates in place and a donation.
Program RandomTraining(uint32_t seed) {
  constexpr int kLayers = 12;
  std::mt19937 random(seed);
  std::string fused;
  std::string code =
      "main { a0 = $ parameter(0)  w = $ parameter(1)\n"
      "i = s32[] parameter(2)  one = f32[1] parameter(3)\n";
  for (int i = 1; i <= kLayers; ++i) {
    const char* const kLayerKinds[] = {
        "a@ = $ multiply(a<, w)",
        "a@ = $ add(a<, a?)",
        "a@ = $ reverse(a<), dimensions={0}",
        "b@ = f32[512,512] bitcast(a<)  t@ = f32[512,512] transpose(b@), "
        "dimensions={1,0}  a@ = $ bitcast(t@)",
        "c@ = $ cosine(a<)  a@ = $ dynamic-update-slice(c@, one, i)",
        "f@ = ($, $) fusion(a<), kind=kLoop, calls=pair@  a@ = $ "
        "get-tuple-element(f@), index=1"};
    absl::StrAppend(&fused, "pair", i,
                    " { p = $ parameter(0)  s = $ sine(p)  c = $ cosine(p)  t "
                    "= ($, $) tuple(s, c) }\n");
    absl::StrAppend(&code,
                    absl::StrReplaceAll(kLayerKinds[random() % 6],
                                        {{"@", absl::StrCat(i)},
                                         {"<", absl::StrCat(i - 1)},
                                         {"?", absl::StrCat(random() % i)}}),
                    "\n");
  }
  absl::StrAppend(&code, "g", kLayers, " = $ negate(a", kLayers, ")\n");
  const auto update = static_cast<int>(random() % kLayers);
  for (int i = kLayers - 1; i >= 0; --i) {
    absl::StrAppend(&code, "g", i, " = $ multiply(g", i + 1, ", a", i, ")\n");
    if (i == update) absl::StrAppend(&code, "v = $ subtract(w, g", i, ")\n");
  }
  return Read(absl::StrCat(fused, code, "result = ($, $) tuple(v, g0) }"),
              ", input_output_alias={ {0}: (1, {}) }");
}

// Each result has passed the verifier and the check of meaning.
TEST(Fit, KeepsRandomTrainingStepsRight) {
  int with_repeats = 0;
  for (uint32_t seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    const absl::StatusOr<Fit> fit =
        FitToBudget(RandomTraining(seed), (8 + seed % 3) * kMiB + 4096);
    ASSERT_TRUE(fit.ok()) << fit.status();
    with_repeats += fit->fits() && !fit->repeats.empty() ? 1 : 0;
    if (fit->fits()) {
      EXPECT_LE(fit->least_extra_time, fit->extra.time + 1e-9);
    }
  }
  EXPECT_GE(with_repeats, 7);
}

TEST(Fit, KeepsRandomControlFlowRight) {
  int changed = 0;
  for (uint32_t seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    Program program = ParseProgram(RandomModule(seed)).value();
    program.backend = static_cast<Backend>(seed % 4);
    const absl::StatusOr<Fit> fit = FitToBudget(program, 0);
    ASSERT_TRUE(fit.ok()) << fit.status();
    EXPECT_LE(fit->device_bytes, fit->device_bytes_before);
    changed += fit->is_changed ? 1 : 0;
  }
  EXPECT_GE(changed, 2);
}

}  // namespace
}  // namespace xla_lite

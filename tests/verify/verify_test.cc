// Each test shows a safe plan, then plants a fault in it.
#include "xla_lite/verify/verify.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/verify/hand_plan.h"

namespace xla_lite {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

std::string Judge(const std::string& hlo, const std::string& places) {
  return HandPlan(hlo, places).Judge();
}

constexpr char kDiamond[] = R"(
ENTRY e {
  x = f32[64] parameter(0)
  k = f32[64] constant({...})
  a = f32[64] add(x, k)
  b = f32[64] reverse(x), dimensions={0}
  c = f32[64] reverse(a), dimensions={0}
  ROOT d = f32[64] add(b, c)
})";
constexpr char kDiamondPlan[] = "a=T0 b=T256 c=T512 d=O0";

TEST(Verify, Overlap) {
  EXPECT_EQ(Judge(kDiamond, kDiamondPlan), "safe");
  const HandPlan plan(kDiamond, "a=T0 b=T0 c=T512 d=O0");
  EXPECT_EQ(plan.Judge(),
            "c reads a (allocation 2, bytes 0 to 256), but b (allocation 2, "
            "bytes 0 to 256) has overwritten it");
  EXPECT_TRUE(absl::IsFailedPrecondition(
      Verify(plan.module, nullptr,
             HandPlan(kDiamond, "a=T0 b=T0 c=T0 d=O0").assignment)
          .status()));
}

TEST(Verify, PartialOverlap) {
  EXPECT_THAT(Judge(kDiamond, "a=T0 b=T192 c=T512 d=O0"),
              ContainsRegex("c reads a .* but b"));
  EXPECT_THAT(Judge(kDiamond, "a=T192 b=T0 c=T512 d=O0"),
              ContainsRegex("c reads a .* but b"));
}

TEST(Verify, OnlyElementwiseResultsOverwriteOperands) {
  EXPECT_EQ(Judge(kDiamond, "a=T0 b=O0 c=T256 d=O0"), "safe");
  EXPECT_THAT(Judge(kDiamond, "a=T0 b=T256 c=T0 d=O0"),
              ContainsRegex("c writes c .* over its operand a"));
  HandPlan shifted(kDiamond, "a=T0 b=O0 c=T256 d=O0");
  shifted["b"].slice.offset = 64;
  EXPECT_THAT(shifted.Judge(), ContainsRegex("d writes d .* operand b"));
}

TEST(Verify, TheCallersSharingRuleWins) {
  HandPlan refused(kDiamond, "a=T0 b=O0 c=T256 d=O0");
  refused.options.may_overwrite = [](auto&&...) { return false; };
  EXPECT_THAT(refused.Judge(), HasSubstr("over its operand b"));
  HandPlan allowed(kDiamond, "a=T0 b=T256 c=T0 d=O0");
  allowed.options.may_overwrite = [](auto&&...) { return true; };
  EXPECT_EQ(allowed.Judge(), "safe");
}

TEST(Verify, ReadOnlyMemory) {
  EXPECT_THAT(Judge(kDiamond, "a=T0 b=T256 c=x d=O0"),
              ContainsRegex("c is written to read-only .*\\(x\\)"));
  EXPECT_THAT(Judge(kDiamond, "a=T0 b=T256 c=k d=O0"),
              ContainsRegex("c is written to read-only .* constant k"));
}

TEST(Verify, Donation) {
  const std::string hlo =
      absl::StrCat(", input_output_alias={ {}: (0, {}) }", kDiamond);
  EXPECT_EQ(Judge(hlo, "a=T0 b=T256 c=x d=x"), "safe");
  EXPECT_THAT(Judge(hlo, "a=x b=T256 c=T0 d=x"), HasSubstr("b reads x"));
  EXPECT_THAT(Judge(hlo, kDiamondPlan), HasSubstr("is donated to that output"));
}

TEST(Verify, AnOutputMustFitItsDonatedParameter) {
  const auto judge = [](int length) {
    HandPlan plan(absl::Substitute(R"(, input_output_alias={ {}: (0, {}) }
ENTRY e { x = f32[64] parameter(0)  ROOT r = f32[$0] iota() })",
                                   length),
                  "r=x");
    plan.AllocationOf("x").size = 1024;
    return plan.Judge();
  };
  EXPECT_EQ(judge(64), "safe");
  EXPECT_EQ(judge(65),
            "the output r takes 260 bytes, but the donated x has only 256");
}

TEST(Verify, Colors) {
  HandPlan plan(kDiamond, kDiamondPlan);
  plan.AllocationOf("a").color = Color(1);
  EXPECT_EQ(plan.Judge(), "a has color 0, but allocation 2 has color 1");
  plan.options.backend = Backend::kGpu;
  EXPECT_EQ(plan.Judge(), "safe");
  plan.options.strict = true;
  EXPECT_THAT(plan.Judge(), HasSubstr("a has color 0"));

  plan.AllocationOf("a").color = Color(5);
  for (const char* name : {"a", "b", "c"}) plan[name].color = Color(5);
  EXPECT_EQ(plan.Judge(), "safe");
  plan.options.strict = false;  // Now the layout decides.
  EXPECT_EQ(plan.Judge(), "a has color 0, but allocation 2 has color 5");
}

TEST(Verify, KindsOfAllocation) {
  const auto judge = [](const char* value, void (*plant)(Allocation&)) {
    HandPlan plan(kDiamond, kDiamondPlan);
    plant(plan.AllocationOf(value));
    return plan.Judge();
  };
  EXPECT_THAT(judge("d", [](Allocation& a) { a.is_output = false; }),
              ContainsRegex("output d .* wrong kind"));
  EXPECT_THAT(judge("k", [](Allocation& a) { a.is_constant = false; }),
              HasSubstr("k is in the wrong kind"));
  EXPECT_THAT(judge("x", [](Allocation& a) { a.parameter_number = -1; }),
              HasSubstr("x is in the wrong kind"));
  EXPECT_THAT(judge("a", [](Allocation& a) { a.is_thread_local = true; }),
              HasSubstr("a is in the wrong kind"));
  EXPECT_THAT(judge("a", [](Allocation& a) { a.parameter_number = 0; }),
              HasSubstr("does not hold parameter 0"));
}

TEST(Verify, Alignment) {
  HandPlan plan(kDiamond, "a=T0 b=T288 c=T576 d=O0");
  EXPECT_THAT(plan.Judge(), HasSubstr("b is misaligned"));
  plan.options.alignment = [](Color) { return 32; };
  EXPECT_EQ(plan.Judge(), "safe");
}

TEST(Verify, Extents) {
  const auto judge = [](Slice slice) {
    HandPlan plan(kDiamond, kDiamondPlan);
    plan["c"].slice = slice;
    return plan.Judge();
  };
  constexpr int64_t kHuge = std::numeric_limits<int64_t>::max();
  const AllocationId temp(2);
  EXPECT_EQ(judge({temp, 3840, 256}), "safe");
  EXPECT_THAT(judge({temp, 3904, 256}), HasSubstr("c is out of bounds"));
  EXPECT_THAT(judge({temp, -256, 256}), HasSubstr("c is out of bounds"));
  EXPECT_THAT(judge({temp, kHuge, kHuge}), HasSubstr("c is out of bounds"));
  EXPECT_THAT(judge({temp, 512, 255}), HasSubstr("c needs 256 bytes"));
  EXPECT_THAT(judge({AllocationId(9), 0, 256}), HasSubstr("does not exist"));
  EXPECT_EQ(Judge(kDiamond, "a=T0 b=T256 d=O0"), "c has no slice");
}

TEST(Verify, WithoutASchedule) {
  HandPlan either(kDiamond, "a=T0 b=T0 c=T512 d=O0");
  either.has_schedule = false;
  EXPECT_EQ(either.Judge(), "safe");  // It is, if b runs after c.
  EXPECT_THAT(Verify(either.module, nullptr, either.assignment, either.options)
                  ->not_checked,
              ::testing::ElementsAre(HasSubstr("no schedule")));
  HandPlan never(kDiamond, "a=T0 b=T256 c=T384 d=O0");
  never.has_schedule = false;
  EXPECT_THAT(never.Judge(), ContainsRegex("d reads b .* but c"));
}

TEST(Verify, TupleTables) {
  constexpr char kHlo[] = R"(
ENTRY e {
  x = f32[64] parameter(0)
  t = (f32[64]) tuple(x)
  a = f32[64] negate(x)
  g = f32[64] get-tuple-element(t), index=0
  ROOT r = f32[64] add(a, g)
})";
  EXPECT_EQ(Judge(kHlo, "t=T256 a=T0 r=O0"), "safe");
  EXPECT_THAT(Judge(kHlo, "t=T64 a=T0 r=O0"), HasSubstr("g reads t"));
}

constexpr char kLoop[] = R"(
test {
  ts = (f32[64], f32[64]) parameter(0)
  ROOT go = pred[] custom-call(ts), custom_call_target="go"
}
body {
  s = (f32[64], f32[64]) parameter(0)
  v = f32[64] get-tuple-element(s), index=0
  w = f32[64] get-tuple-element(s), index=1
  sum = f32[64] add(v, w)
  spare = f32[64] reverse(sum), dimensions={0}
  next = f32[64] reverse(spare), dimensions={0}
  ROOT again = (f32[64], f32[64]) tuple(next, w)
}
ENTRY e {
  x = f32[64] parameter(0)
  first = f32[64] negate(x)
  fixed = f32[64] abs(x)
  kept = f32[64] sine(x)
  init = (f32[64], f32[64]) tuple(first, fixed)
  loop = (f32[64], f32[64]) while(init), condition=test, body=body
  last = f32[64] get-tuple-element(loop), index=0
  ROOT r = f32[64] add(last, kept)
})";

HandPlan LoopPlan(absl::string_view places) {
  return {kLoop, absl::StrCat("first=T0 fixed=T256 kept=T512 init=T2048 "
                              "again=T2048 r=O0 ",
                              places)};
}

TEST(Verify, LoopState) {
  EXPECT_EQ(LoopPlan("go=T768 sum=T1024 spare=T768 next=T0").Judge(), "safe");
  // The state's address is free between its last read and its next write.
  EXPECT_EQ(LoopPlan("go=T768 sum=T0 spare=T768 next=T0").Judge(), "safe");
  // Only the next iteration would miss `fixed`.
  HandPlan invariant = LoopPlan("go=T768 sum=T0 spare=T256 next=T0");
  EXPECT_THAT(invariant.Judge(),
              ContainsRegex("loop needs its loop state fixed .* but spare"));
  invariant.has_schedule = false;
  EXPECT_THAT(invariant.Judge(), HasSubstr("loop state fixed"));
  EXPECT_THAT(LoopPlan("go=T768 sum=T0 spare=T768 next=T1024").Judge(),
              ContainsRegex("first .* and next .* the state of loop"));
  EXPECT_THAT(LoopPlan("go=T768 sum=T0 spare=T512 next=T0").Judge(),
              ContainsRegex("r reads kept .* but spare"));
  EXPECT_THAT(LoopPlan("go=T768 sum=T0 spare=T768 next=T0 s{0}=T1024").Judge(),
              ContainsRegex("s.0. is planned at .* receives first"));
}

TEST(Verify, NestedLoopsTakeLinearTime) {
  constexpr int kDepth = 100;
  std::string hlo = "\nb0 { p = f32[] parameter(0)  ROOT n = f32[] abs(p) }";
  std::string places = "first=O0 n=O0";
  for (int i = 1; i <= kDepth; ++i) {
    hlo += absl::Substitute(R"(
c$0 { p = f32[] parameter(0)  ROOT go$0 = pred[] is-finite(p) }
b$0 {
  p = f32[] parameter(0)
  ROOT w = f32[] while(p), condition=c$0, body=b$1
})",
                            i, i - 1);
    places += absl::Substitute(" go$0=T0", i);
  }
  hlo += absl::Substitute(R"(
ENTRY e { first = f32[] rng()  ROOT r = f32[] call(first), to_apply=b$0 })",
                          kDepth);
  EXPECT_EQ(Judge(hlo, places), "safe");
}

constexpr char kBranches[] = R"(
left { l = f32[64] parameter(0)  ROOT nl = f32[64] negate(l) }
right {
  r = f32[64] parameter(0)
  spare = f32[64] reverse(r), dimensions={0}
  ROOT nr = f32[64] reverse(spare), dimensions={0}
}
ENTRY e {
  p = pred[] parameter(0)
  x = f32[64] parameter(1)
  a = f32[64] abs(x)
  kept = f32[64] sine(x)
  c = f32[64] conditional(p, a, a), true_computation=left, false_computation=right
  ROOT sum = f32[64] add(c, kept)
})";

TEST(Verify, Branches) {
  const auto judge = [](absl::string_view places) {
    return Judge(kBranches, absl::StrCat("a=T0 kept=T256 sum=O0 ", places));
  };
  // The left branch overwrites `a`, which the right one reads instead of it.
  EXPECT_EQ(judge("nl=T0 spare=T512 nr=T0"), "safe");
  EXPECT_THAT(judge("nl=T0 spare=T512 nr=T768"), HasSubstr("c returns either"));
  EXPECT_THAT(judge("nl=T0 spare=T256 nr=T0"),
              ContainsRegex("sum reads kept .* but spare"));
}

constexpr char kAsync[] = R"(
work {
  p = f32[64] parameter(0)
  first = f32[128] concatenate(p, p), dimensions={0}
  second = f32[64] slice(first), slice={[0:64]}
  third = f32[64] reverse(second), dimensions={0}
  ROOT result = f32[64] reverse(third), dimensions={0}
}
ENTRY e {
  x = f32[64] parameter(0)
  a = f32[64] abs(x)
  start = ((f32[64]), f32[64]) async-start(a), calls=work
  meanwhile = f32[64] sine(x)
  done = f32[64] async-done(start)
  later = f32[64] cosine(meanwhile)
  ROOT r = f32[64] add(done, later)
})";

TEST(Verify, AnAsyncCalleeHoldsItsMemoryUntilDone) {
  const auto judge = [](absl::string_view places) {
    return Judge(kAsync, absl::StrCat("a=T0 first=T256 second=T768 third=T256 "
                                      "result=T1024 start=T2048 r=O0 ",
                                      places));
  };
  EXPECT_EQ(judge("meanwhile=T1280 later=T256"), "safe");
  EXPECT_THAT(judge("meanwhile=T0 later=T256"),
              ContainsRegex("done reads a .* but meanwhile"));
  // `third` has replaced `first` by now, but only half of it.
  EXPECT_THAT(judge("meanwhile=T512 later=T256"),
              ContainsRegex("meanwhile .* overwrites first, which start"));
}

TEST(Verify, TransfersHoldTheirOperandUntilDone) {
  const auto check = [](const char* start, const char* done,
                        const char* places) {
    const std::string hlo = absl::Substitute(R"(
ENTRY e {
  x = f32[64] parameter(0)
  k = token[] after-all()
  a = f32[64] abs(x)
  s = $0
  m = f32[64] sine(x)
  d = $1
  ROOT r = f32[64] negate(m)
})",
                                             start, done);
    const std::string plan = absl::StrCat("a=T0 r=O0 ", places);
    EXPECT_EQ(Judge(hlo, plan + " m=T2048"), "safe") << start;
    EXPECT_THAT(Judge(hlo, plan + " m=T0"), ContainsRegex("d reads .* but m"));
  };
  check("(f32[64], f32[64], u32[]) copy-start(a)", "f32[64] copy-done(s)",
        "s=T256 s{0}=T512 s{2}=T768");
  check("(f32[64], u32[], token[]) send(a, k), channel_id=1",
        "token[] send-done(s), channel_id=1", "s=T256 s{1}=T512");
  check("(f32[64], u32[], token[]) recv(k), channel_id=1",
        "(f32[64], token[]) recv-done(s), channel_id=1",
        "s=T256 s{0}=T0 s{1}=T512 d=T768");
  check("(f32[64], f32[128]) all-gather-start(a), dimensions={0}",
        "f32[128] all-gather-done(s)", "s=T256 s{1}=T512");
  check("(f32[64], f32[64]) collective-permute-start(a)",
        "f32[64] collective-permute-done(s)", "s=T256 s{1}=T512");
  check("f32[64] all-reduce-start(a)", "f32[64] all-reduce-done(s)", "s=T0");
}

TEST(Verify, UpdatesLieOnTheirOperand) {
  for (const char* update : {"dynamic-update-slice(a, u, i)",
                             "fusion(a, u, i), kind=kLoop, calls=patch",
                             "custom-call(a, u), custom_call_target=\"f\", "
                             "output_to_operand_aliasing={{}: (0, {})}"}) {
    const std::string hlo = absl::Substitute(R"(
patch {
  p = f32[64] parameter(0)
  q = f32[8] parameter(1)
  j = s32[] parameter(2)
  d = f32[64] dynamic-update-slice(p, q, j)
  ROOT b = f32[64] bitcast(d)
}
ENTRY e {
  u = f32[8] parameter(0)
  i = s32[] parameter(1)
  a = f32[64] iota(), iota_dimension=0
  ROOT r = f32[64] $0
})",
                                             update);
    EXPECT_EQ(Judge(hlo, "a=O0 r=O0"), "safe") << update;
    EXPECT_THAT(Judge(hlo, "a=T0 r=O0"), HasSubstr("r works in place"));
  }
}

// Output 0 is elementwise and takes the operand's place. `other` is output 1.
std::string JudgeFusion(const char* shape, const char* other, Backend backend,
                        bool strict = false) {
  HandPlan plan(absl::Substitute(R"(
sum { l = f32[] parameter(0)  r = f32[] parameter(1)  ROOT s = f32[] add(l, r) }
two {
  p = f32[64] parameter(0)
  zero = f32[] constant(0)
  n = f32[64] negate(p)
  o = $0 $1
  ROOT t = (f32[64], $0) tuple(n, o)
}
ENTRY e {
  a = f32[64] iota(), iota_dimension=0
  ROOT f = (f32[64], $0) fusion(a), kind=kLoop, calls=two
})",
                                 shape, other),
                "a=O0 f{0}=O0 f{1}=O1");
  plan.options = {.backend = backend, .strict = strict};
  return plan.Judge();
}

TEST(Verify, MultiOutputFusions) {
  const auto unsafe =
      ContainsRegex("f writes f.0. .* operand a .* still reads");
  for (Backend backend : {Backend::kCpu, Backend::kGpu, Backend::kUnknown}) {
    EXPECT_EQ(JudgeFusion("f32[64]", "abs(p)", backend), "safe");
    EXPECT_THAT(JudgeFusion("f32[64]", "reverse(p), dimensions={0}", backend),
                unsafe);
  }
  constexpr char kReduce[] = "reduce(p, zero), dimensions={0}, to_apply=sum";
  EXPECT_THAT(JudgeFusion("f32[]", kReduce, Backend::kCpu), unsafe);
  EXPECT_EQ(JudgeFusion("f32[]", kReduce, Backend::kGpu), "safe");
  // Our plans may not rest on what is not proved.
  constexpr char kReorder[] = "reshape(p)";
  EXPECT_THAT(JudgeFusion("f32[8,8]{0,1}", kReorder, Backend::kGpu),
              ::testing::StartsWith("not proved: f writes f{0}"));
  EXPECT_THAT(JudgeFusion("f32[8,8]{0,1}", kReorder, Backend::kGpu, true),
              unsafe);
  EXPECT_EQ(JudgeFusion("f32[8,8]", "bitcast(p)", Backend::kGpu), "safe");
  EXPECT_THAT(JudgeFusion("f32[8,8]", "bitcast(p)", Backend::kUnknown, true),
              unsafe);
}

TEST(Verify, ResultsDoNotOverlap) {
  constexpr char kHlo[] = R"(
ENTRY e { ROOT c = (f32[64], f32[64]) custom-call(), custom_call_target="f" })";
  EXPECT_EQ(Judge(kHlo, "c=O0 c{0}=O1 c{1}=O2"), "safe");
  EXPECT_EQ(Judge(kHlo, "c=O0 c{0}=O1 c{1}=O1"),
            "two results of c overlap: c{1} and c{0}");
}

}  // namespace
}  // namespace xla_lite

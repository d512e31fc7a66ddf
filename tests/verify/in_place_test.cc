// Each of XLA's rules for writing a result over an operand, as the planner and
// the verifier see it.
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/plan/planned.h"
#include "xla_lite/verify/verify.h"

namespace xla_lite {
namespace {

constexpr Backend kCpu = Backend::kCpu;
constexpr Backend kGpu = Backend::kGpu;

// Shapes are $M for a square matrix, $V for a row of it and $L for its elements
// in a line. The instruction under test has operands %a, %b..., and its body
// has parameters a, b... of the same shapes.
struct Subject {
  std::vector<std::string> operands;
  std::string instruction;
  std::string body = {};
};

std::string TextOf(const Subject& subject) {
  std::string parameters, operands;
  for (size_t i = 0; i < subject.operands.size(); ++i) {
    const std::string name(1, static_cast<char>('a' + i));
    const std::string head = absl::StrCat(name, " = ", subject.operands[i]);
    absl::StrAppend(&parameters, head, " parameter(", i, ")\n");
    absl::StrAppend(&operands, "in_", head, " custom-call()\n");
  }
  return absl::StrReplaceAll(
      absl::StrCat(
          "sum { x = f32[] parameter(0) y = f32[] parameter(1) s = add(x, y) }",
          subject.body.empty()
              ? ""
              : absl::StrCat("body {", parameters, "zero = f32[] constant(0)\n",
                             "at = s32[] constant(3)\n", subject.body, "}"),
          "main {", operands, "r = ", subject.instruction,
          "\nend = f32[0] custom-call(r) }"),
      {{"$M", "f32[64,64]"},
       {"$V", "f32[64]"},
       {"$L", "f32[4096]"},
       {"%", "in_"}});
}

// "PLANNER, VERIFIER" on writing node `node` of the result over an operand.
std::string Judge(Backend backend, const Subject& subject, int32_t node = 0,
                  int operand = 0) {
  const std::string text = TextOf(subject);
  const std::string name = absl::StrCat("in_", std::string(1, 'a' + operand));
  const Sharing sharing = Planned(text, On(backend)).SharingOf("r", name, node);
  const char* planner = "refused";
  if (sharing == Sharing::kShared || sharing == Sharing::kPlacedApart) {
    planner = "shared";
  }
  if (sharing == Sharing::kMustAlias) planner = "forced";
  if (sharing == Sharing::kEmitterDependent) planner = "floor only";

  Options apart = On(backend);
  apart.target.may_overwrite = [](auto&&...) { return false; };
  const Planned plan(text, apart);
  Assignment assignment = plan->assignment();
  if (sharing != Sharing::kMustAlias) {
    const AllocationId both = assignment.allocations.Add({.size = 1 << 20});
    for (const BufferValue& value : {plan.Value("r", node), plan.Value(name)}) {
      Slice& slice = assignment.placements[value.id().value()].slice;
      slice = {both, 0, slice.size};
    }
  }
  const absl::StatusOr<Verdict> verdict = Verify(
      plan->module(), &plan->schedule(), assignment, {.backend = backend});
  if (verdict.ok()) {
    return absl::StrCat(
        planner, verdict->not_proved.empty() ? ", safe" : ", not proved");
  }
  EXPECT_THAT(std::string(verdict.status().message()),
              ::testing::HasSubstr("over its operand"));
  return absl::StrCat(planner, ", unsafe");
}

Subject Fusion(std::vector<std::string> operands, const std::string& shape,
               std::string body, const std::string& kind = "kLoop") {
  std::vector<std::string> names;
  names.reserve(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    names.push_back({'%', static_cast<char>('a' + i)});
  }
  return {std::move(operands),
          absl::StrCat(shape, " fusion(", absl::StrJoin(names, ","),
                       "), calls=body, kind=", kind),
          std::move(body)};
}

TEST(InPlace, PlainInstructions) {
  for (Backend backend : {kCpu, kGpu}) {
    EXPECT_EQ(Judge(backend, {{"$M"}, "negate(%a)"}), "shared, safe");
    EXPECT_EQ(Judge(backend, {{"s32[8]"}, "s32[8] mulhi(%a, %a)"}),
              "shared, safe");
    EXPECT_EQ(Judge(backend, {{"$M"}, "$M copy(%a)"}), "refused, safe");
    EXPECT_EQ(Judge(backend, {{"$M"}, "f16[64,64] convert(%a)"}),
              "refused, unsafe");
    EXPECT_EQ(Judge(backend, {{"$M"}, "$M{0,1} negate(%a)"}),
              "refused, unsafe");
    EXPECT_EQ(Judge(backend, {{"$M"}, "transpose(%a), dimensions={1,0}"}),
              "refused, unsafe");
    const Subject solve = {{"$M", "$M"}, "$M triangular-solve(%a, %b)"};
    EXPECT_EQ(Judge(backend, solve, 0, 0), "refused, unsafe");
    EXPECT_EQ(Judge(backend, solve, 0, 1), "shared, safe");
    const Subject sort = {{"$V", "$V"}, "($V, $V) sort(%a, %b), to_apply=sum"};
    EXPECT_EQ(Judge(backend, sort, 2, 1), "shared, safe");
    EXPECT_EQ(Judge(backend, sort, 1, 1), "refused, unsafe");
    EXPECT_EQ(
        Judge(backend, {{"$V"}, "($V, $V) sort(%a, %a), to_apply=sum"}, 1),
        "refused, unsafe");
  }
}

TEST(InPlace, CollectivesOnGpu) {
  for (const char* opcode : {"all-reduce", "collective-broadcast"}) {
    const Subject two = {{"$V", "$V"},
                         absl::StrCat("($V, $V) ", opcode, "(%a, %b)")};
    EXPECT_EQ(Judge(kGpu, two, 2, 1), "shared, safe");
    EXPECT_EQ(Judge(kGpu, two, 1, 1), "refused, unsafe");
    EXPECT_THAT(Judge(kCpu, two, 2, 1), ::testing::StartsWith("refused"));
  }
  EXPECT_EQ(Judge(kGpu, {{"$V"}, "$V all-to-all(%a)"}), "refused, unsafe");
}

TEST(InPlace, CublasLtOverwritesOnlyTheMatrixThatItAdds) {
  const auto matmul = [](const char* operands, const char* config,
                         const char* target = "__cublas$lt$matmul") {
    return Subject{{"$M", "$M", "$M"},
                   absl::StrCat("($M, $M) custom-call(", operands,
                                "), custom_call_target=\"", target,
                                "\", backend_config=", config)};
  };
  constexpr char kAdds[] =
      R"({"gemm_backend_config": {"alpha_real": 0, "beta": 1}})";
  EXPECT_EQ(Judge(kGpu, matmul("%a, %b, %c", kAdds), 1, 2), "shared, safe");
  EXPECT_EQ(Judge(kGpu, matmul("%a, %b, %c", R"("{\"beta\":0.5}")"), 1, 2),
            "shared, safe");
  EXPECT_EQ(Judge(kGpu, matmul("%a, %b, %c", kAdds), 1, 0), "refused, unsafe");
  // Result 1 is the workspace.
  EXPECT_EQ(Judge(kGpu, matmul("%a, %b, %c", kAdds), 2, 2), "refused, unsafe");
  EXPECT_EQ(Judge(kGpu, matmul("%c, %b, %c", kAdds), 1, 2), "refused, unsafe");
  EXPECT_EQ(Judge(kGpu, matmul("%a, %b, %c", R"({"beta": 0})"), 1, 2),
            "refused, unsafe");
  EXPECT_EQ(Judge(kGpu, matmul("%a, %b, %c", "{}"), 1, 2),
            "refused, not proved");
  EXPECT_EQ(Judge(kGpu, matmul("%a, %b, %c", kAdds, "other"), 1, 2),
            "refused, unsafe");
}

TEST(InPlace, LoopFusions) {
  const Subject plain =
      Fusion({"$M"}, "$M", "n = negate(a) m = multiply(a, n)");
  const Subject viewed =
      Fusion({"$M"}, "$L", "n = negate(a) v = $L bitcast(n)");
  const Subject converted =
      Fusion({"$M"}, "s32[64,64]", "c = s32[64,64] convert(a)");
  const Subject relaid =
      Fusion({"$M"}, "$M", "c = $M{0,1} copy(a) d = $M copy(c)");
  EXPECT_EQ(Judge(kCpu, plain), "shared, safe");
  EXPECT_EQ(Judge(kGpu, plain), "shared, safe");
  EXPECT_EQ(Judge(kCpu, viewed), "refused, not proved");
  EXPECT_EQ(Judge(kGpu, viewed), "shared, safe");
  EXPECT_EQ(Judge(kCpu, converted), "refused, safe");
  EXPECT_EQ(Judge(kGpu, converted), "shared, safe");
  EXPECT_EQ(Judge(kCpu, relaid), "shared, safe");
  EXPECT_EQ(Judge(kGpu, relaid), "refused, unsafe");
  for (const Subject& subject : {
           Fusion({"$M"}, "f16[64,64]", "c = f16[64,64] convert(a)"),
           Fusion({"$V"}, "f16[64,2]", "c = f16[64,2] bitcast-convert(a)"),
           Fusion({"$M"}, "$M{0,1}", "c = $M{0,1} copy(a)"),
           Fusion({"$M"}, "$M",
                  "t = transpose(a), dimensions={1,0} n = negate(t)"),
           Fusion({"$V"}, "$V",
                  "w = $M broadcast(a), dimensions={0} s = reduce(w, zero), "
                  "dimensions={1}, to_apply=sum"),
           Fusion({"$V"}, "$V",
                  "l = slice(a), slice={[0:8]} h = slice(a), slice={[8:64]} c "
                  "= concatenate(h, l), dimensions={0}"),
           Fusion({"$V"}, "$V", "c = $V custom-call(a)", "kCustom"),
       }) {
    EXPECT_EQ(Judge(kCpu, subject), "refused, unsafe") << subject.body;
    EXPECT_EQ(Judge(kGpu, subject), "refused, unsafe") << subject.body;
  }
}

TEST(InPlace, AnOutputFusionAccumulatesIntoItsAddend) {
  const Subject gemm =
      Fusion({"$M", "$M"}, "$M", "d = $M dot(a, a) s = add(d, b)", "kOutput");
  EXPECT_EQ(Judge(kCpu, gemm, 0, 1), "shared, safe");
  EXPECT_EQ(Judge(kCpu, gemm, 0, 0), "refused, unsafe");
}

TEST(InPlace, SeveralOutputs) {
  const Subject two =
      Fusion({"$M", "$M"}, "($M, $M)",
             "n = negate(b) m = multiply(a, n) t = tuple(m, n)");
  EXPECT_EQ(Judge(kGpu, two, 1, 0), "shared, safe");
  EXPECT_EQ(Judge(kGpu, two, 1, 1), "shared, safe");
  EXPECT_EQ(Judge(kGpu, two, 2, 1), "shared, safe");
  // Nothing orders the read for one output before the write of another.
  EXPECT_EQ(Judge(kGpu, two, 2, 0), "refused, not proved");
}

TEST(InPlace, ATransposedOutputRunsInAnotherOrder) {
  const auto fusion = [](const std::string& shape, const char* side) {
    return Fusion(
        {shape, shape}, absl::StrCat("(", shape, ",", shape, ")"),
        absl::StrCat(
            "u = transpose(a), dimensions={1,0} m = multiply(u, b) s = ", side,
            " t = tuple(m, s)"),
        "kInput");
  };
  for (int32_t node : {1, 2}) {
    EXPECT_EQ(Judge(kGpu, fusion("$M", "exponential(b)"), node, 1),
              "refused, unsafe");
    EXPECT_THAT(
        Judge(Backend::kUnknown, fusion("$M", "exponential(b)"), node, 1),
        ::testing::StartsWith("refused"));
    EXPECT_EQ(Judge(kCpu, fusion("$M", "exponential(b)"), node, 1),
              "shared, safe");
    // A small transpose may run in a plain loop.
    EXPECT_EQ(Judge(kGpu, fusion("f32[4,4]", "exponential(b)"), node, 1),
              "floor only, not proved");
    EXPECT_EQ(Judge(kGpu, fusion("$M", "add(u, b)"), node, 1),
              "floor only, not proved");
  }
  EXPECT_EQ(Judge(kGpu, fusion("$M", "exponential(a)"), 1, 1), "shared, safe");
  EXPECT_EQ(Judge(kGpu, fusion("$M", "exponential(a)"), 2, 0),
            "refused, unsafe");
}

TEST(InPlace, TheMainReductionRunsFirst) {
  constexpr char kRows[] =
      "n = negate(a) s = reduce(n, zero), dimensions={1}, to_apply=sum ";
  const auto two = [&](const std::string& body, const char* kind = "kInput") {
    return Fusion({"$M", "$M"}, "($M, $V, $V)", absl::StrCat(kRows, body),
                  kind);
  };
  const std::string other =
      "o = reduce(b, zero), dimensions={1}, to_apply=sum ";
  EXPECT_EQ(Judge(kGpu, two(other + "t = tuple(n, s, o)"), 1), "shared, safe");
  EXPECT_EQ(Judge(kGpu, two(other + "q = sqrt(s) t = tuple(n, q, o)"), 1),
            "shared, safe");
  EXPECT_EQ(Judge(kGpu, two(other + "t = tuple(n, o, s)"), 1),
            "floor only, not proved");
  EXPECT_EQ(Judge(kGpu, two(other + "t = tuple(n, s, o)", "kCustom"), 1),
            "floor only, not proved");
  EXPECT_EQ(Judge(kCpu, two(other + "t = tuple(n, s, o)"), 1),
            "refused, unsafe");

  const std::string centered = absl::StrCat(
      kRows, "w = $M broadcast(s), dimensions={0} d = subtract(n, w)");
  EXPECT_EQ(Judge(kGpu, Fusion({"$M"}, "$M", centered)), "refused, unsafe");
  EXPECT_EQ(Judge(kGpu, Fusion({"$M"}, "$M", centered, "kCustom")),
            "refused, not proved");
}

TEST(InPlace, AReduceThatIsAsLongAsTheLoopIsNotTheMainOne) {
  const Subject subject = Fusion({"$M", "f32[64,64,3]"}, "($M, $V, $M)", R"(
      n = negate(a)  s = reduce(n, zero), dimensions={1}, to_apply=sum
      o = reduce(b, zero), dimensions={2}, to_apply=sum  t = tuple(o, s, n))");
  EXPECT_EQ(Judge(kGpu, subject, 3), "shared, safe");
}

TEST(InPlace, OnlyAReductionThatWarpsShareIsAMainOne) {
  const auto planner = [](const std::string& shape, const char* kept,
                          const char* dimensions) {
    return Judge(
        kGpu,
        Fusion(
            {shape}, absl::StrCat("(", shape, ",", kept, ")"),
            absl::StrCat(
                "n = negate(a) s = reduce(n, zero), to_apply=sum, dimensions=",
                dimensions, " t = tuple(n, s)")),
        1);
  };
  using ::testing::StartsWith;
  EXPECT_THAT(planner("f32[3,40]", "f32[]", "{0,1}"), StartsWith("shared"));
  EXPECT_THAT(planner("f32[9,8]", "f32[9]", "{1}"), StartsWith("shared"));
  EXPECT_THAT(planner("f32[9,7]", "f32[9]", "{1}"), StartsWith("floor only"));
  EXPECT_THAT(planner("f32[32,32]", "f32[32]", "{0}"), StartsWith("shared"));
  EXPECT_THAT(planner("f32[32,16]", "f32[16]", "{0}"),
              StartsWith("floor only"));
  EXPECT_THAT(planner("f32[8,8,8,8]", "f32[8,8]", "{1,3}"),
              StartsWith("floor only"));
}

TEST(InPlace, SortFusions) {
  const auto sort = [](const char* operands) {
    return Fusion({"$V"}, "($V, $V, $V)",
                  absl::StrCat("i = $V iota() s = ($V, $V, $V) sort(", operands,
                               "), to_apply=sum"),
                  "kInput");
  };
  EXPECT_EQ(Judge(kGpu, sort("i, a, i"), 2), "shared, safe");
  EXPECT_EQ(Judge(kGpu, sort("i, a, i"), 1), "refused, unsafe");
  EXPECT_EQ(Judge(kGpu, sort("a, i, a"), 1), "refused, unsafe");
  EXPECT_EQ(Judge(kGpu, sort("a, i, a"), 3), "refused, unsafe");
  EXPECT_EQ(Judge(kGpu, Fusion({"$V"}, "$V", "s = $V sort(a), to_apply=sum")),
            "shared, safe");
}

TEST(InPlace, HorizontalFusions) {
  const auto fusion = [](const char* first, const char* second,
                         const char* parts = "l, n") {
    return Fusion(
        {"f32[8,8]", "$V"}, "($V, $V)",
        absl::StrCat("l = $V reshape(a) n = negate(b) c = concatenate(", parts,
                     "), dimensions={0} x = slice(c), slice={[", first,
                     "]} y = slice(c), slice={[", second, "]} t = tuple(x, y)"),
        "kInput");
  };
  EXPECT_EQ(Judge(kGpu, fusion("0:64", "64:128"), 1, 0), "shared, safe");
  EXPECT_EQ(Judge(kGpu, fusion("0:64", "64:128"), 2, 1), "shared, safe");
  EXPECT_EQ(Judge(kGpu, fusion("0:64", "64:128"), 1, 1), "refused, not proved");
  EXPECT_EQ(Judge(kGpu, fusion("0:64", "60:124"), 2, 1), "refused, not proved");
  EXPECT_EQ(Judge(kGpu, fusion("0:64", "64:128", "n, n"), 2, 1),
            "floor only, not proved");
}

TEST(InPlace, Scatters) {
  const auto scatter = [](const char* shape, const char* body) {
    return Fusion({"$M", "$M", "s32[64]"}, shape, body, "kInput");
  };
  const Subject plain = scatter("$M", "s = $M scatter(a, c, b), to_apply=sum");
  EXPECT_EQ(Judge(kGpu, plain, 0, 0), "forced, safe");
  EXPECT_EQ(Planned(TextOf(plain), On(kGpu)).SharingOf("r", "in_b"),
            Sharing::kNotElementwise);
  EXPECT_EQ(Judge(kGpu,
                  scatter("($M, $M)",
                          "u = $M iota() s = ($M, $M) scatter(a, b, c, u, u)"),
                  2, 1),
            "forced, safe");
  // XLA must run these in place, but is not meant to make them.
  EXPECT_EQ(Judge(kGpu, scatter("$M", "s = $M scatter(a, c, a)")),
            "forced, not proved");
  EXPECT_EQ(Judge(kGpu, scatter("$M", "u = add(a, a) s = $M scatter(a, c, u)")),
            "forced, not proved");
  EXPECT_EQ(
      Judge(kGpu,
            scatter("($M, $M)",
                    "u = add(a, a) s = $M scatter(a, c, b) t = tuple(s, u)"),
            1),
      "forced, not proved");
  EXPECT_EQ(
      Judge(kGpu, scatter("($M, $M)", "s = ($M, $M) scatter(a, b, c, a, b)"),
            1),
      "forced, not proved");
}

TEST(InPlace, AnUpdateMayReadTheWindowThatItWrites) {
  const auto update = [](const char* read, const char* shape = "f32[8]") {
    return Fusion(
        {"$V", "s32[]"}, "$V",
        absl::StrCat("v = $V bitcast(a) w = ", shape, " dynamic-slice(", read,
                     ") n = negate(w) u = dynamic-update-slice(a, n, b)"));
  };
  for (Backend backend : {kCpu, kGpu}) {
    EXPECT_EQ(Judge(backend, update("a, b")), "forced, safe");
    EXPECT_EQ(Judge(backend, update("a, at", "f32[1]")), "forced, safe");
    EXPECT_EQ(Judge(backend, update("a, at")), "forced, not proved");
    EXPECT_EQ(Judge(backend, update("v, b")), "forced, safe");
  }
  const std::string patched =
      "w = f32[8] iota() n = negate(a) u = dynamic-update-slice";
  EXPECT_EQ(Judge(kGpu, Fusion({"$V"}, "$V", patched + "(n, w, at)")),
            "shared, safe");
  EXPECT_EQ(
      Judge(kGpu,
            Fusion({"$V"}, "($V, $V)", patched + "(a, w, at) t = tuple(u, n)"),
            1),
      "forced, not proved");
  EXPECT_EQ(
      Judge(kGpu,
            Fusion({"$V"}, "($V, $V)", patched + "(n, w, at) t = tuple(u, n)"),
            1),
      "floor only, not proved");
}

TEST(InPlace, TwoUpdatesOfOneFusedParameterGetAnArrayEach) {
  const Planned plan(TextOf(Fusion(
      {"$M", "s32[64]"}, "($L, $L)",
      "u = $V iota() v = $L bitcast(a) s = ($L, $L) scatter(v, v, b, u, u)")));
  EXPECT_EQ(plan->repairs().copies, 1);
  EXPECT_EQ(plan.SliceOf("r", 1), plan.SliceOf("in_a"));
  EXPECT_FALSE(plan.SliceOf("r", 2).Overlaps(plan.SliceOf("in_a")));
}

}  // namespace
}  // namespace xla_lite

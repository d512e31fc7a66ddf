// Real repeats pass the check of meaning, and each planted fault fails it.
#include "xla_lite/verify/equivalence.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/text/parser.h"
#include "xla_lite/ir/rewriter.h"

namespace xla_lite {
namespace {

using ::testing::HasSubstr;
using Edits = std::vector<std::pair<std::string, std::string>>;

// @ is an array.
constexpr absl::string_view kText = R"(
HloModule m, is_scheduled=true, input_output_alias={ {0}: (0, {}, may-alias) }
sum { x = f32[] parameter(0)  y = f32[] parameter(1)  z = f32[] add(x, y) }
fused { x = @ parameter(0)  y = @ tanh(x) }
noisy { x = f32[] parameter(0)  y = @ rng(x, x), distribution=rng_uniform }
body { x = @ parameter(0)  y = @ sine(x)  z = @ multiply(x, y) }
test { x = @ parameter(0)  go = pred[] constant(false) }
ENTRY main {
  p = @ parameter(0)
  q = @ parameter(1)
  zero = f32[] constant(0)
  one = f32[] constant(1)
  ones = @ broadcast(one), dimensions={}
  diff = @ subtract(p, q)
  flip = @ reverse(diff), dimensions={0}
  act = @ fusion(flip), kind=kLoop, calls=fused
  gemm = @ custom-call(act, q), custom_call_target="__cublas$gemm",
      backend_config={"alpha_real":1}
  attend = @ custom-call(act), custom_call_target="__cudnn$fmhaSoftmax",
      backend_config={"dropout_rate":0}
  drop = @ custom-call(act), custom_call_target="__cudnn$fmhaSoftmax",
      backend_config={"dropout_rate":0.1}
  mine = @ custom-call(act), custom_call_target="mine"
  noise = @ rng(zero, one), distribution=rng_uniform
  other = @ rng(zero, one), distribution=rng_uniform
  called = @ call(one), to_apply=noisy
  print = () custom-call(p), custom_call_target="print", custom_call_has_side_effect=true
  total = @ all-reduce(gemm), to_apply=sum
  start = (@, @, u32[]) copy-start(q)
  done = @ copy-done(start)
  loop = @ while(total), condition=test, body=body
  ROOT all = (@, @, @, @, @, @, @, @, @, @)
      tuple(loop, ones, attend, drop, mine, noise, other, called, done, act)
})";

Module Parse(const Edits& edits = {}) {
  std::string text(kText);
  XLA_LITE_CHECK(absl::StrReplaceAll(edits, &text) == std::ssize(edits),
                 "each edit must match once");
  absl::StatusOr<Module> module =
      ParseHloText(absl::StrReplaceAll(text, {{"@", "f32[8,8]"}}));
  XLA_LITE_CHECK(module.ok(), module.status().ToString().c_str());
  return *std::move(module);
}

std::string JudgeEdited(const Edits& edits) {
  return std::string(CheckSameValues(Parse(), Parse(edits)).message());
}

// Runs `name` again just before its computation's root, which reads the repeat.
absl::Status JudgeRepeated(absl::string_view name) {
  const Module module = Parse();
  Rewriter rewriter(module, *module.schedule);
  for (InstructionId id : module.instructions().ids()) {
    if (module[id].name != name) continue;
    const InstructionId root = rewriter.root(module[id].parent);
    if (id == root || module[id].opcode == Opcode::kParameter) continue;
    rewriter.RedirectLaterUses(id, rewriter.Clone(rewriter.Before(root), id));
    if (name != "y") break;
  }
  XLA_LITE_ASSIGN_OR_RETURN(Rewritten result, std::move(rewriter).Finish());
  XLA_LITE_CHECK(
      result.module.instructions().size() > module.instructions().size(),
      "nothing was repeated");
  return CheckSameValues(module, result.module);
}

TEST(Equivalence, PureInstructionsMayBeRepeated) {
  for (const char* name : {"ones", "act", "gemm", "attend", "loop", "y"}) {
    EXPECT_EQ(JudgeRepeated(name), absl::OkStatus()) << name;
  }
}

TEST(Equivalence, NothingElseMayBeRepeated) {
  for (const char* name :
       {"drop", "mine", "noise", "called", "print", "total"}) {
    EXPECT_TRUE(absl::IsFailedPrecondition(JudgeRepeated(name))) << name;
  }
  EXPECT_THAT(JudgeEdited({{"  loop =",
                            "s2 = (@, @, u32[]) copy-start(q) "
                            "d2 = @ copy-done(s2) loop ="}}),
              HasSubstr("repeats or drops"));
}

TEST(Equivalence, NamesDoNotMatter) {
  EXPECT_EQ(JudgeEdited({{"diff =", "gap ="}, {"(diff)", "(gap)"}}), "");
}

TEST(Equivalence, NamesTheFirstWrongValue) {
  const struct {
    const char* from;
    const char* to;
    const char* culprit;
  } faults[] = {
      {"subtract(p, q)", "subtract(p, p)", "diff in main"},
      {"subtract(p, q)", "subtract(q, p)", "diff in main"},
      {"subtract(p, q)", "add(p, q)", "diff in main"},
      {"diff = @", "diff = @{0,1}", "diff in main"},
      {"broadcast(one)", "broadcast(zero)", "ones in main"},
      {"dimensions={0}", "dimensions={1}", "flip in main"},
      {"\"alpha_real\":1", "\"alpha_real\":2", "gemm in main"},
      {"tanh(x)", "cosine(x)", "y in fused"},
      {"multiply(x, y)", "multiply(y, y)", "z in body"},
      {"noise, other,", "noise, noise,", "all in main"},
      {"(0, {}, may", "(1, {}, may", "donates"},
  };
  for (const auto& [from, to, culprit] : faults) {
    EXPECT_THAT(JudgeEdited({{from, to}}), HasSubstr(culprit)) << to;
  }
}

TEST(Equivalence, EffectsStayAndKeepTheirOrder) {
  const std::string print =
      "print = () custom-call(p), custom_call_target=\"print\", "
      "custom_call_has_side_effect=true";
  EXPECT_THAT(JudgeEdited({{print, ""}}), HasSubstr("total in main is an"));
  EXPECT_THAT(JudgeEdited({{print, ""}, {"  start =", print + " start ="}}),
              HasSubstr("total in main is an"));
}

TEST(Equivalence, ACallWithoutSideEffectsMayMove) {
  const std::string mine =
      "mine = @ custom-call(act), custom_call_target=\"mine\"";
  EXPECT_EQ(JudgeEdited({{mine, ""}, {"  loop =", mine + " loop ="}}), "");
}

TEST(Equivalence, TheScheduleCountsNotTheFile) {
  Module swapped = Parse();
  std::vector<InstructionId>& order = (*swapped.schedule)[swapped.entry];
  const auto noise = std::ranges::find(
      order, "noise", [&](InstructionId id) { return swapped[id].name; });
  std::iter_swap(noise, noise + 1);
  EXPECT_THAT(std::string(CheckSameValues(Parse(), swapped).message()),
              HasSubstr("all in main"));
  std::swap(order.front(), order.back());
  EXPECT_THAT(std::string(CheckSameValues(Parse(), swapped).message()),
              HasSubstr("all runs before its operand"));
}

}  // namespace
}  // namespace xla_lite

#include "xla_lite/ir/rewriter.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/plan/planned.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/write/module_writer.h"

namespace xla_lite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

InstructionId Find(const Module& module, absl::string_view name) {
  for (InstructionId id : module.instructions().ids()) {
    if (module[id].name == name) return id;
  }
  return {};
}

Module Parse(const std::string& text) {
  return ParseHloText("HloModule m, is_scheduled=true " + text).value();
}

constexpr char kTwoReaders[] = R"(
  f { p = f32[4,8] parameter(0)  t = f32[8,4] transpose(p), dimensions={1,0} }
  main { x = f32[4,8] parameter(0)
         a = f32[8,4] fusion(x), kind=kLoop, calls=f
         b = negate(a)  c = add(a, b) })";

TEST(Rewriter, ACloneHasTheAttributesAndABodyOfItsOwn) {
  const Module module = Parse(kTwoReaders);
  Rewriter rewriter(module, module.schedule.value());
  const InstructionId a = Find(module, "a");
  const InstructionId clone =
      rewriter.Clone(rewriter.Before(Find(module, "c")), a);
  rewriter.RedirectLaterUses(a, clone);
  const Rewritten result = std::move(rewriter).Finish().value();
  const Module& out = result.module;
  const auto now = [&](const char* name) {
    return result.new_ids[Find(module, name)];
  };
  const InstructionId again = result.new_ids[clone];
  EXPECT_THAT(result.schedule[out.entry],
              ElementsAre(now("x"), now("a"), now("b"), again, now("c")));
  EXPECT_THAT(out[now("b")].operands, ElementsAre(now("a")));
  EXPECT_THAT(out[now("c")].operands, ElementsAre(again, now("b")));
  EXPECT_NE(out[again].callees[0], out[now("a")].callees[0]);
  EXPECT_THAT(out.AttributesOf(out[out[again].callees[0]].root)->dimensions,
              ElementsAre(1, 0));
}

TEST(Rewriter, RefusesAUseOfWhatComesLaterOrIsGone) {
  const Module module = Parse(kTwoReaders);
  Rewriter early(module, module.schedule.value());
  early.Clone(early.Before(Find(module, "a")), Find(module, "b"));
  EXPECT_THAT(std::move(early).Finish().status().ToString(),
              HasSubstr("not defined before it"));
  Rewriter gone(module, module.schedule.value());
  gone.Remove(Find(module, "b"));
  EXPECT_THAT(std::move(gone).Finish().status().ToString(),
              HasSubstr("instruction c"));
}

TEST(Rewriter, WholeUsesOfALoopStateKeepTheirShape) {
  const Module module = Parse(R"(
    test { t = (f32[8]) parameter(0)  go = pred[] custom-call(t) }
    body { s = (f32[8]) parameter(0)  n = (f32[8]) custom-call(s) }
    main { extra = f32[64] custom-call()  first = (f32[8]) custom-call()
           loop = (f32[8]) while(first), condition=test, body=body })");
  Rewriter rewriter(module, module.schedule.value());
  const InstructionId extra = Find(module, "extra");
  const auto negate = [&](InstructionId current, Rewriter::Place end) {
    return rewriter.Insert(end, Opcode::kNegate, module[extra].shape, {current},
                           extra);
  };
  const InstructionId last =
      rewriter.AddLoopState(Find(module, "loop"), extra, negate).value();
  Rewritten result = std::move(rewriter).Finish().value();
  const Module& out = result.module;
  EXPECT_EQ(out.shape(Find(out, "loop")).ToString(false), "(f32[8], f32[64])");
  for (InstructionId narrow :
       {out[Find(out, "go")].operands[0], out[Find(out, "n")].operands[0],
        out[out.entry].root}) {
    EXPECT_EQ(out.shape(narrow).ToString(false), "(f32[8])");
  }
  result.module.schedule = result.schedule;
  const Plan plan = MakePlan(std::move(result.module)).value();
  EXPECT_EQ(plan.SliceOf(result.new_ids[last]),
            plan.SliceOf(result.new_ids[extra]));
}

TEST(Rewriter, AWriteThatWouldLoseAnAttributeFails) {
  const Program given =
      LoadProgram(
          "tests/data/dump/"
          "module_0002.jit_loss.cpu_after_optimizations.hlo.pb.gz")
          .value();
  const Module& module = *given.module;
  Rewriter rewriter(module, module.schedule.value());
  const ShapeId other =
      rewriter.Intern(Shape::Array(ElementType::kF32, {7})).value();
  for (InstructionId id : module.instructions().ids()) {
    if (module[id].opcode == Opcode::kConstant) rewriter.SetShape(id, other);
  }
  const Rewritten result = std::move(rewriter).Finish().value();
  EXPECT_THAT(
      WriteModule(given, result.module, result.schedule).status().ToString(),
      HasSubstr("would not fit its new shape"));
}

}  // namespace
}  // namespace xla_lite

#include "xla_lite/io/text/parser.h"

#include <random>
#include <string>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "xla_lite/base/status.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {
namespace {

using ::testing::HasSubstr;

Module Parse(const std::string& text) {
  absl::StatusOr<Module> module = ParseHloText(text);
  XLA_LITE_CHECK(module.ok(), module.status().ToString().c_str());
  return *std::move(module);
}

std::string Error(const std::string& text) {
  return std::string(ParseHloText(text).status().message());
}

// One line per instruction: "name=opcode(operands;callees)", or the error.
std::string Outline(const std::string& text) {
  const absl::StatusOr<Module> module = ParseHloText(text);
  if (!module.ok()) return std::string(module.status().message());
  const auto name = [&](std::string* out, auto id) {
    absl::StrAppend(out, (*module)[id].name);
  };
  return absl::StrJoin(
      module->instructions(), " ", [&](std::string* out, const Instruction& i) {
        absl::StrAppend(out, i.name, "=", i.opcode_name(), "(",
                        absl::StrJoin(i.operands, ",", name),
                        i.callees.empty() ? "" : ";",
                        absl::StrJoin(i.callees, ",", name), ")");
      });
}

const Instruction& Root(const Module& module) {
  return module[module[module.entry].root];
}

std::string RootShape(const std::string& text) {
  const absl::StatusOr<Module> module = ParseHloText(text);
  if (!module.ok()) return std::string(module.status().message());
  return (*module)[Root(*module).shape].ToString();
}

std::string Repeat(absl::string_view text, int64_t count) {
  std::string all;
  while (count-- > 0) absl::StrAppend(&all, text);
  return all;
}

constexpr char kDump[] =
    R"hlo(HloModule jit_f, is_scheduled=true, input_output_alias={ {1}: (0, {}, may-alias) }, frontend_attributes={m={mesh = #sdy.mesh<["x"=1]>}}

FileNames
1 "model.py"

FunctionNames
1 "<module>"
2 "step"

FileLocations
1 {file_name_id=1 function_name_id=1 line=52 end_line=52 column=8 end_column=46}
2 {file_name_id=1 function_name_id=2 line=34 end_line=34 column=11 end_column=15}

StackFrames
1 {file_location_id=1 parent_frame_id=1}
2 {file_location_id=2 parent_frame_id=2}

%fused (p: f32[4]) -> f32[4]{0} {
  %p = f32[4]{0} parameter(0)
  ROOT %n = f32[4]{0} negate(f32[4]{0} %p) // It's a comment (.
}, execution_thread="other"

ENTRY %main (a: f32[4]) -> (f32[4], f32[4]) {
  %a = f32[4]{0} parameter(0), sharding={replicated}
  %f = f32[4]{0} fusion(%a), kind=kInput, calls=%fused, metadata={op_name="say \"}\"\\" stack_frame_id=2}, backend_config={"k":["}"]}
  ROOT %t = (f32[4]{0}, /*index=1*/f32[4]{0}) tuple(%f, /*index=1*/%a)
  %c = f32[4]{0} copy(%a), control-predecessors={%f}
}
)hlo";

TEST(ParserTest, ReadsADump) {
  const Module module = Parse(kDump);
  EXPECT_EQ(module.name, "jit_f");
  EXPECT_EQ(Outline(kDump),
            "p=parameter() n=negate(p) a=parameter() f=fusion(a;fused) "
            "t=tuple(f,a) c=copy(a)");
  EXPECT_EQ(Root(module).name, "t");
  ASSERT_TRUE(module.schedule);
  EXPECT_EQ((*module.schedule)[module.entry].size(), 4);
  ASSERT_EQ(module.aliases.size(), 1);
  EXPECT_EQ(module.aliases[0].output_index, ShapeIndex{1});
  EXPECT_FALSE(module.has_shardings);

  const InstructionId fusion(3);
  EXPECT_EQ(module[fusion].fusion_kind, FusionKind::kInput);
  EXPECT_EQ(module.origin(fusion).op_name, "say \"}\"\\");
  EXPECT_EQ(module.origin(fusion).backend_config, R"({"k":["}"]})");
  EXPECT_THAT(module[InstructionId(5)].control_predecessors(),
              testing::ElementsAre(fusion));
}

TEST(ParserTest, StackFrameParentsArePrintedOneTooHigh) {
  const Module module = Parse(kDump);
  ASSERT_EQ(module.origin(InstructionId(3)).stack_frame, 2);
  const StackFrame& frame = module.stack_frames[1];
  EXPECT_EQ(absl::StrCat(frame.file, ":", frame.line, " ", frame.function),
            "model.py:34 step");
  EXPECT_EQ(frame.parent, 1);
  EXPECT_EQ(module.stack_frames[0].parent, 0);
}

TEST(ParserTest, HowTheFileWasSavedChangesNothing) {
  for (const char* line_end : {"\r\n", "\r", " \n\t", "\n\xC2\xA0\xC2\xA0"}) {
    const std::string text = absl::StrReplaceAll(kDump, {{"\n", line_end}});
    EXPECT_EQ(Outline(text), Outline(kDump));
    EXPECT_EQ(Outline("\xEF\xBB\xBF" + text), Outline(kDump));
  }
  EXPECT_EQ(Outline("größe = f32[] parameter(0) 出力 = negate(%größe)"),
            "größe=parameter() 出力=negate(größe)");
}

TEST(ParserTest, ReadsShapes) {
  for (const char* shape :
       {"f32[]", "token[]", "()", "((s4[3]{0:E(4)}, ()), pred[0]{0})",
        "bf16[2,<=8,?]{0,2,1}", "f32[]{:T(128)}",
        "bf16[9,130]{1,0:T(8,128)(*,2,1)L(4)S(5)}"}) {
    EXPECT_EQ(RootShape(absl::StrCat("p = ", shape, " parameter(0)")), shape);
  }
  EXPECT_EQ(RootShape("p = f32[2, 3] parameter(0)"), "f32[2,3]{1,0}");
  EXPECT_EQ(RootShape("p = f32[2,3] {0, 1} parameter(0)"), "f32[2,3]{0,1}");
  EXPECT_EQ(RootShape("p = (b(f32[8])) parameter(0)"), "(f32[8]{0})");
  EXPECT_EQ(RootShape("p = f32[8]{0:D(C)#(u32)*(u8)S(1)SC(0:4)(0:2)"
                      "P(f32[8]{0})M(8)} parameter(0)"),
            "f32[8]{0:S(1)SC(0:4)(0:2)}");
}

TEST(ParserTest, SkipsAwkwardAttributes) {
  for (const char* attribute :
       {"dim_labels=b01f_01io->b01f", "padding=0_0x-1_2",
        "window={size=3x3 pad=1_1x1_1}", "replica_groups=[3,10]<=[6,5]T(1,0)",
        "replica_groups=mesh['a'=2,'b'=2] {'b'}", "literal=pred[] true",
        "literal=f32[2]{0} {1, 2}", "literal=(s32[] 1)", "epsilon=1e+05",
        "backend_config='a \\' }'"}) {
    EXPECT_EQ(Outline(absl::StrCat("a = f32[] custom-call(), ", attribute,
                                   "\nb = negate(a)")),
              "a=custom-call() b=negate(a)");
  }
}

TEST(ParserTest, ReadsFlags) {
  const Module module = Parse(R"(
    a = f32[4] parameter(0), sharding={mesh['x'=4], [{'x'}]}
    i = s32[] parameter(1), frontend_attributes={xla.pdl_launch="true"}
    d = f32[4] collective-permute(a, a, i, i), slice_sizes={{2}}
    c = f32[4] custom-call(d), custom_call_target="f",
        custom_call_has_side_effect=true, output_to_operand_aliasing={{}: (0, {})})");
  EXPECT_TRUE(module.has_shardings);
  EXPECT_TRUE(module[InstructionId(1)].launches_early);
  EXPECT_TRUE(module[InstructionId(2)].has_slice_sizes);
  EXPECT_TRUE(Root(module).has_side_effect);
  EXPECT_EQ(Root(module).custom_call_target(), "f");
  EXPECT_EQ(Root(module).aliases().size(), 1);
  EXPECT_TRUE(Parse("a = f32[4] parameter(0), sharding={devices=[2]<=[2]}")
                  .has_shardings);
}

TEST(ParserTest, FindsSplats) {
  const auto is_splat = [](absl::string_view shape, absl::string_view literal) {
    return Root(Parse(absl::StrCat("c = ", shape, " constant(", literal, ")")))
        .is_splat;
  };
  EXPECT_TRUE(is_splat("f32[2,2]", "{ {-inf, -inf}, /*i0=1*/ {-inf, -inf} }"));
  EXPECT_TRUE(is_splat("c64[2]", "{(1, 2), (1, 2)}"));
  EXPECT_FALSE(is_splat("f32[3]", "{1, 1, nan(0x1)}"));
  EXPECT_FALSE(is_splat("f32[100]", "{...}"));
  EXPECT_FALSE(is_splat("f32[0]", "{}"));
  EXPECT_FALSE(is_splat("f32[]", "1e+05"));
  EXPECT_FALSE(is_splat("(f32[2], s32[])", "( {1, 1}, 1 )"));
}

TEST(ParserTest, OrdersCalleesAsTheProtoDoes) {
  EXPECT_THAT(Outline(R"(
    test { ROOT p = pred[] parameter(0) }
    step { ROOT p = pred[] parameter(0) }
    main {
      p = pred[] parameter(0)
      w = while(p), condition=test, body=step
      c = conditional(p, w, w), false_computation=test, true_computation=step
    })"),
              HasSubstr("w=while(p;step,test) c=conditional(p,w,w;step,test)"));
}

TEST(ParserTest, CompactTupleAccessMakesEachElementOnce) {
  const std::string text = R"(
    %t = (f32[], (f32[2], f32[3])) parameter(0)
    %r = tuple(%t#1#0, %t#1, t#1#0))";
  EXPECT_EQ(Outline(text),
            "t=parameter() t#1=get-tuple-element(t) "
            "t#1#0=get-tuple-element(t#1) r=tuple(t#1#0,t#1,t#1#0)");
  EXPECT_EQ(RootShape(text), "(f32[2]{0}, (f32[2]{0}, f32[3]{0}), f32[2]{0})");
  EXPECT_THAT(Error("t = (f32[]) parameter(0) n = negate(t#1)"),
              HasSubstr("t has no element 1"));
}

TEST(ParserTest, CompactTupleAccessRunsRightAfterItsTuple) {
  const Module module = Parse(R"(HloModule m, is_scheduled=true
    t = ((f32[])) parameter(0)
    c = f32[] constant(0)
    r = add(c, t#0#0))");
  const Schedule schedule = module.schedule.value_or(Schedule());
  std::vector<absl::string_view> order;
  for (InstructionId id : schedule[module.entry])
    order.push_back(module[id].name);
  EXPECT_THAT(order, testing::ElementsAre("t", "t#0", "t#0#0", "c", "r"));
}

TEST(ParserTest, ExpandsAsyncShorthand) {
  const std::string text = R"(
    a = f32[8] parameter(0)
    s = ((f32[8]), f32[2], u32[]) custom-call-start(a), custom_call_target="f"
    u = ((f32[8]), f32[2], u32[]) custom-call-update(s)
    d = f32[2] custom-call-done(u)
    native = (f32[2], f32[2], u32[]) copy-start(d))";
  EXPECT_EQ(Outline(text),
            "a=parameter() s.operand.0=parameter() "
            "s.wrapped=custom-call(s.operand.0) s=async-start(a;s.async) "
            "u=async-update(s) d=async-done(u) native=copy-start(d)");
  EXPECT_EQ(Parse(text)[InstructionId(2)].custom_call_target(), "f");
  EXPECT_THAT(Error("s = f32[] negate-start(f32[] a)"),
              HasSubstr("needs the shape"));
}

TEST(ParserTest, TellsShorthandFromNativeCollectivesByShape) {
  EXPECT_THAT(Outline(R"(s = f32[8] all-reduce-start(f32[8] a)
                         d = f32[8] all-reduce-done(s))"),
              HasSubstr("s=all-reduce-start(a) d=all-reduce-done(s)"));
  const std::string shorthand = R"(
    s = ((f32[8]), f32[8]) all-reduce-start(f32[8] a),
        output_to_operand_aliasing={{1}: (0, {})}
    d = f32[8] all-reduce-done(s))";
  EXPECT_THAT(Outline(shorthand),
              HasSubstr("s=async-start(a;s.async) d=async-done(s)"));
  const Module module = Parse(shorthand);
  EXPECT_EQ(module[Root(module).operands[0]].aliases().size(), 1);
}

TEST(ParserTest, ReadsNestedInstructionsAndInlineComputations) {
  EXPECT_EQ(Outline(R"(main {
      r = reduce(f32[4] iota(), iota_dimension=0, f32[] constant(0)),
          dimensions={0}, to_apply={
        a = f32[] parameter(0)
        ROOT sum = add(a, f32[] parameter(1))
      }
    })"),
            "iota@1=iota() constant@2=constant() a=parameter() "
            "parameter@4=parameter() sum=add(a,parameter@4) "
            "r=reduce(iota@1,constant@2;inline@3)");
}

TEST(ParserTest, AFragmentsMissingOperandsBecomeParameters) {
  const Module module = Parse(R"(
    %x = f32[2]{0} add(f32[2]{0} %a, f32[2]{0} %a), metadata={stack_frame_id=9}
    %p = f32[2]{0} parameter(0)
    %y = f32[2]{0} multiply(%x, %p))");
  EXPECT_EQ(module[module[module.entry].parameters[1]].name, "a");
  EXPECT_EQ(Root(module).name, "y");
  EXPECT_THAT(Error("%x = f32[2] negate(%a)"), HasSubstr("write its shape"));
}

TEST(ParserTest, InfersOmittedShapes) {
  const std::pair<const char*, const char*> cases[] = {
      {"compare(m, m), direction=LT", "pred[2,3]{1,0}"},
      {"select(pred[] p, m, m)", "f32[2,3]{1,0}"},
      {"abs(c64[4] z)", "f32[4]{0}"},
      {"broadcast(m), dimensions={5}", "f32[5,2,3]{2,1,0}"},
      {"transpose(m), dimensions={1,0}", "f32[3,2]{1,0}"},
      {"concatenate(m, m), dimensions={1}", "f32[2,6]{1,0}"},
      {"slice(m), slice={[0:1], [0:3:2]}", "f32[1,2]{1,0}"},
      {"pad(m, s), padding=1_2x0_-1_2", "f32[5,6]{1,0}"},
      {"dot(m, m), lhs_contracting_dims={0}, rhs_contracting_dims={0}",
       "f32[3,3]{1,0}"},
      {"reduce(m, m, s, s), dimensions={0}", "(f32[3]{0}, f32[3]{0})"},
      {"reduce-window(m, s), window={size=1x2 stride=1x2 pad=0_0x0_1}",
       "f32[2,2]{1,0}"},
      {"convolution(f32[8,28,3] x, f32[5,3,16] k), "
       "window={size=5 rhs_dilate=2}, dim_labels=b0f_0io->bf0",
       "f32[8,16,20]{2,1,0}"},
      {"gather(m, s32[7,1] i), offset_dims={1}, collapsed_slice_dims={0}, "
       "start_index_map={0}, index_vector_dim=1, slice_sizes={1,3}",
       "f32[7,3]{1,0}"},
      {"fft(f32[8] x), fft_type=RFFT, fft_length={8}", "c64[5]{0}"},
      {"topk(m), k=1", "(f32[2,1]{1,0}, s32[2,1]{1,0})"},
      {"get-tuple-element((s32[], s8[]) t), index=1", "s8[]"},
      {"add(m, f32[3,2] x)", "add of f32[2,3] and f32[3,2]: the dimensions"},
      {"transpose(m), dimensions={1,1}", "repeated or out of range"},
      {"pad(m, s), padding=0_0x0_0_9223372036854775807", "too large"},
      {"reshape(m)", "must be given"},
  };
  for (const auto& [operation, shape] : cases) {
    EXPECT_THAT(
        RootShape(absl::StrCat("m = f32[2,3] parameter(0)\n",
                               "s = f32[] constant(0)\nr = ", operation)),
        HasSubstr(shape));
  }
}

TEST(ParserTest, ErrorsSayWhereAndWhat) {
  EXPECT_EQ(Error("main {\r\n  é = f32[2] negate(b)\r\n}"),
            "line 2, column 21: no instruction named b is defined above, "
            "at `b)`");
  EXPECT_EQ(Error("main {\n  a = f32[] parameter(0)"),
            "line 2, column 25: expected an instruction or '}', but the text "
            "ends here");
  const std::pair<const char*, const char*> cases[] = {
      {"a = f33[2] parameter(0)", "column 5: expected an element type"},
      {"a = f32[2]{0,0} parameter(0)", "each dimension in its layout"},
      {"a = f32[99999999999999999999] parameter(0)", "overflows 64 bits"},
      {"a = f32[] parameter(0)\na = negate(a)", "name a is already taken"},
      {"a = f32[] parameter(0)\nb = f32[] get-tuple-element(a), index=0",
       "line 2, column 1: instruction b: shape f32[] has no element 0"},
      {"a = f32[] call(), to_apply=f", "no computation named f"},
      {"a = f32[] iota(), x=\"open", "string is never closed"},
      {"a = f32[] iota() /* open", "comment is never closed"},
      {"a = f32[] iota() \x1b[2J", "at `\\x1b[2J`"},
      {"m { a = f32[] iota() } HloModule second", "a second module"},
      {"main { }", "has no root"},
  };
  for (const auto& [text, error] : cases) {
    EXPECT_THAT(Error(text), HasSubstr(error));
  }
}

TEST(ParserTest, RefusesWhatIsPastALimit) {
  constexpr int kDeep = 20'000;
  for (const std::string& text :
       {"p = " + Repeat("(", kDeep) + Repeat(")", kDeep) + " parameter(0)",
        "p = " + Repeat("b(", kDeep) + Repeat(")", kDeep) + " parameter(0)",
        "p = " + Repeat("f32[] negate(", kDeep),
        Repeat("p = f32[] call(), to_apply={", kDeep),
        "p = f32[" + Repeat("1,", kMaxRank + 1) + "] parameter(0)",
        std::string("p = f32[4294967296,4294967296] parameter(0)")}) {
    EXPECT_THAT(Error(text), HasSubstr("limit"));
  }
}

TEST(ParserTest, DamagedTextIsReadOrRefusedWithAPlace) {
  const std::string whole = kDump;
  std::mt19937 random(1);
  int refused = 0;
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] = whole[random() % whole.size()];
    for (const std::string& text : {whole.substr(0, at), changed}) {
      const std::string error = Error(text);
      if (error.empty()) continue;
      ++refused;
      EXPECT_THAT(error, testing::AnyOf(testing::StartsWith("line "),
                                        HasSubstr("input_output_alias")));
    }
  }
  EXPECT_GT(refused, whole.size());
}

}  // namespace
}  // namespace xla_lite

// What a reader sees of a report, whatever the analysis put in it.
#include "xla_lite/report/render/text.h"

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/report/programs.h"
#include "xla_lite/report/diff/diff.h"
#include "xla_lite/report/model/op_names.h"
#include "xla_lite/report/render/explain.h"
#include "xla_lite/report/render/json.h"
#include "xla_lite/report/render/traces.h"

namespace xla_lite {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// One line of the user's makes all the arrays, through a library.
constexpr char kLibrary[] = R"hlo(main {
  Arg_0.1 = f32[1024] parameter(0)
  p = f32[512] parameter(1), metadata={op_name="params['w']['up']"}
  a = f32[262144] custom-call(Arg_0.1, p), metadata={op_name="jit(f)/jvp(Net)/dense_1/dot" source_file="fit.py" source_line=7}
  b = f32[262144] custom-call(a), metadata={op_name="jit(f)/jvp(Net)/dense_2/dot" source_file="fit.py" source_line=7}
  c = f32[512,256] custom-call(b), metadata={op_name="jit(f)/jvp(Net)/norm_1/mul" source_file="fit.py" source_line=7}
  r = f32[] custom-call(a, b, c), metadata={op_name="jit(f)/sum" source_file="fit.py" source_line=8}
})hlo";

Report WithoutFindings(const std::string& code) {
  Report report = ReportOn(code);
  report.findings.clear();
  return report;
}

Finding MakeFinding(int number, int64_t fall) {
  Finding finding;
  finding.kind = FindingKind::kIntermediate;
  finding.bytes = finding.fall = fall;
  finding.is_saving = true;
  finding.instruction = absl::StrCat("i", number);
  finding.site.source = absl::StrCat("/src/m.py:", number);
  finding.message = absl::StrCat("Message ", number, ".");
  finding.advice = absl::StrCat("Advice ", number, ".");
  return finding;
}

std::string Unwrapped(const std::string& text) {
  std::string joined;
  for (absl::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(" \n"), absl::SkipEmpty())) {
    absl::StrAppend(&joined, word, " ");
  }
  return joined;
}

size_t Occurrences(const std::string& text, absl::string_view part) {
  return std::vector<std::string>(absl::StrSplit(text, part)).size() - 1;
}

TEST(ToDo, ComesFirstAndOnce) {
  Report report = ReportOn(kChain);
  report.findings = {MakeFinding(1, kMiB), MakeFinding(2, kMiB / 2)};
  const std::string text = ToText(report);
  EXPECT_THAT(text, HasSubstr(").\n\nTo do: m.py:1: Message 1. Advice 1.\n"));
  EXPECT_EQ(Occurrences(text, "Message 1."), 1);
  EXPECT_THAT(text, HasSubstr("512 KiB  intermediate at m.py:2: Message 2."));
  EXPECT_THAT(text, Not(HasSubstr("slot")));
}

TEST(ToDo, DeniesWasteOnlyIfThePeakIsExplained) {
  Report report = ReportOn(kChain);
  report.findings = {MakeFinding(1, kMiB / 100)};
  EXPECT_THAT(Unwrapped(ToText(report)),
              AllOf(HasSubstr("To do: No change was found"),
                    HasSubstr("peak is working arrays: 2 MiB"),
                    HasSubstr("Message 1."), Not(HasSubstr("No large waste"))));
  EXPECT_THAT(Unwrapped(ToText(WithoutFindings(
                  "a = f32[4096] parameter(0)  n = f32[4096] negate(a)"))),
              HasSubstr("No large waste was found: the memory is mostly "
                        "arguments and outputs (100%)"));
}

TEST(Headline, SaysPerDevice) {
  Report report = ReportOn(kChain);
  report.devices = 8;
  EXPECT_THAT(ToText(report), StartsWith("m needs 2 MiB per device on 8 dev"));
  EXPECT_THAT(ToJson(report), HasSubstr(R"("devices":8)"));
}

TEST(Steps, SayWhetherTheyReachTheBudget) {
  Report report = WithoutFindings(kChain);
  report.budget = kMiB;
  EXPECT_THAT(ToText(report),
              HasSubstr("No steps were found that reach 1 MiB.\n"));

  report.findings = {MakeFinding(1, kMiB / 2), MakeFinding(2, kMiB / 2)};
  report.steps = {{report.findings[0], kMiB * 3 / 2}};
  EXPECT_THAT(ToText(report), HasSubstr("reach 1 MiB. These come nearest:"));

  report.steps.push_back({report.findings[1], kMiB});
  const std::string text = Unwrapped(ToText(report));
  EXPECT_THAT(
      text,
      HasSubstr("To fit in 1 MiB: 1. Down to about 1.5 MiB: the To do above. "
                "2. Down to about 1 MiB: m.py:2: Message 2. Advice 2."));
  EXPECT_EQ(Occurrences(text, "Message 2."), 1);
  EXPECT_THAT(ToJson(report), HasSubstr(R"(},"device_bytes":1048576}])"));
}

TEST(Roles, AddUpOverDeviceMemoryAlone) {
  for (int color : {1, 5}) {
    Report report =
        ReportOn(Edited("r = f32[262144]",
                        absl::StrCat("r = f32[262144]{0:S(", color, ")}")),
                 "", Backend::kGpu);
    for (Space& space : report.spaces) {
      space.peak.at(0).role = ArrayRole::kResidual;
    }
    const int64_t count = color == 1 ? 2 : 1;
    EXPECT_THAT(ToText(report),
                ContainsRegex(absl::StrCat(
                    count, " MiB[^\n]*saved for the backward pass")));
    EXPECT_THAT(ToJson(report),
                HasSubstr(absl::StrCat(R"("residual":)", count * kMiB)));
  }
}

TEST(Text, FitsAScreenAtItsLongest) {
  Report report = ReportOn(kLibrary);
  report.module = std::string(60, 'm');
  report.devices = 512;
  report.budget = 1;
  report.notes.assign(3, std::string(90, 'n') + " " + std::string(90, 'n'));
  for (int i = 0; i < 16; ++i) {
    Array array = report.spaces[0].peak[0];
    array.role = static_cast<ArrayRole>(i % std::size(kArrayRoleNames));
    array.name = array.shape = absl::StrCat(std::string(80, 'a'), i);
    array.site.op_name = absl::StrCat("jit(f)/", array.name, "/add");
    if (i < 5) array.site.source = absl::StrCat(array.name, ".py:1");
    array.slice.size = kMiB / 16;
    report.spaces[0].peak.push_back(array);
  }
  for (MemoryKind kind : {MemoryKind::kDevice, MemoryKind::kHost}) {
    report.spaces.push_back(report.spaces[0]);
    report.spaces.back().kind = kind;
  }
  report.findings.clear();
  for (int i = 0; i < 12; ++i) {
    Finding& finding = report.findings.emplace_back(MakeFinding(i, kMiB));
    while (finding.advice.size() < 550) finding.advice += " Chunk the loss.";
    report.steps.push_back({finding, kMiB});
  }
  for (size_t steps : {12, 3, 1, 0}) {
    report.steps.resize(steps);
    const std::string text = ToText(report);
    EXPECT_LE(Occurrences(text, "\n"), kLines) << text;
    for (absl::string_view line : absl::StrSplit(text, '\n')) {
      EXPECT_LE(line.size(), kColumns) << line;
    }
  }
  EXPECT_THAT(ToText(report, {.top = 12}),
              AllOf(HasSubstr("Message 11."), HasSubstr("By scope")));
}

TEST(SourceLines, SplitTheOneThatHoldsMost) {
  EXPECT_THAT(Unwrapped(ToText(ReportOn(kLibrary))),
              ContainsRegex(R"(3 arrays fit.py:7 2 MiB 80% 2 arrays of which )"
                            R"(jvp\(Net\)/dense_\* 512 KiB 20% 1 array of )"
                            R"(which jvp\(Net\)/norm_1 )"));
  EXPECT_THAT(ToText(ReportOn(kChain)), Not(HasSubstr("of which")));
  EXPECT_EQ(WithoutNumbers("a_12/conv_2d/b_3_c/d4"), "a_*/conv_2d/b_*_c/d4");
}

TEST(ClosedOverArrays, AreThoseThatJaxLeftUnnamed) {
  const Report report = WithoutFindings(kLibrary);
  EXPECT_THAT(ToText(report), AllOf(HasSubstr("1 array  closed-over arrays"),
                                    Not(HasSubstr("argument Arg_0"))));
  EXPECT_THAT(ToJson(report), HasSubstr(R"("closed_over":true)"));
  const Report grown =
      ReportOn(absl::StrReplaceAll(kLibrary, {{"f32[1024]", "f32[2048]"}}));
  EXPECT_THAT(
      Compare(ParseSavedReports(ToJson(report)).value(), {{grown}})
          .modules.at(0)
          .changes,
      ElementsAre(::testing::Field(&Change::where, "closed-over arrays")));

  // Early releases of JAX name no argument.
  EXPECT_THAT(ToText(ReportOn("Arg_0.1 = f32[1024] parameter(0)")),
              HasSubstr("argument Arg_0"));
}

TEST(Shorten, KeepsThePass) {
  const std::string outer(30, 'o');
  const std::string inner(30, 'i');
  for (const char* pass : {"jvp(", "transpose("}) {
    for (size_t cut = 0; cut <= 30; ++cut) {
      const std::string scope = absl::StrCat(
          outer.substr(cut), "/", pass, "jvp(f))/", inner.substr(30 - cut));
      for (size_t width = 16; width <= scope.size(); ++width) {
        const std::string cell = Shorten(scope, width);
        EXPECT_LE(cell.size(), width);
        EXPECT_THAT(cell, HasSubstr(pass));
      }
    }
  }
  EXPECT_EQ(Shorten("  of which " + outer + "/transpose(jvp(f))/" + inner, 36),
            "  of which ...transpose(jvp(...iiiii");
}

TEST(Stacks, GiveEachFrameOnce) {
  const auto stack = [](absl::string_view outermost_first) {
    std::vector<Frame> frames;
    for (char function : outermost_first) {
      frames.push_back({"a.py", std::string(1, function), 1,
                        static_cast<int32_t>(frames.size()) - 1});
    }
    Site site;
    site.frame = static_cast<int32_t>(frames.size()) - 1;
    std::string kept;
    for (const std::string& frame : StackOf(WithoutRepeats(frames), site)) {
      kept.insert(kept.begin(), frame.back());
    }
    return kept;
  };
  EXPECT_EQ(stack("mabcabcabc"), "mabc");
  EXPECT_EQ(stack("mababcabcde"), "mabcde");
  EXPECT_EQ(stack("mwawb"), "mwab");
}

TEST(Explain, TakesWhatAReportPrints) {
  const Plan plan = MakePlan(Scheduled(kLibrary)).value();
  const auto explained = [&](absl::string_view label) {
    const std::string text = Explain(plan, label).value_or("");
    std::string names;
    for (const char* name : {"Arg_0.1", "p", "a", "b", "c"}) {
      if (absl::StrContains(text, absl::StrCat("\n", name, " = "))) {
        names += name[0];
      }
    }
    return names;
  };
  const std::pair<const char*, const char*> cases[] = {
      {"argument params", "p"},
      {"params", "p"},
      {"params['w']", "p"},
      {"par...['up']", "p"},
      {"closed-over arrays", "A"},
      {"arguments", "Ap"},
      {"jvp(Net)/dense_2", "b"},
      {"jvp(Net)/dense_*", "ab"},
      {"jvp(...rm_1", "c"},
      {"jvp(Net)", "abc"},
      {"norm_1", "c"},
      {"f32[512,256]", "c"},
      {"f32[512,256]{1,0}", "c"},
      {"mul at fit.py:7", "c"},
      {"working arrays", "abc"},
      {"Ar....1", "A"},
      {"Arg_0....1", "A"},
      {"param", ""},
      {"", ""}};
  for (const auto& [label, names] : cases) {
    EXPECT_EQ(explained(label), names) << label;
  }
  EXPECT_THAT(Explain(plan, "fit.py:7").value(),
              HasSubstr("3 values, 3 of them (2.5 MiB) at the peak"));
}

}  // namespace
}  // namespace xla_lite

#include "tools/command_line.h"

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "xla_lite/io/file.h"
#include "xla_lite/io/output_file.h"

namespace xla_lite {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::Not;

constexpr char kDump[] = "tests/data/dump";
constexpr char kScan[] =
    "tests/data/dump/module_0001.jit__lambda.cpu_after_optimizations.hlo.pb.gz";
constexpr char kMlp[] =
    "tests/data/dump/module_0002.jit_loss.cpu_after_optimizations.hlo.pb.gz";

class CommandLine : public testing::Test {
 protected:
  void SetUp() override {
    folder_ = fs::path(testing::TempDir()) /
              testing::UnitTest::GetInstance()->current_test_info()->name();
    fs::remove_all(folder_);
    fs::create_directories(folder_);
  }

  // Standard output; standard error goes to `err_`.
  std::string Expect(int status, const std::vector<std::string>& arguments,
                     bool is_terminal = false) {
    std::ostringstream out;
    std::ostringstream err;
    EXPECT_EQ(Main(arguments, out, err, is_terminal), status) << err.str();
    err_ = err.str();
    return out.str();
  }

  std::string Write(const std::string& name, const std::string& contents) {
    EXPECT_TRUE(ReplaceFile(folder_ / name, contents).ok());
    return folder_ / name;
  }

  fs::path folder_;
  std::string err_;
};

TEST_F(CommandLine, HelpHasExamples) {
  EXPECT_THAT(Expect(0, {"--help"}), HasSubstr("Exit status"));
  for (const std::string name :
       {"analyze", "liveness", "verify", "explain", "diff", "fit", "pack"}) {
    EXPECT_THAT(Expect(0, {name, "--help"}),
                HasSubstr("Examples:\n  xla-lite " + name));
  }
}

TEST_F(CommandLine, BadUsageIsOneLine) {
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{}, "start with one of"},
      {{"analyse", kScan}, "'analyse' is not a command"},
      {{"analyze"}, "INPUT is required"},
      {{"analyze", "no\nsuch\x1b"}, "no\\x0asuch\\x1b"},
      {{"analyze", kScan, kMlp}, "not expected"},
      {{"analyze", kScan, "verify", kMlp}, "not expected"},
      {{"analyze", kScan, "--backend=npu"}, "cpu|gpu|tpu"},
      {{"analyze", kScan, "--alignment", "48"}, "power of two"},
      {{"analyze", kScan, "--budget", "lots"}, "not a size"},
      {{"analyze", kScan, "--budget", ""}, "--budget"},
      {{"analyze", kScan, "--threads=-1"}, "--threads"},
      {{"analyze", kScan, "--effort=0"}, "--effort must be from 1 to 10000"},
      {{"analyze", kScan, "--module=1"}, "--module chooses within a folder"},
      {{"analyze", kScan, "--html", kScan}, "is the input"},
      {{"analyze", kScan, "--html", folder_ / "no/page"}, "cannot write"},
      {{"analyze", kScan, "--html"}, "--html: a value must follow"},
      {{"analyze", kScan, "--html", "--json"}, "must follow, not --json"},
      {{"analyze", kScan, "--output", "-"}, "name a file"},
      {{"analyze", kScan, "--html", folder_ / "a", "--output", folder_ / "./a"},
       "the same file"},
      {{"analyze", "module_1.m.cpu_after_optimizations.txt", "--output",
        "module_1.m.cpu_after_optimizations-buffer-assignment.txt"},
       "part of the dump"},
      {{"liveness", kDump}, "holds 2 modules"},
      {{"verify", Write("a.hlo", "a = f32[] parameter(0)")}, "no buffer"},
      {{"explain", kScan, "add.23"}, "is fused into"},
      {{"diff", kScan, kMlp, "--fail-above=x"}, "5%"},
  };
  for (const auto& [arguments, cause] : cases) {
    EXPECT_EQ(Expect(2, arguments), "");
    EXPECT_THAT(err_,
                AllOf(MatchesRegex("xla-lite: [^\n]*\n"), HasSubstr(cause)));
  }
}

TEST_F(CommandLine, JudgesThePlanThatWillRun) {
  const std::string json = Expect(0, {"analyze", kScan, "--json"});
  EXPECT_THAT(json, AllOf(HasSubstr(R"("plan":"xla")"),
                          HasSubstr(R"("device_bytes":2098228)"),
                          Not(HasSubstr("timings"))));
  EXPECT_EQ(Expect(0, {"analyze", kScan, "--json", "--threads=1"}), json);
  Expect(0, {"analyze", kScan, "--budget", "2098228"});
  EXPECT_THAT(Expect(1, {"analyze", kScan, "--budget=2098227"}),
              HasSubstr("OVER BUDGET: 1 B above"));
  EXPECT_THAT(Expect(0, {"analyze", kScan, "--plan=ours"}),
              HasSubstr("under our plan"));
}

TEST_F(CommandLine, TheLastValueOfAFlagCountsAndIsDecimal) {
  // In octal it would be 174, which is no power of two.
  Expect(0, {"analyze", kScan, "--alignment=3", "--alignment=0256"});
}

TEST_F(CommandLine, ReadsItsOwnOutput) {
  const std::string plan = folder_ / "plan.hlo.pb";
  Expect(0, {"analyze", kScan, "--alignment=16", "--output", plan});
  EXPECT_THAT(Expect(0, {"verify", plan}), HasSubstr("the stored plan"));
  EXPECT_THAT(Expect(0, {"analyze", plan, "--json"}),
              Not(HasSubstr("\"xla\"")));
}

TEST_F(CommandLine, FailsAnUnsafePlan) {
  const std::string module = Write("m.cpu_after_optimizations.txt", R"(
HloModule m, is_scheduled=true
ENTRY main {
  a = f32[16]{0} parameter(0)
  b = f32[16]{0} negate(a)
  ROOT c = f32[16]{0} reverse(b), dimensions={0}
})");
  Write("m.cpu_after_optimizations-buffer-assignment.txt", R"(BufferAssignment:
allocation 0: size 64, parameter 0, shape |f32[16]| at ShapeIndex {}:
 value: <0 a @0> (size=64,offset=0): f32[16]{0}
allocation 1: size 64, output shape is |f32[16]|, maybe-live-out:
 value: <1 b @0> (size=64,offset=0): f32[16]{0}
 value: <2 c @0> (size=64,offset=0): f32[16]{0}
)");
  EXPECT_THAT(Expect(1, {"verify", module}), HasSubstr("UNSAFE"));
  EXPECT_THAT(Expect(1, {"analyze", module}), HasSubstr("UNSAFE"));
  EXPECT_THAT(Expect(1, {"analyze", folder_}), HasSubstr("UNSAFE"));
  Expect(1, {"explain", module, "c"});
}

TEST_F(CommandLine, SortsAFolderAndSurvivesABadFile) {
  fs::copy(kDump, folder_);
  Write("module_0003.jit_cut.cpu_after_optimizations.hlo.pb", "\x0a\x7f");
  EXPECT_THAT(
      Expect(2, {"analyze", folder_}),
      ContainsRegex("101 MiB.*0002.jit_loss\n.*2 MiB.*0001.jit__lambda"));
  EXPECT_THAT(err_, AllOf(HasSubstr("jit_cut"), Not(HasSubstr("\r"))));
  EXPECT_THAT(Expect(0, {"analyze", folder_, "--module", "jit_loss"}),
              HasSubstr("jit_loss needs 101 MiB"));
  Expect(2, {"diff", kDump, folder_});
  Expect(0, {"analyze", kDump}, /*is_terminal=*/true);
  EXPECT_THAT(err_, HasSubstr("50%"));
}

// The file is never regenerated: users keep such baselines.
TEST_F(CommandLine, OpensAReportOfFormatVersion1) {
  const std::string saved = "tests/data/report_v1.json";
  EXPECT_THAT(Expect(0, {"diff", saved, kScan, "--fail-above=0%"}),
              HasSubstr("the peak did not change"));
  Expect(1, {"diff", saved, kMlp, "--fail-above", "5%"});
  Expect(0, {"diff", saved, kMlp});
}

TEST_F(CommandLine, DiffsASavedFolder) {
  const std::string saved = Write(
      "saved.json", "\xEF\xBB\xBF" + Expect(0, {"analyze", kDump, "--json"}));
  EXPECT_THAT(Expect(0, {"diff", saved, kDump, "--fail-above=0", "--json"}),
              Not(ContainsRegex(R"("growth":[^0]|"changes":\[\{)")));
  EXPECT_THAT(Expect(0, {"diff", saved, kMlp, "--module=2"}),
              HasSubstr("jit_loss: the peak did not change"));
}

TEST_F(CommandLine, StartsPathsWhereBazelRunWasTyped) {
  Write("a.hlo", "a = f32[] parameter(0)");
  setenv("BUILD_WORKING_DIRECTORY", folder_.c_str(), 1);
  Expect(0, {"analyze", "a.hlo", "--html", "a.html"});
  unsetenv("BUILD_WORKING_DIRECTORY");
  EXPECT_TRUE(fs::exists(folder_ / "a.html"));
}

TEST_F(CommandLine, ReplacesAFileThroughItsLink) {
  const std::string page = Write("page.html", "old");
  fs::permissions(page, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(page, folder_ / "link");
  Expect(2, {"analyze", "missing", "--html", folder_ / "link"});
  EXPECT_EQ(ReadFile(page).value(), "old");
  Expect(0, {"analyze", kScan, "--html", folder_ / "link"});
  EXPECT_THAT(ReadFile(page).value(), HasSubstr("</html>"));
  EXPECT_EQ(fs::status(page).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 2);
}

}  // namespace
}  // namespace xla_lite

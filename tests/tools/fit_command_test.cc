#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tools/command_line.h"
#include "xla_lite/io/file.h"
#include "xla_lite/io/output_file.h"

namespace xla_lite {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int kMiB = 1 << 20;

// Sixteen layers, each of which keeps 1 MiB for the way back.
std::string Chain() {
  std::string text =
      "HloModule chain, is_scheduled=true\n"
      "ENTRY main { h0 = f32[262144] parameter(0)\n";
  for (int i = 1; i <= 16; ++i) {
    absl::SubstituteAndAppend(
        &text,
        "h$0 = f32[262144] tanh(h$1), metadata={op_name=\"jit(f)/tanh\" "
        "source_file=\"/src/model.py\" source_line=7}\n",
        i, i - 1);
  }
  text += "d16 = f32[262144] negate(h16)\n";
  for (int i = 15; i >= 0; --i) {
    absl::SubstituteAndAppend(&text, "d$0 = f32[262144] multiply(d$1, h$0)\n",
                              i, i + 1);
  }
  return text + "}";
}

class FitCommand : public testing::Test {
 protected:
  void SetUp() override {
    folder_ = fs::path(testing::TempDir()) /
              testing::UnitTest::GetInstance()->current_test_info()->name();
    fs::remove_all(folder_);
    fs::create_directories(folder_);
    input_ = folder_ / "chain.hlo";
    ASSERT_TRUE(ReplaceFile(input_, Chain()).ok());
  }

  std::string Run(int status, const std::vector<std::string>& arguments,
                  bool is_terminal = false) {
    std::ostringstream out;
    std::ostringstream err;
    EXPECT_EQ(Main(arguments, out, err, is_terminal), status) << err.str();
    err_ = err.str();
    return out.str();
  }

  std::string Fit(int status, std::vector<std::string> flags,
                  bool is_terminal = false) {
    flags.insert(flags.begin(), {"fit", input_, "--backend=cpu"});
    return Run(status, flags, is_terminal);
  }

  fs::path folder_;
  std::string input_;
  std::string err_;
};

TEST_F(FitCommand, ShowsTheTradeOffWithoutABudget) {
  EXPECT_THAT(Fit(0, {}), ContainsRegex("memory +temp +more time"));
  const auto points = nlohmann::json::parse(Fit(0, {"--json"}))["points"];
  ASSERT_GE(points.size(), 3);
  EXPECT_EQ(points[0]["extra"]["time"], 0);
  for (size_t i = 1; i < points.size(); ++i) {
    EXPECT_LT(points[i]["device_bytes"], points[i - 1]["device_bytes"]);
    EXPECT_GT(points[i]["extra"]["time"], points[i - 1]["extra"]["time"]);
  }
}

TEST_F(FitCommand, SaysWhatIsRecomputedByLine) {
  EXPECT_THAT(Fit(0, {"--budget=10MiB"}),
              AllOf(HasSubstr("fits in 10 MiB"), HasSubstr("No fit takes less"),
                    ContainsRegex("model.py:7 +tanh")));
  const auto fit = nlohmann::json::parse(Fit(0, {"--budget=10MiB", "--json"}));
  EXPECT_EQ(fit["format_version"], 1);
  EXPECT_EQ(fit["fits"], true);
  EXPECT_LE(fit["device_bytes"], 10 * kMiB);
  EXPECT_GT(fit["device_bytes_before"], 16 * kMiB);
  EXPECT_EQ(fit["extra"]["flops"], 0);
  EXPECT_GT(fit["extra"]["time"], 0);
  EXPECT_LE(fit["least_extra_time"], fit["extra"]["time"]);
  ASSERT_EQ(fit["recomputed"].size(), 1);
  const auto& line = fit["recomputed"][0];
  EXPECT_EQ(line["source"], "/src/model.py:7");
  EXPECT_EQ(line["bytes"], line["instructions"].get<int>() * kMiB);
}

TEST_F(FitCommand, LeavesAModuleThatFitsAlone) {
  EXPECT_THAT(Fit(0, {"--budget=1GiB"}),
              AllOf(HasSubstr("as it is"), Not(HasSubstr("Recomputed"))));
}

TEST_F(FitCommand, NamesWhatStandsInTheWay) {
  EXPECT_THAT(Fit(1, {"--budget=1MiB"}),
              AllOf(HasSubstr("The least reached is"),
                    HasSubstr("constants alone take 2 MiB"),
                    HasSubstr("Largest arrays")));
  EXPECT_THAT(Fit(1, {"--budget=2100KiB"}), HasSubstr("leaves 52 KiB"));
  const auto fit = nlohmann::json::parse(Fit(1, {"--budget=1MiB", "--json"}));
  EXPECT_EQ(fit["fits"], false);
  EXPECT_EQ(fit["peak"]["roles"]["argument"], kMiB);
}

TEST_F(FitCommand, WritesTheFittedModuleAndItsPage) {
  const std::string proto = folder_ / "fitted.hlo.pb";
  const std::string page = folder_ / "fitted.html";
  Fit(0, {"--budget=10MiB", "--output", proto, "--html", page});
  EXPECT_THAT(Run(0, {"verify", proto}), HasSubstr("is safe"));
  Run(0, {"analyze", proto, "--budget=10MiB"});
  EXPECT_THAT(ReadFile(page).value(), HasSubstr(".clone"));
}

TEST_F(FitCommand, FitsAProto) {
  const std::string plain = folder_ / "plain.hlo.pb";
  const std::string fitted = folder_ / "fitted.hlo.pb";
  Fit(0, {"--budget=1GiB", "--output", plain});
  Run(1, {"analyze", plain, "--budget=10MiB"});
  Run(0, {"fit", plain, "--backend=cpu", "--budget=10MiB", "--output", fitted});
  Run(0, {"analyze", fitted, "--budget=10MiB"});
}

TEST_F(FitCommand, RefusesWhatItCannotWrite) {
  Fit(2, {"--output", folder_ / "out.pb"});
  EXPECT_THAT(err_, HasSubstr("--output needs --budget"));
  Fit(2, {"--budget=10MiB", "--output", input_});
  EXPECT_EQ(ReadFile(input_).value(), Chain());
  Fit(2, {"--budget=lots"});
  EXPECT_THAT(err_, HasSubstr("not a size"));
}

TEST_F(FitCommand, ShowsProgressOnlyOnATerminal) {
  const std::string plain = Fit(0, {"--threads=1"});
  EXPECT_EQ(err_, "");
  EXPECT_EQ(Fit(0, {"--threads=2"}, /*is_terminal=*/true), plain);
  EXPECT_THAT(err_, AllOf(HasSubstr("%"), testing::EndsWith("\r\x1b[K")));
}

}  // namespace
}  // namespace xla_lite

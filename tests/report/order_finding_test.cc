#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/report/programs.h"

namespace xla_lite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kPass[] = "minimize_memory(";
constexpr char kUnderPass[] = R"(, frontend_attributes={xla_lite_pass="on"})";
constexpr char kHostResult[] =
    ", entry_computation_layout={(f32[])->(f32[1]{0}, f32[1]{0}, "
    "f32[1]{0:S(5)})}";

// With a plan stored in it, as XLA dumps it.
Program Dump(const std::string& attributes = "",
             Backend backend = Backend::kCpu) {
  Program program = Scheduled(kWastefulOrder, attributes, backend);
  program.assignment = MakePlan(program).value().assignment();
  return program;
}

std::optional<Finding> OrderFinding(const Program& program,
                                    Scheduling scheduling = Scheduling::kKeep) {
  ReportOptions options;
  options.plan.scheduling = scheduling;
  const Report report = PlanAndReport(program, options).value();
  for (const Finding& finding : report.findings) {
    if (finding.kind == FindingKind::kOrder) return finding;
  }
  return std::nullopt;
}

TEST(OrderFinding, AdvisesThePassWithOrWithoutASearch) {
  for (Scheduling scheduling : {Scheduling::kKeep, Scheduling::kMinimize}) {
    const Finding finding = OrderFinding(Dump(), scheduling).value();
    EXPECT_THAT(finding.advice, HasSubstr(kPass));
    EXPECT_NEAR(finding.bytes, 2 * kMiB, 256);
    EXPECT_TRUE(finding.is_saving);
  }
}

TEST(OrderFinding, DoesNotAdviseAPassThatWouldChangeNothing) {
  for (const auto& [attributes, reason] :
       {std::pair(kUnderPass, "compiled under that pass"),
        std::pair(kHostResult, "memory kind")}) {
    EXPECT_FALSE(OrderFinding(Dump(attributes)));
    const Finding finding =
        OrderFinding(Dump(attributes), Scheduling::kMinimize).value();
    EXPECT_THAT(finding.advice,
                AllOf(HasSubstr(reason), Not(HasSubstr(kPass))));
    EXPECT_FALSE(finding.is_saving);
  }
}

TEST(OrderFinding, OffersOnlyOurOwnPlanOnTpu) {
  EXPECT_THAT(OrderFinding(Dump("", Backend::kTpu)).value().advice,
              AllOf(HasSubstr("--output"), Not(HasSubstr(kPass))));
}

TEST(OrderFinding, NamesTheReleaseThatKeepsDonations) {
  const Program program = Dump(", input_output_alias={ {0}: (0, {}) }");
  EXPECT_THAT(OrderFinding(program).value().advice, HasSubstr("JAX 0.11"));
}

TEST(OrderFinding, IsNoSavingOnAPlanThatHasTheBetterOrder) {
  const Finding finding =
      OrderFinding(Scheduled(kWastefulOrder), Scheduling::kMinimize).value();
  EXPECT_THAT(finding.advice, HasSubstr(kPass));
  EXPECT_FALSE(finding.is_saving);
}

}  // namespace
}  // namespace xla_lite

// The figures of a report agree with each other, and with those under other
// flags.
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/report/programs.h"
#include "tests/verify/random_module.h"
#include "xla_lite/ir/rewriter.h"
#include "xla_lite/report/diff/diff.h"
#include "xla_lite/report/render/json.h"

namespace xla_lite {
namespace {

constexpr uint32_t kSeeds = 120;

void ExpectPeaksWithinTotals(const Report& report) {
  Bytes all;
  Bytes device;
  for (const Space& space : report.spaces) {
    all += space.bytes;
    if (space.kind == MemoryKind::kDevice) device += space.bytes;
    int64_t listed = 0;
    for (const Array& array : space.peak) listed += array.slice.size;
    EXPECT_EQ(listed, space.peak_bytes);
    EXPECT_LE(space.peak_bytes, space.bytes.total());
    // The page draws its curve from these.
    int64_t held = 0;
    for (const Array& array : report.arrays) {
      if (array.color == space.color && array.held.lower <= space.peak_slot &&
          space.peak_slot < array.held.upper) {
        held += array.slice.size;
      }
    }
    EXPECT_EQ(held, space.peak_bytes);
  }
  EXPECT_EQ(all, report.judged().bytes);
  EXPECT_EQ(device, report.judged().device);
}

void ExpectFloorsBelowPlans(const Report& report) {
  const int64_t any_order = report.floor.any_order.value_or(0);
  EXPECT_LE(any_order, report.floor.this_order);
  EXPECT_LE(report.floor.this_order, report.ours.device.temp);
  EXPECT_LE(any_order, report.judged().device.temp);
  if (!report.breakdown) return;
  const Breakdown& parts = *report.breakdown;
  EXPECT_EQ(parts.fixed + parts.needed + parts.order + parts.packing,
            report.judged().device.total());
  EXPECT_GE(std::min(parts.order, parts.packing), 0);
  EXPECT_GE(parts.needed, any_order);
  EXPECT_EQ(parts.any_order, report.floor.any_order);
}

Report CheckedReport(const Program& program, Scheduling scheduling,
                     PlanChoice judge = PlanChoice::kWhatWillRun) {
  ReportOptions options;
  options.plan.scheduling = scheduling;
  options.judge = judge;
  options.lists_arrays = true;
  Report report = PlanAndReport(program, options).value();
  EXPECT_EQ(report.unsafe, "");
  ExpectPeaksWithinTotals(report);
  ExpectFloorsBelowPlans(report);
  for (const Finding& finding : report.findings) {
    if (finding.is_saving) {
      EXPECT_LE(finding.bytes, report.judged().device.total());
    }
  }
  const Diff saved =
      Compare(ParseSavedReports(ToJson(report)).value(), {{report}, {}});
  EXPECT_EQ(saved.modules.at(0).growth(), 0);
  EXPECT_THAT(saved.modules[0].changes, ::testing::IsEmpty());
  return report;
}

int64_t DonationSaving(const Report& report) {
  for (const Finding& finding : report.findings) {
    if (finding.kind == FindingKind::kDonation && finding.is_saving)
      return finding.bytes;
  }
  return 0;
}

// The module of `plan` with that plan stored in it, as in a dump.
Program Dumped(const Plan& plan, bool has_order) {
  Rewritten copy = Rewriter(plan.module(), plan.schedule()).Finish().value();
  copy.module.schedule =
      has_order ? std::optional(copy.schedule) : std::nullopt;
  Program program;
  program.module = std::make_shared<const Module>(std::move(copy.module));
  program.backend = plan.backend();
  program.assignment = plan.assignment();
  for (Placement& placement : program.assignment->placements) {
    placement.position.instruction =
        copy.new_ids[placement.position.instruction];
  }
  return program;
}

// Returns the bytes that are lost to the order.
int64_t ExpectFlagsToAgree(const Program& program) {
  const Report plain = CheckedReport(program, Scheduling::kKeep);
  const Report searched = CheckedReport(program, Scheduling::kMinimize);
  const Breakdown before = plain.breakdown.value();
  const Breakdown after = searched.breakdown.value();
  EXPECT_EQ(after.fixed, before.fixed);
  EXPECT_EQ(after.packing, before.packing);
  EXPECT_GE(after.order, before.order);
  EXPECT_GE(before.needed, searched.floor.any_order);
  EXPECT_EQ(searched.spaces[0].peak_bytes, plain.spaces[0].peak_bytes);
  EXPECT_EQ(DonationSaving(searched), DonationSaving(plain));
  EXPECT_LE(searched.ours.device.temp,
            before.order > 0 ? before.needed : plain.ours.device.temp);
  for (const Report* report : {&plain, &searched}) {
    const Scheduling scheduling =
        report == &plain ? Scheduling::kKeep : Scheduling::kMinimize;
    EXPECT_EQ(
        CheckedReport(program, scheduling, PlanChoice::kOurs).judged().bytes,
        report->ours.bytes);
  }
  return before.order;
}

TEST(Figures, AgreeOnRandomModules) {
  int with_order_loss = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Program program = ParseProgram(RandomModule(seed)).value();
    program.backend = static_cast<Backend>(seed % 4);
    CheckedReport(program, Scheduling::kKeep);

    // Arrays are made large enough for findings. A dump records their sizes.
    Options options;
    options.target.size = [](const BufferValue& value) {
      return value.shape().byte_size() * (value.IsArray() ? 64 : 1);
    };
    const Plan plan = MakePlan(program, options).value();
    with_order_loss += ExpectFlagsToAgree(Dumped(plan, true)) > 0 ? 1 : 0;
    // Old releases dump offsets without the order that they were made for.
    options.scheduling = Scheduling::kMinimize;
    CheckedReport(Dumped(MakePlan(program, options).value(), false),
                  Scheduling::kKeep);
  }
  EXPECT_GE(with_order_loss, 5);
}

TEST(Figures, TheSearchFindsTheOrderThatTheDefaultReportPromises) {
  Program program =
      LoadProgram("tests/data/cases/minimize_misses_an_order.hlo").value();
  program.backend = Backend::kCpu;
  EXPECT_EQ(CheckedReport(program, Scheduling::kKeep).breakdown.value().needed,
            16 << 10);
  EXPECT_LE(CheckedReport(program, Scheduling::kMinimize).ours.device.temp,
            16 << 10);
}

}  // namespace
}  // namespace xla_lite

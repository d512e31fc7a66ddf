#include "xla_lite/target/memory_space.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/report/programs.h"
#include "xla_lite/report/render/text.h"

namespace xla_lite {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

TEST(MemorySpaces, DependOnTheBackend) {
  EXPECT_EQ(MemoryKindOf(Backend::kGpu, Color(1)), MemoryKind::kDevice);
  EXPECT_EQ(MemoryKindOf(Backend::kGpu, Color(2)), MemoryKind::kDevice);
  EXPECT_EQ(MemoryKindOf(Backend::kCpu, Color(6)), MemoryKind::kHost);
  for (int color : {1, 2, 3, 4, 6, 9}) {
    EXPECT_EQ(MemoryKindOf(Backend::kTpu, Color(color)), MemoryKind::kOnChip);
  }
  for (Backend backend :
       {Backend::kUnknown, Backend::kCpu, Backend::kGpu, Backend::kTpu}) {
    EXPECT_EQ(MemoryKindOf(backend, Color(0)), MemoryKind::kDevice);
    EXPECT_EQ(MemoryKindOf(backend, Color(5)), MemoryKind::kHost);
  }
}

TEST(MemorySpaces, OnlyHbmCountsOnATpu) {
  ReportOptions options;
  options.plan.budget = 16 * kMiB;
  options.plan.scheduling = Scheduling::kMinimize;
  const Report report =
      PlanAndReport(LoadProgram("tests/data/cases/tpu_spaces.hlo").value(),
                    options)
          .value();
  EXPECT_TRUE(report.passes());
  EXPECT_EQ(report.judged().device.total(), 16 * kMiB);
  EXPECT_EQ(report.floor.this_order, 0);
  EXPECT_EQ(report.floor.any_order, 0);
  EXPECT_THAT(ToText(report),
              AllOf(HasSubstr("needs 16 MiB of device memory under"),
                    ContainsRegex("plus VMEM[^\n]* 8 MiB\n"),
                    Not(HasSubstr("Peak of VMEM")), Not(HasSubstr("host"))));
}

TEST(MemorySpaces, CollectiveMemoryIsPartOfAGpusHbm) {
  const Report report = ReportOn(
      Edited("r = f32[262144]", "r = f32[262144]{0:S(1)}"), "", Backend::kGpu);
  EXPECT_EQ(report.judged().device.temp, 2 * kMiB);
  EXPECT_THAT(ToText(report), AllOf(HasSubstr("of which collective memory"),
                                    HasSubstr("50%  1 array  a.py:5")));
}

TEST(MemorySpaces, TheSearchSpendsVmemToSaveHbm) {
  const Plan plan = MakePlan(Scheduled(R"(main {
    first = f32[1024] iota(), iota_dimension=0
    second = f32[1024] iota(), iota_dimension=0
    fast = f32[4096]{0:S(1)} custom-call(first)
    ROOT r = f32[0] custom-call(fast, f32[0] custom-call(second))
  })",
                                       "", Backend::kTpu),
                             {.scheduling = Scheduling::kMinimize})
                        .value();
  EXPECT_EQ(plan.bytes(MemoryKind::kDevice).temp, 4096);
  EXPECT_EQ(plan.floor().any_order, 4096);
}

TEST(MemorySpaces, FindingsLeaveOnChipMemoryAlone) {
  EXPECT_THAT(ReportOn(R"(main {
    padded = f32[4096,1]{1,0:T(8,128)S(1)} custom-call()
    again = f32[4096,1]{1,0:T(8,128)S(1)} copy(padded)
    r = f32[] custom-call(again)
  })",
                       "", Backend::kTpu)
                  .findings,
              IsEmpty());
}

}  // namespace
}  // namespace xla_lite

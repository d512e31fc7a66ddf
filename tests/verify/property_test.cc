// Generate, plan, verify.
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/verify/random_module.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/write/plan_writer.h"
#include "xla_lite/plan/plan.h"
#include "xla_lite/verify/verify.h"

namespace xla_lite {
namespace {

constexpr uint32_t kSeeds = 200;

absl::Status Check(const Plan& plan, const Assignment& assignment) {
  return Verify(plan.module(), &plan.schedule(), assignment,
                {.backend = plan.backend(), .strict = true})
      .status();
}

void ExpectSafeAndAboveItsFloors(const Plan& plan) {
  EXPECT_EQ(Check(plan, plan.assignment()), absl::OkStatus());
  EXPECT_GE(plan.bytes().temp, plan.floor().this_order);
  EXPECT_GE(plan.floor().this_order, plan.floor().any_order.value_or(0));
  // Less is checked without the order, so nothing may be found either.
  EXPECT_EQ(Verify(plan.module(), nullptr, plan.assignment(),
                   {.backend = plan.backend(), .strict = true})
                .status(),
            absl::OkStatus());
}

void ExpectToReadBack(const Program& program, const Plan& plan) {
  const absl::StatusOr<std::string> bytes = SerializePlan(program, plan);
  ASSERT_TRUE(bytes.ok()) << bytes.status();
  const absl::StatusOr<Program> stored = ParseProgram(*bytes);
  ASSERT_TRUE(stored.ok()) << stored.status();
  EXPECT_TRUE(stored->assignment_is_ours);
  const absl::StatusOr<Plan> adopted = AdoptPlan(*stored);
  ASSERT_TRUE(adopted.ok()) << adopted.status();
  EXPECT_EQ(adopted->backend(), plan.backend());
  EXPECT_EQ(adopted->bytes(), plan.bytes());
}

// Two arrays that one instruction computes from cannot lie on each other.
// Returns the number of such faults that it planted.
int ExpectCollisionsToBeCaught(const Plan& plan) {
  int planted = 0;
  const Analysis& analysis = plan.analysis();
  for (InstructionId id : analysis.timeline.instructions) {
    const Instruction& user = plan.module()[id];
    if (user.opcode != Opcode::kAdd && user.opcode != Opcode::kConcatenate) {
      continue;
    }
    const ValueId a = analysis.dataflow.ValueAt({user.operands[0]});
    const ValueId b = analysis.dataflow.ValueAt({user.operands[1]});
    if (plan.slice(a) == plan.slice(b) || plan.slice(a).size == 0) {
      continue;
    }
    // The whole buffer moves, so only lifetimes can give the fault away.
    Assignment faulty = plan.assignment();
    for (ValueId value :
         analysis.aliasing.values_of[analysis.aliasing.buffer_of[a]]) {
      faulty.placements[value.value()].slice = plan.slice(b);
    }
    EXPECT_TRUE(absl::IsFailedPrecondition(Check(plan, faulty))) << user.name;
    ++planted;
  }
  return planted;
}

TEST(RandomPlans, AreSafeAndPlantedCollisionsAreNot) {
  constexpr Backend kBackends[] = {Backend::kCpu, Backend::kGpu,
                                   Backend::kUnknown};
  constexpr Scheduling kSchedulings[] = {Scheduling::kKeep, Scheduling::kKeep,
                                         Scheduling::kQuick,
                                         Scheduling::kMinimize};
  uint32_t plans_with_faults = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    const std::string text = RandomModule(seed);
    const absl::StatusOr<Program> program = ParseProgram(text);
    ASSERT_TRUE(program.ok()) << program.status() << text;
    const Scheduling scheduling = kSchedulings[seed % 4];
    const absl::StatusOr<Plan> plan = MakePlan(
        *program,
        {.target = {.backend = kBackends[seed % 3]}, .scheduling = scheduling});
    ASSERT_TRUE(plan.ok()) << plan.status() << text;
    EXPECT_TRUE(scheduling != Scheduling::kMinimize || plan->floor().any_order);
    ExpectSafeAndAboveItsFloors(*plan);
    ExpectToReadBack(*program, *plan);
    if (ExpectCollisionsToBeCaught(*plan) > 0) ++plans_with_faults;
  }
  EXPECT_GE(plans_with_faults, kSeeds / 3);
}

}  // namespace
}  // namespace xla_lite

#include "xla_lite/report/model/plans.h"

#include <memory>
#include <utility>

#include "xla_lite/base/parallel.h"

namespace xla_lite {
namespace {

absl::Status CheckChoice(const Program& program, const ReportOptions& options) {
  if (options.judge != PlanChoice::kStored) return absl::OkStatus();
  return RequireStoredPlan(program);
}

absl::StatusOr<Plan> MakeOurs(const Program& program,
                              const ReportOptions& options) {
  Options ours = options.plan;
  if (JudgesStoredPlan(program, options)) ours.budget.reset();
  return MakePlan(program, ours);
}

absl::StatusOr<Plan> AdoptStored(const Program& program,
                                 const ReportOptions& options) {
  Options stored;
  stored.target.backend = options.plan.target.backend;
  stored.threads = options.plan.threads;
  return AdoptPlan(program, stored);
}

}  // namespace

absl::Status RequireStoredPlan(const Program& program) {
  if (program.assignment) return absl::OkStatus();
  return Invalid(
      "it holds no buffer assignment; XLA dumps one after optimizations, in "
      "the .hlo.pb or in a -buffer-assignment.txt beside the text");
}

Author StoredAuthor(const Program& program) {
  return program.assignment_is_ours ? Author::kStored : Author::kXla;
}

bool JudgesStoredPlan(const Program& program, const ReportOptions& options) {
  return program.assignment && options.judge != PlanChoice::kOurs;
}

absl::StatusOr<Plan> MakeJudgedPlan(const Program& program,
                                    const ReportOptions& options) {
  XLA_LITE_RETURN_IF_ERROR(CheckChoice(program, options));
  return JudgesStoredPlan(program, options) ? AdoptStored(program, options)
                                            : MakeOurs(program, options);
}

absl::StatusOr<Plans> MakePlans(const Program& program,
                                const ReportOptions& options) {
  XLA_LITE_RETURN_IF_ERROR(CheckChoice(program, options));
  absl::StatusOr<Plan> ours;
  absl::StatusOr<Plan> stored;
  // A plan that is timed, or that reports its progress, runs alone.
  const bool alone =
      options.read_seconds || options.plan.scheduling == Scheduling::kMinimize;
  ParallelFor(program.assignment ? 2 : 1, alone ? 1 : options.plan.threads,
              [&](size_t task) {
                if (task == 0) ours = MakeOurs(program, options);
                if (task == 1) stored = AdoptStored(program, options);
              });
  XLA_LITE_RETURN_IF_ERROR(ours.status());

  Plans plans;
  plans.ours = *std::move(ours);
  if (!program.assignment) return plans;
  if (absl::IsFailedPrecondition(stored.status())) {
    plans.unsafe = std::string(stored.status().message());
    return plans;
  }
  XLA_LITE_ASSIGN_OR_RETURN(plans.stored, std::move(stored));
  plans.judges_stored = JudgesStoredPlan(program, options);
  return plans;
}

int64_t DeviceTemp(const Plan& plan) {
  return plan.bytes(MemoryKind::kDevice).temp;
}

}  // namespace xla_lite

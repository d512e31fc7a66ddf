#include "xla_lite/report/model/trials.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "xla_lite/assign/buffer_assigner.h"
#include "xla_lite/plan/stages.h"

namespace xla_lite {
namespace {

// Predicting XLA's packer takes time in the square of the module's length:
// about a tenth of a second here, and four seconds under --schedule=minimize.
constexpr Slot kMaxSlotsToPredict = 50'000;
constexpr Slot kMaxSlotsToPredictAfterSearch = 300'000;

// The module of the judged plan, in its order. The result refers to `plans`.
absl::StatusOr<Plan> PlanAgain(const Plans& plans, const ReportOptions& options,
                               std::vector<Alias> donations = {}) {
  const Plan& judged = plans.judged();
  Program program;
  program.module = {std::shared_ptr<const Module>(), &judged.module()};
  program.backend = judged.backend();
  program.is_unoptimized = judged.is_estimate();
  Options again;
  again.target = plans.ours.target();
  again.threads = options.plan.threads;
  again.stop = options.plan.stop;
  again.schedule = judged.schedule();
  again.donations = std::move(donations);
  return MakePlan(program, again);
}

std::optional<int64_t> FloorOfJudgedOrder(const Plans& plans,
                                          const ReportOptions& options) {
  PreparedModule prepared = plans.judged().prepared();
  prepared.target = plans.ours.target();
  const auto order = AnalyzeOrder(prepared, plans.judged().schedule());
  if (order.ok()) {
    return BufferAssigner(order->analysis, prepared.target, order->buffers)
        .DeviceFloor();
  }
  // Our rules need copies that the stored plan does without.
  const absl::StatusOr<Plan> plan = PlanAgain(plans, options);
  return plan.ok() ? std::optional(plan->floor().this_order) : std::nullopt;
}

// A search may pack better even where it keeps the order.
bool IsOursInJudgedOrder(const Plans& plans) {
  return !plans.judges_stored ||
         (!plans.ours.floor().any_order &&
          plans.ours.schedule() == plans.stored->schedule());
}

bool PassApplies(const Program& program, const Plan& ours) {
  return (ours.backend() == Backend::kCpu || ours.backend() == Backend::kGpu) &&
         program.module->schedule && !program.assignment_is_ours &&
         !ours.is_estimate();
}

// Only plans made under default options are the ones that the pass would make.
bool HasDefaultTarget(const Options& options) {
  const Target& target = options.target;
  return !target.alignment && !target.size && !target.colorer &&
         !target.may_overwrite && !options.schedule &&
         options.donations.empty();
}

// `other` is null if the module is too large to predict.
void AskPass(const Program& program, const Plans& plans, const Plan* other,
             const ReportOptions& options, OrderTrial& trial) {
  if (!PassApplies(program, plans.ours)) return;
  if (program.module->has_pass_attribute) {
    trial.pass = {.reason = "it was compiled under that pass"};
    return;
  }
  const bool has_searched = options.plan.scheduling == Scheduling::kMinimize;
  trial.pass_may_find_more = !has_searched;
  // XLA's packing changes with the order, so the pass may win back either loss.
  const int64_t temp = DeviceTemp(plans.stored ? *plans.stored : plans.ours);
  const bool can_gain =
      has_searched || temp - trial.best_temp >= MinPassSaving(temp);
  if (!can_gain || !HasDefaultTarget(options.plan) || other == nullptr ||
      other->analysis().timeline.end() >
          (has_searched ? kMaxSlotsToPredictAfterSearch : kMaxSlotsToPredict)) {
    return;
  }
  KnownPlans known{.other = *other};
  if (plans.judges_stored) {
    known.recorded_temp = temp;
    known.floor = trial.floor;
  }
  if (plans.stored) {
    known.kept = &*plans.stored;
  } else if (options.plan.scheduling == Scheduling::kKeep) {
    known.kept = &plans.ours;
  }
  absl::StatusOr<OrderDecision> decision = DecideOrder(
      program,
      {.backend = plans.ours.backend(),
       .loses_donations = options.pass_loses_donations.value_or(false),
       .threads = options.plan.threads,
       .stop = options.plan.stop},
      &known);
  if (!decision.ok()) return;
  trial.pass = *std::move(decision);
  trial.pass_may_find_more &= !program.entry_layout_differs;
}

// The device temp of Place(), in less memory: the analysis is freed before the
// packing. None where Place() would go on to a second packing.
std::optional<int64_t> TempOfFirstPacking(const PreparedModule& prepared,
                                          const Schedule& schedule) {
  absl::StatusOr<PlacedOrder> order = AnalyzeOrder(prepared, schedule);
  if (!order.ok()) return std::nullopt;
  BufferAssigner assigner(order->analysis, prepared.target, order->buffers);
  order->analysis = {};
  if (!assigner.PackHeaps(pack::Effort::kQuick, {}).ok() ||
      !assigner.IsNearFloor()) {
    return std::nullopt;
  }
  return assigner.DeviceHeight();
}

// Only sizes come of this plan, so it is not verified.
void TryQuickOrder(const Program& program, const Plans& plans,
                   const ReportOptions& options, OrderTrial& trial) {
  const PreparedModule& prepared = plans.ours.prepared();
  const absl::StatusOr<Schedule> schedule = QuickOrder(plans.ours);
  if (!schedule.ok()) return;
  std::optional<int64_t> temp;
  if (IsHuge(plans.ours)) temp = TempOfFirstPacking(prepared, *schedule);
  std::optional<Plan> quick;
  if (!temp) {
    absl::StatusOr<PlacedOrder> order = Place(prepared, *schedule, {});
    if (!order.ok()) return;
    temp = DeviceTemp(quick.emplace(prepared, *std::move(order)));
  }
  trial.best_temp = std::min(trial.best_temp, *temp);
  AskPass(program, plans, quick ? &*quick : nullptr, options, trial);
}

}  // namespace

bool IsHuge(const Plan& plan) {
  return plan.analysis().timeline.end() > kMaxSlotsToPredictAfterSearch;
}

OrderTrial TryOrders(const Program& program, const Plans& plans,
                     const ReportOptions& options) {
  const Plan& ours = plans.ours;
  OrderTrial trial{.floor = ours.floor().this_order,
                   .best_temp = DeviceTemp(ours)};
  // A stored plan's figures must not depend on whether ours was reordered.
  if (!IsOursInJudgedOrder(plans)) {
    trial.floor = FloorOfJudgedOrder(plans, options).value_or(trial.floor);
  }
  if (ours.floor().any_order) {
    AskPass(program, plans, &ours, options, trial);
  } else if (trial.best_temp >= LargeSize(ours)) {
    TryQuickOrder(program, plans, options, trial);
  }
  return trial;
}

int64_t TryDonations(const Plans& plans, std::vector<Alias> donations,
                     const ReportOptions& options) {
  const auto device_bytes = [&](std::vector<Alias> extra) {
    const absl::StatusOr<Plan> plan =
        PlanAgain(plans, options, std::move(extra));
    return plan.ok() ? std::optional(plan->device_bytes()) : std::nullopt;
  };
  const std::optional<int64_t> before =
      IsOursInJudgedOrder(plans) ? plans.ours.device_bytes() : device_bytes({});
  const std::optional<int64_t> after = device_bytes(std::move(donations));
  return before && after ? *before - *after : 0;
}

}  // namespace xla_lite

#include <algorithm>
#include <utility>

#include "xla_lite/base/cancel.h"
#include "xla_lite/base/stopwatch.h"
#include "xla_lite/ir/validate.h"
#include "xla_lite/passes/copy_insertion/missing_copies.h"
#include "xla_lite/passes/schedule/scheduler.h"
#include "xla_lite/plan/stages.h"

namespace xla_lite {
namespace {

absl::Status CheckDonationSizes(const Module& module) {
  for (const auto& [parameter, output] : DonatedPositions(module)) {
    const int64_t given = module.shape(parameter).padded_byte_size();
    const int64_t taken = module.shape(output).byte_size();
    if (taken <= given) continue;
    return Invalid("the output ", module.NameOf(output), " takes ", taken,
                   " bytes, but the donated ", module.NameOf(parameter),
                   " has only ", given);
  }
  return absl::OkStatus();
}

// Once copies have been added, an unsafe plan is a bug here, not bad input.
absl::Status UnsafeAsInternal(const absl::Status& status) {
  if (!absl::IsFailedPrecondition(status)) return status;
  return absl::InternalError(
      absl::StrCat("found no safe plan: ", status.message()));
}

// Makes the rewritten module the one to plan, and returns its order.
Schedule Replace(Rewritten rewritten, PreparedModule& prepared) {
  rewritten.new_ids.resize(prepared.module->instructions().size());
  for (InstructionId& id : prepared.translation) {
    if (id.valid()) id = rewritten.new_ids[id];
  }
  if (prepared.translation.empty()) {
    prepared.translation = std::move(rewritten.new_ids);
  }
  prepared.repairs.cloned_computations += rewritten.cloned_computations;
  prepared.module = std::make_shared<const Module>(std::move(rewritten.module));
  return std::move(rewritten.schedule);
}

// The order to plan first. Clones shared computations and adds the extra
// donations on the way.
absl::StatusOr<Schedule> FirstOrder(const Options& options,
                                    PreparedModule& prepared) {
  const Module& module = *prepared.module;
  if (options.schedule) {
    XLA_LITE_RETURN_IF_ERROR(ValidateSchedule(module, *options.schedule));
  }
  const auto& given = options.schedule ? options.schedule : module.schedule;
  Schedule schedule = given ? *given : FileOrder(module);
  const auto& donations = options.donations;
  if (!donations.empty() ||
      std::ranges::any_of(BuildCallGraph(module), &Role::is_shared)) {
    XLA_LITE_ASSIGN_OR_RETURN(Rewritten flat,
                              Rewriter(module, schedule).Finish());
    flat.module.aliases.insert(flat.module.aliases.end(), donations.begin(),
                               donations.end());
    XLA_LITE_RETURN_IF_ERROR(Validate(flat.module));
    schedule = Replace(std::move(flat), prepared);
  }
  // The module's own order is safe only without the extra donations.
  if (options.schedule || (given && donations.empty())) return schedule;
  return DelayOverwrites(*prepared.module, schedule, prepared.target.backend);
}

// Adds the copies that make `schedule` safe, and returns the order with them.
absl::StatusOr<Schedule> AddCopies(const Schedule& schedule,
                                   PreparedModule& prepared) {
  const Module& module = *prepared.module;
  const Target& target = prepared.target;
  XLA_LITE_ASSIGN_OR_RETURN(
      const Copies copies,
      FindMissingCopies(Analyze(module, schedule, target.backend), target));
  Rewriter rewriter(module, schedule);
  prepared.repairs.copies += InsertCopies(module, copies, rewriter);
  XLA_LITE_ASSIGN_OR_RETURN(Rewritten copied, std::move(rewriter).Finish());
  return Replace(std::move(copied), prepared);
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Program& program, const Options& options) {
  if (!program.module) return Invalid("the program has no module");
  const Stopwatch stopwatch;
  PreparedModule prepared = Prepare(program, options);
  XLA_LITE_ASSIGN_OR_RETURN(Schedule schedule, FirstOrder(options, prepared));
  // Before partitioning only the shards need to fit.
  if (!program.module->has_shardings) {
    XLA_LITE_RETURN_IF_ERROR(CheckDonationSizes(*prepared.module));
  }
  auto order = Place(prepared, schedule, options);
  const auto check = [&] {
    return order.ok() ? VerifyOrder(prepared, *order) : order.status();
  };
  // A module that XLA has finished needs no copies, so they are sought only
  // once a plan has failed.
  if (absl::IsFailedPrecondition(check())) {
    XLA_LITE_ASSIGN_OR_RETURN(schedule, AddCopies(schedule, prepared));
    order = Place(prepared, schedule, options);
  }
  XLA_LITE_RETURN_IF_ERROR(UnsafeAsInternal(check()));
  if (!prepared.has_order || options.scheduling != Scheduling::kKeep) {
    XLA_LITE_RETURN_IF_ERROR(
        UnsafeAsInternal(Reorder(prepared, options, *order)));
    XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options.stop));
    XLA_LITE_RETURN_IF_ERROR(UnsafeAsInternal(check()));
  }
  Timings& timings = order->timings;
  timings.schedule = stopwatch.seconds() - timings.assign - timings.verify;
  return Plan(std::move(prepared), *std::move(order));
}

absl::StatusOr<Plan> MakePlan(Module module, const Options& options) {
  XLA_LITE_RETURN_IF_ERROR(Validate(module));
  Program program;
  program.module = std::make_shared<const Module>(std::move(module));
  return MakePlan(program, options);
}

}  // namespace xla_lite

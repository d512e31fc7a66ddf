#include <algorithm>
#include <utility>

#include "xla_lite/assign/buffer_assigner.h"
#include "xla_lite/base/cancel.h"
#include "xla_lite/base/stopwatch.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/ir/validate.h"
#include "xla_lite/passes/copy_insertion/missing_copies.h"
#include "xla_lite/passes/schedule/safe_order.h"
#include "xla_lite/plan/complete_target.h"
#include "xla_lite/plan/planner.h"
#include "xla_lite/verify/verify.h"

namespace xla_lite {
namespace {

absl::Status CheckAlignments(const Buffers& buffers, const Target& target) {
  Color last;
  for (const Buffer& buffer : buffers) {
    if (std::exchange(last, buffer.color) == buffer.color) continue;
    const int64_t alignment = target.alignment(buffer.color);
    if (alignment < 1 || alignment > kMaxAlignment) {
      return Invalid("the alignment ", alignment, " is not between 1 and ",
                     kMaxAlignment);
    }
  }
  return absl::OkStatus();
}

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

absl::Status OwnFault(const absl::Status& status) {
  if (!absl::IsFailedPrecondition(status)) return status;
  return absl::InternalError(
      absl::StrCat("found no safe plan: ", status.message()));
}

}  // namespace

Planner::Planner(const Program& program, const Options& options)
    : program_(program), options_(options) {
  plan_.module_ = program.module;
  plan_.target_ = CompleteTarget(options.target, program);
  plan_.trusts_emitters_ = program.is_final_for_gpu() &&
                           plan_.backend() == Backend::kGpu &&
                           options.donations.empty();
}

absl::StatusOr<Plan> Planner::Make() && {
  const Stopwatch stopwatch;
  XLA_LITE_ASSIGN_OR_RETURN(Schedule order, StartingOrder());
  // Before partitioning only the shards need to fit.
  if (!program_.module->has_shardings) {
    XLA_LITE_RETURN_IF_ERROR(CheckDonationSizes(plan_.module()));
  }
  XLA_LITE_ASSIGN_OR_RETURN(Draft draft, DraftWithRepairs(std::move(order)));
  if (!has_order() || options_.scheduling != Scheduling::kKeep) {
    XLA_LITE_RETURN_IF_ERROR(OwnFault(Reorder(draft)));
    XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options_.stop));
    XLA_LITE_RETURN_IF_ERROR(OwnFault(Check(draft)));
  }
  Timings& timings = plan_.timings_;
  timings.assign = draft.seconds;
  timings.schedule = stopwatch.seconds() - timings.assign - timings.verify;
  Finish(std::move(draft));
  return std::move(plan_);
}

absl::StatusOr<Schedule> Planner::StartingOrder() {
  const Module& module = *program_.module;
  const auto& given = options_.schedule ? options_.schedule : module.schedule;
  if (options_.schedule) {
    XLA_LITE_RETURN_IF_ERROR(ValidateSchedule(module, *options_.schedule));
  }
  Schedule schedule = given ? *given : FileOrder(module);
  const CallGraph calls = BuildCallGraph(module);
  const bool shares_calls =
      std::any_of(calls.begin(), calls.end(),
                  [](const Role& role) { return role.is_shared; });
  const auto& donations = options_.donations;
  if (shares_calls || !donations.empty()) {
    XLA_LITE_ASSIGN_OR_RETURN(Rewritten flat,
                              Rewriter(module, schedule).Finish());
    flat.module.aliases.insert(flat.module.aliases.end(), donations.begin(),
                               donations.end());
    XLA_LITE_RETURN_IF_ERROR(Validate(flat.module));
    Replace(std::move(flat), schedule);
  }
  // The module's order was not made with the extra donations in mind.
  if (!given || (!donations.empty() && !options_.schedule)) {
    return DelayOverwrites(plan_.module(), schedule, plan_.backend());
  }
  return schedule;
}

void Planner::Replace(Rewritten rewritten, Schedule& schedule) {
  rewritten.new_ids.resize(plan_.module().instructions().size());
  if (plan_.translation_.empty()) {
    plan_.translation_ = std::move(rewritten.new_ids);
  } else {
    for (InstructionId& id : plan_.translation_) {
      if (id.valid()) id = rewritten.new_ids[id];
    }
  }
  plan_.repairs_.cloned_computations += rewritten.cloned_computations;
  plan_.module_ = std::make_shared<const Module>(std::move(rewritten.module));
  schedule = std::move(rewritten.schedule);
}

// A module that XLA has finished needs no copies, so they are sought only once
// a plan has failed.
absl::StatusOr<Planner::Draft> Planner::DraftWithRepairs(Schedule schedule) {
  absl::StatusOr<Draft> draft = MakeDraft(schedule);
  absl::Status status = draft.ok() ? Check(*draft) : draft.status();
  if (absl::IsFailedPrecondition(status)) {
    XLA_LITE_ASSIGN_OR_RETURN(
        const Copies copies,
        FindMissingCopies(Analyze(plan_.module(), schedule, plan_.backend()),
                          plan_.target_));
    Rewriter rewriter(plan_.module(), schedule);
    plan_.repairs_.copies += InsertCopies(plan_.module(), copies, rewriter);
    XLA_LITE_ASSIGN_OR_RETURN(Rewritten repaired, std::move(rewriter).Finish());
    Replace(std::move(repaired), schedule);
    draft = MakeDraft(std::move(schedule));
    status = draft.ok() ? Check(*draft) : draft.status();
  }
  XLA_LITE_RETURN_IF_ERROR(OwnFault(status));
  return draft;
}

absl::StatusOr<Planner::Draft> Planner::MakeDraft(Schedule schedule,
                                                  pack::Effort effort) const {
  XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options_.stop));
  const Stopwatch stopwatch;
  const Target& target = plan_.target_;
  Draft draft;
  draft.schedule = std::move(schedule);
  draft.analysis = Analyze(plan_.module(), draft.schedule, target.backend);
  XLA_LITE_RETURN_IF_ERROR(ColorValues(target, draft.analysis));
  XLA_LITE_ASSIGN_OR_RETURN(draft.buffers,
                            DescribeBuffers(draft.analysis, target));
  XLA_LITE_RETURN_IF_ERROR(CheckAlignments(draft.buffers, target));
  BufferAssigner assigner(draft.analysis, target, draft.buffers);
  XLA_LITE_RETURN_IF_ERROR(assigner.Pack(effort, options_.stop));
  draft.assignment = assigner.ToAssignment();
  if (options_.budget) {
    const int64_t excess = DeviceBytes(draft).total() - *options_.budget;
    if (excess > 0) {
      XLA_LITE_RETURN_IF_ERROR(assigner.Shrink(excess, options_.stop));
      draft.assignment = assigner.ToAssignment();
    }
  }
  for (const auto& [color, heap] : assigner.heaps()) {
    draft.floors[color].this_order = heap.floor;
  }
  draft.seconds = stopwatch.seconds();
  return draft;
}

absl::Status Planner::Check(Draft& draft) {
  if (draft.is_verified) return absl::OkStatus();
  const Stopwatch stopwatch;
  const Target& target = plan_.target_;
  VerifyOptions options;
  options.backend = target.backend;
  options.alignment = target.alignment;
  options.may_overwrite = target.may_overwrite;
  options.strict = true;
  options.trusts_emitters = plan_.trusts_emitters_;
  if (target.size) {
    options.size = [&](Position position) {
      const Analysis& analysis = draft.analysis;
      return target.size(analysis[analysis.dataflow.ValueAt(position)]);
    };
  }
  absl::StatusOr<Verdict> verdict =
      Verify(plan_.module(), &draft.schedule, draft.assignment, options);
  plan_.timings_.verify += stopwatch.seconds();
  draft.is_verified = verdict.ok();
  if (verdict.ok()) plan_.not_proved_ = std::move(verdict->not_proved);
  return verdict.status();
}

void Planner::Finish(Draft draft) {
  plan_.schedule_ = std::move(draft.schedule);
  plan_.analysis_ = std::move(draft.analysis);
  plan_.assignment_ = std::move(draft.assignment);
  plan_.floors_ = std::move(draft.floors);
  for (const auto& [color, floor] : plan_.floors_) {
    if (plan_.IsDevice(color)) plan_.floor_.this_order += floor.this_order;
  }
  plan_.is_estimate_ = program_.is_unoptimized || plan_.repairs_.copies > 0 ||
                       plan_.repairs_.cloned_computations > 0;
  // XLA expects an order for reducers too.
  for (ComputationId id : plan_.schedule_.ids()) {
    if (plan_.schedule_[id].empty() &&
        plan_.analysis_.calls[id].context == Context::kEmbedded) {
      const auto members = plan_.module()[id].instructions;
      plan_.schedule_[id].assign(members.begin(), members.end());
    }
  }
}

absl::StatusOr<Plan> MakePlan(const Program& program, const Options& options) {
  if (!program.module) return Invalid("the program has no module");
  return Planner(program, options).Make();
}

absl::StatusOr<Plan> MakePlan(Module module, const Options& options) {
  XLA_LITE_RETURN_IF_ERROR(Validate(module));
  Program program;
  program.module = std::make_shared<const Module>(std::move(module));
  return MakePlan(program, options);
}

}  // namespace xla_lite

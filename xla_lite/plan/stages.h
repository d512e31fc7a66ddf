// The stages that MakePlan() and AdoptPlan() are made of.
#ifndef XLA_LITE_PLAN_STAGES_H_
#define XLA_LITE_PLAN_STAGES_H_

#include "xla_lite/plan/plan.h"

namespace xla_lite {

// The program's module as it is. What `options.target` leaves open is taken
// from the program: the backend, the alignment, and any sizes that a stored
// plan records differently from ours.
PreparedModule Prepare(const Program& program, const Options& options);

// Analyses and colors one order, and packs it quickly. FailedPrecondition means
// that the module lacks copies.
absl::StatusOr<PlacedOrder> Place(const PreparedModule& prepared,
                                  const Schedule& schedule,
                                  const Options& options);

// Place() without the packing.
absl::StatusOr<PlacedOrder> AnalyzeOrder(const PreparedModule& prepared,
                                         const Schedule& schedule);

// Packs an analysed order. One that has been packed before keeps the smaller
// of the two packings.
absl::Status PackOrder(const Target& target, const Options& options,
                       pack::Effort effort, PlacedOrder& order);

// FailedPrecondition means that the plan is unsafe.
absl::Status VerifyOrder(const PreparedModule& prepared, PlacedOrder& order);

// Replaces `best`, which must be safe, with the smallest plan that
// `options.scheduling` finds.
absl::Status Reorder(const PreparedModule& prepared, const Options& options,
                     PlacedOrder& best);

}  // namespace xla_lite

#endif  // XLA_LITE_PLAN_STAGES_H_

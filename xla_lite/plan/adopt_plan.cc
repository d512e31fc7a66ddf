#include <algorithm>
#include <utility>

#include "xla_lite/base/stopwatch.h"
#include "xla_lite/passes/schedule/safe_order.h"
#include "xla_lite/plan/planner.h"
#include "xla_lite/verify/verify.h"

namespace xla_lite {
namespace {

// The stored placements, rearranged to one per value. Releases differ in which
// phis and tuple tables they list: a missing one lies with its buffer, or else
// takes no bytes.
std::vector<Placement> PlacementsByValue(const Assignment& stored,
                                         const Analysis& analysis) {
  const Dataflow& dataflow = analysis.dataflow;
  IdVector<ValueId, const Placement*> of_value(dataflow.values.size());
  IdVector<BufferId, const Placement*> of_buffer(
      analysis.aliasing.values_of.size());
  for (const Placement& placement : stored.placements) {
    if (!dataflow.HasValues(placement.position.instruction)) continue;
    const ValueId value = dataflow.ValueAt(placement.position);
    if (analysis[value].position() == placement.position) {
      of_value[value] = &placement;
    }
    of_buffer[analysis.aliasing.buffer_of[value]] = &placement;
  }
  std::vector<Placement> placements;
  placements.reserve(dataflow.values.size());
  for (const BufferValue& value : dataflow.values) {
    const Placement* found = of_value[value.id()];
    if (!found) found = of_buffer[analysis.aliasing.buffer_of[value.id()]];
    placements.push_back(found ? *found : Placement{{}, {AllocationId(0)}});
    placements.back().position = value.position();
  }
  return placements;
}

}  // namespace

absl::StatusOr<Plan> Planner::Adopt() && {
  const Module& module = plan_.module();
  const Assignment& stored = *program_.assignment;
  const Stopwatch stopwatch;
  VerifyOptions options;
  options.backend = plan_.backend();
  options.alignment = program_.assignment_is_ours ? plan_.target_.alignment
                                                  : options_.target.alignment;
  options.strict = program_.assignment_is_ours;
  options.trusts_emitters = program_.is_final_for_gpu();
  XLA_LITE_ASSIGN_OR_RETURN(
      Verdict verdict,
      Verify(module, module.schedule ? &*module.schedule : nullptr, stored,
             options));
  plan_.timings_.verify = stopwatch.seconds();
  plan_.not_proved_ = std::move(verdict.not_proved);
  const CallGraph calls = BuildCallGraph(module);
  for (ComputationId id : calls.ids()) {
    if (!calls[id].is_shared) continue;
    return Invalid("the stored plan is for a module that calls ",
                   module[id].name, " from several places");
  }
  plan_.order_is_known_ = module.schedule.has_value();
  Draft draft;
  draft.schedule = module.schedule ? *module.schedule
                                   : DelayOverwrites(module, FileOrder(module),
                                                     plan_.backend());
  draft.analysis = Analyze(module, draft.schedule, plan_.backend());
  draft.assignment = {stored.allocations,
                      PlacementsByValue(stored, draft.analysis)};
  if (stored.allocations.empty()) draft.assignment.allocations.Add({});
  for (BufferValue& value : draft.analysis.dataflow.values) {
    value.set_color(draft.assignment.placements[value.id().value()].color);
  }
  Finish(std::move(draft));
  return std::move(plan_);
}

absl::StatusOr<Plan> AdoptPlan(const Program& program, const Options& options) {
  if (!program.module || !program.assignment) {
    return Invalid("the input carries no buffer assignment");
  }
  return Planner(program, options).Adopt();
}

}  // namespace xla_lite

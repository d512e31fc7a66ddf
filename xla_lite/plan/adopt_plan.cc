#include <utility>

#include "xla_lite/base/stopwatch.h"
#include "xla_lite/passes/schedule/scheduler.h"
#include "xla_lite/plan/stages.h"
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

absl::StatusOr<Plan> AdoptPlan(const Program& program, const Options& options) {
  if (!program.module || !program.assignment) {
    return Invalid("the input carries no buffer assignment");
  }
  PreparedModule prepared = Prepare(program, options);
  const Backend backend = prepared.target.backend;
  const Module& module = *program.module;
  const Assignment& stored = *program.assignment;
  const Stopwatch stopwatch;
  VerifyOptions checks;
  checks.backend = backend;
  checks.alignment = program.assignment_is_ours ? prepared.target.alignment
                                                : options.target.alignment;
  checks.strict = program.assignment_is_ours;
  checks.trusts_emitters = program.is_final_for_gpu();
  XLA_LITE_ASSIGN_OR_RETURN(
      Verdict verdict,
      Verify(module, module.schedule ? &*module.schedule : nullptr, stored,
             checks));
  PlacedOrder order;
  order.timings.verify = stopwatch.seconds();
  order.not_proved = std::move(verdict.not_proved);
  const CallGraph calls = BuildCallGraph(module);
  for (ComputationId id : calls.ids()) {
    if (!calls[id].is_shared) continue;
    return Invalid("the stored plan is for a module that calls ",
                   module[id].name, " from several places");
  }
  order.is_known = module.schedule.has_value();
  order.schedule = module.schedule
                       ? *module.schedule
                       : DelayOverwrites(module, FileOrder(module), backend);
  order.analysis = Analyze(module, order.schedule, backend);
  order.assignment = {stored.allocations,
                      PlacementsByValue(stored, order.analysis)};
  if (stored.allocations.empty()) order.assignment.allocations.Add({});
  for (BufferValue& value : order.analysis.dataflow.values) {
    value.set_color(order.assignment.placements[value.id().value()].color);
  }
  return Plan(std::move(prepared), std::move(order));
}

}  // namespace xla_lite

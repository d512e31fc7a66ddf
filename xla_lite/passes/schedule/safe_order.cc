// The first order of a module that has no schedule.
#include <functional>
#include <queue>

#include "xla_lite/passes/schedule/constraints.h"
#include "xla_lite/passes/schedule/scheduler.h"

namespace xla_lite {

Schedule FileOrder(const Module& module) {
  const CallGraph calls = BuildCallGraph(module);
  Schedule schedule(calls.size());
  for (ComputationId id : calls.ids()) {
    if (calls[id].context == Context::kFused) continue;
    const auto members = module[id].instructions;
    schedule[id].assign(members.begin(), members.end());
  }
  return schedule;
}

// A topological sort that stays as near the given order as it can, and breaks
// an overwrite constraint only when nothing else can run.
Schedule DelayOverwrites(const Module& module, const Schedule& schedule,
                         Backend backend) {
  const Analysis analysis = Analyze(module, schedule, backend);
  if (analysis.aliasing.links.empty()) return schedule;
  const Timeline& timeline = analysis.timeline;
  const auto edges =
      FindConstraints(analysis, schedule, /*keeps_launches=*/false).edges;
  // How many predecessors have yet to run; negative once it has run itself.
  IdVector<InstructionId, int32_t> waits(timeline.slots.size());
  for (const Precedence& edge : edges) ++waits[edge.after];
  const Groups<InstructionId, InstructionId> successors(
      waits.size(), [&](const auto& add) {
        for (auto [before, after] : edges) add(before, after);
      });
  Schedule result = schedule;
  std::priority_queue<Slot, std::vector<Slot>, std::greater<>> ready;
  for (ComputationId computation : result.ids()) {
    if (analysis.calls[computation].context != Context::kSequential) continue;
    result[computation].clear();
    for (InstructionId id : schedule[computation]) {
      if (waits[id] == 0) ready.push(timeline.slots[id]);
    }
    // Only overwrite constraints can hold back the first that has not run.
    for (InstructionId first : schedule[computation]) {
      while (waits[first] >= 0) {
        if (ready.empty()) ready.push(timeline.slots[first]);
        const InstructionId id = timeline.instructions[ready.top()];
        ready.pop();
        result[computation].push_back(id);
        waits[id] = -1;
        for (InstructionId next : successors[id]) {
          if (--waits[next] == 0) ready.push(timeline.slots[next]);
        }
      }
    }
  }
  return result;
}

}  // namespace xla_lite

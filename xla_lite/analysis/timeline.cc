#include "xla_lite/analysis/timeline.h"
#include "xla_lite/ir/async.h"

namespace xla_lite {
namespace {

// Recurses over calls only, whose depth is limited.
void LayOut(const Module& module, const Schedule& schedule,
            ComputationId computation, Timeline& timeline) {
  timeline.spans[computation].begin = timeline.end();
  for (InstructionId id : schedule[computation]) {
    const Instruction& instruction = module[id];
    if (instruction.opcode == Opcode::kWhile) {
      LayOut(module, schedule, instruction.callees[1], timeline);
      LayOut(module, schedule, instruction.callees[0], timeline);
    } else if (IsControlFlow(instruction.opcode)) {
      for (ComputationId callee : CalleesRunBy(module, id)) {
        LayOut(module, schedule, callee, timeline);
      }
    }
    timeline.slots[id] = timeline.end();
    timeline.instructions.push_back(id);
  }
  timeline.spans[computation].end = timeline.end();
}

}  // namespace

Timeline Flatten(const Module& module, const Schedule& schedule) {
  Timeline timeline;
  timeline.instructions.reserve(schedule[module.entry].size());
  timeline.slots.assign(module.instructions().size(), kNoSlot);
  timeline.spans.resize(module.computations().size());
  LayOut(module, schedule, module.entry, timeline);
  return timeline;
}

}  // namespace xla_lite

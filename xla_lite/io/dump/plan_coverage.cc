#include "xla_lite/io/dump/plan_coverage.h"

#include <algorithm>
#include <vector>

#include "absl/algorithm/container.h"
#include "xla_lite/base/status.h"
#include "xla_lite/ir/call_graph.h"
#include "xla_lite/verify/forwarding.h"

namespace xla_lite {
namespace {

// Sets the flag of each node that holds a new array or table. Phis have none,
// since releases differ in which of them they list.
void MarkWritten(const Module& module, InstructionId id,
                 std::vector<bool>& written) {
  const Instruction& instruction = module[id];
  const Shape& shape = module.shape(id);
  const bool is_async = instruction.opcode == Opcode::kAsyncStart;
  const bool receives = instruction.opcode == Opcode::kParameter
                            ? instruction.parent != module.entry
                            : IsControlFlow(instruction.opcode) && !is_async;
  written.assign(shape.node_count(), false);
  if (receives) return;
  for (Position at{id}; at.node < shape.node_count(); ++at.node) {
    written[at.node] = module.shape(at).byte_size() > 0;
  }
  const auto clear = [&](int32_t node) {
    std::fill_n(written.begin() + node, module.shape({id, node}).node_count(),
                false);
  };
  verify::ForEachForward(module, instruction,
                         [&](Position, int32_t node) { clear(node); });
  if (is_async) clear(shape.ElementNode(1));  // The callee writes the result.
}

}  // namespace

absl::Status CheckPlanCovers(const Module& module, const Assignment& plan) {
  std::vector<Position> placed;
  placed.reserve(plan.placements.size());
  for (const Placement& placement : plan.placements) {
    placed.push_back(placement.position);
  }
  absl::c_sort(placed);
  const CallGraph roles = BuildCallGraph(module);
  std::vector<bool> written;
  for (ComputationId computation : roles.ids()) {
    if (roles[computation].context != Context::kSequential) continue;
    for (InstructionId id : module[computation].instructions) {
      MarkWritten(module, id, written);
      for (Position at{id}; at.node < std::ssize(written); ++at.node) {
        if (!written[at.node] || absl::c_binary_search(placed, at)) continue;
        return Invalid("the file is damaged: it does not place ",
                       module.NameOf(at),
                       ", so it is cut short or from another compilation");
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace xla_lite

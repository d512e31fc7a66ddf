#include "xla_lite/ir/validate.h"

#include <algorithm>

#include <map>
#include "xla_lite/base/status.h"
#include "xla_lite/ir/async.h"
#include "xla_lite/ir/call_graph.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/ir/validate_instruction.h"

namespace xla_lite {
namespace {

absl::Status ValidateEdges(const Module& module, InstructionId id) {
  const Instruction& user = module[id];
  for (const auto edges : {user.operands, user.control_predecessors()}) {
    for (InstructionId earlier : edges) {
      if (!earlier.valid() || earlier >= id ||
          module[earlier].parent != user.parent) {
        return Invalid("depends on something that is not defined before it in ",
                       module[user.parent].name);
      }
    }
  }
  for (ComputationId callee : user.callees) {
    if (!callee.valid() || callee >= user.parent) {
      return Invalid("calls a computation that is not defined before it");
    }
  }
  return absl::OkStatus();
}

// A chain that binds late must run its callee exactly once.
absl::Status ValidateLateBinding(const Module& module,
                                 const Computation& computation) {
  std::map<InstructionId, int> runs;
  for (InstructionId id : computation.instructions) {
    if (!IsAsyncStep(module[id].opcode)) continue;
    const bool is_start = module[id].opcode == Opcode::kAsyncStart;
    if (is_start) runs[id] = 0;
    if (!CalleesRunBy(module, id).empty()) ++runs[AsyncStartOf(module, id)];
  }
  for (const auto& [start, count] : runs) {
    if (count == 1) continue;
    return Invalid("instruction ", module[start].name, ": ",
                   count == 0 ? "no" : "more than one",
                   " step of its chain binds all operands and the result of ",
                   module[module[start].callees[0]].name);
  }
  return absl::OkStatus();
}

absl::Status ValidateCode(const Module& module) {
  IdVector<ComputationId, int> depths(module.computations().size());
  int64_t positions = 0;
  for (ComputationId computation : module.computations().ids()) {
    int& depth = depths[computation];
    for (InstructionId id : module[computation].instructions) {
      absl::Status status = ValidateEdges(module, id);
      if (status.ok()) status = ValidateInstruction(module, id);
      if (!status.ok()) {
        return WithContext(status,
                           absl::StrCat("instruction ", module[id].name));
      }
      for (ComputationId callee : module[id].callees) {
        depth = std::max(depth, depths[callee] + 1);
      }
      positions += module.shape(id).node_count();
      if (positions > kMaxPositions) {
        return Invalid("tuples expand to more than the limit of ",
                       kMaxPositions, " elements");
      }
    }
    XLA_LITE_RETURN_IF_ERROR(ValidateLateBinding(module, module[computation]));
    if (depth > kMaxCallDepth) {
      return Invalid("calls from ", module[computation].name,
                     " nest deeper than the limit of ", kMaxCallDepth);
    }
  }
  return absl::OkStatus();
}

absl::Status ValidateDonations(const Module& module) {
  const Computation& entry = module[module.entry];
  std::vector<Position> ends;
  for (const Alias& alias : module.aliases) {
    XLA_LITE_RETURN_IF_ERROR(
        ValidateAlias(module, alias, entry.root, entry.parameters));
    const InstructionId parameter = entry.parameters[alias.input];
    ends.push_back(
        {parameter,
         module.shape(parameter).NodeAt(alias.input_index).value_or(0)});
    // No instruction, since the root may itself be a parameter.
    ends.push_back(
        {{}, module.shape(entry.root).NodeAt(alias.output_index).value_or(0)});
  }
  std::sort(ends.begin(), ends.end());
  if (std::adjacent_find(ends.begin(), ends.end()) != ends.end()) {
    return Invalid("a parameter or an output is aliased twice");
  }
  return absl::OkStatus();
}

absl::Status ValidateSequence(const Module& module, ComputationId computation,
                              absl::Span<const InstructionId> sequence,
                              IdVector<InstructionId, bool>& has_run) {
  for (InstructionId id : sequence) {
    if (!id.valid() || id.value() >= std::ssize(has_run) ||
        module[id].parent != computation) {
      return Invalid("lists an instruction of another computation");
    }
    const Instruction& user = module[id];
    if (has_run[id]) return Invalid("lists ", user.name, " twice");
    for (const auto edges : {user.operands, user.control_predecessors()}) {
      for (InstructionId earlier : edges) {
        if (!has_run[earlier]) {
          return Invalid("runs ", user.name, " before ", module[earlier].name,
                         ", which it depends on");
        }
      }
    }
    has_run[id] = true;
  }
  for (InstructionId id : module[computation].instructions) {
    if (!has_run[id]) return Invalid("leaves out ", module[id].name);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateSchedule(const Module& module, const Schedule& schedule) {
  if (schedule.size() != module.computations().size()) {
    return Invalid("the schedule belongs to another module");
  }
  const CallGraph roles = BuildCallGraph(module);
  IdVector<InstructionId, bool> has_run(module.instructions().size());
  for (ComputationId id : schedule.ids()) {
    if (roles[id].context != Context::kSequential && schedule[id].empty()) {
      continue;
    }
    const absl::Status status =
        ValidateSequence(module, id, schedule[id], has_run);
    if (!status.ok()) {
      return Invalid("the schedule of ", module[id].name, " ",
                     status.message());
    }
  }
  return absl::OkStatus();
}

absl::Status Validate(const Module& module) {
  if (!module.entry.valid() ||
      module.entry.value() >= std::ssize(module.computations())) {
    return Invalid("the module has no entry computation");
  }
  if (std::ssize(module.instructions()) > kMaxInstructions) {
    return Invalid("the module has more than the limit of ", kMaxInstructions,
                   " instructions");
  }
  XLA_LITE_RETURN_IF_ERROR(ValidateCode(module));
  XLA_LITE_RETURN_IF_ERROR(
      WithContext(ValidateDonations(module), "input_output_alias"));
  if (!module.schedule) return absl::OkStatus();
  return ValidateSchedule(module, *module.schedule);
}

}  // namespace xla_lite

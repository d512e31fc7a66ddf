#include "xla_lite/ir/call_graph.h"

#include <algorithm>
#include "xla_lite/ir/async.h"

namespace xla_lite {
namespace {

Context CalleeContext(Opcode opcode, Context caller) {
  if (opcode == Opcode::kFusion) return Context::kFused;
  return IsControlFlow(opcode) && caller == Context::kSequential
             ? Context::kSequential
             : Context::kEmbedded;
}

}  // namespace

CallGraph BuildCallGraph(const Module& module) {
  CallGraph roles(module.computations().size());
  roles[module.entry].context = Context::kSequential;
  // Callers have higher ids, so each role is final before it is read.
  for (int32_t i = module.entry.value(); i >= 0; --i) {
    const ComputationId computation(i);
    const Context context = roles[computation].context;
    if (context == Context::kUnreachable || !module[computation].has_calls)
      continue;
    for (InstructionId id : module[computation].instructions) {
      for (ComputationId callee : CalleesRunBy(module, id)) {
        const Context reached = CalleeContext(module[id].opcode, context);
        Role& role = roles[callee];
        const bool is_new = role.context == Context::kUnreachable;
        role.context = std::max(role.context, reached);
        role.is_shared = !is_new && role.context == Context::kSequential;
        if (reached == Context::kSequential) role.caller = id;
      }
    }
  }
  return roles;
}

}  // namespace xla_lite

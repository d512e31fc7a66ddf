#include "xla_lite/ir/async.h"

#include <algorithm>

namespace xla_lite {
namespace {

const Shape& ResultAt(const Module& module, InstructionId step) {
  const Shape& shape = module.shape(step);
  return module[step].opcode == Opcode::kAsyncDone ? shape
                                                   : shape.elements()[1];
}

int64_t BoundCount(const Module& module, InstructionId step) {
  if (module[step].opcode == Opcode::kAsyncDone) {
    step = module[step].operands[0];
  }
  return std::ssize(module.shape(step).elements()[0].elements());
}

}  // namespace

InstructionId AsyncStartOf(const Module& module, InstructionId step) {
  if (module[step].info().Is(kEndsAsync)) step = module[step].operands[0];
  while (module[step].opcode == Opcode::kAsyncUpdate) {
    step = module[step].operands[0];
  }
  return step;
}

bool IsIndirectDone(const Module& module, InstructionId step) {
  return module[step].opcode == Opcode::kAsyncDone &&
         module[AsyncStartOf(module, step)].opcode != Opcode::kAsyncStart;
}

bool IsFullyBound(const Module& module, InstructionId step,
                  const Computation& callee) {
  return BoundCount(module, step) == std::ssize(callee.parameters) &&
         ResultAt(module, step).HasStructureOf(module.shape(callee.root));
}

absl::Span<const ComputationId> AsyncCalleeRunBy(const Module& module,
                                                 InstructionId step) {
  const Instruction& self = module[step];
  // Most steps bind nothing, and need no walk along the chain.
  if (self.opcode != Opcode::kAsyncStart && self.operands.size() == 1 &&
      ResultAt(module, step)
          .HasStructureOf(module.shape(self.operands[0]).elements()[1])) {
    return {};
  }
  const Instruction& start = module[AsyncStartOf(module, step)];
  const bool runs = start.opcode == Opcode::kAsyncStart &&
                    IsFullyBound(module, step, module[start.callees[0]]);
  return runs ? start.callees : absl::Span<const ComputationId>();
}

std::vector<Use> BoundOperands(const Module& module, InstructionId step) {
  std::vector<Use> uses;
  while (true) {
    const Instruction& binder = module[step];
    const int32_t first = binder.opcode == Opcode::kAsyncStart ? 0 : 1;
    for (auto i = static_cast<int32_t>(binder.operands.size()); i-- > first;) {
      uses.push_back({step, i});
    }
    if (first == 0) break;
    step = binder.operands[0];
  }
  std::reverse(uses.begin(), uses.end());
  return uses;
}

std::vector<InstructionId> ArgumentsOf(const Module& module, InstructionId id) {
  const auto operands = module[id].operands;
  if (!IsAsyncStep(module[id].opcode))
    return {operands.begin(), operands.end()};
  std::vector<InstructionId> arguments;
  for (const auto& [user, operand] : BoundOperands(module, id)) {
    arguments.push_back(module[user].operands[operand]);
  }
  return arguments;
}

std::vector<Alias> AliasesAt(const Module& module, InstructionId id) {
  const Instruction& self = module[id];
  if (!IsAsyncStep(self.opcode)) {
    return {self.aliases().begin(), self.aliases().end()};
  }
  std::vector<Alias> aliases;
  if (AsyncCalleeRunBy(module, id).empty()) return aliases;
  for (Alias alias : module[AsyncStartOf(module, id)].aliases()) {
    ShapeIndex& output = alias.output_index;
    if (self.opcode != Opcode::kAsyncStart) {
      const bool is_result = !output.empty() && output[0] == 1;
      // A context may have left the chain by now.
      if (!is_result && (self.opcode == Opcode::kAsyncDone ||
                         !module.shape(id).NodeAt(output))) {
        continue;
      }
      if (self.opcode == Opcode::kAsyncDone) output.erase(output.begin());
      const int64_t earlier = BoundCount(module, self.operands[0]);
      if (alias.input < earlier) {
        alias.input_index.insert(alias.input_index.begin(), {0, alias.input});
        alias.input = 0;
      } else {
        alias.input -= earlier - 1;
      }
    }
    aliases.push_back(std::move(alias));
  }
  return aliases;
}

}  // namespace xla_lite

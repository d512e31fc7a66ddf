// An asynchronous operation is a chain: an async-start, any number of
// async-updates, and an async-done. Starts and updates have the shape
// ((operands so far...), result or (), contexts...), so a chain may bind its
// operands and its result one step at a time.
#ifndef XLA_LITE_IR_ASYNC_H_
#define XLA_LITE_IR_ASYNC_H_

#include <vector>

#include "xla_lite/ir/module.h"

namespace xla_lite {

// The first step of the chain that `step` belongs to. If the chain came through
// a loop or a tuple, it is the instruction that passed it on instead.
InstructionId AsyncStartOf(const Module& module, InstructionId step);

// Whether `step` is an async-done whose chain does not lead to its start.
bool IsIndirectDone(const Module& module, InstructionId step);

// Whether all of `callee`'s operands and its result are bound at `step`.
bool IsFullyBound(const Module& module, InstructionId step,
                  const Computation& callee);

absl::Span<const ComputationId> AsyncCalleeRunBy(const Module& module,
                                                 InstructionId step);

// The computations that run when `id` does. An async-start only names its
// callee: it runs at the first step that is fully bound.
inline absl::Span<const ComputationId> CalleesRunBy(const Module& module,
                                                    InstructionId id) {
  return IsAsyncStep(module[id].opcode) ? AsyncCalleeRunBy(module, id)
                                        : module[id].callees;
}

// Where the chain up to `step` was given each of its operands.
std::vector<Use> BoundOperands(const Module& module, InstructionId step);
// The operands themselves, or those of any other instruction.
std::vector<InstructionId> ArgumentsOf(const Module& module, InstructionId id);

// The output_to_operand_aliasing that takes effect at `id`, in terms of its own
// operands and shape. A start's entries wait for the step that runs the callee.
std::vector<Alias> AliasesAt(const Module& module, InstructionId id);

}  // namespace xla_lite

#endif  // XLA_LITE_IR_ASYNC_H_

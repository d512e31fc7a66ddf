// Reads a scheduled HloModuleProto, and writes one that computes the same in
// another way: each fusion that two others read is run again for the second,
// and each loop carries its arrays twice, with the results taken from the new
// ones.
#include <iostream>

#include "xla_lite/io/load.h"
#include "xla_lite/io/write/module_writer.h"
#include "xla_lite/ir/rewriter.h"

namespace xla_lite {
namespace {

void RepeatFusions(const Module& module, Rewriter& rewriter) {
  IdVector<InstructionId, int> readers(module.instructions().size());
  for (InstructionId user : (*module.schedule)[module.entry]) {
    if (module[user].opcode != Opcode::kFusion) continue;
    for (InstructionId operand : module[user].operands) {
      if (module[operand].opcode == Opcode::kFusion &&
          ++readers[operand] == 2) {
        rewriter.RedirectLaterUses(
            operand, rewriter.Clone(rewriter.Before(user), operand));
      }
    }
  }
}

void CarryTwice(const Module& module, InstructionId result,
                Rewriter& rewriter) {
  const InstructionId loop = module[result].operands[0];
  const auto copy = [&](Rewriter::Place place, InstructionId tuple) {
    return rewriter.Insert(place, Opcode::kCopy, module[result].shape,
                           {rewriter[tuple].operands[module[result].number]},
                           result);
  };
  const InstructionId initial =
      copy(rewriter.Before(loop), rewriter[loop].operands[0]);
  const auto next = [&](InstructionId, Rewriter::Place end) {
    return copy(end, rewriter.root(end.computation));
  };
  rewriter.RedirectLaterUses(
      result, rewriter.AddLoopState(loop, initial, next).value());
  rewriter.Remove(result);
}

}  // namespace
}  // namespace xla_lite

int main() {  // NOLINT(bugprone-exception-escape): a failure should end the
              // test.
  using namespace xla_lite;
  const Program given = LoadProgram("-").value();
  const Module& module = *given.module;
  Rewriter rewriter(module, module.schedule.value());
  RepeatFusions(module, rewriter);
  for (InstructionId id : module[module.entry].instructions) {
    if (module[id].opcode == Opcode::kGetTupleElement &&
        module[module[id].operands[0]].opcode == Opcode::kWhile) {
      CarryTwice(module, id, rewriter);
    }
  }
  const Rewritten changed = std::move(rewriter).Finish().value();
  std::cout
      << WriteModule(given, changed.module, changed.schedule).value().bytes;
}

#include "xla_lite/passes/recompute/purity.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "xla_lite/ir/backend_config.h"

namespace xla_lite::recompute {
namespace {

// Attention with dropout advances a generator that the library keeps.
bool IsPureLibraryCall(absl::string_view target, absl::string_view config) {
  constexpr absl::string_view kPrefixes[] = {"__cublas$gemm", "__cublas$lt$",
                                             "__cudnn$conv", "__cudnn$fmha",
                                             "__onednn$"};
  return !absl::StrContains(target, "Dropout") &&
         NumberInConfig(config, "dropout_rate").value_or(0) == 0 &&
         absl::c_any_of(kPrefixes, [&](absl::string_view prefix) {
           return absl::StartsWith(target, prefix);
         });
}

}  // namespace

// Recurses over calls only, whose depth is limited.
bool IsPure(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  const Opcode opcode = instruction.opcode;
  const OpcodeInfo& info = instruction.info();
  if (info.Is(kOrdered) || info.Is(kStartsAsync) || info.Is(kEndsAsync) ||
      IsControlFlow(opcode) || instruction.has_side_effect ||
      opcode == Opcode::kRng || opcode == Opcode::kRngGetAndUpdateState ||
      opcode == Opcode::kAfterAll || opcode == Opcode::kUnknown ||
      (opcode == Opcode::kCustomCall &&
       !IsPureLibraryCall(instruction.custom_call_target(),
                          module.origin(id).backend_config))) {
    return false;
  }
  return absl::c_all_of(instruction.callees, [&](ComputationId callee) {
    return absl::c_all_of(
        module[callee].instructions,
        [&](InstructionId member) { return IsPure(module, member); });
  });
}

}  // namespace xla_lite::recompute

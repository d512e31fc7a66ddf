// Whether an instruction may write a result over an operand while reading it.
// It may if it reads each element before it writes that element's address.
#ifndef XLA_LITE_VERIFY_OVERWRITES_H_
#define XLA_LITE_VERIFY_OVERWRITES_H_

#include <cstdint>
#include <vector>

#include "xla_lite/verify/routes.h"
#include "xla_lite/verify/verify.h"

namespace xla_lite::verify {

enum class Safety : uint8_t { kUnsafe, kNotProved, kSafe };

class OverwriteJudge {
 public:
  OverwriteJudge(const Module& module, const VerifyOptions& options)
      : module_(module), options_(options), routes_(module) {}

  // For a result that starts at the address of a node of an operand.
  Safety Judge(Position result, int operand, int32_t operand_node);
  // For a result that must lie on the operand. Never kUnsafe, since no plan
  // could avoid it.
  Safety JudgeUpdate(Position result, int operand);

 private:
  Safety JudgeLibraryCall(Position result, int operand) const;
  Safety JudgeFusion(Position result, int operand);
  Safety JudgeCpuFusion(Position result, int operand);
  Safety JudgeGpuFusion(Position result, int operand);
  bool Reaches(InstructionId from, InstructionId to);

  const Module& module_;
  const VerifyOptions& options_;
  Routes routes_;
  // Scratch for Reaches().
  IdVector<InstructionId, bool> visited_;
  std::vector<InstructionId> queue_;
};

}  // namespace xla_lite::verify

#endif  // XLA_LITE_VERIFY_OVERWRITES_H_

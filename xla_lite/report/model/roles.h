// Why each buffer is in memory.
#ifndef XLA_LITE_REPORT_MODEL_ROLES_H_
#define XLA_LITE_REPORT_MODEL_ROLES_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "xla_lite/report/model/phases.h"
#include "xla_lite/report/model/stacks.h"

namespace xla_lite {

class Roles {
 public:
  explicit Roles(const Analysis& analysis);

  // For a buffer that holds no argument, output or constant.
  ArrayRole OfTemp(BufferId buffer) const;

  bool has_gradient() const { return !phases_.empty(); }
  Phase PhaseOf(InstructionId id) const;
  // That of the loop that stacks it, or else of its first writer.
  Phase PhaseOf(BufferId buffer) const;
  // Whether the backward pass uses it, but did not make it, other than by
  // recomputing.
  bool IsResidual(BufferId buffer) const {
    return has_gradient() && is_residual_[buffer.value()];
  }

  const std::vector<Stack>& stacks() const { return stacks_; }
  const Stack* StackIn(BufferId buffer) const;
  // The all-gather whose result it holds, perhaps copied or converted.
  std::optional<Producer> GatherBehind(BufferId buffer) const;

  // The first value that is written to it.
  ValueId FirstValue(BufferId buffer) const {
    return analysis_.aliasing.values_of[buffer][0];
  }

 private:
  void FindResiduals();

  const Analysis& analysis_;
  const std::vector<Phase> phases_;
  const std::vector<Stack> stacks_;
  absl::flat_hash_map<BufferId, const Stack*> stack_in_;
  std::vector<bool> is_residual_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_ROLES_H_

#ifndef XLA_LITE_REPORT_RENDER_VERDICT_H_
#define XLA_LITE_REPORT_RENDER_VERDICT_H_

#include <string>

#include "xla_lite/assign/target.h"
#include "xla_lite/ir/program.h"

namespace xla_lite {

struct VerdictText {
  bool is_safe = false;
  std::string text;
};

// Verifies the plan stored in `program`, with no analysis of ours. Of `target`,
// it reads the backend and the alignment.
absl::StatusOr<VerdictText> JudgeStoredPlan(const Program& program,
                                            const Target& target = {});

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_VERDICT_H_

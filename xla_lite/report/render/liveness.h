// Every value of a plan: its size, color, aliases and live range.
#ifndef XLA_LITE_REPORT_RENDER_LIVENESS_H_
#define XLA_LITE_REPORT_RENDER_LIVENESS_H_

#include <string>

#include "xla_lite/plan/plan.h"

namespace xla_lite {

std::string LivenessText(const Plan& plan);

// The temporaries of one color, as `xla-lite pack` reads them.
absl::StatusOr<std::string> LivenessCsv(const Plan& plan, Color color);

// The other values of a value's buffer. A long chain of updates would make
// these lists quadratic, so each holds the nearest kMaxAliases.
inline constexpr int64_t kMaxAliases = 64;
std::vector<ValueId> AliasesOf(const Analysis& analysis, ValueId value);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_LIVENESS_H_

// Whether the pass gives a module another order, and what that saves. The
// report asks too, so that it advises the pass only where it delivers.
#ifndef XLA_LITE_XLA_PASS_DECIDE_ORDER_H_
#define XLA_LITE_XLA_PASS_DECIDE_ORDER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "xla_lite/plan/plan.h"
#include "xla_lite/xla_pass/options.h"

namespace xla_lite {

struct OrderDecision {
  std::optional<Schedule> order = std::nullopt;  // None: left as it is.
  std::string reason = {};                       // Why, in that case.
  // Predicted for XLA's assigner: its device temp in the module's own order,
  // and the fall in device memory under `order`.
  int64_t temp = 0;
  int64_t saving = 0;
  // False if the long search was skipped. The pass tries the same orders and
  // more, so it saves at least as much.
  bool is_final = true;
  // The device temp of our own plan after the long search, if that ran.
  std::optional<int64_t> searched_temp = std::nullopt;
};

// What a caller that only predicts the pass can spare it.
struct Shortcuts {
  bool skips_long_search = false;
  // Plans under default options: in the module's order, and from
  // ReorderQuickly() of that.
  const Plan* kept = nullptr;
  const Plan* quick = nullptr;
  const Schedule* searched = nullptr;  // Stands in for the long search.
};

// The least that the pass changes a module for, if XLA needs `temp` now.
int64_t MinPassSaving(int64_t temp);

// `program` must have a schedule.
absl::StatusOr<OrderDecision> DecideOrder(const Program& program,
                                          const PassOptions& options,
                                          const Shortcuts& shortcuts = {});

}  // namespace xla_lite

#endif  // XLA_LITE_XLA_PASS_DECIDE_ORDER_H_

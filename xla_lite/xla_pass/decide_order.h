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
};

// Plans that a caller has made under default options, to be judged in the place
// of the pass's own search. If `other` is the plan of QuickOrder() or of
// Scheduling::kMinimize, the pass saves at least what is predicted from it.
struct KnownPlans {
  const Plan* kept = nullptr;  // In the module's order, by anyone; or null.
  const Plan& other;
  // XLA's recorded temp, and a floor under it. Where the decision is clear from
  // these, `kept` need not be predicted.
  std::optional<int64_t> recorded_temp = std::nullopt;
  int64_t floor = 0;
};

// The least that the pass changes a module for, if XLA needs `temp` now.
int64_t MinPassSaving(int64_t temp);

// `program` must have a schedule.
absl::StatusOr<OrderDecision> DecideOrder(const Program& program,
                                          const PassOptions& options,
                                          const KnownPlans* known = nullptr);

}  // namespace xla_lite

#endif  // XLA_LITE_XLA_PASS_DECIDE_ORDER_H_

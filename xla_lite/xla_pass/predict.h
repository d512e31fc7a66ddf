#ifndef XLA_LITE_XLA_PASS_PREDICT_H_
#define XLA_LITE_XLA_PASS_PREDICT_H_

#include <cstdint>
#include <stop_token>

#include "xla_lite/plan/plan.h"

namespace xla_lite {

// The device temp bytes that XLA's own assigner would need for the plan's
// order. It differs from ours in hosting one value at a time in an idle output,
// in sharing less, and in packing by best fit. After a stop the result
// means nothing.
int64_t PredictXlaTemp(const Plan& plan, const std::stop_token& stop = {});

}  // namespace xla_lite

#endif  // XLA_LITE_XLA_PASS_PREDICT_H_

// The extra plans behind a report's savings. Apart from MakePlans(), these are
// the only calls that run the planner.
#ifndef XLA_LITE_REPORT_MODEL_TRIALS_H_
#define XLA_LITE_REPORT_MODEL_TRIALS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "xla_lite/report/model/plans.h"
#include "xla_lite/xla_pass/decide_order.h"

namespace xla_lite {

// What our plans need in other orders, and what the JAX pass would make of it.
struct OrderTrial {
  int64_t floor = 0;      // Of our temp, in the order of the judged plan.
  int64_t best_temp = 0;  // Ours, in the best order tried.
  // None where the pass does not apply, or the module is too large to ask.
  std::optional<OrderDecision> pass;
  // Whether a longer search might still find an order that the pass takes.
  bool pass_may_find_more = false;
};

// Whether a trial takes so much memory that a report should spare it first.
bool IsHuge(const Plan& plan);

OrderTrial TryOrders(const Program& program, const Plans& plans,
                     const ReportOptions& options);

// The fall in device memory if the judged plan's module also had `donations`,
// in the same order. Both sides are planned by us, so our packing earns no
// credit.
int64_t TryDonations(const Plans& plans, std::vector<Alias> donations,
                     const ReportOptions& options);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_TRIALS_H_

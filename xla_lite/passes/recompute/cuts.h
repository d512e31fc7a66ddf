// What to keep at one moment is a minimum cut. Given a price for memory, an
// array that is needed later is either kept, at its price, or its step runs
// again, at its time, and then needs its own operands.
#ifndef XLA_LITE_PASSES_RECOMPUTE_CUTS_H_
#define XLA_LITE_PASSES_RECOMPUTE_CUTS_H_

#include <cstdint>
#include <stop_token>

#include "xla_lite/passes/recompute/problem.h"

namespace xla_lite::recompute {

struct PricedSolution {
  Solution solution;
  double price = 0;  // Seconds per byte of the peak.
};

// Cuts at the peak, at the lowest price that meets the budget.
PricedSolution CutToBudget(const Problem& problem, int64_t budget,
                           const std::stop_token& stop = {});

// Extra seconds below which no solution meets the budget, in any order.
// Infinite if none meets it at all.
double LeastExtraSeconds(const Problem& problem, int64_t budget,
                         const std::stop_token& stop = {});

}  // namespace xla_lite::recompute

#endif  // XLA_LITE_PASSES_RECOMPUTE_CUTS_H_

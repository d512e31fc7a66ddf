// Improves a solution by simulated annealing over three moves: run a step again
// just before a read, take a run back, and shift a run.
//
// It minimizes the extra time plus a price for the soft peak. The price rises
// while the peak is over the budget, and falls while it is under.
#ifndef XLA_LITE_PASSES_RECOMPUTE_ANNEAL_H_
#define XLA_LITE_PASSES_RECOMPUTE_ANNEAL_H_

#include <cstdint>
#include <stop_token>

#include "xla_lite/passes/recompute/cuts.h"

namespace xla_lite::recompute {

struct AnnealOptions {
  int64_t moves = 0;
  uint32_t seed = 0;
  // Whether the start was annealed already, for a budget near this one.
  bool is_resumed = false;
  std::stop_token stop = {};
};

// The result is never worse than the start.
PricedSolution Anneal(const Problem& problem, int64_t budget,
                      PricedSolution start, const AnnealOptions& options);

}  // namespace xla_lite::recompute

#endif  // XLA_LITE_PASSES_RECOMPUTE_ANNEAL_H_

// The minimum cut of cuts.h, for one moment and one price.
#ifndef XLA_LITE_PASSES_RECOMPUTE_KEEP_OR_REPEAT_H_
#define XLA_LITE_PASSES_RECOMPUTE_KEEP_OR_REPEAT_H_

#include <cstdint>
#include <stop_token>
#include <vector>

#include "xla_lite/passes/recompute/problem.h"

namespace xla_lite::recompute {

// The steps that have run, and what is wanted of them afterwards.
struct Moment {
  explicit Moment(const Problem& problem)
      : has_run(problem.steps.size()),
        may_repeat(problem.steps.size()),
        seconds(problem.steps.size()),
        is_needed(problem.arrays.size()),
        weights(problem.arrays.size()) {}

  IdVector<StepId, bool> has_run;
  IdVector<StepId, bool> may_repeat;
  IdVector<StepId, double> seconds;  // Of one more run.
  IdVector<ArrayId, bool> is_needed;
  IdVector<ArrayId, int64_t> weights;  // The bytes that keeping counts as.
};

struct Cut {
  int64_t bytes = 0;  // The weights kept, plus the seconds over the price.
  IdVector<StepId, bool> repeats;
};

Cut KeepOrRepeat(const Problem& problem, const Moment& moment, double price,
                 const std::stop_token& stop);

}  // namespace xla_lite::recompute

#endif  // XLA_LITE_PASSES_RECOMPUTE_KEEP_OR_REPEAT_H_

// Recomputation in one computation, with no knowledge of HLO.
//
// A solution is a sequence of steps, in which a step may run several times.
// Each read takes the result of its producer's latest run:
//
//   a  b  c  ..  c'  b'  a  a'     a's result is kept only until b has read it,
//   `--'                 `--'      and is made again for a'
//
// Each run has two moments. It reads at the first and writes at the second, so
// a result that may overwrite an operand never counts together with it.
#ifndef XLA_LITE_PASSES_RECOMPUTE_PROBLEM_H_
#define XLA_LITE_PASSES_RECOMPUTE_PROBLEM_H_

#include <cstdint>
#include <vector>

#include "xla_lite/base/id.h"

namespace xla_lite::recompute {

using StepId = DenseId<struct StepTag>;
using ArrayId = DenseId<struct ArrayTag>;

struct Array {
  StepId producer;
  int64_t size = 0;
  bool overwrites = false;  // Whether it begins only at the second moment.
  bool is_alias = false;    // Whether it is an operand that was passed through.
};

struct Read {
  ArrayId array;
  bool may_overwrite = false;  // Whether it ends at the first moment.
};

// Says that one step precedes another, for a reason other than its results.
struct Precedence {
  StepId before;
  StepId after;
  bool binds_repeats = false;  // If not, only the first runs are ordered.
};

struct Step {
  std::vector<Read> reads;  // Each array once.
  std::vector<ArrayId> results;
  std::vector<Precedence> precedences;  // That it is either end of.
  double seconds = 0;
  bool may_repeat = false;
};

// The steps in the order of their ids are a solution.
struct Problem {
  void AddPrecedence(const Precedence& precedence) {
    steps[precedence.before].precedences.push_back(precedence);
    steps[precedence.after].precedences.push_back(precedence);
  }

  IdVector<StepId, Step> steps;
  IdVector<ArrayId, Array> arrays;
};

using Sequence = std::vector<StepId>;

struct Solution {
  // Fitting counts first, then a lower peak among misses, then less time.
  bool IsBetterThan(const Solution& other, int64_t budget) const;

  Sequence sequence;
  std::vector<int64_t> loads;  // By run.
  int64_t peak = 0;
  double extra_seconds = 0;
};

// Drops the repeats that nothing reads, and measures the rest.
Solution Measure(const Problem& problem, const Sequence& sequence);

Solution WithoutRepeats(const Problem& problem);

// Of one run of each step.
double TotalSeconds(const Problem& problem);

}  // namespace xla_lite::recompute

#endif  // XLA_LITE_PASSES_RECOMPUTE_PROBLEM_H_

// What a new order must keep.
#ifndef XLA_LITE_PASSES_SCHEDULE_CONSTRAINTS_H_
#define XLA_LITE_PASSES_SCHEDULE_CONSTRAINTS_H_

#include <vector>

#include "xla_lite/analysis/analysis.h"

namespace xla_lite {

// Two instructions of one computation.
struct Precedence {
  InstructionId before;
  InstructionId after;
};

struct Constraints {
  // Does nothing if `before` is invalid.
  void Add(InstructionId before, InstructionId after) {
    if (before.valid()) edges.push_back({before, after});
  }

  std::vector<Precedence> edges;
  bool orders_effects = false;
  bool has_async_windows = false;
};

// Operands, control predecessors, effects and overwrites.
Constraints FindConstraints(const Analysis& analysis, const Schedule& schedule,
                            bool keeps_launches);

// Keeps collectives, side effects and their callers in the order of `schedule`,
// and the work between an async start and its done there. `keeps_launches` is
// for an order that XLA has prepared its early launches for.
void AddEffectConstraints(const Analysis& analysis, const Schedule& schedule,
                          bool keeps_launches, Constraints& result);

// Puts every read of a value before the write of the next value in its buffer.
// The edges follow from the graph, so the analysed order may break them. They
// form a cycle only if the module lacks a copy.
void AddOverwriteConstraints(const Analysis& analysis, Constraints& result);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_CONSTRAINTS_H_

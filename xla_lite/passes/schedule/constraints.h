// What a new order must keep, beyond operands and control predecessors.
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

struct EffectConstraints {
  std::vector<Precedence> edges;
  bool orders_effects = false;
  bool has_async_windows = false;
};

// Keeps collectives, side effects and their callers in the order of `schedule`,
// and the work between an async start and its done there. Early launches are
// worth keeping only in the order that XLA prepared them for.
EffectConstraints FindEffectConstraints(const Module& module,
                                        const CallGraph& calls,
                                        const Schedule& schedule,
                                        bool keeps_launches);

// Puts every read of a value before the write of the next value in its buffer.
// The edges follow from the graph, so the analysed order may break them. They
// form a cycle only if the module lacks a copy.
std::vector<Precedence> FindOverwriteConstraints(const Analysis& analysis);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_CONSTRAINTS_H_

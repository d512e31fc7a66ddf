// Walks from an array to what computed it, into fusions and out of them.
#ifndef XLA_LITE_REPORT_MODEL_PRODUCERS_H_
#define XLA_LITE_REPORT_MODEL_PRODUCERS_H_

#include "xla_lite/analysis/analysis.h"

namespace xla_lite {

struct Producer {
  InstructionId id;  // Perhaps inside a fusion.
  // The array that `id`, or the fusion around it, writes.
  ValueId value;
};

// For a fusion, the instruction of its body that gives the value.
Producer ProducerOf(const Analysis& analysis, ValueId value);

// What computed operand `number` of `user`, which must be an array.
Producer OperandOf(const Analysis& analysis, Producer user, int64_t number);

// Goes back through what only moves, reshapes or converts its one operand. It
// stops at loop state.
Producer BehindMoves(const Analysis& analysis, Producer producer);

// The same, but from loop state it goes on to the state's first value.
Producer BehindMovesAndLoops(const Analysis& analysis, Producer producer);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_PRODUCERS_H_

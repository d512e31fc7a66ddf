// Arrays that a loop fills one row at a step, as lax.scan does its results.
#ifndef XLA_LITE_REPORT_MODEL_STACKS_H_
#define XLA_LITE_REPORT_MODEL_STACKS_H_

#include <cstdint>
#include <vector>

#include "xla_lite/report/model/producers.h"
#include "xla_lite/report/model/report.h"

namespace xla_lite {

struct Stack {
  BufferId buffer;
  InstructionId loop;
  int64_t steps = 0;
  Producer row;  // Of what a step writes.
};

std::vector<Stack> FindStacks(const Analysis& analysis);

// The line in the loop's body that makes the rows.
Site SiteOfRows(const Analysis& analysis, const Stack& stack);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_STACKS_H_

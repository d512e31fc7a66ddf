// Which instructions read the bytes of which values. Passing a value on, as a
// tuple or a bitcast does, is not a read.
#ifndef XLA_LITE_ANALYSIS_USES_H_
#define XLA_LITE_ANALYSIS_USES_H_

#include "absl/functional/function_ref.h"
#include "xla_lite/analysis/analysis.h"
#include "xla_lite/base/groups.h"

namespace xla_lite {

// Calls `visit(value)` for each value that `id` reads, operand by operand.
template <typename Visitor>
void ForEachValueRead(const Analysis& analysis, InstructionId id,
                      const Visitor& visit) {
  const Instruction& reader = (*analysis.module)[id];
  if (!ReadsMemory(reader)) return;
  for (InstructionId operand : reader.operands) {
    for (ValueId value : ValuesRead(analysis.dataflow, reader, operand)) {
      visit(value);
    }
  }
}

// The use list of each value: its readers in timeline order, once for each
// operand that holds it. It is not part of an Analysis, since most plans never
// need it.
using Readers = Groups<ValueId, InstructionId>;

Readers FindReaders(const Analysis& analysis);
// Only the readers that `counts` selects.
Readers FindReaders(const Analysis& analysis,
                    absl::FunctionRef<bool(InstructionId)> counts);

}  // namespace xla_lite

#endif  // XLA_LITE_ANALYSIS_USES_H_

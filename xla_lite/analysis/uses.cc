#include "xla_lite/analysis/uses.h"

namespace xla_lite {

Readers FindReaders(const Analysis& analysis) {
  return FindReaders(analysis, [](InstructionId) { return true; });
}

Readers FindReaders(const Analysis& analysis,
                    absl::FunctionRef<bool(InstructionId)> counts) {
  const auto for_each_read = [&](const auto& add) {
    for (InstructionId id : analysis.timeline.instructions) {
      if (!counts(id)) continue;
      ForEachValueRead(analysis, id, [&](ValueId value) { add(value, id); });
    }
  };
  return {analysis.dataflow.values.size(), for_each_read};
}

}  // namespace xla_lite

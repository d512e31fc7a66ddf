// A plan's buffers, and the instructions that connect them. A buffer stands for
// what a user calls one array, through all its updates in place.
#ifndef XLA_LITE_REPORT_FINDINGS_BUFFER_GRAPH_H_
#define XLA_LITE_REPORT_FINDINGS_BUFFER_GRAPH_H_

#include <vector>

#include "xla_lite/analysis/uses.h"
#include "xla_lite/report/model/buffer_table.h"

namespace xla_lite {

class BufferGraph {
 public:
  explicit BufferGraph(const BufferTable& table);

  // The arrays in device memory, in the order of their first writes.
  const std::vector<BufferId>& arrays() const { return arrays_; }

  BufferId BufferOf(ValueId value) const {
    return analysis.aliasing.buffer_of[value];
  }
  absl::Span<const ValueId> ValuesIn(BufferId buffer) const {
    return analysis.aliasing.values_of[buffer];
  }
  ValueId First(BufferId buffer) const { return ValuesIn(buffer)[0]; }
  int64_t SizeOf(BufferId buffer) const {
    return plan.slice(First(buffer)).size;
  }
  int64_t SizeOf(absl::Span<const BufferId> buffers) const;
  const Shape& ShapeOf(BufferId buffer) const {
    return analysis[First(buffer)].shape();
  }
  ArrayKind KindOf(BufferId buffer) const {
    return table.KindOf(First(buffer));
  }
  bool IsTemp(BufferId buffer) const {
    return KindOf(buffer) == ArrayKind::kTemp;
  }
  Slot BirthOf(BufferId buffer) const {
    return analysis.timeline.slots[analysis[First(buffer)].instruction()];
  }
  BufferId LargestOf(absl::Span<const BufferId> buffers) const;

  // Calls `visit(instruction)` for what computes with the buffer. Control flow
  // only passes it on, and is left out.
  template <typename Visitor>
  void ForEachReader(BufferId buffer, const Visitor& visit) const {
    for (ValueId value : ValuesIn(buffer)) {
      for (InstructionId reader : readers_[value]) visit(reader);
    }
  }
  template <typename Visitor>
  void ForEachWriter(BufferId buffer, const Visitor& visit) const {
    for (ValueId value : ValuesIn(buffer)) {
      if (Computes(analysis.DefinerOf(value)))
        visit(analysis[value].instruction());
    }
  }

  const BufferTable& table;
  const Plan& plan;
  const Analysis& analysis;
  const Module& module;
  const Roles& roles;

 private:
  static bool Computes(const Instruction& instruction);

  Readers readers_;
  std::vector<BufferId> arrays_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_FINDINGS_BUFFER_GRAPH_H_

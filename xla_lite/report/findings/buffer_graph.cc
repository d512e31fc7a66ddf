#include "xla_lite/report/findings/buffer_graph.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/numeric/int128.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {

BufferGraph::BufferGraph(const BufferTable& of)
    : table(of),
      plan(of.plan()),
      analysis(plan.analysis()),
      module(plan.module()),
      roles(of.roles()),
      readers_(FindReaders(
          analysis, [&](InstructionId id) { return Computes(module[id]); })) {
  for (BufferId buffer : analysis.aliasing.values_of.ids()) {
    const BufferValue& value = analysis[First(buffer)];
    if (value.IsArray() && BirthOf(buffer) != kNoSlot && SizeOf(buffer) > 0 &&
        plan.IsDevice(
            plan.allocations()[plan.slice(value.id()).allocation].color)) {
      arrays_.push_back(buffer);
    }
  }
}

bool BufferGraph::Computes(const Instruction& instruction) {
  return !IsControlFlow(instruction.opcode) &&
         instruction.opcode != Opcode::kParameter &&
         instruction.opcode != Opcode::kOptBarrier;
}

int64_t BufferGraph::SizeOf(absl::Span<const BufferId> buffers) const {
  absl::int128 size = 0;
  for (BufferId buffer : buffers) size += SizeOf(buffer);
  return static_cast<int64_t>(std::min<absl::int128>(size, kMaxBytes));
}

BufferId BufferGraph::LargestOf(absl::Span<const BufferId> buffers) const {
  return *absl::c_max_element(
      buffers, [&](BufferId a, BufferId b) { return SizeOf(a) < SizeOf(b); });
}

}  // namespace xla_lite

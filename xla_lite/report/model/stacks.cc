#include "xla_lite/report/model/stacks.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "xla_lite/analysis/cost.h"
#include "xla_lite/report/model/sites.h"

namespace xla_lite {
namespace {

// The innermost loop that runs `id` at every step, if there is one.
InstructionId LoopAround(const Analysis& analysis, InstructionId id) {
  const Module& module = *analysis.module;
  do {
    id = analysis.calls[module[id].parent].caller;
  } while (id.valid() && module[id].opcode != Opcode::kWhile);
  return id;
}

// Each loop with each buffer that it carries.
using States = absl::flat_hash_set<std::pair<InstructionId, BufferId>>;

std::optional<Stack> StackWrittenBy(const Analysis& analysis,
                                    const States& states, ValueId value) {
  const Module& module = *analysis.module;
  const Producer update = BehindMoves(analysis, ProducerOf(analysis, value));
  if (update.value != value ||
      module[update.id].opcode != Opcode::kDynamicUpdateSlice ||
      module[update.id].operands.size() < 2) {
    return std::nullopt;
  }
  Stack stack{.buffer = analysis.aliasing.buffer_of[value],
              .loop = LoopAround(analysis, analysis[value].instruction())};
  const int64_t row =
      module.shape(module[update.id].operands[1]).element_count();
  // XLA turns some scatters and gathers into loops of its own.
  const auto is_expanded = [&] {
    const std::string operation =
        OperationOf(module.origin(stack.loop).op_name);
    return absl::StartsWith(operation, "scatter") || operation == "gather";
  };
  if (!stack.loop.valid() || row == 0 || is_expanded() ||
      !states.contains({stack.loop, stack.buffer})) {
    return std::nullopt;
  }
  const int64_t rows = analysis[value].shape().element_count() / row;
  stack.steps = std::min(rows, TripCountOf(module, stack.loop).value_or(rows));
  if (stack.steps < 2) return std::nullopt;
  stack.row = OperandOf(analysis, update, 1);
  return stack;
}

}  // namespace

std::vector<Stack> FindStacks(const Analysis& analysis) {
  States states;
  for (const MustAlias& link : analysis.aliasing.links) {
    if (link.cause == AliasCause::kLoopState)
      states.insert({link.by, analysis.BufferAt(link.to)});
  }
  std::vector<Stack> stacks;
  absl::flat_hash_set<BufferId> seen;
  for (const MustAlias& link : analysis.aliasing.links) {
    if (link.cause != AliasCause::kInPlace) continue;
    const ValueId value = analysis.dataflow.ValueAt(link.to);
    if (seen.contains(analysis.aliasing.buffer_of[value])) continue;
    if (const std::optional<Stack> stack =
            StackWrittenBy(analysis, states, value)) {
      seen.insert(stack->buffer);
      stacks.push_back(*stack);
    }
  }
  return stacks;
}

Site SiteOfRows(const Analysis& analysis, const Stack& stack) {
  const Module& module = *analysis.module;
  Producer maker = BehindMoves(analysis, stack.row);
  // A row gets its leading axis from a broadcast, if XLA has kept that.
  if (module[maker.id].opcode == Opcode::kBroadcast) {
    maker = BehindMoves(analysis, OperandOf(analysis, maker, 0));
  }
  const Site site = SiteOf(module, maker.id);
  return site.source.empty() || analysis[maker.value].is_phi()
             ? SiteOf(analysis, maker.value)
             : site;
}

}  // namespace xla_lite

#include "xla_lite/passes/schedule/constraints.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "xla_lite/ir/async.h"

namespace xla_lite {
namespace {

using Sequence = absl::Span<const InstructionId>;

// Whether the instruction launches something that can overlap with async work.
bool IsWork(const Instruction& instruction) {
  const Flow flow = instruction.info().flow;
  return flow != Flow::kTuple && flow != Flow::kTupleElement &&
         flow != Flow::kParameter && flow != Flow::kForward &&
         instruction.opcode != Opcode::kConstant;
}

// Whether the instruction, or one that it calls, is a collective or has a side
// effect. `has_effects` must be known for its callees.
bool IsOrdered(const Module& module, InstructionId id,
               const IdVector<ComputationId, bool>& has_effects) {
  const Instruction& instruction = module[id];
  if (instruction.info().Is(kOrdered) || instruction.has_side_effect)
    return true;
  if (instruction.opcode == Opcode::kAsyncDone) {
    return IsIndirectDone(module, id) ||
           IsOrdered(module, AsyncStartOf(module, id), has_effects);
  }
  return std::ranges::any_of(instruction.callees, [&](ComputationId callee) {
    return has_effects[callee];
  });
}

// The start that `id` is the done of; invalid if there is none.
InstructionId StartOf(const Module& module, InstructionId id) {
  if (!module[id].info().Is(kEndsAsync) || module[id].operands.empty())
    return {};
  const InstructionId start = AsyncStartOf(module, id);
  return module[start].info().Is(kStartsAsync) ? start : InstructionId();
}

// Starts and dones whose windows overlap are chained. Two edges then hold a
// piece of work in all its windows: from the latest start that is still open,
// and to the first done that closes one of them.
void KeepWindows(const Module& module, Sequence sequence, Constraints& result) {
  absl::flat_hash_map<InstructionId, InstructionId> done_of;
  for (InstructionId id : sequence) {
    if (const InstructionId start = StartOf(module, id); start.valid()) {
      done_of[start] = id;
    }
  }
  if (done_of.empty()) return;
  absl::flat_hash_map<InstructionId, size_t> opened_at;
  std::set<size_t> open;       // Indices into `sequence`.
  std::vector<size_t> inside;  // Work that has no edge to a done yet.
  InstructionId previous;
  for (size_t i = 0; i < sequence.size(); ++i) {
    const InstructionId id = sequence[i];
    const InstructionId start = StartOf(module, id);
    const bool closes = start.valid() && done_of[start] == id;
    if (closes || done_of.contains(id)) {
      if (!open.empty()) result.Add(previous, id);
      previous = id;
    }
    if (closes) {
      open.erase(opened_at[start]);
      for (; !inside.empty() && inside.back() > opened_at[start];
           inside.pop_back()) {
        result.Add(sequence[inside.back()], id);
      }
    } else if (done_of.contains(id)) {
      open.insert(opened_at[id] = i);
    } else if (!open.empty() && IsWork(module[id])) {
      result.has_async_windows = true;
      result.Add(sequence[*open.rbegin()], id);
      inside.push_back(i);
    }
  }
}

// No other fusion may come between a launcher and the fusion after it.
void KeepEarlyLaunches(const Module& module, Sequence sequence,
                       Constraints& result) {
  std::vector<InstructionId> earlier;
  InstructionId launcher;
  InstructionId launched;
  for (InstructionId id : sequence) {
    const bool is_fusion = module[id].opcode == Opcode::kFusion;
    if (!is_fusion && !module[id].launches_early) continue;
    if (launcher.valid() && is_fusion) {
      result.Add(std::exchange(launcher, {}), id);
      launched = id;
    } else {
      result.Add(launched, id);
    }
    if (module[id].launches_early) {
      for (InstructionId fusion : earlier) result.Add(fusion, id);
      earlier.clear();
      launcher = id;
      result.orders_effects = true;
    }
    earlier.push_back(id);
  }
}

}  // namespace

void AddEffectConstraints(const Analysis& analysis, const Schedule& schedule,
                          bool keeps_launches, Constraints& result) {
  const Module& module = *analysis.module;
  IdVector<ComputationId, bool> has_effects(schedule.size());
  const auto is_ordered = [&](InstructionId id) {
    return IsOrdered(module, id, has_effects);
  };
  for (ComputationId computation : schedule.ids()) {
    has_effects[computation] =
        std::ranges::any_of(module[computation].instructions, is_ordered);
    if (analysis.calls[computation].context != Context::kSequential) continue;
    const Sequence sequence = schedule[computation];
    InstructionId previous;
    for (InstructionId id : sequence) {
      if (!has_effects[computation] || !is_ordered(id)) continue;
      result.orders_effects |= previous.valid();
      result.Add(std::exchange(previous, id), id);
    }
    KeepWindows(module, sequence, result);
    if (keeps_launches) KeepEarlyLaunches(module, sequence, result);
  }
}

Constraints FindConstraints(const Analysis& analysis, const Schedule& schedule,
                            bool keeps_launches) {
  const Module& module = *analysis.module;
  Constraints result;
  result.edges.reserve(2 * analysis.timeline.instructions.size());
  for (InstructionId id : analysis.timeline.instructions) {
    for (InstructionId before : module[id].operands) result.Add(before, id);
    for (InstructionId before : module[id].control_predecessors()) {
      result.Add(before, id);
    }
  }
  AddEffectConstraints(analysis, schedule, keeps_launches, result);
  AddOverwriteConstraints(analysis, result);
  return result;
}

}  // namespace xla_lite

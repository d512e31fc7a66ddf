#include <algorithm>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "xla_lite/ir/async.h"
#include "xla_lite/passes/schedule/constraints.h"

namespace xla_lite {
namespace {

// Instructions that launch nothing overlap with nothing.
bool IsWork(const Instruction& instruction) {
  switch (instruction.info().flow) {
    case Flow::kTuple:
    case Flow::kTupleElement:
    case Flow::kParameter:
    case Flow::kForward:
      return false;
    default:
      return instruction.opcode != Opcode::kConstant;
  }
}

class EffectFinder {
 public:
  explicit EffectFinder(const Module& module)
      : module_(module), effects_(module.computations().size()) {}

  void Visit(absl::Span<const InstructionId> sequence, bool keeps_launches) {
    ChainEffects(sequence);
    KeepWindows(sequence);
    if (keeps_launches) KeepEarlyLaunches(sequence);
  }

  EffectConstraints Finish() && { return std::move(result_); }

 private:
  enum class Effects : uint8_t { kUnknown, kNone, kSome };

  bool IsOrdered(InstructionId id) {
    const Instruction& instruction = module_[id];
    if (instruction.info().Is(kOrdered) || instruction.has_side_effect) {
      return true;
    }
    if (instruction.opcode == Opcode::kAsyncDone) {
      return IsIndirectDone(module_, id) ||
             IsOrdered(AsyncStartOf(module_, id));
    }
    return std::any_of(instruction.callees.begin(), instruction.callees.end(),
                       [&](ComputationId id) { return HasEffects(id); });
  }

  bool HasEffects(ComputationId id) {
    if (effects_[id] == Effects::kUnknown) {
      const auto members = module_[id].instructions;
      const bool some =
          std::any_of(members.begin(), members.end(),
                      [&](InstructionId member) { return IsOrdered(member); });
      effects_[id] = some ? Effects::kSome : Effects::kNone;
    }
    return effects_[id] == Effects::kSome;
  }

  void ChainEffects(absl::Span<const InstructionId> sequence) {
    InstructionId previous;
    for (InstructionId id : sequence) {
      if (!IsOrdered(id)) continue;
      result_.orders_effects |= previous.valid();
      Add(std::exchange(previous, id), id);
    }
  }

  // Starts and dones whose windows overlap are chained. Two edges then hold a
  // piece of work in all its windows: from the latest start that is still open,
  // and to the first done that closes one of them.
  void KeepWindows(absl::Span<const InstructionId> sequence) {
    absl::flat_hash_map<InstructionId, InstructionId> done_of;
    for (InstructionId id : sequence) {
      if (const InstructionId start = StartOf(id); start.valid()) {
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
      const InstructionId start = StartOf(id);
      const bool closes = start.valid() && done_of[start] == id;
      if (closes || done_of.contains(id)) {
        if (!open.empty()) Add(previous, id);
        previous = id;
      }
      if (closes) {
        open.erase(opened_at[start]);
        for (; !inside.empty() && inside.back() > opened_at[start];
             inside.pop_back()) {
          Add(sequence[inside.back()], id);
        }
      } else if (done_of.contains(id)) {
        open.insert(opened_at[id] = i);
      } else if (!open.empty() && IsWork(module_[id])) {
        result_.has_async_windows = true;
        Add(sequence[*open.rbegin()], id);
        inside.push_back(i);
      }
    }
  }

  InstructionId StartOf(InstructionId id) const {
    const Instruction& done = module_[id];
    if (!done.info().Is(kEndsAsync) || done.operands.empty()) return {};
    const InstructionId start = AsyncStartOf(module_, id);
    return module_[start].info().Is(kStartsAsync) ? start : InstructionId();
  }

  // No other fusion may come between a launcher and the fusion after it.
  void KeepEarlyLaunches(absl::Span<const InstructionId> sequence) {
    std::vector<InstructionId> earlier;
    InstructionId launcher;
    InstructionId launched;
    for (InstructionId id : sequence) {
      const bool is_fusion = module_[id].opcode == Opcode::kFusion;
      if (!is_fusion && !module_[id].launches_early) continue;
      if (launcher.valid() && is_fusion) {
        Add(std::exchange(launcher, {}), id);
        launched = id;
      } else {
        Add(launched, id);
      }
      if (module_[id].launches_early) {
        for (InstructionId fusion : earlier) Add(fusion, id);
        earlier.clear();
        launcher = id;
        result_.orders_effects = true;
      }
      earlier.push_back(id);
    }
  }

  void Add(InstructionId before, InstructionId after) {
    if (before.valid()) result_.edges.push_back({before, after});
  }

  const Module& module_;
  IdVector<ComputationId, Effects> effects_;
  EffectConstraints result_;
};

}  // namespace

EffectConstraints FindEffectConstraints(const Module& module,
                                        const CallGraph& calls,
                                        const Schedule& schedule,
                                        bool keeps_launches) {
  EffectFinder finder(module);
  for (ComputationId id : calls.ids()) {
    if (calls[id].context == Context::kSequential) {
      finder.Visit(schedule[id], keeps_launches);
    }
  }
  return std::move(finder).Finish();
}

}  // namespace xla_lite

#include "xla_lite/passes/schedule/safe_order.h"

#include <functional>
#include <queue>

#include "xla_lite/passes/schedule/constraints.h"

namespace xla_lite {
namespace {

// A topological sort that stays as near the analysed order as it can, and
// breaks an overwrite constraint only when nothing else can run.
class Sorter {
 public:
  Sorter(const Analysis& analysis, const Schedule& schedule)
      : timeline_(analysis.timeline), waits_(timeline_.slots.size()) {
    const Module& module = *analysis.module;
    std::vector<Precedence> edges = FindOverwriteConstraints(analysis);
    const auto effects = FindEffectConstraints(module, analysis.calls, schedule,
                                               /*keeps_launches=*/false);
    edges.insert(edges.end(), effects.edges.begin(), effects.edges.end());
    const auto for_each_edge = [&](const auto& add) {
      for (InstructionId id : timeline_.instructions) {
        for (InstructionId before : module[id].operands) add(before, id);
        for (InstructionId before : module[id].control_predecessors()) {
          add(before, id);
        }
      }
      for (auto [before, after] : edges) add(before, after);
    };
    successors_ = {waits_.size(), for_each_edge};
    for_each_edge([&](InstructionId, InstructionId id) { ++waits_[id].count; });
  }

  void Sort(std::vector<InstructionId>& sequence) {
    const std::vector<InstructionId> given = std::move(sequence);
    sequence.clear();
    for (InstructionId id : given) {
      if (waits_[id].count == 0) ready_.push(timeline_.slots[id]);
    }
    // Only overwrite constraints can hold back the first that has not run.
    for (InstructionId first : given) {
      while (!waits_[first].has_run) {
        InstructionId id = first;
        if (!ready_.empty()) {
          id = timeline_.instructions[ready_.top()];
          ready_.pop();
        }
        Run(id);
        sequence.push_back(id);
      }
    }
  }

 private:
  struct Waits {
    int32_t count = 0;
    bool has_run = false;
  };

  void Run(InstructionId id) {
    waits_[id].has_run = true;
    for (InstructionId next : successors_[id]) {
      if (--waits_[next].count == 0 && !waits_[next].has_run) {
        ready_.push(timeline_.slots[next]);
      }
    }
  }

  const Timeline& timeline_;
  IdVector<InstructionId, Waits> waits_;
  Groups<InstructionId, InstructionId> successors_;
  std::priority_queue<Slot, std::vector<Slot>, std::greater<>> ready_;
};

}  // namespace

Schedule FileOrder(const Module& module) {
  const CallGraph calls = BuildCallGraph(module);
  Schedule schedule(calls.size());
  for (ComputationId id : calls.ids()) {
    if (calls[id].context == Context::kFused) continue;
    const auto members = module[id].instructions;
    schedule[id].assign(members.begin(), members.end());
  }
  return schedule;
}

Schedule DelayOverwrites(const Module& module, const Schedule& schedule,
                         Backend backend) {
  const Analysis analysis = Analyze(module, schedule, backend);
  Schedule result = schedule;
  if (analysis.aliasing.links.empty()) return result;
  Sorter sorter(analysis, schedule);
  for (ComputationId id : result.ids()) {
    if (analysis.calls[id].context == Context::kSequential) {
      sorter.Sort(result[id]);
    }
  }
  return result;
}

}  // namespace xla_lite

#include "xla_lite/analysis/live_ranges.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include "absl/container/flat_hash_set.h"
#include "xla_lite/ir/async.h"

namespace xla_lite {
namespace {

class RangeFinder {
 public:
  RangeFinder(const Module& module, const Timeline& timeline,
              const Dataflow& dataflow)
      : module_(module),
        timeline_(timeline),
        dataflow_(dataflow),
        ranges_(dataflow.values.size()) {}

  LiveRanges Run(const Aliasing& aliasing) && {
    for (Slot slot = 0; slot < timeline_.end(); ++slot) Visit(slot);
    if (last_indirect_done_.valid()) KeepPipelinedCallees();
    KeepForCaller();
    for (BufferId buffer : aliasing.values_of.ids()) {
      if (aliasing.values_of[buffer].size() > 1) {
        Clip(aliasing.values_of[buffer]);
      }
    }
    return std::move(ranges_);
  }

 private:
  void Visit(Slot slot) {
    const InstructionId id = timeline_.instructions[slot];
    const Instruction& instruction = module_[id];
    const Timeline::Span& span = timeline_.spans[instruction.parent];
    const Slot start =
        instruction.opcode == Opcode::kParameter ? span.begin : slot;
    const Slot held_until =
        module_[instruction.parent].root == id ? span.end : slot;
    for (ValueId value : dataflow_.ValuesOf(id)) {
      if (ranges_[value].start == kNoSlot) ranges_[value].start = start;
      Extend(value, held_until, id);
    }
    // The uses inside a callee stand for the call's own.
    if (instruction.opcode == Opcode::kCall) return;
    // A loop's initial state must outlast the condition, not the body.
    const Slot used_at =
        instruction.opcode == Opcode::kWhile
            ? timeline_.slots[module_[instruction.callees[0]].parameters[0]]
            : slot;
    for (InstructionId operand : instruction.operands) {
      for (ValueId value : ValuesRead(dataflow_, instruction, operand)) {
        Extend(value, used_at, id);
      }
    }
    if (IsIndirectDone(module_, id)) {
      last_indirect_done_ = id;
    } else if (instruction.opcode == Opcode::kAsyncDone) {
      KeepCalleeUntil(id);
    }
  }

  template <typename Visitor>
  void ForEachValueInCallee(InstructionId start, const Visitor& visit) {
    const Timeline::Span& span = timeline_.spans[module_[start].callees[0]];
    for (Slot slot = span.begin; slot < span.end; ++slot) {
      for (ValueId value : dataflow_.ValuesOf(timeline_.instructions[slot])) {
        visit(value);
      }
    }
  }

  // An async callee may run at any time before its done.
  void KeepCalleeUntil(InstructionId done) {
    const InstructionId start = AsyncStartOf(module_, done);
    awaited_.insert(start);
    ForEachValueInCallee(start, [&](ValueId value) {
      Extend(value, timeline_.slots[done], done);
    });
  }

  // A start that reaches its done through a loop's state may run on into the
  // next iteration. The state holds its operands and result. Its callee's other
  // values are kept for whole loops, and until the last such done.
  void KeepPipelinedCallees() {
    std::vector<Timeline::Span> loops;  // The outermost ones, in order.
    for (InstructionId id : timeline_.instructions) {
      if (module_[id].opcode != Opcode::kWhile) continue;
      const Slot begin = timeline_.spans[module_[id].callees[1]].begin;
      while (!loops.empty() && loops.back().begin >= begin) loops.pop_back();
      loops.push_back({begin, timeline_.slots[id]});
    }
    const auto around = [&](InstructionId id) {
      const Slot slot = timeline_.slots[id];
      const auto loop = std::partition_point(
          loops.begin(), loops.end(),
          [&](const Timeline::Span& span) { return span.end < slot; });
      return loop != loops.end() && loop->begin <= slot
                 ? *loop
                 : Timeline::Span{slot, slot};
    };
    for (InstructionId id : timeline_.instructions) {
      if (module_[id].opcode != Opcode::kAsyncStart || awaited_.contains(id)) {
        continue;
      }
      const auto held = dataflow_.ValuesOf(id);
      const absl::flat_hash_set<ValueId> in_state(held.begin(), held.end());
      const Timeline::Span span = around(id);
      const Slot end = std::max(span.end, around(last_indirect_done_).end);
      ForEachValueInCallee(id, [&](ValueId value) {
        if (in_state.contains(value)) return;
        ranges_[value].start = std::min(ranges_[value].start, span.begin);
        Extend(value, end, last_indirect_done_);
      });
    }
  }

  // Outputs, and parameters that are not donated.
  void KeepForCaller() {
    const Computation& entry = module_[module_.entry];
    std::vector<bool> donated(ranges_.size());
    for (const Donation& donation : DonatedPositions(module_)) {
      donated[dataflow_.ValueAt(donation.parameter).value()] = true;
    }
    const auto keep = [&](ValueId value) {
      ranges_[value].end = timeline_.end();
      ranges_[value].last_user = {};
    };
    for (InstructionId parameter : entry.parameters) {
      for (ValueId value : dataflow_.ValuesOf(parameter)) {
        if (!donated[value.value()]) keep(value);
      }
    }
    for (ValueId value : dataflow_.ValuesOf(entry.root)) keep(value);
  }

  void Clip(absl::Span<const ValueId> values) {
    sorted_.assign(values.begin(), values.end());
    std::sort(sorted_.begin(), sorted_.end(), [&](ValueId a, ValueId b) {
      return std::tie(ranges_[a].start, ranges_[a].end, a) <
             std::tie(ranges_[b].start, ranges_[b].end, b);
    });
    for (size_t i = 1; i < sorted_.size(); ++i) {
      LiveRange& earlier = ranges_[sorted_[i - 1]];
      Extend(sorted_[i], earlier.end, earlier.last_user);
      const Slot next_start = ranges_[sorted_[i]].start;
      if (earlier.end > next_start) {
        earlier.end = next_start;
        earlier.last_user = dataflow_.values[sorted_[i]].instruction();
      }
    }
  }

  void Extend(ValueId value, Slot end, InstructionId user) {
    LiveRange& range = ranges_[value];
    if (end <= range.end) return;
    range.end = end;
    range.last_user = user;
  }

  const Module& module_;
  const Timeline& timeline_;
  const Dataflow& dataflow_;
  LiveRanges ranges_;
  std::vector<ValueId> sorted_;
  absl::flat_hash_set<InstructionId> awaited_;  // Starts with a direct done.
  InstructionId last_indirect_done_;
};

}  // namespace

LiveRanges FindLiveRanges(const Module& module, const Timeline& timeline,
                          const Dataflow& dataflow, const Aliasing& aliasing) {
  return RangeFinder(module, timeline, dataflow).Run(aliasing);
}

}  // namespace xla_lite

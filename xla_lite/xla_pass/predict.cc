#include "xla_lite/xla_pass/predict.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "absl/algorithm/container.h"
#include "xla_lite/assign/in_place_reuse.h"
#include "xla_lite/xla_pass/best_fit.h"

namespace xla_lite {
namespace {

class Predictor {
 public:
  explicit Predictor(const Plan& plan)
      : plan_(plan),
        analysis_(plan.analysis()),
        aliasing_(analysis_.aliasing),
        buffers_(aliasing_.values_of.size()) {}

  int64_t Run(const std::stop_token& stop) && {
    FindOverwrites();
    for (BufferId id : XlaOrder()) {
      if (stop.stop_requested()) return 0;
      Buffer& buffer = buffers_[id];
      if (buffer.is_output) {
        buffer.output = outputs_.Add({buffer.size, buffer.color, {}});
        Occupy(id);
        if (IsEverIdle(outputs_[buffer.output]))
          idle_outputs_.push_back({buffer.output});
      } else {
        FindOutput(id);
      }
    }
    int64_t temp = table_bytes_;
    for (auto& [color, items] : HeapItems()) {
      temp += BestFitHeight(std::move(items), stop);
    }
    return temp;
  }

 private:
  using OutputId = DenseId<struct OutputTag>;

  // An output's allocation, and the values in it by their last and first slots.
  struct Output {
    int64_t size = 0;
    Color color;
    std::multimap<std::pair<Slot, Slot>, ValueId> values;
  };

  // Buffers that come one after another tend to be live at similar times, so
  // the value that kept the last one out of an output is checked first.
  struct IdleOutput {
    OutputId id;
    LiveRange obstacle = {};
  };

  struct Buffer {
    int64_t size = 0;
    Color color;
    InstructionId first_definer;
    bool is_output = false;
    bool is_packed = false;  // Whether it is a device array that needs a place.
    OutputId output;
  };

  void Describe(BufferId id) {
    Buffer& buffer = buffers_[id];
    const auto values = aliasing_.values_of[id];
    const BufferValue& first = analysis_[values[0]];
    const Allocation& allocation =
        plan_.allocations()[plan_.slice(values[0]).allocation];
    buffer.color = allocation.color;
    buffer.first_definer = first.instruction();
    for (ValueId value : values) {
      buffer.size = std::max(buffer.size, plan_.slice(value).size);
      buffer.first_definer =
          std::min(buffer.first_definer, analysis_[value].instruction());
    }
    if (allocation.is_read_only() || allocation.is_thread_local ||
        buffer.size == 0 || !IsDeviceMemory(plan_.backend(), buffer.color)) {
      return;
    }
    buffer.is_packed = !first.IsTuple();
    if (first.IsTuple() && !buffer.is_output) {
      table_bytes_ += std::max(buffer.size, plan_.alignment(buffer.color));
    }
  }

  // Largest first, then outputs, then as in the file.
  std::vector<BufferId> XlaOrder() {
    const Module& module = plan_.module();
    for (ValueId value :
         analysis_.dataflow.ValuesOf(module[module.entry].root)) {
      buffers_[aliasing_.buffer_of[value]].is_output = true;
    }
    std::vector<BufferId> order;
    for (BufferId id : buffers_.ids()) {
      Describe(id);
      if (buffers_[id].is_packed) order.push_back(id);
    }
    const auto key = [&](BufferId id) {
      const Buffer& buffer = buffers_[id];
      return std::tuple(-buffer.size, !buffer.is_output, buffer.first_definer,
                        id);
    };
    absl::c_sort(order,
                 [&](BufferId a, BufferId b) { return key(a) < key(b); });
    return order;
  }

  // Tries the outputs that hold its operands, then all from the newest.
  void FindOutput(BufferId id) {
    for (ValueId value : aliasing_.values_of[id]) {
      if (!analysis_[value].IsTopLevel()) continue;
      for (InstructionId operand : analysis_.DefinerOf(value).operands) {
        const OutputId output = buffers_[analysis_.BufferAt({operand})].output;
        if (IdleOutput idle{output}; output.valid() && TryOutput(id, idle))
          return;
      }
    }
    const LiveRange range = analysis_.live_ranges[aliasing_.values_of[id][0]];
    for (size_t i = idle_outputs_.size(); i-- > 0;) {
      const LiveRange& obstacle = idle_outputs_[i].obstacle;
      if (range.start < obstacle.end && obstacle.start < range.end) continue;
      if (TryOutput(id, idle_outputs_[i])) return;
    }
  }

  // Most donated parameters are live until their outputs overwrite them.
  bool IsEverIdle(const Output& output) const {
    Slot busy_until = 0;
    for (const auto& [slots, value] : output.values) {
      if (slots.second > busy_until) return true;
      busy_until = slots.first;
    }
    return busy_until < analysis_.timeline.end();
  }

  bool TryOutput(BufferId id, IdleOutput& idle) {
    const Output& output = outputs_[idle.id];
    if (output.color != buffers_[id].color || output.size < buffers_[id].size) {
      return false;
    }
    for (ValueId value : aliasing_.values_of[id]) {
      const LiveRange& range = analysis_.live_ranges[value];
      for (auto entry = output.values.lower_bound({range.start, kNoSlot});
           entry != output.values.end() && entry->first.second <= range.end;
           ++entry) {
        if (!MayOverwrite(value, entry->second) &&
            !MayOverwrite(entry->second, value)) {
          idle.obstacle = analysis_.live_ranges[entry->second];
          return false;
        }
      }
    }
    buffers_[id].output = idle.id;
    Occupy(id);
    return true;
  }

  void Occupy(BufferId id) {
    for (ValueId value : aliasing_.values_of[id]) {
      const LiveRange& range = analysis_.live_ranges[value];
      outputs_[buffers_[id].output].values.insert(
          {{range.end, range.start}, value});
    }
  }

  void FindOverwrites() {
    const auto buffers = DescribeBuffers(analysis_, plan_.target());
    if (!buffers.ok()) return;
    const std::vector<InPlaceReuse> reuses =
        FindInPlaceReuses(analysis_, plan_.target(), *buffers,
                          FindLifetimes(analysis_, *buffers));
    overwrites_ = {buffers_.size(), [&](const auto& add) {
                     for (const InPlaceReuse& reuse : reuses) {
                       if (reuse.is_safe) add(reuse.to, reuse);
                     }
                   }};
  }

  bool MayOverwrite(ValueId result, ValueId operand) const {
    const Slot slot = analysis_.live_ranges[result].start;
    return analysis_.live_ranges[operand].end == slot &&
           absl::c_any_of(overwrites_[aliasing_.buffer_of[result]],
                          [&](const InPlaceReuse& reuse) {
                            return reuse.slot == slot &&
                                   reuse.from == aliasing_.buffer_of[operand];
                          });
  }

  bool IsInHeap(BufferId id) const {
    return buffers_[id].is_packed && !buffers_[id].output.valid();
  }

  // In the heap, only a direct operand is overwritten, and only if neither
  // value has an alias.
  BufferId OverwrittenBy(BufferId id,
                         IdVector<BufferId, bool>& is_taken) const {
    if (aliasing_.values_of[id].size() > 1) return {};
    const ValueId value = aliasing_.values_of[id][0];
    for (const InPlaceReuse& reuse : overwrites_[id]) {
      const BufferId operand = reuse.from;
      const auto values = aliasing_.values_of[operand];
      if (IsInHeap(operand) && !is_taken[operand] && values.size() == 1 &&
          absl::c_linear_search(analysis_.DefinerOf(value).operands,
                                analysis_[values[0]].instruction())) {
        is_taken[operand] = true;
        return operand;
      }
    }
    return {};
  }

  std::map<Color, std::vector<pack::Item>> HeapItems() const {
    std::map<Color, std::vector<pack::Item>> heaps;
    IdVector<BufferId, size_t> item_of(buffers_.size());
    IdVector<BufferId, bool> is_taken(buffers_.size());
    for (BufferId id : buffers_.ids()) {
      if (!IsInHeap(id)) continue;
      const Buffer& buffer = buffers_[id];
      std::vector<pack::Item>& items = heaps[buffer.color];
      const BufferId operand = OverwrittenBy(id, is_taken);
      item_of[id] = operand.valid() ? item_of[operand] : items.size();
      if (!operand.valid()) {
        pack::Item& item = items.emplace_back();
        item.size = buffer.size;
        item.alignment = plan_.alignment(buffer.color);
      }
      Extend(items[item_of[id]].lifetime, id);
    }
    return heaps;
  }

  void Extend(pack::Lifetime& lifetime, BufferId id) const {
    std::vector<std::pair<int64_t, int64_t>> ranges;
    for (ValueId value : aliasing_.values_of[id]) {
      const LiveRange& range = analysis_.live_ranges[value];
      ranges.emplace_back(range.start, range.end + 1);
    }
    absl::c_sort(ranges);
    for (auto [lower, upper] : ranges) {
      if (!lifetime.empty()) lower = std::max(lower, lifetime.back().upper);
      if (lower < upper) lifetime.push_back({lower, upper});
    }
  }

  const Plan& plan_;
  const Analysis& analysis_;
  const Aliasing& aliasing_;
  IdVector<BufferId, Buffer> buffers_;
  IdVector<OutputId, Output> outputs_;
  std::vector<IdleOutput> idle_outputs_;
  Groups<BufferId, InPlaceReuse> overwrites_;  // By the result's buffer.
  int64_t table_bytes_ = 0;  // XLA reuses no tuple table's memory.
};

}  // namespace

int64_t PredictXlaTemp(const Plan& plan, const std::stop_token& stop) {
  return Predictor(plan).Run(stop);
}

}  // namespace xla_lite

#include "xla_lite/report/inventory.h"

#include <numeric>
#include <tuple>

#include "absl/algorithm/container.h"
#include "xla_lite/report/sites.h"

namespace xla_lite {

Inventory::Inventory(const Plan& plan)
    : plan_(plan), analysis_(plan.analysis()) {
  FindOwners();
  FindHolds();
}

void Inventory::FindOwners() {
  owners_.resize(plan_.allocations().size());
  const auto own = [&](ValueId value) {
    if (!AllocationOf(value).is_temp()) {
      owners_[plan_.slice(value).allocation] = value;
    }
  };
  for (ValueId value : analysis_.dataflow.values.ids()) {
    if (analysis_.DefinerOf(value).opcode == Opcode::kConstant &&
        AllocationOf(value).is_constant) {
      own(value);
    }
  }
  const Computation& entry = plan_.module()[plan_.module().entry];
  absl::c_for_each(analysis_.dataflow.ValuesOf(entry.root), own);
  for (InstructionId parameter : entry.parameters) {
    absl::c_for_each(analysis_.dataflow.ValuesOf(parameter), own);
  }
}

void Inventory::FindHolds() {
  using Key = std::tuple<AllocationId, int64_t, bool, Slot, Slot, ValueId>;
  std::vector<Key> keys;
  keys.reserve(analysis_.dataflow.values.size());
  for (ValueId value : analysis_.dataflow.values.ids()) {
    const Slice& slice = plan_.slice(value);
    const LiveRange& range = analysis_.live_ranges[value];
    keys.emplace_back(slice.allocation, slice.offset, slice.size > 0,
                      range.start, range.end, value);
  }
  absl::c_sort(keys);

  holds_.resize(keys.size());
  ValueId previous;
  for (const Key& key : keys) {
    const ValueId value = std::get<ValueId>(key);
    by_address_.push_back(value);
    const LiveRange& range = analysis_.live_ranges[value];
    if (AllocationOf(value).is_constant) {
      if (owners_[plan_.slice(value).allocation] == value) {
        holds_[value] = {0, analysis_.timeline.end() + 1};
      }
    } else if (range.start != kNoSlot) {
      holds_[value] = {range.start, range.end + 1};
      if (previous.valid() && holds_[previous].upper == range.start + 1 &&
          plan_.slice(previous).Overlaps(plan_.slice(value))) {
        --holds_[previous].upper;
      }
      previous = value;
    }
  }
}

Array Inventory::Describe(ValueId value) const {
  const Allocation& allocation = AllocationOf(value);
  const ValueId owner = owners_[plan_.slice(value).allocation];
  const auto& buffer_of = analysis_.aliasing.buffer_of;
  Array array;
  array.value = value;
  if (owner.valid() && buffer_of[owner] == buffer_of[value]) {
    array.kind = allocation.is_parameter() ? ArrayKind::kParameter
                 : allocation.is_output    ? ArrayKind::kOutput
                                           : ArrayKind::kConstant;
  }
  const bool is_parameter = array.kind == ArrayKind::kParameter;
  array.name = analysis_[value].name();
  array.shape = analysis_[value].IsTuple()
                    ? "tuple"
                    : analysis_[value].shape().ToString(/*with_layout=*/false);
  array.site = SiteOf(analysis_, is_parameter ? owner : value);
  if (is_parameter && array.site.op_name.empty()) {
    array.site.op_name = analysis_[owner].name();
  }
  array.is_donated = is_parameter && allocation.is_output;
  array.color = allocation.color;
  array.slice = plan_.slice(value);
  array.unpadded_size = array.slice.size;
  const Layout& layout = analysis_[value].shape().layout();
  if (!layout.tiles.empty()) {
    array.unpadded_size =
        std::min(array.slice.size, analysis_[value].shape().byte_size());
  }
  array.range = analysis_.live_ranges[value];
  array.held = holds_[value];
  return array;
}

Space Inventory::DescribeSpace(Color color, const Bytes& bytes) const {
  const Timeline& timeline = analysis_.timeline;
  std::vector<int64_t> load(timeline.end() + 2);
  std::vector<ValueId> values;
  for (ValueId value : holds_.ids()) {
    const int64_t size = plan_.slice(value).size;
    if (AllocationOf(value).color != color || size == 0) continue;
    load[holds_[value].lower] += size;
    load[holds_[value].upper] -= size;
    values.push_back(value);
  }
  std::partial_sum(load.begin(), load.end(), load.begin());
  const auto highest = std::max_element(load.begin(), load.end() - 2);

  Space space;
  space.color = color;
  space.name = SpaceName(plan_.backend(), color);
  space.kind = MemoryKindOf(plan_.backend(), color);
  space.bytes = bytes;
  space.peak_bytes = *highest;
  space.peak_slot = static_cast<Slot>(highest - load.begin());
  const InstructionId running = timeline.instructions[space.peak_slot];
  space.peak_instruction = std::string(plan_.module()[running].name);
  space.peak_site = SiteOf(plan_.module(), running);

  std::erase_if(values, [&](ValueId value) {
    return holds_[value].lower > space.peak_slot ||
           holds_[value].upper <= space.peak_slot;
  });
  absl::c_stable_sort(values, [&](ValueId a, ValueId b) {
    return plan_.slice(a).size > plan_.slice(b).size;
  });
  space.peak.reserve(values.size());
  for (ValueId value : values) space.peak.push_back(Describe(value));
  return space;
}

std::vector<Space> Inventory::Spaces() const {
  std::map<Color, Bytes> bytes = plan_.BytesByColor();
  bytes.try_emplace(Color(0));
  std::vector<Space> spaces;
  spaces.reserve(bytes.size());
  for (const auto& [color, sizes] : bytes) {
    spaces.push_back(DescribeSpace(color, sizes));
  }
  absl::c_stable_sort(
      spaces, [](const Space& a, const Space& b) { return a.kind < b.kind; });
  return spaces;
}

std::vector<Array> Inventory::Fixed() const {
  std::vector<ValueId> values;
  for (ValueId owner : owners_) {
    if (owner.valid()) values.push_back(owner);
  }
  absl::c_sort(values);
  std::vector<Array> arrays;
  arrays.reserve(values.size());
  for (ValueId value : values) arrays.push_back(Describe(value));
  return arrays;
}

std::vector<Array> Inventory::All() const {
  std::vector<Array> arrays;
  arrays.reserve(by_address_.size());
  for (ValueId value : by_address_) arrays.push_back(Describe(value));
  return arrays;
}

}  // namespace xla_lite

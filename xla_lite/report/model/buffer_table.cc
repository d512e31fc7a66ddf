#include "xla_lite/report/model/buffer_table.h"

#include <tuple>

#include "absl/algorithm/container.h"
#include "xla_lite/report/model/sites.h"

namespace xla_lite {

BufferTable::BufferTable(const Plan& plan)
    : plan_(plan),
      analysis_(plan.analysis()),
      profile_(analysis_, plan.assignment()),
      roles_(analysis_) {
  FindOwners();
}

void BufferTable::FindOwners() {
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

ArrayKind BufferTable::KindOf(ValueId value) const {
  const Allocation& allocation = AllocationOf(value);
  const ValueId owner = owners_[plan_.slice(value).allocation];
  const auto& buffer_of = analysis_.aliasing.buffer_of;
  if (!owner.valid() || buffer_of[owner] != buffer_of[value]) {
    return ArrayKind::kTemp;
  }
  return allocation.is_parameter() ? ArrayKind::kParameter
         : allocation.is_output    ? ArrayKind::kOutput
                                   : ArrayKind::kConstant;
}

Array BufferTable::Describe(ValueId value) const {
  constexpr ArrayRole kRoleOfKind[] = {ArrayRole::kArgument, ArrayRole::kOutput,
                                       ArrayRole::kConstant};
  const Allocation& allocation = AllocationOf(value);
  const ValueId owner = owners_[plan_.slice(value).allocation];
  const BufferId buffer = analysis_.aliasing.buffer_of[value];
  Array array;
  array.value = value;
  array.kind = KindOf(value);
  array.role = array.kind == ArrayKind::kTemp
                   ? roles_.OfTemp(buffer)
                   : kRoleOfKind[static_cast<int>(array.kind)];
  const bool is_parameter = array.kind == ArrayKind::kParameter;
  array.name = analysis_[value].name();
  array.shape = analysis_[value].IsTuple()
                    ? "tuple"
                    : analysis_[value].shape().ToString(/*with_layout=*/false);
  const Stack* stack = is_parameter ? nullptr : roles_.StackIn(buffer);
  array.site = stack != nullptr
                   ? SiteOfRows(analysis_, *stack)
                   : SiteOf(analysis_, is_parameter ? owner : value);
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
  const auto [begin, end] = profile_.HoldOf(value);
  array.held = {begin, end};
  return array;
}

Space BufferTable::DescribeSpace(Color color, const Bytes& bytes) const {
  MemoryProfile::Peak peak = profile_.PeakOf(color);
  Space space;
  space.color = color;
  space.name = SpaceName(plan_.backend(), color);
  space.kind = MemoryKindOf(plan_.backend(), color);
  space.bytes = bytes;
  space.peak_bytes = peak.bytes;
  space.peak_slot = peak.slot;
  const InstructionId running = analysis_.timeline.instructions[peak.slot];
  space.peak_instruction = std::string(plan_.module()[running].name);
  space.peak_site = SiteOf(plan_.module(), running);

  absl::c_stable_sort(peak.values, [&](ValueId a, ValueId b) {
    return plan_.slice(a).size > plan_.slice(b).size;
  });
  space.peak.reserve(peak.values.size());
  for (ValueId value : peak.values) space.peak.push_back(Describe(value));
  return space;
}

std::vector<Space> BufferTable::Spaces() const {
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

std::vector<Array> BufferTable::Fixed() const {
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

std::vector<Array> BufferTable::All() const {
  std::vector<Array> arrays;
  arrays.reserve(analysis_.dataflow.values.size());
  const auto key = [&](ValueId value) {
    const Slice& slice = plan_.slice(value);
    const LiveRange& range = analysis_.live_ranges[value];
    return std::tuple(slice.offset, slice.size > 0, range.start, range.end,
                      value);
  };
  std::vector<ValueId> values;
  for (AllocationId id : plan_.allocations().ids()) {
    values.assign(profile_.ValuesIn(id).begin(), profile_.ValuesIn(id).end());
    absl::c_sort(values, [&](ValueId a, ValueId b) { return key(a) < key(b); });
    for (ValueId value : values) arrays.push_back(Describe(value));
  }
  return arrays;
}

}  // namespace xla_lite

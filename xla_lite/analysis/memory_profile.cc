#include "xla_lite/analysis/memory_profile.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/btree_map.h"
#include "xla_lite/analysis/live_bytes.h"

namespace xla_lite {

MemoryProfile::MemoryProfile(const Analysis& analysis,
                             const Assignment& assignment)
    : analysis_(analysis),
      assignment_(assignment),
      holds_(analysis.dataflow.values.size()) {
  values_in_ = {assignment.allocations.size(), [&](const auto& add) {
                  for (ValueId value : holds_.ids()) {
                    add(SliceOf(value).allocation, value);
                  }
                }};
  for (AllocationId id : assignment.allocations.ids()) {
    const Allocation& allocation = assignment.allocations[id];
    if (allocation.is_constant) {
      HoldConstant(values_in_[id]);
    } else if (!allocation.is_thread_local) {
      HoldInTurn(values_in_[id]);
    }
  }
}

// The other values of the allocation are the constant under other names.
void MemoryProfile::HoldConstant(absl::Span<const ValueId> values) {
  const auto constant =
      std::find_if(values.rbegin(), values.rend(), [&](ValueId value) {
        return analysis_.DefinerOf(value).opcode == Opcode::kConstant;
      });
  if (constant != values.rend()) {
    holds_[*constant] = {0, analysis_.timeline.end() + 1};
  }
}

void MemoryProfile::HoldInTurn(absl::Span<const ValueId> values) {
  std::vector<std::tuple<Slot, Slot, ValueId>> births;
  for (ValueId value : values) {
    const LiveRange& range = analysis_.live_ranges[value];
    if (range.start == kNoSlot) continue;
    holds_[value] = {range.start, range.end + 1};
    if (values.size() > 1 && SliceOf(value).size > 0) {
      births.emplace_back(range.start, range.end, value);
    }
  }
  // Values are numbered along the timeline, so this is seldom needed.
  if (!std::ranges::is_sorted(births)) std::ranges::sort(births);
  // The latest values on disjoint slices, by the ends of those.
  absl::btree_map<int64_t, ValueId> holders;
  for (const auto& [start, end, value] : births) {
    const Slice& slice = SliceOf(value);
    auto holder = holders.upper_bound(slice.offset);
    while (holder != holders.end() && SliceOf(holder->second).Overlaps(slice)) {
      Hold& hold = holds_[holder->second];
      hold.end = std::min(hold.end, start);
      holder = holders.erase(holder);
    }
    holders.emplace_hint(holder, slice.offset + slice.size, value);
  }
}

MemoryProfile::Peak MemoryProfile::PeakOf(Color color) const {
  const Slot slots = analysis_.timeline.end();
  LiveBytes live(slots);
  Peak peak;
  for (ValueId value : holds_.ids()) {
    const Slice& slice = SliceOf(value);
    if (slice.size == 0 ||
        assignment_.allocations[slice.allocation].color != color) {
      continue;
    }
    live.Add(holds_[value].begin, holds_[value].end, slice.size);
    peak.values.push_back(value);
  }
  const std::vector<int64_t> load = std::move(live).BySlot();
  const auto highest = std::max_element(load.begin(), load.begin() + slots);
  peak.slot = static_cast<Slot>(highest - load.begin());
  peak.bytes = *highest;
  std::erase_if(peak.values, [&](ValueId value) {
    return !holds_[value].Contains(peak.slot);
  });
  return peak;
}

}  // namespace xla_lite

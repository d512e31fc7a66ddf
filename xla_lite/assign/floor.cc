#include "xla_lite/assign/floor.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "xla_lite/analysis/live_bytes.h"

namespace xla_lite {
namespace {

// No choice among one slot's handovers saves more than either side's bytes.
int64_t MostSaved(const Buffers& buffers, absl::Span<const Handover> at_slot) {
  if (at_slot.size() == 1) return buffers[at_slot[0].to].size;
  const auto distinct_bytes = [&](BufferId Handover::* side) {
    absl::InlinedVector<BufferId, 8> ids;
    for (const Handover& handover : at_slot) ids.push_back(handover.*side);
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    int64_t bytes = 0;
    for (BufferId id : ids) bytes += buffers[id].size;
    return bytes;
  };
  return std::min(distinct_bytes(&Handover::from),
                  distinct_bytes(&Handover::to));
}

// By slot, the bytes of the buffers that `counts` selects.
template <typename Predicate>
std::vector<int64_t> Loads(const Buffers& buffers, const Lifetimes& lifetimes,
                           absl::Span<const Handover> handovers, Slot end,
                           const Predicate& counts) {
  LiveBytes live(end);
  for (BufferId id : buffers.ids()) {
    if (!counts(buffers[id])) continue;
    for (const pack::Interval& interval : lifetimes[id]) {
      live.Add(interval.lower, interval.upper, buffers[id].size);
    }
  }
  std::vector<Handover> at_slot;
  for (size_t i = 0; i < handovers.size(); ++i) {
    const Slot slot = handovers[i].slot;
    if (counts(buffers[handovers[i].to])) at_slot.push_back(handovers[i]);
    if (at_slot.empty() ||
        (i + 1 < handovers.size() && handovers[i + 1].slot == slot)) {
      continue;
    }
    live.Add(slot, slot + 1, -MostSaved(buffers, at_slot));
    at_slot.clear();
  }
  return std::move(live).BySlot();
}

}  // namespace

std::vector<Handover> HandoversAtPeaks(const Buffers& buffers,
                                       const Lifetimes& lifetimes,
                                       absl::Span<const Handover> handovers,
                                       Slot end) {
  const auto all = [](const Buffer&) { return true; };
  const int64_t peak =
      std::ranges::max(Loads(buffers, lifetimes, handovers, end, all));
  const std::vector<int64_t> without = Loads(buffers, lifetimes, {}, end, all);
  std::vector<Handover> needed;
  std::ranges::copy_if(
      handovers, std::back_inserter(needed),
      [&](const Handover& handover) { return without[handover.slot] > peak; });
  return needed;
}

int64_t FloorOfOrder(const Buffers& buffers, const Lifetimes& lifetimes,
                     absl::Span<const Handover> handovers, Color color,
                     Slot end) {
  int64_t output_bytes = 0;
  int64_t largest_output = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.color != color || !buffer.is_output) continue;
    output_bytes += buffer.size;
    largest_output = std::max(largest_output, buffer.size);
  }
  const auto peak_above = [&](int64_t size) {
    return std::ranges::max(
        Loads(buffers, lifetimes, handovers, end, [&](const Buffer& buffer) {
          return buffer.color == color && buffer.size > size;
        }));
  };
  // Idle outputs are no help to a buffer that fits in none of them.
  return std::max(peak_above(0) - output_bytes, peak_above(largest_output));
}

}  // namespace xla_lite

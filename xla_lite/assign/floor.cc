#include "xla_lite/assign/floor.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "xla_lite/analysis/live_bytes.h"

namespace xla_lite {
namespace {

// The reuses of one slot save at most the bytes of their distinct operands, and
// at most those of their distinct results.
int64_t MostSaved(const Buffers& buffers,
                  absl::Span<const InPlaceReuse> at_slot) {
  if (at_slot.size() == 1) return buffers[at_slot[0].to].size;
  const auto distinct_bytes = [&](BufferId InPlaceReuse::* side) {
    absl::InlinedVector<BufferId, 8> ids;
    for (const InPlaceReuse& reuse : at_slot) ids.push_back(reuse.*side);
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    int64_t bytes = 0;
    for (BufferId id : ids) bytes += buffers[id].size;
    return bytes;
  };
  return std::min(distinct_bytes(&InPlaceReuse::from),
                  distinct_bytes(&InPlaceReuse::to));
}

// By slot, the bytes of the buffers that `counts` selects.
template <typename Predicate>
std::vector<int64_t> Loads(const Buffers& buffers, const Lifetimes& lifetimes,
                           absl::Span<const InPlaceReuse> reuses, Slot end,
                           const Predicate& counts) {
  LiveBytes live(end);
  for (BufferId id : buffers.ids()) {
    if (!counts(buffers[id])) continue;
    for (const pack::Interval& interval : lifetimes[id]) {
      live.Add(interval.lower, interval.upper, buffers[id].size);
    }
  }
  std::vector<InPlaceReuse> at_slot;
  for (size_t i = 0; i < reuses.size(); ++i) {
    const Slot slot = reuses[i].slot;
    if (counts(buffers[reuses[i].to])) at_slot.push_back(reuses[i]);
    if (at_slot.empty() ||
        (i + 1 < reuses.size() && reuses[i + 1].slot == slot)) {
      continue;
    }
    live.Add(slot, slot + 1, -MostSaved(buffers, at_slot));
    at_slot.clear();
  }
  return std::move(live).BySlot();
}

}  // namespace

std::vector<InPlaceReuse> ReusesAtPeaks(const Buffers& buffers,
                                        const Lifetimes& lifetimes,
                                        absl::Span<const InPlaceReuse> reuses,
                                        Slot end) {
  const auto all = [](const Buffer&) { return true; };
  const int64_t peak =
      std::ranges::max(Loads(buffers, lifetimes, reuses, end, all));
  const std::vector<int64_t> without = Loads(buffers, lifetimes, {}, end, all);
  std::vector<InPlaceReuse> needed;
  std::ranges::copy_if(
      reuses, std::back_inserter(needed),
      [&](const InPlaceReuse& reuse) { return without[reuse.slot] > peak; });
  return needed;
}

int64_t FloorOfOrder(const Buffers& buffers, const Lifetimes& lifetimes,
                     absl::Span<const InPlaceReuse> reuses, Color color,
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
        Loads(buffers, lifetimes, reuses, end, [&](const Buffer& buffer) {
          return buffer.color == color && buffer.size > size;
        }));
  };
  // Idle outputs are no help to a buffer that fits in none of them.
  return std::max(peak_above(0) - output_bytes, peak_above(largest_output));
}

}  // namespace xla_lite

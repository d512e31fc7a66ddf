#include "xla_lite/xla_pass/best_fit.h"

#include <algorithm>
#include <limits>
#include <utility>

#include <functional>
#include "absl/algorithm/container.h"

namespace xla_lite {
namespace {

struct Chunk {
  int64_t begin = 0;
  int64_t end = 0;  // Rounded up to the alignment.
  int32_t lower = 0;
  int32_t upper = 0;
};

// Neighboring chunks, by offset and then by time. Most runs need no scan, since
// an item meets none of their chunks or all.
struct Run {
  void Summarize() {
    hull = core = chunks[0];
    widest_gap = 0;
    for (const Chunk& chunk : chunks) {
      widest_gap = std::max(widest_gap, chunk.begin - hull.end);
      hull.end = std::max(hull.end, chunk.end);
      hull.lower = std::min(hull.lower, chunk.lower);
      hull.upper = std::max(hull.upper, chunk.upper);
      core.lower = std::max(core.lower, chunk.lower);
      core.upper = std::min(core.upper, chunk.upper);
    }
  }

  Chunk hull = {};
  Chunk core = {};  // From the last birth to the first death; may be inverted.
  int64_t widest_gap = 0;
  std::vector<Chunk> chunks = {};
};

void Insert(const Chunk& chunk, std::vector<Run>& runs) {
  constexpr size_t kMaxRunChunks = 32;
  const auto precedes = [&](const Chunk& other) {
    return std::pair(other.begin, other.lower) <
           std::pair(chunk.begin, chunk.lower);
  };
  const auto run = std::partition_point(
      runs.begin(), runs.end() - 1,
      [&](const Run& other) { return precedes(other.chunks.back()); });
  std::vector<Chunk>& chunks = run->chunks;
  chunks.insert(absl::c_partition_point(chunks, precedes), chunk);
  if (chunks.size() < kMaxRunChunks) return run->Summarize();
  Run higher{.chunks = {chunks.begin() + kMaxRunChunks / 2, chunks.end()}};
  chunks.resize(kMaxRunChunks / 2);
  run->Summarize();
  higher.Summarize();
  runs.insert(run + 1, std::move(higher));
}

// The inner loop has one branch, which is rarely taken, since it may run for
// every pair of items.
template <typename Meets>
int64_t SmallestGap(const std::vector<Run>& runs, int64_t size,
                    const Meets& meets) {
  int64_t top = 0;
  int64_t best = -1;
  int64_t best_room = std::numeric_limits<int64_t>::max();
  for (const Run& run : runs) {
    if (!meets(run.hull.lower, run.hull.upper)) continue;
    absl::Span<const Chunk> chunks = run.chunks;
    if (run.widest_gap < size && meets(run.core.lower, run.core.upper)) {
      chunks = {&run.hull, 1};
    }
    for (const Chunk& chunk : chunks) {
      const int64_t mask =
          -static_cast<int64_t>(meets(chunk.lower, chunk.upper));
      const int64_t room = (chunk.begin & mask) - top;
      if (room >= size && room < best_room) [[unlikely]] {
        if (room == size) return top;
        best = top;
        best_room = room;
      }
      top = std::max(top, chunk.end & mask);
    }
  }
  return best >= 0 ? best : top;
}

int64_t SmallestGap(const std::vector<Run>& runs, const pack::Item& item) {
  const pack::Lifetime& lifetime = item.lifetime;
  if (lifetime.size() == 1) {
    return SmallestGap(
        runs, item.size, [only = lifetime[0]](int64_t lower, int64_t upper) {
          return std::max(lower - only.upper, only.lower - upper) < 0;
        });
  }
  const pack::Interval hull{lifetime.front().lower, lifetime.back().upper};
  return SmallestGap(runs, item.size, [&](int64_t lower, int64_t upper) {
    if (upper <= hull.lower || hull.upper <= lower) return false;
    if (lower <= hull.lower || hull.upper <= upper) return true;
    const auto next = absl::c_partition_point(
        lifetime, [&](pack::Interval i) { return i.upper <= lower; });
    return next != lifetime.end() && next->lower < upper;
  });
}

// Stops once the height reaches `to_beat`.
int64_t HeightInOrder(const std::vector<const pack::Item*>& items,
                      int64_t to_beat, const std::stop_token& stop) {
  std::vector<Run> runs(1);
  int64_t height = 0;
  for (const pack::Item* item : items) {
    if (height >= to_beat || stop.stop_requested()) break;
    const int64_t begin = SmallestGap(runs, *item);
    const int64_t end = begin + item->size;
    height = std::max(height, end);
    const int64_t padding =
        (item->alignment - end % item->alignment) % item->alignment;
    for (const auto& [lower, upper] : item->lifetime) {
      Insert({begin, end + padding, static_cast<int32_t>(lower),
              static_cast<int32_t>(upper)},
             runs);
    }
  }
  return std::min(height, to_beat);
}

// XLA's clock ticks once for each value that enters or leaves the heap. Returns
// the most bytes that are in it at once.
int64_t CountTimeInEvents(std::vector<pack::Item>& items) {
  struct Event {
    int64_t time = 0;
    int64_t* bound = nullptr;
    int64_t change = 0;
  };
  std::vector<Event> events;
  for (pack::Item& item : items) {
    for (pack::Interval& interval : item.lifetime) {
      events.push_back({2 * interval.lower + 1, &interval.lower, item.size});
      events.push_back({2 * interval.upper, &interval.upper, -item.size});
    }
  }
  std::ranges::stable_sort(events, {}, &Event::time);
  int64_t load = 0;
  int64_t peak = 0;
  for (int64_t i = 0; i < std::ssize(events); ++i) {
    *events[i].bound = i;
    peak = std::max(peak, load += events[i].change);
  }
  return peak;
}

}  // namespace

int64_t BestFitHeight(std::vector<pack::Item> items,
                      const std::stop_token& stop) {
  const int64_t peak = CountTimeInEvents(items);
  int64_t height = std::numeric_limits<int64_t>::max();
  const auto try_order = [&](auto key) {
    std::vector<const pack::Item*> sorted;
    sorted.reserve(items.size());
    for (const pack::Item& item : items) sorted.push_back(&item);
    std::ranges::stable_sort(sorted, std::greater(), key);
    height = HeightInOrder(sorted, height, stop);
  };
  try_order([](const pack::Item* item) {
    const pack::Interval first = item->lifetime.front();
    return std::pair(item->size, first.upper - first.lower);
  });
  if (height == peak) return height;
  try_order([](const pack::Item* item) {
    return std::pair(item->lifetime.back().upper - item->lifetime.front().lower,
                     item->size);
  });
  return height;
}

}  // namespace xla_lite

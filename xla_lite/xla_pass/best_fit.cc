#include "xla_lite/xla_pass/best_fit.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/algorithm/container.h"

namespace xla_lite {
namespace {

struct Chunk {
  int64_t begin = 0;
  int64_t end = 0;  // Rounded up to the alignment.
  pack::Interval during;
};

bool IsLiveDuring(const pack::Lifetime& lifetime, pack::Interval during) {
  const auto next = absl::c_partition_point(
      lifetime, [&](pack::Interval i) { return i.upper <= during.lower; });
  return next != lifetime.end() && next->lower < during.upper;
}

// `chunks` are in order of their offsets.
int64_t SmallestGap(const std::vector<Chunk>& chunks, const pack::Item& item) {
  int64_t top = 0;
  int64_t best = -1;
  int64_t best_room = std::numeric_limits<int64_t>::max();
  for (const Chunk& chunk : chunks) {
    if (chunk.end <= top || !IsLiveDuring(item.lifetime, chunk.during)) {
      continue;
    }
    const int64_t room = chunk.begin - top;
    if (room >= item.size && room < best_room) {
      best = top;
      best_room = room;
    }
    top = chunk.end;
  }
  return best >= 0 ? best : top;
}

int64_t HeightInOrder(const std::vector<pack::Item>& items,
                      const std::stop_token& stop) {
  std::vector<Chunk> chunks;
  int64_t height = 0;
  for (const pack::Item& item : items) {
    if (stop.stop_requested()) break;
    const int64_t begin = SmallestGap(chunks, item);
    const int64_t end = begin + item.size;
    height = std::max(height, end);
    const int64_t padding =
        (item.alignment - end % item.alignment) % item.alignment;
    auto place = absl::c_partition_point(
        chunks, [&](const Chunk& chunk) { return chunk.begin <= begin; });
    for (pack::Interval during : item.lifetime) {
      place = chunks.insert(place, {begin, end + padding, during});
    }
  }
  return height;
}

// XLA's clock ticks once for each value that enters or leaves the heap.
void CountTimeInEvents(std::vector<pack::Item>& items) {
  std::vector<std::pair<int64_t, int64_t*>> events;
  for (pack::Item& item : items) {
    for (pack::Interval& interval : item.lifetime) {
      events.emplace_back(2 * interval.lower + 1, &interval.lower);
      events.emplace_back(2 * interval.upper, &interval.upper);
    }
  }
  absl::c_stable_sort(
      events, [](const auto& a, const auto& b) { return a.first < b.first; });
  for (int64_t i = 0; i < std::ssize(events); ++i) *events[i].second = i;
}

}  // namespace

int64_t BestFitHeight(std::vector<pack::Item> items,
                      const std::stop_token& stop) {
  CountTimeInEvents(items);
  const auto height_by = [&](auto key) {
    std::vector<pack::Item> sorted = items;
    absl::c_stable_sort(sorted, [&](const pack::Item& a, const pack::Item& b) {
      return key(a) > key(b);
    });
    return HeightInOrder(sorted, stop);
  };
  const int64_t by_size = height_by([](const pack::Item& item) {
    const pack::Interval first = item.lifetime.front();
    return std::pair(item.size, first.upper - first.lower);
  });
  const int64_t by_time = height_by([](const pack::Item& item) {
    return std::pair(item.lifetime.back().upper - item.lifetime.front().lower,
                     item.size);
  });
  return std::min(by_size, by_time);
}

}  // namespace xla_lite

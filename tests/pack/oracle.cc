#include "tests/pack/oracle.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace xla_lite::pack {
namespace {

// For each byte, a bit for each time at which it is in use.
using Bytes = std::vector<uint64_t>;

uint64_t Times(const Lifetime& lifetime) {
  uint64_t times = 0;
  for (const Interval& interval : lifetime) {
    for (int64_t t = interval.lower; t < interval.upper; ++t) {
      times |= uint64_t{1} << t;
    }
  }
  return times;
}

Bytes BytesOf(const Item& item) {
  Bytes bytes(item.size, Times(item.lifetime));
  for (const PartialGap& gap : item.partial_gaps) {
    for (int64_t at = gap.low; at < gap.high; ++at) {
      bytes[at] |= Times({gap.during});
    }
  }
  return bytes;
}

class Memory {
 public:
  Memory(const Problem& problem, int64_t height) : problem_(problem) {
    areas_.emplace_back(height, 0);
    for (const Spare& spare : problem.spares) {
      areas_.emplace_back(spare.size, ~Times(spare.idle));
    }
    for (const Item& item : problem.items) items_.push_back(BytesOf(item));
  }

  bool Allows(size_t index, Location at) const {
    const Item& item = problem_.items[index];
    const Bytes& area = areas_[at.spare + 1];
    const bool heap_only = item.fixed_offset || !item.partial_gaps.empty() ||
                           Times(item.lifetime) == 0;
    if (at.offset < 0 || at.offset + item.size > std::ssize(area) ||
        at.offset % item.alignment != 0 ||
        at.offset != item.fixed_offset.value_or(at.offset) ||
        (heap_only && at.spare != Location::kHeap)) {
      return false;
    }
    const uint64_t* used = area.data() + at.offset;
    for (uint64_t wanted : items_[index]) {
      if (*used++ & wanted) return false;
    }
    return true;
  }

  void Toggle(size_t index, Location at) {
    uint64_t* used = areas_[at.spare + 1].data() + at.offset;
    for (uint64_t wanted : items_[index]) *used++ ^= wanted;
  }

  bool CanHold(const std::vector<size_t>& order, size_t placed) {
    if (placed == order.size()) return true;
    for (Location at; at.spare + 1 < std::ssize(areas_); ++at.spare) {
      const int64_t size = std::ssize(areas_[at.spare + 1]);
      for (at.offset = 0; at.offset <= size; ++at.offset) {
        if (!Allows(order[placed], at)) continue;
        Toggle(order[placed], at);
        const bool holds = CanHold(order, placed + 1);
        Toggle(order[placed], at);
        if (holds) return true;
      }
    }
    return false;
  }

 private:
  const Problem& problem_;
  std::vector<Bytes> areas_;  // The heap, then the spares.
  std::vector<Bytes> items_;
};

}  // namespace

std::string FindFault(const Problem& problem, const Packing& packing) {
  if (packing.locations.size() != problem.items.size()) return "no locations";
  Memory memory(problem, packing.height);
  int64_t height = 0;
  for (size_t i = 0; i < problem.items.size(); ++i) {
    const Location at = packing.locations[i];
    if (!memory.Allows(i, at)) return "misplaced item " + std::to_string(i);
    memory.Toggle(i, at);
    if (at.spare == Location::kHeap) {
      height = std::max(height, at.offset + problem.items[i].size);
    }
  }
  return height == packing.height ? "" : "wrong height";
}

std::optional<int64_t> LeastHeight(const Problem& problem) {
  const std::vector<Item>& items = problem.items;
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return std::pair(items[a].fixed_offset, items[a].size) >
           std::pair(items[b].fixed_offset, items[b].size);
  });
  int64_t ample = 0;
  for (const Item& item : items) {
    ample += item.fixed_offset.value_or(0) + item.size + item.alignment;
  }
  for (int64_t height = 0; height <= ample; ++height) {
    if (Memory(problem, height).CanHold(order, 0)) return height;
  }
  return std::nullopt;
}

}  // namespace xla_lite::pack

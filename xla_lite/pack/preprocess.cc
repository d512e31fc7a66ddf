// Turns a problem into an instance.
#include <tuple>

#include "xla_lite/pack/instance.h"

namespace xla_lite::pack {
namespace {

// Numbers the times of a problem from 0, keeping their order.
class Timeline {
 public:
  explicit Timeline(const Problem& problem) {
    int64_t last = INT64_MIN;
    uint64_t intervals = 0;
    ForEachInterval(problem, [&](const Interval& interval) {
      first_ = std::min(first_, interval.lower);
      last = std::max(last, interval.upper);
      ++intervals;
    });
    if (intervals == 0) return;
    // Times that are dense already, as a schedule's are, need no sorting.
    const uint64_t span =
        static_cast<uint64_t>(last) - static_cast<uint64_t>(first_);
    if (span <= 8 * intervals + 256) {
      sections_ = static_cast<int32_t>(span);
      return;
    }
    times_.reserve(2 * intervals);
    ForEachInterval(problem, [&](const Interval& interval) {
      times_.push_back(interval.lower);
      times_.push_back(interval.upper);
    });
    std::sort(times_.begin(), times_.end());
    times_.erase(std::unique(times_.begin(), times_.end()), times_.end());
    sections_ = static_cast<int32_t>(times_.size() - 1);
  }

  int32_t sections() const { return sections_; }

  int32_t At(int64_t time) const {
    if (times_.empty()) return time - first_;
    return std::ranges::lower_bound(times_, time) - times_.begin();
  }

 private:
  template <typename Visit>
  static void ForEachInterval(const Problem& problem, Visit visit) {
    for (const Item& item : problem.items) {
      for (const Interval& interval : item.lifetime) visit(interval);
      for (const PartialGap& gap : item.partial_gaps) visit(gap.during);
    }
    for (const Spare& spare : problem.spares) {
      for (const Interval& interval : spare.idle) visit(interval);
    }
  }

  int64_t first_ = INT64_MAX;
  int32_t sections_ = 0;
  std::vector<int64_t> times_;
};

// Sizes can be rounded up to this step without ruling out any packing.
int64_t PaddingStep(const Problem& problem) {
  int64_t step = 0;
  for (const Item& item : problem.items) {
    step = std::gcd(step, item.alignment);
    for (const PartialGap& gap : item.partial_gaps) {
      step = std::gcd(step, std::gcd(gap.low, gap.high));
    }
  }
  return step;
}

// Visits the intervals, joined where they touch, as ranges of sections.
template <typename Visit>
void ForEachStretch(const Lifetime& lifetime, const Timeline& timeline,
                    Visit visit) {
  for (auto next = lifetime.begin(); next != lifetime.end();) {
    Interval stretch = *next++;
    while (next != lifetime.end() && next->lower == stretch.upper) {
      stretch.upper = (next++)->upper;
    }
    if (stretch.lower < stretch.upper) {
      visit(timeline.At(stretch.lower), timeline.At(stretch.upper));
    }
  }
}

// Appends the pieces of `item`, ordered by time.
void AddPieces(const Item& item, int64_t extent, const Timeline& timeline,
               Instance& instance) {
  std::vector<Piece>& pieces = instance.pieces;
  const std::ptrdiff_t first = std::ssize(pieces);
  ForEachStretch(item.lifetime, timeline, [&](int32_t begin, int32_t end) {
    pieces.push_back({begin, end, 0, extent});
  });
  if (item.partial_gaps.empty()) return;
  for (const auto& [during, low, high] : item.partial_gaps) {
    if (during.lower == during.upper || low == high) continue;
    pieces.push_back(
        {timeline.At(during.lower), timeline.At(during.upper), low, high});
    instance.has_partial_gaps = true;
  }
  std::ranges::sort(pieces.begin() + first, pieces.end(), {}, &Piece::begin);
}

void AddBlocks(const Problem& problem, const Timeline& timeline,
               int64_t padding_step, Instance& instance) {
  instance.blocks.reserve(problem.items.size());
  for (const Item& item : problem.items) {
    const int64_t extent = RoundUp(item.size, padding_step);
    const size_t first = instance.pieces.size();
    if (item.size > 0) AddPieces(item, extent, timeline, instance);
    const size_t count = instance.pieces.size() - first;
    const bool heap_only = item.fixed_offset || !item.partial_gaps.empty();
    if (heap_only || count == 0) {
      const int64_t top = item.fixed_offset.value_or(0) + item.size;
      instance.min_height = std::max(instance.min_height, top);
    }
    if (count == 0) continue;
    const bool solid = count == 1 && item.partial_gaps.empty();
    const bool hinted = item.hint && *item.hint % item.alignment == 0;
    instance.blocks.push_back({
        .begin = instance.pieces[first].begin,
        .end = instance.pieces.back().end,
        .first_piece = static_cast<int32_t>(first),
        .piece_count = solid ? 0 : static_cast<int32_t>(count),
        .item = static_cast<int32_t>(&item - problem.items.data()),
        .duration = instance.pieces.back().end - instance.pieces[first].begin,
        .heap_only = heap_only,
        .size = item.size,
        .extent = extent,
        .alignment = item.alignment,
        .fixed_offset = item.fixed_offset.value_or(kNoOffset),
        .hint = hinted ? *item.hint : kNoOffset,
    });
    if (solid) instance.pieces.pop_back();
    instance.has_fixed_offsets |= item.fixed_offset.has_value();
    instance.max_padding = std::max(instance.max_padding, extent - item.size);
  }
}

void SortByBegin(Instance& instance) {
  std::vector<Block>& blocks = instance.blocks;
  if (std::ranges::is_sorted(blocks, {}, &Block::begin)) return;
  std::vector<int32_t> next = FirstBlocks(instance);
  std::vector<Block> sorted(blocks.size());
  for (const Block& block : blocks) sorted[next[block.begin]++] = block;
  blocks = std::move(sorted);
}

void FindGranularity(int64_t padding_step, Instance& instance) {
  int64_t granularity = instance.has_partial_gaps ? padding_step : 0;
  for (const Block& block : instance.blocks) {
    if (granularity == padding_step) break;
    granularity = std::gcd(granularity, block.extent);
    granularity = std::gcd(granularity, block.lowest_offset());
  }
  instance.granularity = granularity;
  for (const Block& block : instance.blocks) {
    if (RoundUp(granularity, block.alignment) == granularity) continue;
    instance.has_coarse_alignment = true;
    instance.granularity = padding_step;
  }
}

void AddWindows(const Problem& problem, const Timeline& timeline,
                Instance& instance) {
  for (const Spare& spare : problem.spares) {
    if (spare.size == 0) continue;
    const auto index = static_cast<int32_t>(&spare - problem.spares.data());
    const int64_t padded = spare.size + instance.max_padding;
    const int64_t room = padded - padded % instance.granularity;
    ForEachStretch(spare.idle, timeline, [&](int32_t begin, int32_t end) {
      instance.windows.push_back({begin, end, index, spare.size, room});
    });
  }
  std::ranges::sort(instance.windows, {}, [](const Window& window) {
    return std::tuple(window.size, window.allocation, window.begin);
  });
}

}  // namespace

Instance Preprocess(const Problem& problem) {
  const Timeline timeline(problem);
  const int64_t padding_step = PaddingStep(problem);
  Instance instance;
  instance.sections = timeline.sections();
  AddBlocks(problem, timeline, padding_step, instance);
  if (instance.blocks.empty()) return instance;
  SortByBegin(instance);
  FindGranularity(padding_step, instance);
  AddWindows(problem, timeline, instance);
  return instance;
}

}  // namespace xla_lite::pack

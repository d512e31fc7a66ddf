#include "xla_lite/pack/reuse/planner.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "xla_lite/pack/floor.h"
#include "xla_lite/pack/reuse/placement.h"

namespace xla_lite::pack {
namespace {

// This attempt orders the blocks by size alone, as XLA does. The others put
// first the blocks that were live at the most peaks.
constexpr int kAttemptBySize = 1;
constexpr int kFirstRandomAttempt = 4;

// The blocks that some window is large and long enough for, by falling size.
std::vector<int32_t> FindCandidates(const Instance& instance) {
  if (instance.windows.empty()) return {};
  std::vector<std::pair<int64_t, int32_t>> by_size;
  for (int32_t i = 0; i < instance.count(); ++i) {
    const Block& block = instance.blocks[i];
    if (!block.heap_only && block.size <= instance.windows.back().size) {
      by_size.emplace_back(-block.size, i);
    }
  }
  std::ranges::sort(by_size);
  // A Fenwick tree over sections: the latest end of a window that begins by
  // then, among the windows that are large enough for the current block.
  std::vector<int32_t> ends(instance.sections + 1);
  auto window = instance.windows.rbegin();
  std::vector<int32_t> candidates;
  for (const auto& [key, index] : by_size) {
    const Block& block = instance.blocks[index];
    for (; window != instance.windows.rend() && window->size >= block.size;
         ++window) {
      for (size_t i = window->begin + 1;
           i < ends.size() && ends[i] < window->end; i += i & -i) {
        ends[i] = window->end;
      }
    }
    bool fits = true;
    instance.ForEachPiece(block, [&](const Piece& piece) {
      int32_t i = piece.begin + 1;
      while (i > 0 && ends[i] < piece.end) i &= i - 1;
      fits &= i > 0;
    });
    if (fits) candidates.push_back(index);
  }
  return candidates;
}

// Windows that few blocks fit are filled first: the short ones or, if
// `small_first`, the short ones within each power of two in size.
std::vector<Window> SortedWindows(const Instance& instance, bool small_first) {
  std::vector<Window> windows = instance.windows;
  std::ranges::sort(windows, {}, [&](const Window& window) {
    const auto size = static_cast<uint64_t>(small_first ? window.size : 0);
    return std::tuple(std::bit_width(size), window.end - window.begin,
                      window.size, window.allocation, window.begin);
  });
  return windows;
}

}  // namespace

ReusePlanner::ReusePlanner(const Instance& instance, uint64_t seed)
    : instance_(instance),
      candidates_(FindCandidates(instance)),
      random_(seed) {
  if (!has_choices()) return;
  const Floor floor = FindFloor(instance, candidates_);
  floor_ = floor.height;
  peaks_.resize(instance.blocks.size());
  CountPeak(floor.section);
}

void ReusePlanner::CountPeak(int32_t section) {
  for (int32_t index : candidates_) {
    const Block& block = instance_.blocks[index];
    peaks_[index] += block.begin <= section && section < block.end;
  }
}

std::vector<int32_t> ReusePlanner::Order() {
  std::vector<int32_t> order = candidates_;
  if (attempts_ == 0) {
    // The first attempt is often the last, so it does without a sort.
    std::ranges::stable_partition(order,
                                  [&](int32_t i) { return peaks_[i] > 0; });
  }
  if (attempts_ <= kAttemptBySize) return order;
  // Random attempts blur the sizes and cap the counts, to leave a local
  // minimum.
  const bool random = attempts_ >= kFirstRandomAttempt;
  const double noise = random ? random_.Fraction() * random_.Fraction() * 2 : 0;
  const int32_t max_peaks = random ? random_.Below(attempts_ + 1) : INT32_MAX;
  std::vector<std::pair<double, int32_t>> keyed;
  keyed.reserve(order.size());
  for (int32_t index : order) {
    const Block& block = instance_.blocks[index];
    // Of two blocks of one size, the longer goes first.
    const double size = block.size - 0.5 / (block.end - block.begin);
    const double weight = 1 + 1e4 * std::min(peaks_[index], max_peaks);
    keyed.emplace_back(-size * weight * (1 + noise * random_.Fraction()),
                       index);
  }
  std::ranges::sort(keyed);
  for (size_t i = 0; i < order.size(); ++i) order[i] = keyed[i].second;
  return order;
}

Reuse ReusePlanner::Next(Budget& budget) {
  constexpr int64_t kFirstFitStepsPerPair = 40;
  Reuse reuse{std::vector<Location>(instance_.blocks.size())};
  if (!has_choices()) return reuse;
  const int64_t pairs = std::ssize(candidates_) * std::ssize(instance_.windows);
  if (attempts_ % 2 == 1 && budget.Affords(kFirstFitStepsPerPair * pairs)) {
    ReuseFirstFit(instance_, Order(), reuse.locations, budget);
  } else {
    ReuseOnSkylines(instance_, SortedWindows(instance_, attempts_ % 4 == 0),
                    Order(), reuse.locations, budget);
  }
  ++attempts_;
  budget.Spend(300 + 80 * std::ssize(candidates_) +
               int64_t{5} * (instance_.count() + instance_.sections));
  const std::vector<int64_t> loads = Loads(instance_, [&](int32_t block) {
    return reuse.locations[block].spare == Location::kHeap;
  });
  const auto section =
      static_cast<int32_t>(std::ranges::max_element(loads) - loads.begin());
  reuse.peak = loads[section];
  CountPeak(section);
  if (reuse.peak - instance_.max_padding > floor_ &&
      std::ranges::count(bounded_, section) == 0) {
    bounded_.push_back(section);
    floor_ = std::max(floor_, FloorAt(instance_, candidates_, section));
  }
  return reuse;
}

}  // namespace xla_lite::pack

#include "xla_lite/pack/exact/conflicts.h"

#include <algorithm>
#include <tuple>

namespace xla_lite::pack {
namespace {

// `a` and `b` must overlap in time, from begin to end.
bool LiveTogether(const Instance& instance, const Block& a, const Block& b) {
  if (a.solid() && b.solid()) return true;
  bool found = false;
  instance.ForEachConflict(a, b, [&](auto&, auto&) { found = true; });
  return found;
}

}  // namespace

int64_t Conflicts::CountEntries(const Instance& instance) {
  const std::vector<int32_t> begun_before = FirstBlocks(instance);
  int64_t entries = 0;
  for (int32_t i = 0; i < instance.count(); ++i) {
    const Block& block = instance.blocks[i];
    const int64_t later_neighbors = begun_before[block.end] - i - 1;
    entries += 2 * later_neighbors + block.end - block.begin;
  }
  return entries;
}

Conflicts::Conflicts(const Instance& instance) : instance_(instance) {
  const std::vector<Block>& blocks = instance.blocks;
  const int32_t count = instance.count();
  neighbors_ = Groups<Key, int32_t>(count, [&](auto add) {
    for (int32_t a = 0; a < count; ++a) {
      for (int32_t b = a + 1; b < count && blocks[b].begin < blocks[a].end;
           ++b) {
        if (!LiveTogether(instance, blocks[a], blocks[b])) continue;
        add(Key(a), b);
        add(Key(b), a);
      }
    }
  });
  occupants_ = Groups<Key, int32_t>(instance.sections, [&](auto add) {
    for (int32_t block = 0; block < count; ++block) {
      instance.ForEachPiece(blocks[block], [&](const Piece& piece) {
        for (int32_t s = piece.begin; s < piece.end; ++s) add(Key(s), block);
      });
    }
  });
  for (const Block& block : blocks) extents_.push_back(block.extent);
  LinkSymmetryClasses();
}

int64_t Conflicts::ClearanceOfPieces(int32_t lower, int32_t upper) const {
  int64_t clearance = instance_.granularity;
  const auto clear = [&](const Piece& below, const Piece& above) {
    clearance = std::max(clearance, below.high - above.low);
  };
  instance_.ForEachConflict(instance_.blocks[lower], instance_.blocks[upper],
                            clear);
  return clearance;
}

void Conflicts::LinkSymmetryClasses() {
  next_symmetric_.resize(instance_.blocks.size());
  std::iota(next_symmetric_.begin(), next_symmetric_.end(), 0);
  const auto shape = [&](int32_t index) {
    const Block& b = instance_.blocks[index];
    const int32_t unique = b.solid() && !b.fixed() ? -1 : index;
    return std::tuple(b.begin, b.end, b.size, b.alignment, unique);
  };
  std::vector<int32_t> order = next_symmetric_;
  std::ranges::sort(order, {}, shape);
  for (size_t i = 1; i < order.size(); ++i) {
    if (shape(order[i - 1]) == shape(order[i])) {
      std::swap(next_symmetric_[order[i - 1]], next_symmetric_[order[i]]);
    }
  }
}

}  // namespace xla_lite::pack

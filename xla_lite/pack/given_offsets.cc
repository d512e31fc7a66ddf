#include "xla_lite/pack/given_offsets.h"

#include <algorithm>
#include <map>

namespace xla_lite::pack {
namespace {

struct Placed {
  Piece piece;  // At its offset.
  int32_t block;
};

// Sweeps over time. Of two blocks that overlap, one that is not fixed loses
// its offset. If both are fixed, their items are returned.
std::optional<std::pair<int32_t, int32_t>> DropOverlaps(
    const Instance& instance, Offsets& offsets) {
  std::vector<Placed> placed;
  for (int32_t i = 0; i < instance.count(); ++i) {
    if (offsets[i] == kNoOffset) continue;
    instance.ForEachPiece(instance.blocks[i], [&](const Piece& p) {
      placed.push_back(
          {{p.begin, p.end, offsets[i] + p.low, offsets[i] + p.high}, i});
    });
  }
  std::ranges::stable_sort(placed, {},
                           [](const Placed& p) { return p.piece.begin; });
  // The latest piece at each range of addresses, by `high`. They are disjoint.
  std::map<int64_t, Placed> latest;
  for (const Placed& next : placed) {
    const Block& block = instance.blocks[next.block];
    auto other = latest.upper_bound(next.piece.low);
    while (offsets[next.block] != kNoOffset && other != latest.end() &&
           other->second.piece.low < next.piece.high) {
      const int32_t earlier = other->second.block;
      if (other->second.piece.end <= next.piece.begin ||
          offsets[earlier] == kNoOffset) {
        other = latest.erase(other);
      } else if (!block.fixed()) {
        offsets[next.block] = kNoOffset;
      } else if (!instance.blocks[earlier].fixed()) {
        offsets[earlier] = kNoOffset;
      } else {
        return std::minmax(instance.blocks[earlier].item, block.item);
      }
    }
    if (offsets[next.block] != kNoOffset) {
      latest.emplace_hint(other, next.piece.high, next);
    }
  }
  return std::nullopt;
}

}  // namespace

Offsets GivenOffsets(const Instance& instance, bool with_hints) {
  Offsets offsets(instance.blocks.size(), kNoOffset);
  if (!instance.has_fixed_offsets && !with_hints) return offsets;
  for (int32_t i = 0; i < instance.count(); ++i) {
    const Block& block = instance.blocks[i];
    offsets[i] = with_hints && !block.fixed() ? block.hint : block.fixed_offset;
  }
  if (with_hints) DropOverlaps(instance, offsets);
  return offsets;
}

std::optional<std::pair<int32_t, int32_t>> FindFixedCollision(
    const Instance& instance) {
  if (!instance.has_fixed_offsets) return std::nullopt;
  Offsets offsets = GivenOffsets(instance, /*with_hints=*/false);
  return DropOverlaps(instance, offsets);
}

}  // namespace xla_lite::pack

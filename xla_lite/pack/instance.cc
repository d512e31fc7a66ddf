#include "xla_lite/pack/instance.h"

#include <algorithm>

namespace xla_lite::pack {

Instance Condense(const Instance& whole, absl::Span<const int32_t> members) {
  Instance condensed;
  condensed.granularity = whole.granularity;
  condensed.max_padding = whole.max_padding;
  condensed.has_partial_gaps = whole.has_partial_gaps;
  condensed.has_coarse_alignment = whole.has_coarse_alignment;

  const int32_t first = whole.blocks[members.front()].begin;
  int32_t last = first;
  for (int32_t member : members) {
    last = std::max(last, whole.blocks[member].end);
  }
  // Marks where pieces begin and end, then replaces each mark by the number of
  // the new section. One closes at the first end that follows a begin.
  constexpr int32_t kBegins = 1;
  constexpr int32_t kEnds = 2;
  std::vector<int32_t> section(last - first + 1);
  for (int32_t member : members) {
    whole.ForEachPiece(whole.blocks[member], [&](const Piece& piece) {
      section[piece.begin - first] |= kBegins;
      section[piece.end - first] |= kEnds;
    });
  }
  int32_t growing = 0;
  for (int32_t& entry : section) {
    const int32_t closes = growing & (entry / kEnds);
    condensed.sections += closes;
    growing = (growing ^ closes) | (entry & kBegins);
    entry = condensed.sections;
  }

  condensed.blocks.reserve(members.size());
  for (int32_t member : members) {
    Block& block = condensed.blocks.emplace_back(whole.blocks[member]);
    condensed.has_fixed_offsets |= block.fixed();
    condensed.has_hints |= block.hint != kNoOffset;
    if (!block.solid()) {
      block.first_piece = static_cast<int32_t>(condensed.pieces.size());
      whole.ForEachPiece(whole.blocks[member], [&](const Piece& piece) {
        condensed.pieces.push_back({section[piece.begin - first],
                                    section[piece.end - first], piece.low,
                                    piece.high});
      });
    }
    block.begin = section[block.begin - first];
    block.end = section[block.end - first];
  }
  return condensed;
}

std::vector<int32_t> FirstBlocks(const Instance& instance) {
  std::vector<int32_t> first(instance.sections + 1);
  for (const Block& block : instance.blocks) ++first[block.begin + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());
  return first;
}

int64_t Height(const Instance& instance, const Offsets& offsets) {
  int64_t height = 0;
  for (int32_t i = 0; i < instance.count(); ++i) {
    height = std::max(height, offsets[i] + instance.blocks[i].size);
  }
  return height;
}

}  // namespace xla_lite::pack

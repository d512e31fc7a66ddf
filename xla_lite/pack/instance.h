// The packer's own form of a problem. Time is cut into sections, numbered from
// 0, and each item that uses any bytes is a block over a range of them.
#ifndef XLA_LITE_PACK_INSTANCE_H_
#define XLA_LITE_PACK_INSTANCE_H_

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "absl/types/span.h"
#include "xla_lite/pack/pack.h"

namespace xla_lite::pack {

// Above every offset, and small enough to add sizes to.
inline constexpr int64_t kUnbounded = int64_t{1} << 62;

inline constexpr int64_t kNoOffset = -1;

inline int64_t RoundUp(int64_t value, int64_t step) {
  if ((step & (step - 1)) == 0) return (value + step - 1) & -step;
  return (value + step - 1) / step * step;
}

// The bytes [low, high) of a block, in use over the sections [begin, end).
struct Piece {
  int32_t begin;
  int32_t end;
  int64_t low;
  int64_t high;
};

// Written without a branch, which would often be mispredicted.
inline bool LiveTogether(const Piece& a, const Piece& b) {
  return std::max(a.begin, b.begin) < std::min(a.end, b.end);
}

struct Block {
  bool solid() const { return piece_count == 0; }
  bool fixed() const { return fixed_offset != kNoOffset; }
  int64_t lowest_offset() const { return fixed() ? fixed_offset : 0; }

  // From its first section in use to its last.
  int32_t begin = 0;
  int32_t end = 0;
  // Its pieces in Instance::pieces. A solid block, one without gaps, has none.
  int32_t first_piece = 0;
  int32_t piece_count = 0;
  int32_t item = 0;
  // Its length before any sections were merged.
  int32_t duration : 31 = 0;
  bool heap_only : 1 = false;  // The bit fields keep a block at 64 bytes.
  int64_t size = 0;
  int64_t extent = 0;  // The size, rounded up to the instance's granularity.
  int64_t alignment = 1;
  int64_t fixed_offset = kNoOffset;
  int64_t hint = kNoOffset;
};

// The sections [begin, end), in which a reusable allocation is idle.
struct Window {
  int32_t begin;
  int32_t end;
  int32_t allocation;  // An index into Problem::spares.
  int64_t size;
  int64_t room;  // For extents: the padding of the top block may stick out.
};

// One per block.
using Offsets = std::vector<int64_t>;

struct Instance {
  int32_t count() const { return static_cast<int32_t>(blocks.size()); }

  template <typename Visit>
  void ForEachPiece(const Block& block, Visit visit) const {
    if (block.solid()) visit(Piece{block.begin, block.end, 0, block.extent});
    for (int32_t i = 0; i < block.piece_count; ++i) {
      visit(pieces[block.first_piece + i]);
    }
  }

  // Visits each pair of a piece of `a` and one of `b` that are live together.
  template <typename Visit>
  void ForEachConflict(const Block& a, const Block& b, Visit visit) const {
    const Piece whole_a{a.begin, a.end, 0, a.extent};
    const Piece whole_b{b.begin, b.end, 0, b.extent};
    const Piece* of_a = a.solid() ? &whole_a : &pieces[a.first_piece];
    const Piece* of_b = b.solid() ? &whole_b : &pieces[b.first_piece];
    while (true) {
      if (LiveTogether(*of_a, *of_b)) visit(*of_a, *of_b);
      const bool a_ends_first = of_a->end < of_b->end;
      if (a_ends_first ? of_a->end == a.end : of_b->end == b.end) return;
      ++(a_ends_first ? of_a : of_b);
    }
  }

  std::vector<Block> blocks;  // By begin.
  std::vector<Piece> pieces;
  // By size, then by allocation and time. A condensed instance has none.
  std::vector<Window> windows;
  int32_t sections = 0;
  // Divides every extent, piece and fixed offset, so only its multiples need to
  // be tried as offsets.
  int64_t granularity = 1;
  int64_t max_padding = 0;  // No extent exceeds its size by more.
  int64_t min_height = 0;   // No heap-only or unused item can end lower.
  bool has_fixed_offsets = false;
  bool has_hints = false;
  bool has_partial_gaps = false;
  // Whether some multiple of the granularity is misaligned for some block.
  bool has_coarse_alignment = false;
};

// Rejects what pack.h rules out. After this no sum of sizes can overflow.
absl::Status Validate(const Problem& problem, const Options& options);

// The instance of a valid problem.
Instance Preprocess(const Problem& problem);

// The blocks `members` (ascending) of `whole`, with sections merged until each
// is a maximal set of blocks that are live together.
Instance Condense(const Instance& whole, absl::Span<const int32_t> members);

// For each section, and for the end, how many blocks begin before it.
std::vector<int32_t> FirstBlocks(const Instance& instance);

// The bytes in use in each section, by the blocks for which `counts(index)`.
template <typename Counts>
std::vector<int64_t> Loads(const Instance& instance, Counts counts) {
  std::vector<int64_t> loads(instance.sections + 1);
  for (int32_t i = 0; i < instance.count(); ++i) {
    if (!counts(i)) continue;
    instance.ForEachPiece(instance.blocks[i], [&](const Piece& piece) {
      loads[piece.begin] += piece.high - piece.low;
      loads[piece.end] -= piece.high - piece.low;
    });
  }
  loads.pop_back();
  std::partial_sum(loads.begin(), loads.end(), loads.begin());
  return loads;
}

int64_t Height(const Instance& instance, const Offsets& offsets);

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_INSTANCE_H_

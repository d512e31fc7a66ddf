#include "xla_lite/pack/greedy/first_fit.h"

#include <algorithm>
#include <tuple>

namespace xla_lite::pack {
namespace {

constexpr size_t kMaxChunkPieces = 64;

bool Precedes(const Piece& a, const Piece& b) {
  return std::tie(a.low, a.begin) < std::tie(b.low, b.begin);
}

Piece BoundingBox(const Piece& a, const Piece& b) {
  return {std::min(a.begin, b.begin), std::max(a.end, b.end),
          std::min(a.low, b.low), std::max(a.high, b.high)};
}

}  // namespace

Occupancy::Occupancy(const Instance& instance, const Offsets& offsets)
    : instance_(instance) {
  std::vector<std::pair<int64_t, size_t>> placed;
  for (size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] != kNoOffset) placed.emplace_back(offsets[i], i);
  }
  std::ranges::sort(placed);  // Adding at the top is fastest.
  for (const auto& [offset, i] : placed) Add(instance.blocks[i], offset);
}

int64_t Occupancy::FirstFit(const Block& block, int64_t offset,
                            Budget& budget) const {
  int64_t tried = 0;
  do {
    tried = offset;
    instance_.ForEachPiece(block, [&](const Piece& piece) {
      offset = FitPiece(piece, offset, block.alignment, budget);
    });
  } while (!block.solid() && offset != tried);
  return offset;
}

int64_t Occupancy::FitPiece(const Piece& piece, int64_t offset,
                            int64_t alignment, Budget& budget) const {
  int64_t steps = 10;
  for (const Chunk& chunk : chunks_) {
    steps += 2;
    if (chunk.box.low >= offset + piece.high) break;
    if (!LiveTogether(chunk.box, piece) ||
        chunk.box.high <= offset + piece.low) {
      continue;
    }
    steps += 2 * std::ssize(chunk.pieces);
    for (const Piece& other : chunk.pieces) {
      if (other.low >= offset + piece.high) break;
      const int64_t above = RoundUp(other.high - piece.low, alignment);
      offset = std::max(offset, LiveTogether(other, piece) ? above : 0);
    }
  }
  budget.Spend(steps);
  return offset;
}

void Occupancy::Add(const Block& block, int64_t offset) {
  top_ = std::max(top_, offset + block.extent);
  instance_.ForEachPiece(block, [&](const Piece& piece) {
    Insert({piece.begin, piece.end, offset + piece.low, offset + piece.high});
  });
}

void Occupancy::Insert(const Piece& piece) {
  if (chunks_.empty()) chunks_.push_back({piece, {}});
  const auto chunk = std::partition_point(
      chunks_.begin(), chunks_.end() - 1, [&](const Chunk& candidate) {
        return Precedes(candidate.pieces.back(), piece);
      });
  std::vector<Piece>& pieces = chunk->pieces;
  pieces.insert(std::upper_bound(pieces.begin(), pieces.end(), piece, Precedes),
                piece);
  chunk->box = BoundingBox(chunk->box, piece);
  if (pieces.size() < kMaxChunkPieces) return;
  Chunk upper{{}, {pieces.begin() + kMaxChunkPieces / 2, pieces.end()}};
  pieces.resize(kMaxChunkPieces / 2);
  for (Chunk* half : {&*chunk, &upper}) {
    half->box = std::accumulate(half->pieces.begin(), half->pieces.end(),
                                half->pieces[0], BoundingBox);
  }
  chunks_.insert(chunk + 1, std::move(upper));
}

bool PackFirstFit(const Instance& instance, absl::Span<const double> priorities,
                  int64_t to_beat, Offsets& offsets, Budget& budget) {
  constexpr int64_t kStepsToSortAndAdd = 150;
  budget.Spend(kStepsToSortAndAdd * instance.count());
  if (budget.exhausted()) return false;
  Occupancy occupancy(instance, offsets);
  std::vector<std::pair<double, int32_t>> order;
  order.reserve(instance.blocks.size());
  for (int32_t i = 0; i < instance.count(); ++i) {
    if (offsets[i] == kNoOffset) order.emplace_back(-priorities[i], i);
  }
  std::sort(order.begin(), order.end());
  for (const auto& [key, index] : order) {
    const Block& block = instance.blocks[index];
    offsets[index] = occupancy.FirstFit(block, 0, budget);
    if (offsets[index] + block.size >= to_beat || budget.exhausted()) {
      return false;
    }
    occupancy.Add(block, offsets[index]);
  }
  return true;
}

}  // namespace xla_lite::pack

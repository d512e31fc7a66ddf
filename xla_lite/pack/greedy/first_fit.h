// First fit: each block in turn takes the lowest offset that is free.
#ifndef XLA_LITE_PACK_GREEDY_FIRST_FIT_H_
#define XLA_LITE_PACK_GREEDY_FIRST_FIT_H_

#include "xla_lite/pack/budget.h"
#include "xla_lite/pack/instance.h"

namespace xla_lite::pack {

// The blocks placed in one allocation.
class Occupancy {
 public:
  // Holds the blocks that have an offset.
  Occupancy(const Instance& instance, const Offsets& offsets);

  // The lowest offset, not below the aligned `offset`, where `block` is free.
  int64_t FirstFit(const Block& block, int64_t offset, Budget& budget) const;
  void Add(const Block& block, int64_t offset);
  int64_t top() const { return top_; }

 private:
  // Pieces at their offsets, by `low`, and a bounding box that lets a scan skip
  // them all.
  struct Chunk {
    Piece box;
    std::vector<Piece> pieces;
  };

  int64_t FitPiece(const Piece& piece, int64_t offset, int64_t alignment,
                   Budget& budget) const;
  void Insert(const Piece& piece);

  const Instance& instance_;
  std::vector<Chunk> chunks_;
  int64_t top_ = 0;
};

// Like PackOnSkyline, but also uses gaps in lifetimes and every hole between
// blocks. It is slower, so it also returns false when the budget is spent.
bool PackFirstFit(const Instance& instance, absl::Span<const double> priorities,
                  int64_t to_beat, Offsets& offsets, Budget& budget);

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_GREEDY_FIRST_FIT_H_

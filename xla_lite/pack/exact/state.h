// The state of the exact search, which builds a packing from the bottom up.
//
// Each block still to place has a level, the lowest offset left to it. There
// are two decisions about a block at the lowest level:
//
//   Place: it lies at its level, which lifts its neighbors above it.
//   Defer: it rests on a neighbor that reaches into the place it would have
//          had. Were there none, it could sink to that place.
//
// A dead end is explained by a nogood: thresholds such that the blocks still to
// place cannot all lie at or above theirs. Undoing a decision rewrites the
// nogood in terms of the state before it. If nothing needs rewriting, the
// decision was not to blame and its alternative is skipped.
#ifndef XLA_LITE_PACK_EXACT_STATE_H_
#define XLA_LITE_PACK_EXACT_STATE_H_

#include <utility>

#include "xla_lite/pack/exact/conflicts.h"

namespace xla_lite::pack {

// The sections [begin, end) and the blocks [first, last) that begin in them. No
// block still to place crosses either edge.
struct Region {
  int32_t begin;
  int32_t end;
  int32_t first;
  int32_t last;
};

class SearchState {
 public:
  SearchState(const Instance& instance, const Conflicts& conflicts);

  // Starts afresh. Returns false if a block or a section is too high as it is.
  bool Reset(int64_t capacity);

  // These return false at a dead end. `block` is the lowest in `region`.
  bool Place(int32_t block, const Region& region);
  bool Defer(int32_t block, const Region& region);

  // After a dead end, undoes decisions up to the last placement that is to
  // blame, and returns its block, to be deferred next. Returns -1 if there is
  // none: no packing exists.
  int32_t Backjump(Region& region);

  int32_t unplaced() const { return unplaced_; }
  const Offsets& offsets() const { return offset_; }
  // kUnbounded once the block is placed.
  int64_t level(int32_t block) const { return level_[block]; }
  // The top of what is placed in a section.
  int64_t surface(int32_t section) const { return surface_[section]; }
  // The highest level from which the rest of a section's load still fits.
  int64_t limit(int32_t section) const { return ceiling_ - load_[section]; }
  bool filled(int32_t section) const { return load_[section] == 0; }
  // Whether a block still to place is live in both `section` and the one
  // before.
  bool joined(int32_t section) const { return crossing_[section] > 0; }
  int32_t failed_section() const { return failed_section_; }
  int64_t TakeSteps() { return std::exchange(steps_, 0); }

 private:
  static constexpr int64_t kNotDeferred = -1;

  struct Decision {
    int32_t block;
    bool deferred;
    int64_t level;
    Region region;
    // The sizes of the stacks below before the decision.
    size_t trail;
    size_t surfaces;
    size_t saved;
  };

  // A block's state before a placement lifted it or its supports rose.
  struct Change {
    int32_t block;
    bool lifted;
    int64_t level;
    int64_t deferred_at;
  };

  // Thresholds by block. Entry `count + block` says that the nogood also
  // assumes the block's deferral.
  struct Nogood {
    void Require(int32_t entry, int64_t threshold);
    void Clear();

    std::vector<int64_t> thresholds;
    std::vector<int32_t> entries;  // All with a threshold, some repeated.
  };

  int64_t Align(int32_t block, int64_t offset) const {
    if (!instance_.has_coarse_alignment) return offset;
    return RoundUp(offset, instance_.blocks[block].alignment);
  }

  // Visits the unplaced members of the symmetry class of `block`.
  template <typename Visit>
  void ForEachSymmetric(int32_t block, Visit visit) {
    int32_t member = block;
    do {
      if (level_[member] != kUnbounded) visit(member);
      member = conflicts_.NextSymmetric(member);
      ++steps_;
    } while (member != block);
  }

  void Decide(int32_t block, bool deferred, const Region& region);
  void AddLoad(const Block& block, int sign);
  bool Propagate(const Region& region);
  bool RestOnNeighbors(int32_t block, bool& raised);
  bool CheckSection(int32_t section);
  bool CheckTop(int32_t block);

  void UndoSupports(const Decision& decision);
  bool UndoPlacement(const Decision& decision);
  void UndoDeferral(const Decision& decision);
  void SetDeferredAt(int32_t block, int64_t level);

  const Instance& instance_;
  const Conflicts& conflicts_;
  int64_t ceiling_ = 0;  // No extent ends above it.
  int32_t unplaced_ = 0;
  int32_t failed_section_ = 0;
  int64_t steps_ = 0;

  // By block.
  std::vector<int64_t> level_;
  std::vector<int64_t> highest_;  // The highest offset within the capacity.
  std::vector<int64_t> deferred_at_;
  std::vector<int32_t> support_;  // The lowest one, when last looked for.
  Offsets offset_;

  // By section.
  std::vector<int64_t> load_;  // Still to place.
  std::vector<int64_t> surface_;
  std::vector<int32_t> crossing_;  // Unplaced blocks that cross its start.
  std::vector<int32_t> lowest_;    // The lowest occupant, when last looked for.

  std::vector<int32_t> deferred_;  // The blocks with a deferred_at_.
  std::vector<Decision> decisions_;
  std::vector<Change> trail_;
  std::vector<int64_t> old_surfaces_;
  Nogood nogood_;
  // For each deferral, the nogood that refuted the placement.
  std::vector<std::pair<int32_t, int64_t>> saved_;
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_EXACT_STATE_H_

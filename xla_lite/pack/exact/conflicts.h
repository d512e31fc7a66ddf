// Which blocks of a condensed instance must be kept apart, and how far.
#ifndef XLA_LITE_PACK_EXACT_CONFLICTS_H_
#define XLA_LITE_PACK_EXACT_CONFLICTS_H_

#include "xla_lite/base/groups.h"
#include "xla_lite/pack/instance.h"

namespace xla_lite::pack {

class Conflicts {
 public:
  // An upper bound on the entries of the lists below, found without them.
  static int64_t CountEntries(const Instance& instance);

  explicit Conflicts(const Instance& instance);

  // The blocks that are live together with `block`.
  absl::Span<const int32_t> Neighbors(int32_t block) const {
    return neighbors_[Key(block)];
  }

  absl::Span<const int32_t> Occupants(int32_t section) const {
    return occupants_[Key(section)];
  }

  // The next in the cyclic list of a symmetry class: blocks that can trade
  // places in any packing. The search tries only one order of them.
  int32_t NextSymmetric(int32_t block) const { return next_symmetric_[block]; }

  // The least difference of offsets that puts all of `upper` above `lower`.
  int64_t Clearance(int32_t lower, int32_t upper) const {
    return instance_.has_partial_gaps ? ClearanceOfPieces(lower, upper)
                                      : extents_[lower];
  }

 private:
  using Key = DenseId<Conflicts>;

  int64_t ClearanceOfPieces(int32_t lower, int32_t upper) const;
  void LinkSymmetryClasses();

  const Instance& instance_;
  Groups<Key, int32_t> neighbors_;
  Groups<Key, int32_t> occupants_;
  std::vector<int32_t> next_symmetric_;
  std::vector<int64_t> extents_;
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_EXACT_CONFLICTS_H_

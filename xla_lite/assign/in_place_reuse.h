#ifndef XLA_LITE_ASSIGN_IN_PLACE_REUSE_H_
#define XLA_LITE_ASSIGN_IN_PLACE_REUSE_H_

#include <vector>

#include "xla_lite/assign/lifetimes.h"

namespace xla_lite {

// A chance for a result to be written over an operand that dies making it.
struct InPlaceReuse {
  BufferId from;
  BufferId to;
  Slot slot = kNoSlot;
  bool is_safe = true;  // If not, it only lowers the floor.
};

// Every such chance, in timeline order.
std::vector<InPlaceReuse> FindInPlaceReuses(const Analysis& analysis,
                                            const Target& target,
                                            const Buffers& buffers,
                                            const Lifetimes& lifetimes);

// Takes the reuses that fit together. Each buffer then lies at the address of
// its *representative*, whose entry in `lifetimes` grows to cover all that it
// represents. An output always represents itself.
IdVector<BufferId, BufferId> Coalesce(absl::Span<const InPlaceReuse> reuses,
                                      const Buffers& buffers,
                                      Lifetimes& lifetimes);

}  // namespace xla_lite

#endif  // XLA_LITE_ASSIGN_IN_PLACE_REUSE_H_

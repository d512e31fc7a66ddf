#ifndef XLA_LITE_PASSES_COPY_INSERTION_INSERT_COPIES_H_
#define XLA_LITE_PASSES_COPY_INSERTION_INSERT_COPIES_H_

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "xla_lite/ir/rewriter.h"

namespace xla_lite {

// A node of some shape that must move to memory of its own: an array is copied,
// a tuple gets a new table.
struct Copy {
  int32_t node = 0;
  // Whether another copy of the same tuple writes where this one reads, so that
  // it has to go through a temporary.
  bool is_staged = false;
};

// A fused update that gets an operand of its own, since another update of the
// same fusion writes to the one that it has.
struct Unshare {
  InstructionId fusion;
  Use fused;  // The update's use of the array, perhaps through bitcasts.
};

struct Copies {
  // Made just before the instruction, for one operand number.
  std::map<std::pair<InstructionId, int>, std::vector<Copy>> of_operands;
  // Made last in the computation.
  std::map<ComputationId, std::vector<Copy>> of_roots;
  std::vector<Unshare> of_fused_operands;
};

// Returns how many arrays it copied.
int64_t InsertCopies(const Module& module, const Copies& copies,
                     Rewriter& rewriter);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_COPY_INSERTION_INSERT_COPIES_H_

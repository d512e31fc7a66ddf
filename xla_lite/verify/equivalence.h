// Checks that a rewritten module means the same, without trusting the rewriter.
//
// Two instructions get the same number if they do the same to operands of the
// same numbers, so a repeat gets the number of what it repeats. Two modules are
// equivalent if their roots get the same number, they donate alike, and they
// run the same impure instructions, each exactly once. Side effects and
// collectives must also keep their order.
//
// Attributes are compared as they are encoded, so both modules must descend
// from one input. Whether memory is overwritten too early is Verify()'s matter.
#ifndef XLA_LITE_VERIFY_EQUIVALENCE_H_
#define XLA_LITE_VERIFY_EQUIVALENCE_H_

#include "absl/status/status.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

// A difference is FailedPrecondition, naming the first place where it shows.
// Both modules must be valid. One without a schedule runs in its file's order.
absl::Status CheckSameValues(const Module& before, const Module& after);

}  // namespace xla_lite

#endif  // XLA_LITE_VERIFY_EQUIVALENCE_H_

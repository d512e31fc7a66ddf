#ifndef XLA_LITE_PASSES_COPY_INSERTION_MISSING_COPIES_H_
#define XLA_LITE_PASSES_COPY_INSERTION_MISSING_COPIES_H_

#include "xla_lite/analysis/analysis.h"
#include "xla_lite/assign/target.h"
#include "xla_lite/passes/copy_insertion/insert_copies.h"

namespace xla_lite {

// The copies that make every forced alias safe in the analysed order: values at
// one address never coexist, constants and parameters that were not donated are
// never written, and every output has memory of its own.
// Fails if no copy can help.
absl::StatusOr<Copies> FindMissingCopies(const Analysis& analysis,
                                         const Target& target);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_COPY_INSERTION_MISSING_COPIES_H_

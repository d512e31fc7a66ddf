// Which instructions give the same results, and nothing else, each time they
// run.
#ifndef XLA_LITE_PASSES_RECOMPUTE_PURITY_H_
#define XLA_LITE_PASSES_RECOMPUTE_PURITY_H_

#include "xla_lite/ir/module.h"

namespace xla_lite::recompute {

bool IsPure(const Module& module, InstructionId id);

}  // namespace xla_lite::recompute

#endif  // XLA_LITE_PASSES_RECOMPUTE_PURITY_H_

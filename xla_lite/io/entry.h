// What a module's header says about its parameters and results, and XLA writes
// into the code only as it compiles.
#ifndef XLA_LITE_IO_ENTRY_H_
#define XLA_LITE_IO_ENTRY_H_

#include "absl/status/status.h"
#include "xla_lite/ir/assignment.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

// Whether the entry layout is other than the shapes of the parameters and root.
bool EntryLayoutDiffers(const Module& module);

// Gives parameters, and the instructions that write results, the memory spaces
// and tiles that only `entry_layout` names. Nothing changes against `plan`,
// unless that is null.
absl::Status ApplyEntryLayout(Module& module, const Assignment* plan);

// Aliases each donor with a free output of its size and memory space, and
// leaves the others in `donors`. The module must not be waiting for
// partitioning, which changes the sizes.
void PairDonors(Module& module);

// Fails if a donor names no part of an entry parameter.
absl::Status CheckDonors(const Module& module);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_ENTRY_H_

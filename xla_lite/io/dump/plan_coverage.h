#ifndef XLA_LITE_IO_DUMP_PLAN_COVERAGE_H_
#define XLA_LITE_IO_DUMP_PLAN_COVERAGE_H_

#include "absl/status/status.h"
#include "xla_lite/ir/assignment.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

// Fails unless the plan places all that the module's steps write. Nothing marks
// the end of a -buffer-assignment.txt, but XLA leaves no such value out, so a
// missing one shows that the file was cut.
absl::Status CheckPlanCovers(const Module& module, const Assignment& plan);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_DUMP_PLAN_COVERAGE_H_

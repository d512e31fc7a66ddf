// From what a report prints back to the arrays that it means.
#ifndef XLA_LITE_REPORT_RENDER_LABELS_H_
#define XLA_LITE_REPORT_RENDER_LABELS_H_

#include <vector>

#include "xla_lite/report/model/buffer_table.h"

namespace xla_lite {

// The values that reports list under `label`: a source line, an argument, a
// scope, a role, a shape or a shortened name. "..." stands for any text, and
// in a scope "_*" for any number.
std::vector<ValueId> ValuesLabelled(const Plan& plan, const BufferTable& table,
                                    absl::string_view label);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_LABELS_H_

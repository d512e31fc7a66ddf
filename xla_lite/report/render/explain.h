#ifndef XLA_LITE_REPORT_RENDER_EXPLAIN_H_
#define XLA_LITE_REPORT_RENDER_EXPLAIN_H_

#include <string>

#include "xla_lite/plan/plan.h"
#include "xla_lite/report/model/buffer_table.h"

namespace xla_lite {

// The life of each value that `name` stands for: where it is born, what keeps
// it alive, where it lies and what it shares with.
absl::StatusOr<std::string> Explain(const Plan& plan, absl::string_view name);

// `name` is an instruction's, with or without "%" and an index such as "{1}",
// or else an op name or whatever ValuesLabelled takes. Largest first. The
// error suggests near names.
absl::StatusOr<std::vector<ValueId>> FindValues(const Plan& plan,
                                                const BufferTable& table,
                                                absl::string_view name);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_EXPLAIN_H_

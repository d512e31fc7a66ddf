// A report's figures, read from plans that the caller has made.
#ifndef XLA_LITE_REPORT_MODEL_DESCRIBE_H_
#define XLA_LITE_REPORT_MODEL_DESCRIBE_H_

#include <string>
#include <vector>

#include "xla_lite/report/model/buffer_table.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/report.h"

namespace xla_lite {

// All but the breakdown and the findings. `table` is of the judged plan.
Report DescribePlans(const Program& program, const Plans& plans,
                     const BufferTable& table, const ReportOptions& options);

// `order_floor` is our floor in the order of the judged plan, and `best_temp`
// our temp in the best order tried.
Breakdown BreakDown(const Report& report, int64_t order_floor,
                    int64_t best_temp);

// What limits the figures of a plan, in sentences.
std::vector<std::string> NotesOn(const Program& program, const Plan& plan);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_DESCRIBE_H_

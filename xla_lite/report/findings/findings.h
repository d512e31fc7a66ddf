// What a user could change, found in the plan that is judged.
#ifndef XLA_LITE_REPORT_FINDINGS_FINDINGS_H_
#define XLA_LITE_REPORT_FINDINGS_FINDINGS_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "xla_lite/report/model/buffer_table.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/report.h"
#include "xla_lite/report/model/trials.h"

namespace xla_lite {

std::vector<Finding> FindCopies(const Plan& plan);

// `saving_of` gives the fall in device memory under more donations.
std::vector<Finding> FindDonations(
    const BufferTable& table,
    absl::FunctionRef<int64_t(std::vector<Alias>)> saving_of);

// These read the report's breakdown and peaks.
std::vector<Finding> FindOrder(const Program& program, const OrderTrial& trial,
                               const ReportOptions& options,
                               const Report& report);
std::vector<Finding> FindPacking(const BufferTable& table,
                                 const Report& report);
std::vector<Finding> FindPadding(const Plan& plan, const Report& report);

std::vector<Finding> FindSplats(const Plan& plan);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_FINDINGS_FINDINGS_H_

// What a user could change, found in the plan that is judged.
#ifndef XLA_LITE_REPORT_FINDINGS_FINDINGS_H_
#define XLA_LITE_REPORT_FINDINGS_FINDINGS_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/report.h"

namespace xla_lite {

// The least that is worth a finding: 1% of device memory, from 4 KiB up to 1
// MiB.
inline int64_t LargeSize(const Plan& plan) {
  return std::clamp<int64_t>(plan.device_bytes() / 100, 4 << 10, 1 << 20);
}

std::vector<Finding> FindCopies(const Plan& plan);

// Plans again under `trial`, which keeps the order of `plan`, to learn what
// donating saves. `baseline` is our device bytes in that order, if known.
std::vector<Finding> FindDonations(const Plan& plan, const Options& trial,
                                   std::optional<int64_t> baseline);

// These two read the report's breakdown and peaks. `quick` is our plan after
// ReorderQuickly(), if that was made. A better order that FindOrder() comes
// across enters the breakdown.
std::vector<Finding> FindOrder(const Program& program, const Plans& plans,
                               const Plan* quick, const ReportOptions& options,
                               Report& report);
std::vector<Finding> FindPadding(const Plan& plan, const Report& report);

std::vector<Finding> FindSplats(const Plan& plan);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_FINDINGS_FINDINGS_H_

// Our plan and the stored one, side by side.
#ifndef XLA_LITE_REPORT_MODEL_PLANS_H_
#define XLA_LITE_REPORT_MODEL_PLANS_H_

#include <cstdint>
#include <optional>
#include <string>

#include <algorithm>
#include "xla_lite/report/model/report.h"

namespace xla_lite {

enum class PlanChoice : uint8_t {
  kWhatWillRun,  // The stored plan if there is one, else ours.
  kStored,
  kOurs,
};

struct ReportOptions {
  Options plan;
  PlanChoice judge = PlanChoice::kWhatWillRun;
  // Findings and the breakdown take more plans to make.
  bool has_findings = true;
  bool has_cost = false;    // Fills Report::cost.
  bool lists_fixed = true;  // Fills Report::fixed, which JSON and diffs need.
  // Fills Report::allocations and Report::arrays, which the page needs.
  bool lists_arrays = false;
  // PassOptions::loses_donations, if the JAX that compiled the module is known.
  std::optional<bool> pass_loses_donations;
  // The time that reading took. Giving it asks for timings.
  std::optional<double> read_seconds;
};

struct Plans {
  const Plan& judged() const { return judges_stored ? *stored : ours; }

  Plan ours;
  std::optional<Plan> stored;  // None if the program has none, or it is unsafe.
  std::string unsafe;          // Why, in the latter case.
  bool judges_stored = false;
};

absl::StatusOr<Plans> MakePlans(const Program& program,
                                const ReportOptions& options = {});

// Only the plan that the options judge. An unsafe one is FailedPrecondition.
absl::StatusOr<Plan> MakeJudgedPlan(const Program& program,
                                    const ReportOptions& options = {});

absl::Status RequireStoredPlan(const Program& program);
Author StoredAuthor(const Program& program);
bool JudgesStoredPlan(const Program& program, const ReportOptions& options);

int64_t DeviceTemp(const Plan& plan);

// The least that is worth a finding: 1% of device memory, from 4 KiB up to 1
// MiB.
inline int64_t LargeSize(int64_t device_bytes) {
  return std::clamp<int64_t>(device_bytes / 100, 4 << 10, 1 << 20);
}
inline int64_t LargeSize(const Plan& plan) {
  return LargeSize(plan.device_bytes());
}

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_PLANS_H_

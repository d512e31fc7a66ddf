#include "xla_lite/report/findings.h"
#include "xla_lite/report/format.h"
#include "xla_lite/report/plans.h"

namespace xla_lite {

std::vector<Finding> FindOrder(const Plan& plan, const Report& report) {
  if (!report.breakdown || report.breakdown->order < LargeSize(plan)) return {};
  Finding finding;
  finding.kind = FindingKind::kOrder;
  finding.bytes = report.breakdown->order;
  finding.is_saving = true;
  finding.message = absl::StrCat("The order of instructions costs ",
                                 FormatBytes(finding.bytes), " of the ",
                                 FormatBytes(DeviceTemp(plan)), " of temp.");
  finding.advice = absl::StrCat(
      plan.backend() == Backend::kTpu
          ? "--schedule=minimize with --output writes a better order."
          : "Compile under xla_lite.jax.minimize_memory() for a better order.",
      report.floor.any_order
          ? ""
          : " A search with --schedule=minimize may find more.");
  finding.instruction = report.spaces[0].peak_instruction;
  finding.site = report.spaces[0].peak_site;
  return {finding};
}

}  // namespace xla_lite

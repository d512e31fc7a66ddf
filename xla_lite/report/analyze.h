// From a program to a report:
//
//   model/plans     our plan, and the one stored in the file
//   model/trials    more plans, to measure what a change would save
//   model/          the report as plain data, read from those plans
//   findings/       what to change
//   render/, diff/  text, JSON and the page, from the plain data
#ifndef XLA_LITE_REPORT_ANALYZE_H_
#define XLA_LITE_REPORT_ANALYZE_H_

#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/report.h"

namespace xla_lite {

// Describes `plans`. Unless `options.has_findings` is off, it also runs the
// trial plans of model/trials.h, and lists the findings.
Report TryAndReport(const Program& program, const Plans& plans,
                    const ReportOptions& options);

// MakePlans(), then TryAndReport().
absl::StatusOr<Report> PlanAndReport(const Program& program,
                                     const ReportOptions& options = {});

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_ANALYZE_H_

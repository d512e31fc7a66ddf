// From a program to a report.
#ifndef XLA_LITE_REPORT_MODEL_MAKE_REPORT_H_
#define XLA_LITE_REPORT_MODEL_MAKE_REPORT_H_

#include <string>
#include <vector>

#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/report.h"

namespace xla_lite {

absl::StatusOr<Report> MakeReport(const Program& program,
                                  const ReportOptions& options = {});

// For a caller that needs the plans as well.
Report MakeReport(const Program& program, const Plans& plans,
                  const ReportOptions& options);

// What limits the figures of a plan, in sentences.
std::vector<std::string> NotesOn(const Program& program, const Plan& plan);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_MAKE_REPORT_H_

#include "tools/commands.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/output_file.h"
#include "xla_lite/io/write/plan_writer.h"
#include "xla_lite/report/fit/fit_report.h"

namespace xla_lite::tools {
namespace {

absl::Status WriteFiles(const FitFlags& flags, const Program& program,
                        const Fit& fit, const FitOptions& options) {
  if (!flags.output.empty()) {
    XLA_LITE_ASSIGN_OR_RETURN(const std::string proto,
                              SerializePlan(program, fit.plan));
    XLA_LITE_RETURN_IF_ERROR(ReplaceFile(flags.output, proto));
  }
  if (flags.html.empty()) return absl::OkStatus();
  return ReplaceFile(flags.html, FittedHtml(program, fit, options));
}

}  // namespace

absl::StatusOr<Exit> RunFit(const FitFlags& flags, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(const ReportOptions parsed,
                            flags.ToOptionsWithProgress(console));
  const std::optional<int64_t>& budget = parsed.plan.budget;
  if (!budget && !(flags.output.empty() && flags.html.empty())) {
    return Invalid(flags.output.empty() ? "--html" : "--output",
                   " needs --budget, to say which fit to write");
  }
  XLA_LITE_ASSIGN_OR_RETURN(const std::string file, flags.OneFile(flags.input));
  XLA_LITE_RETURN_IF_ERROR(CheckOutputs(
      flags.input, {{"--html", flags.html}, {"--output", flags.output}}));
  XLA_LITE_ASSIGN_OR_RETURN(const Program program, LoadProgram(file));
  const FitOptions options = FitOptionsOf(parsed.plan);

  if (!budget) {
    const absl::StatusOr<TradeOff> curve = ReportTradeOff(program, options);
    XLA_LITE_RETURN_IF_ERROR(WithContext(curve.status(), NameOfFile(file)));
    console.ShowProgress(1);
    console.out << (flags.json ? ToJson(*curve) : ToText(*curve));
    return Exit::kDone;
  }
  const absl::StatusOr<FitReport> report =
      FitAndReport(program, *budget, options);
  XLA_LITE_RETURN_IF_ERROR(WithContext(report.status(), NameOfFile(file)));
  console.ShowProgress(1);
  XLA_LITE_RETURN_IF_ERROR(WriteFiles(flags, program, report->fit, options));
  console.out << (flags.json ? ToJson(*report) : ToText(*report));
  return report->fit.fits() ? Exit::kDone : Exit::kCheckFailed;
}

}  // namespace xla_lite::tools

#include "absl/algorithm/container.h"
#include "tools/commands.h"
#include "xla_lite/io/output_file.h"
#include "xla_lite/io/write/plan_writer.h"
#include "xla_lite/report/analyze.h"
#include "xla_lite/report/dump_summary.h"
#include "xla_lite/report/render/html.h"
#include "xla_lite/report/render/json.h"
#include "xla_lite/report/render/text.h"

namespace xla_lite::tools {
namespace {

absl::StatusOr<Exit> AnalyzeFolder(const AnalyzeFlags& flags,
                                   const ReportOptions& options,
                                   Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(const auto files, flags.Files(flags.input));
  const DumpSummary summary = MakeDumpSummary(files, options);
  console.ShowProgress(1);
  console.out << (flags.json ? ToJson(summary) : ToText(summary));
  for (const std::string& error : summary.errors) console.Warn(error);
  if (!summary.errors.empty()) {
    return Invalid(summary.errors.size(), " of ", files.size(),
                   " modules could not be analyzed");
  }
  return absl::c_all_of(summary.reports, std::mem_fn(&Report::passes))
             ? Exit::kDone
             : Exit::kCheckFailed;
}

absl::Status WriteFiles(const AnalyzeFlags& flags, const Program& program,
                        const Plan& ours, const Report& report) {
  if (!flags.output.empty()) {
    XLA_LITE_ASSIGN_OR_RETURN(const std::string proto,
                              SerializePlan(program, ours));
    XLA_LITE_RETURN_IF_ERROR(ReplaceFile(flags.output, proto));
  }
  if (flags.html.empty()) return absl::OkStatus();
  return ReplaceFile(flags.html, ToHtml(report));
}

absl::StatusOr<Exit> AnalyzeFile(const AnalyzeFlags& flags,
                                 ReportOptions options, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(const std::string file, flags.OneFile(flags.input));
  XLA_LITE_RETURN_IF_ERROR(CheckOutputs(
      flags.input, {{"--html", flags.html}, {"--output", flags.output}}));
  XLA_LITE_ASSIGN_OR_RETURN(const Program program,
                            LoadForReport(file, options));
  const absl::StatusOr<Plans> plans = MakePlans(program, options);
  XLA_LITE_RETURN_IF_ERROR(WithContext(plans.status(), NameOfFile(file)));
  Report report = TryAndReport(program, *plans, options);
  console.ShowProgress(1);
  XLA_LITE_RETURN_IF_ERROR(WriteFiles(flags, program, plans->ours, report));

  // The page alone may have needed them.
  if (!flags.text.shows_allocations) report.allocations.clear();
  console.out << (flags.json ? ToJson(report) : ToText(report, flags.text));
  return report.passes() ? Exit::kDone : Exit::kCheckFailed;
}

}  // namespace

absl::StatusOr<Exit> RunAnalyze(const AnalyzeFlags& flags, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(ReportOptions options,
                            flags.ToOptionsWithProgress(console));
  options.has_cost = flags.cost;
  if (flags.timings) options.read_seconds = 0;
  options.lists_fixed = flags.json;
  options.lists_arrays = flags.text.shows_allocations || !flags.html.empty();
  const bool needs_one_module = options.lists_arrays || !flags.output.empty();
  return flags.IsWholeFolder(flags.input) && !needs_one_module
             ? AnalyzeFolder(flags, options, console)
             : AnalyzeFile(flags, options, console);
}

}  // namespace xla_lite::tools

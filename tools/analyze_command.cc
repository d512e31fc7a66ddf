#include <memory>

#include "absl/algorithm/container.h"
#include "tools/commands.h"
#include "tools/plan_flags.h"
#include "xla_lite/io/output_file.h"
#include "xla_lite/io/write/plan_writer.h"
#include "xla_lite/report/model/dump_summary.h"
#include "xla_lite/report/model/make_report.h"
#include "xla_lite/report/render/html.h"
#include "xla_lite/report/render/json.h"
#include "xla_lite/report/render/text.h"

namespace xla_lite::tools {
namespace {

struct AnalyzeFlags : PlanFlags {
  Path input;
  bool json = false;
  Path html;
  Path output;
  std::string budget;
  bool timings = false;
  TextOptions text;
};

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
  if (!flags.output.text.empty()) {
    XLA_LITE_ASSIGN_OR_RETURN(const std::string proto,
                              SerializePlan(program, ours));
    XLA_LITE_RETURN_IF_ERROR(ReplaceFile(flags.output.text, proto));
  }
  if (flags.html.text.empty()) return absl::OkStatus();
  return ReplaceFile(flags.html.text, ToHtml(report));
}

absl::StatusOr<Exit> AnalyzeFile(const AnalyzeFlags& flags,
                                 ReportOptions options, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(const std::string file, flags.OneFile(flags.input));
  XLA_LITE_RETURN_IF_ERROR(CheckOutputs(
      flags.input.text,
      {{"--html", flags.html.text}, {"--output", flags.output.text}}));
  XLA_LITE_ASSIGN_OR_RETURN(const Program program,
                            LoadForReport(file, options));
  const absl::StatusOr<Plans> plans = MakePlans(program, options);
  XLA_LITE_RETURN_IF_ERROR(WithContext(plans.status(), NameOfFile(file)));
  Report report = MakeReport(program, *plans, options);
  console.ShowProgress(1);
  XLA_LITE_RETURN_IF_ERROR(WriteFiles(flags, program, plans->ours, report));

  // The page alone may have needed them.
  if (!flags.text.shows_allocations) report.allocations.clear();
  console.out << (flags.json ? ToJson(report) : ToText(report, flags.text));
  return report.passes() ? Exit::kDone : Exit::kCheckFailed;
}

absl::StatusOr<Exit> Analyze(const AnalyzeFlags& flags, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(ReportOptions options, flags.ToOptions(console));
  if (!flags.budget.empty()) {
    const absl::StatusOr<int64_t> budget = ParseBytes(flags.budget);
    XLA_LITE_RETURN_IF_ERROR(WithContext(budget.status(), "--budget"));
    options.plan.budget = *budget;
  }
  if (flags.timings) options.read_seconds = 0;
  options.lists_arrays =
      flags.text.shows_allocations || !flags.html.text.empty();
  const bool needs_one_module =
      options.lists_arrays || !flags.output.text.empty();
  return flags.IsWholeFolder(flags.input) && !needs_one_module
             ? AnalyzeFolder(flags, options, console)
             : AnalyzeFile(flags, options, console);
}

}  // namespace

Command AnalyzeCommand() {
  const auto flags = std::make_shared<AnalyzeFlags>();
  Command command = {
      "analyze",
      "Plan, verify and report: what is largest, and what to change",
      "xla-lite analyze dump\n"
      "xla-lite analyze dump --module jit_step --html report.html\n"
      "xla-lite analyze step.hlo.pb --budget 16GiB\n"
      "xla-lite analyze step.hlo.pb --schedule=minimize --output plan.hlo.pb",
      {InputArgument(flags->input),
       {"--json", &flags->json, "Print the report as JSON"},
       {"--html", &flags->html, "Write a page that works offline", "FILE"},
       {"--output", &flags->output,
        "Write an HloProto with our schedule and assignment", "FILE"},
       {"--budget", &flags->budget,
        "Exit 1 if the plan needs more device memory, such as 16GiB", "SIZE"},
       {"--top", &flags->text.top, "Show N findings, and longer lists", "N"},
       {"--stacks", &flags->text.shows_stacks,
        "Show the stack trace of each source line"},
       {"--allocations", &flags->text.shows_allocations,
        "List every allocation and slice"},
       {"--timings", &flags->timings, "Show the time that each stage took"}},
      [flags](Console& console) { return Analyze(*flags, console); }};
  flags->DeclarePlanning(command);
  return command;
}

}  // namespace xla_lite::tools

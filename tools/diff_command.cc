#include <memory>

#include "tools/commands.h"
#include "tools/plan_flags.h"
#include "xla_lite/report/diff/diff.h"
#include "xla_lite/report/model/dump_summary.h"
#include "xla_lite/report/render/json.h"

namespace xla_lite::tools {
namespace {

struct DiffFlags : PlanFlags {
  Path before;
  Path after;
  bool json = false;
  std::string fail_above;
  int top = 8;
};

absl::StatusOr<DumpSummary> ReadSide(const DiffFlags& flags, const Path& input,
                                     const ReportOptions& options) {
  XLA_LITE_ASSIGN_OR_RETURN(DumpSummary summary,
                            LoadDumpSummary(input.text, flags.module, options));
  // A gate must not pass because a module could not be read.
  if (!summary.errors.empty()) return Invalid(summary.errors[0]);
  for (const Report& report : summary.reports) {
    if (!report.unsafe.empty()) {
      return absl::FailedPreconditionError(absl::StrCat(
          report.file, ": the stored plan is unsafe: ", report.unsafe));
    }
  }
  return summary;
}

absl::StatusOr<Exit> RunDiff(const DiffFlags& flags, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(ReportOptions options, flags.ToOptions(console));
  options.has_findings = false;
  std::optional<Tolerance> tolerance;
  if (!flags.fail_above.empty()) {
    const absl::StatusOr<Tolerance> parsed = Tolerance::Parse(flags.fail_above);
    XLA_LITE_RETURN_IF_ERROR(WithContext(parsed.status(), "--fail-above"));
    tolerance = *parsed;
  }
  XLA_LITE_ASSIGN_OR_RETURN(const DumpSummary before,
                            ReadSide(flags, flags.before, options));
  XLA_LITE_ASSIGN_OR_RETURN(const DumpSummary after,
                            ReadSide(flags, flags.after, options));
  console.ShowProgress(1);
  const Diff diff = Compare(before, after, tolerance);
  console.out << (flags.json ? ToJson(diff) : ToText(diff, flags.top));
  return diff.has_regressed() ? Exit::kCheckFailed : Exit::kDone;
}

}  // namespace

Command DiffCommand() {
  const auto flags = std::make_shared<DiffFlags>();
  Command command = {
      "diff",
      "Show what changed in memory, and where in the source",
      "xla-lite diff old.hlo.pb new.hlo.pb\n"
      "xla-lite analyze dump --json > baseline.json\n"
      "xla-lite diff baseline.json dump --fail-above 5%",
      {{"OLD", &flags->before,
        "A module, a dump folder or a saved JSON report"},
       {"NEW", &flags->after, "Likewise"},
       {"--json", &flags->json, "Print the changes as JSON"},
       {"--fail-above", &flags->fail_above,
        "Exit 1 if device memory grew by more, such as 5% or 100MiB, or a "
        "module is gone",
        "LIMIT"},
       {"--top", &flags->top, "Show N changes of each kind", "N"}},
      [flags](Console& console) { return RunDiff(*flags, console); }};
  flags->DeclarePlanning(command);
  return command;
}

}  // namespace xla_lite::tools

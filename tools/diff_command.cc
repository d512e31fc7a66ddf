#include "tools/commands.h"
#include "xla_lite/report/diff/diff.h"
#include "xla_lite/report/dump_summary.h"
#include "xla_lite/report/render/json.h"

namespace xla_lite::tools {
namespace {

absl::StatusOr<DumpSummary> ReadSide(const DiffFlags& flags,
                                     const std::string& input,
                                     const ReportOptions& options) {
  XLA_LITE_ASSIGN_OR_RETURN(DumpSummary summary,
                            LoadDumpSummary(input, flags.module, options));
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

}  // namespace

absl::StatusOr<Exit> RunDiff(const DiffFlags& flags, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(ReportOptions options,
                            flags.ToOptionsWithProgress(console));
  options.has_findings = false;
  std::optional<Tolerance> tolerance;
  if (!flags.fail_above.empty()) {
    const absl::StatusOr<Tolerance> parsed = Tolerance::Parse(flags.fail_above);
    XLA_LITE_RETURN_IF_ERROR(WithContext(parsed.status(), "--fail-above"));
    tolerance = *parsed;
  }
  XLA_LITE_ASSIGN_OR_RETURN(const DumpSummary before,
                            ReadSide(flags, flags.input, options));
  XLA_LITE_ASSIGN_OR_RETURN(const DumpSummary after,
                            ReadSide(flags, flags.new_input, options));
  console.ShowProgress(1);
  const Diff diff = Compare(before, after, tolerance);
  console.out << (flags.json ? ToJson(diff) : ToText(diff, flags.top));
  return diff.has_regressed() ? Exit::kCheckFailed : Exit::kDone;
}

}  // namespace xla_lite::tools

#include "tools/commands.h"
#include "xla_lite/io/load.h"
#include "xla_lite/report/render/verdict.h"

namespace xla_lite::tools {
namespace {

absl::StatusOr<Exit> VerifyFile(const std::string& file, const Target& target,
                                Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(const Program program, LoadProgram(file));
  const absl::StatusOr<VerdictText> verdict = JudgeStoredPlan(program, target);
  XLA_LITE_RETURN_IF_ERROR(WithContext(verdict.status(), NameOfFile(file)));
  console.out << verdict->text;
  return verdict->is_safe ? Exit::kDone : Exit::kCheckFailed;
}

}  // namespace

absl::StatusOr<Exit> RunVerify(const PlanFlags& flags, Console& console) {
  XLA_LITE_ASSIGN_OR_RETURN(const ReportOptions options,
                            flags.ToOptionsWithProgress(console));
  XLA_LITE_ASSIGN_OR_RETURN(const auto files, flags.Files(flags.input));
  Exit worst = Exit::kDone;
  int bad_files = 0;
  for (const std::string& file : files) {
    absl::StatusOr<Exit> exit = VerifyFile(file, options.plan.target, console);
    if (files.size() == 1) return exit;
    if (exit.ok()) {
      worst = std::max(worst, *exit);
    } else {
      console.Warn(exit.status().message());
      ++bad_files;
    }
  }
  if (bad_files == 0) return worst;
  return Invalid(bad_files, " of ", files.size(),
                 " modules could not be verified");
}

}  // namespace xla_lite::tools

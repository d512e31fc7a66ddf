#include "xla_lite/report/request.h"

#include <bit>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/dump/dump_folder.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/report/dump_summary.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

constexpr int kMaxThreads = 1024;

absl::Status CheckWord(const std::string& name, const std::string& word,
                       absl::Span<const absl::string_view> choices) {
  if (word.empty() || absl::c_linear_search(choices, word)) {
    return absl::OkStatus();
  }
  return Invalid(name, " must be one of ", absl::StrJoin(choices, ", "),
                 ", not ", word);
}

absl::Status Check(const Request& request) {
  const std::string& prefix = request.name_prefix;
  XLA_LITE_RETURN_IF_ERROR(
      CheckWord(prefix + "backend", request.backend, kBackendChoices));
  XLA_LITE_RETURN_IF_ERROR(
      CheckWord(prefix + "plan", request.plan, kPlanChoices));
  XLA_LITE_RETURN_IF_ERROR(
      CheckWord(prefix + "schedule", request.schedule, kScheduleChoices));
  if (request.effort < 1 || request.effort > kMaxEffort) {
    return Invalid(prefix, "effort must be from 1 to ", kMaxEffort);
  }
  if (request.threads > kMaxThreads) {
    return Invalid(prefix, "threads must be at most ", kMaxThreads);
  }
  const int64_t alignment = request.alignment.value_or(1);
  if (alignment < 1 || alignment > kMaxAlignment ||
      !std::has_single_bit(static_cast<uint64_t>(alignment))) {
    return Invalid(prefix, "alignment must be a power of two up to ",
                   kMaxAlignment);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ReportOptions> Request::ToOptions() const {
  XLA_LITE_RETURN_IF_ERROR(Check(*this));
  ReportOptions options;
  if (alignment) {
    options.plan.target.alignment = [bytes = *alignment](Color) {
      return bytes;
    };
  }
  options.plan.target.backend =
      BackendFromName(backend).value_or(Backend::kUnknown);
  if (schedule == "minimize") options.plan.scheduling = Scheduling::kMinimize;
  options.plan.effort = effort;
  options.plan.threads = threads;
  if (budget) {
    const absl::StatusOr<int64_t> bytes = ParseBytes(*budget);
    XLA_LITE_RETURN_IF_ERROR(
        WithContext(bytes.status(), name_prefix + "budget"));
    options.plan.budget = *bytes;
  }
  if (plan == "xla") options.judge = PlanChoice::kStored;
  if (plan == "ours") options.judge = PlanChoice::kOurs;
  options.pass_loses_donations = pass_loses_donations;
  return options;
}

bool Request::IsWholeFolder(const std::string& input) const {
  return module.empty() && IsFolderOfModules(input);
}

absl::StatusOr<std::vector<std::string>> Request::Files(
    const std::string& input) const {
  if (IsFolderOfModules(input)) return ListFiles(input, module);
  if (module.empty()) return std::vector{input};
  return Invalid(name_prefix, "module chooses within a folder, which ", input,
                 " is not");
}

absl::StatusOr<std::string> Request::OneFile(const std::string& input) const {
  XLA_LITE_ASSIGN_OR_RETURN(const auto files, Files(input));
  if (files.size() == 1) return files[0];
  return Invalid(input, " holds ", files.size(),
                 " modules; `xla-lite analyze` lists them, and ", name_prefix,
                 "module chooses one");
}

}  // namespace xla_lite

// Which module a user wants and how to plan it, as the command line and Python
// take it: in words and numbers that are not yet checked.
#ifndef XLA_LITE_REPORT_REQUEST_H_
#define XLA_LITE_REPORT_REQUEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "xla_lite/report/model/plans.h"

namespace xla_lite {

inline constexpr int kMaxEffort = 10'000;

inline constexpr absl::string_view kBackendChoices[] = {"cpu", "gpu", "tpu"};
inline constexpr absl::string_view kPlanChoices[] = {"xla", "ours"};
inline constexpr absl::string_view kScheduleChoices[] = {"keep", "minimize"};

// An empty word stands for the default.
struct Request {
  absl::StatusOr<ReportOptions> ToOptions() const;

  // Whether `input` stands for all the modules of a folder.
  bool IsWholeFolder(const std::string& input) const;
  // The file of each module that is wanted from `input`.
  absl::StatusOr<std::vector<std::string>> Files(
      const std::string& input) const;
  // Fails if `input` holds several modules, and none was chosen.
  absl::StatusOr<std::string> OneFile(const std::string& input) const;

  std::string module;
  std::string backend;
  std::optional<int64_t> alignment;
  std::string plan;
  std::string schedule;
  int effort = 1;
  int threads = 0;
  std::optional<std::string> budget;
  std::optional<bool> pass_loses_donations;

  // Errors put this before a member's name, to spell it as the user does.
  std::string name_prefix;
};

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_REQUEST_H_

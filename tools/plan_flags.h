// The flags that say which module to read and how to plan it.
#ifndef TOOLS_PLAN_FLAGS_H_
#define TOOLS_PLAN_FLAGS_H_

#include <string>
#include <vector>

#include "tools/command.h"
#include "xla_lite/report/model/plans.h"

namespace xla_lite::tools {

inline constexpr int kMaxEffort = 10'000;

struct PlanFlags {
  // The first suits every command; the second those that plan.
  void DeclareTarget(Command& command);
  void DeclarePlanning(Command& command);

  absl::StatusOr<ReportOptions> ToOptions(Console& console) const;

  // Whether `input` stands for all the modules of a folder.
  bool IsWholeFolder(const Path& input) const;
  absl::StatusOr<std::vector<std::string>> Files(const Path& input) const;
  // Fails if `input` holds several modules, and none was chosen.
  absl::StatusOr<std::string> OneFile(const Path& input) const;

  std::string module;
  std::string backend;
  std::optional<int64_t> alignment;
  std::string plan;
  std::string schedule;
  int effort = 1;
  int threads = 0;
};

Argument InputArgument(Path& input);

// What messages call the file at `path`.
inline std::string NameOfFile(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace xla_lite::tools

#endif  // TOOLS_PLAN_FLAGS_H_

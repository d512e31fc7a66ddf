// The subcommands and their flags, which command_line.cc fills in.
#ifndef TOOLS_COMMANDS_H_
#define TOOLS_COMMANDS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "tools/console.h"
#include "xla_lite/base/status.h"
#include "xla_lite/report/render/text.h"
#include "xla_lite/report/request.h"

namespace xla_lite::tools {

// Bad input or usage, exit status 2, is an error status instead.
enum class Exit : uint8_t { kDone = 0, kCheckFailed = 1 };

struct PlanFlags : Request {
  PlanFlags() { name_prefix = "--"; }

  absl::StatusOr<ReportOptions> ToOptionsWithProgress(Console& console) const {
    XLA_LITE_ASSIGN_OR_RETURN(ReportOptions options, ToOptions());
    options.plan.progress = [&console](double fraction) {
      console.ShowProgress(fraction);
    };
    return options;
  }

  std::string input;
};

struct AnalyzeFlags : PlanFlags {
  bool json = false;
  std::string html;
  std::string output;
  bool cost = false;
  bool timings = false;
  TextOptions text;
};

struct FitFlags : PlanFlags {
  bool json = false;
  std::string html;
  std::string output;
};

struct ExplainFlags : PlanFlags {
  std::string name;
};

struct DiffFlags : PlanFlags {
  std::string new_input;
  bool json = false;
  std::string fail_above;
  int top = 8;
};

struct LivenessFlags : PlanFlags {
  bool json = false;
  bool csv = false;
  int color = 0;
};

struct PackFlags {
  std::string input;
  std::string capacity;
  std::string output;
  std::string html;
  bool json = false;
  std::string effort;
  std::optional<double> timeout;
  int seed = 0;
};

absl::StatusOr<Exit> RunAnalyze(const AnalyzeFlags& flags, Console& console);
absl::StatusOr<Exit> RunFit(const FitFlags& flags, Console& console);
absl::StatusOr<Exit> RunExplain(const ExplainFlags& flags, Console& console);
absl::StatusOr<Exit> RunDiff(const DiffFlags& flags, Console& console);
absl::StatusOr<Exit> RunLiveness(const LivenessFlags& flags, Console& console);
absl::StatusOr<Exit> RunVerify(const PlanFlags& flags, Console& console);
absl::StatusOr<Exit> RunPack(const PackFlags& flags, Console& console);

// What messages call the file at `path`.
inline std::string NameOfFile(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

}  // namespace xla_lite::tools

#endif  // TOOLS_COMMANDS_H_

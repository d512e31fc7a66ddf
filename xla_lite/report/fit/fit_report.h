// What `xla-lite fit` says, as plain data, and its views.
#ifndef XLA_LITE_REPORT_FIT_FIT_REPORT_H_
#define XLA_LITE_REPORT_FIT_FIT_REPORT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "xla_lite/report/model/report.h"
#include "xla_lite/xla_pass/fit.h"

namespace xla_lite {

// The repeats that come from one source line, or else from one scope.
struct RepeatedLine {
  std::string label;  // "model.py:12 in block".
  Site site;
  std::vector<std::string> operations;  // As JAX names them.
  int64_t instructions = 0;
  int64_t extra_runs = 0;
  int64_t bytes = 0;  // Of their results.
  double time = 0;    // Their part of Fit::extra.time.
};

struct FitReport {
  Fit fit;
  std::vector<RepeatedLine> lines;  // Most bytes first.
  Report fitted;                    // On Fit::plan, without findings.
};

struct TradeOff {
  struct Point {
    int64_t device_bytes = 0;
    int64_t temp = 0;
    Fit::Extra extra;
    double least_extra_time = 0;
    int64_t repeats = 0;
  };

  std::string module;
  Backend backend = Backend::kUnknown;
  std::vector<std::string> notes;
  std::vector<Point> points;  // From the module as it is to the smallest.
};

// Takes the backend, effort, threads, progress and stop of `options`.
FitOptions FitOptionsOf(const Options& options);

absl::StatusOr<FitReport> FitAndReport(const Program& program, int64_t budget,
                                       const FitOptions& options = {});
absl::StatusOr<TradeOff> ReportTradeOff(const Program& program,
                                        const FitOptions& options = {});

// The page that `analyze` would write for the fitted module.
std::string FittedHtml(const Program& program, const Fit& fit,
                       const FitOptions& options = {});

std::string ToText(const FitReport& report);
std::string ToText(const TradeOff& trade_off);
std::string ToJson(const FitReport& report);
std::string ToJson(const TradeOff& trade_off);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_FIT_FIT_REPORT_H_

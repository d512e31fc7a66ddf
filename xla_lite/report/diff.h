// What changed in memory between two builds, and where in the source.
#ifndef XLA_LITE_REPORT_DIFF_H_
#define XLA_LITE_REPORT_DIFF_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "xla_lite/report/report.h"

namespace xla_lite {

// The arrays of one kind and source that came or went, net.
struct Change {
  ArrayKind kind = ArrayKind::kTemp;  // Temporaries are those at the peak.
  std::string where;
  Color color;
  std::string space;  // Its name.
  int64_t bytes = 0;
  int64_t count = 0;
  std::string shape;  // The one that accounts for most of it.
};

struct ModuleDiff {
  int64_t growth() const {
    return (after ? after->device.total() : 0) -
           (before ? before->device.total() : 0);
  }

  std::string module;
  // One is missing if the module is only in the other folder.
  std::optional<PlanSummary> before;
  std::optional<PlanSummary> after;
  bool has_estimate = false;  // On either side.
  bool has_regressed = false;
  std::vector<Change> changes;    // Largest first.
  std::vector<Change> donations;  // Negative where they are no longer donated.
};

// The growth in device bytes that is still allowed.
struct Tolerance {
  // "5%", or a size.
  static absl::StatusOr<Tolerance> Parse(absl::string_view text);

  double percent = 0;
  int64_t bytes = 0;
};

struct Diff {
  bool has_regressed() const;

  std::vector<ModuleDiff> modules;  // Most growth first.
};

// Two single reports are compared whatever their names. Otherwise modules pair
// by name, and namesakes from the largest down. A new module regresses if it
// outgrows the largest old one.
Diff Compare(const Survey& before, const Survey& after,
             std::optional<Tolerance> tolerance = {});

std::string ToText(const Diff& diff, int top = 10);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_DIFF_H_

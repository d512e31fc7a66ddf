// What changed in memory between two builds, and where in the source.
#ifndef XLA_LITE_REPORT_DIFF_DIFF_H_
#define XLA_LITE_REPORT_DIFF_DIFF_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "xla_lite/report/model/report.h"

namespace xla_lite {

// The arrays of one kind and source that came or went, net.
struct Change {
  // That of the arrays that came, or of those that went if more did. Empty if
  // they have several.
  std::string shape() const {
    const std::vector<std::string>& shapes =
        bytes > 0 ? new_shapes : old_shapes;
    return shapes.size() == 1 ? shapes[0] : "";
  }

  ArrayKind kind = ArrayKind::kTemp;  // Temporaries are those at the peak.
  std::string where;
  Color color;
  std::string space;  // Its name.
  int64_t bytes = 0;
  int64_t count = 0;
  std::vector<std::string> old_shapes;  // Of the arrays that went.
  std::vector<std::string> new_shapes;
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
  std::vector<Change> changes;  // Largest first.
  // Of parameters that both sides have. Negative if no longer donated.
  std::vector<Change> donations;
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

// Modules pair by name, and namesakes from the largest down. Two single reports
// are compared whatever their names, unless two folders are held to a
// tolerance.
//
// A new module regresses if it outgrows the largest old one, and an old one if
// it is gone. Amounts under 1 MiB and under 1% of the largest old module never
// do.
Diff Compare(const DumpSummary& before, const DumpSummary& after,
             std::optional<Tolerance> tolerance = {});

std::string ToText(const Diff& diff, int top = 10);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_DIFF_DIFF_H_

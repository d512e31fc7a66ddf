// Packing problems in MiniMalloc's CSV format, described in docs/packing.md.
#ifndef XLA_LITE_PACK_CSV_PACK_CSV_H_
#define XLA_LITE_PACK_CSV_PACK_CSV_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "xla_lite/pack/pack.h"

namespace xla_lite::pack {

struct Table {
  Problem problem;
  std::vector<std::string> names;  // One per item.
  std::vector<std::string> ignored_columns;
};

// An error names the line and the cause.
absl::StatusOr<Table> ReadCsv(absl::string_view text);

// One row per item; `names` must be distinct. The format has no spares. The
// `offset` column holds `locations` if given, or else the fixed offsets.
std::string WriteCsv(const Problem& problem,
                     absl::Span<const std::string> names,
                     absl::Span<const Location> locations = {});

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_CSV_PACK_CSV_H_

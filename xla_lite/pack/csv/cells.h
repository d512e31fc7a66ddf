// The syntax of number cells and of the `gaps` cell.
#ifndef XLA_LITE_PACK_CSV_CELLS_H_
#define XLA_LITE_PACK_CSV_CELLS_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "xla_lite/pack/pack.h"

namespace xla_lite::pack {

// Also takes a spreadsheet's 1,048,576 and 1024.00. A file whose `separator` is
// a semicolon comes from where those are 1.048.576 and 1024,00.
absl::StatusOr<int64_t> ParseInteger(absl::string_view cell, char separator);

// The exclusive end that `end` stands for.
absl::StatusOr<int64_t> ExclusiveEnd(int64_t end, bool inclusive);

// Sets the lifetime and the partial gaps of `item` from its whole `span` and a
// list of gaps, each `lo-hi` or `lo-hi@a:b`.
absl::Status CutGaps(absl::string_view cell, Interval span, bool inclusive,
                     Item& item);

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_CSV_CELLS_H_

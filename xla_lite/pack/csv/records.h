// Rows and cells of CSV text, through libcsv.
#ifndef XLA_LITE_PACK_CSV_RECORDS_H_
#define XLA_LITE_PACK_CSV_RECORDS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "xla_lite/base/status.h"

namespace xla_lite::pack {

struct Record {
  int64_t line = 1;  // Where it starts.
  std::vector<std::string> cells;
};

// Visits each row that has any content, until `visit` returns false. Cells come
// without surrounding spaces.
absl::Status ForEachRecord(absl::string_view text, char separator,
                           absl::FunctionRef<bool(const Record&)> visit);

// Appends a cell that a spreadsheet shows as `text` and never runs as a
// formula.
void AppendTextCell(absl::string_view text, std::string& out);

// The text that AppendTextCell was given.
absl::string_view TextOfCell(absl::string_view cell);

template <typename... Parts>
absl::Status AtLine(int64_t line, const Parts&... cause) {
  return Invalid("line ", line, ": ", cause...);
}

// A cell as messages show it: quoted, escaped and not too long.
std::string Quoted(absl::string_view cell);

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_CSV_RECORDS_H_

// Figures and users' text, made fit for a terminal.
#ifndef XLA_LITE_REPORT_RENDER_FORMAT_H_
#define XLA_LITE_REPORT_RENDER_FORMAT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "xla_lite/pack/pack.h"
#include "xla_lite/report/model/report.h"

namespace xla_lite {

inline constexpr int kColumns = 100;

// "5.45 GiB", "4 MiB", "12 B".
std::string FormatBytes(int64_t bytes);
// The same with a sign, or "0".
std::string FormatChange(int64_t bytes);
std::string FormatShare(int64_t part, int64_t whole);
// "1 array", "1,024 arrays".
std::string Count(int64_t count, absl::string_view noun);
// "a, b and c", or "a, b, c, d and 7 more".
std::string Enumerate(const std::vector<std::string>& names);

// "model.py:12", without the file's folder.
std::string ShortSource(const Site& site);
// "XLA's plan", "our plan", "the stored plan".
absl::string_view PlanName(Author author);
// "packed", "infeasible" or "gave_up".
absl::string_view OutcomeName(pack::Outcome outcome);

// "16GiB", "1.5 GB" or "4096".
absl::StatusOr<int64_t> ParseBytes(absl::string_view text);

// `text` with control, bidirectional and invisible characters escaped, and
// invalid UTF-8 replaced.
std::string Printable(absl::string_view text);

// `text` with "..." in place of what does not fit `width`, which is at least
// 16. A scope keeps the `transpose(` or `jvp(` that says which pass it is in.
std::string Shorten(absl::string_view text, size_t width);

// Builds terminal output. All that goes in is made printable.
class TextBuilder {
 public:
  using Row = std::vector<std::string>;

  template <typename... Parts>
  void Line(const Parts&... parts) {
    absl::StrAppend(&text_, Printable(absl::StrCat(parts...)), "\n");
  }
  // A blank line and a title.
  template <typename... Parts>
  void Section(const Parts&... parts) {
    Line();
    Paragraph("", absl::StrCat(parts...));
  }
  // Wraps `text` into kColumns, after `lead` and then under itself.
  void Paragraph(absl::string_view lead, absl::string_view text);
  // `alignments` has an 'l' or 'r' per column. The widest 'l' columns lose the
  // middle of their cells until the table fits kColumns; 'L' ones never do.
  void Table(absl::string_view alignments, std::vector<Row> rows);
  // The width that is left for one more column of such a table.
  static size_t RoomAfter(const std::vector<Row>& rows);

  std::string Finish() { return std::move(text_); }

 private:
  std::string text_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_RENDER_FORMAT_H_

// Reads the header row, then an item from each row below it.
#include <algorithm>
#include <array>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "xla_lite/base/status.h"
#include "xla_lite/pack/csv/cells.h"
#include "xla_lite/pack/csv/records.h"
#include "xla_lite/pack_csv/pack_csv.h"

namespace xla_lite::pack {
namespace {

// Those up to kSize are required.
enum Column { kId, kLower, kUpper, kSize, kAlignment, kOffset, kHint, kGaps };

struct Header {
  int64_t line = 0;
  char separator = ',';
  // Whether the `upper` column is called `end`, which makes ends inclusive.
  bool inclusive = false;
  std::vector<std::string> titles;  // As written.
  std::array<std::optional<size_t>, kGaps + 1> positions;
  std::vector<std::string> ignored;
};

constexpr int kMaxRowsAboveHeader = 50;

struct Title {
  absl::string_view text;
  Column column;
};

// The usual titles come first, in the order of their columns.
constexpr Title kTitles[] = {
    {"id", kId},        {"lower", kLower},         {"upper", kUpper},
    {"size", kSize},    {"alignment", kAlignment}, {"offset", kOffset},
    {"hint", kHint},    {"gaps", kGaps},           {"buffer", kId},
    {"buffer_id", kId}, {"buffer id", kId},        {"begin", kLower},
    {"start", kLower},  {"end", kUpper},
};

std::optional<Column> ColumnCalled(absl::string_view text) {
  for (const Title& title : kTitles) {
    if (absl::EqualsIgnoreCase(text, title.text)) return title.column;
  }
  return std::nullopt;
}

absl::Status AssignColumns(Header& header) {
  for (size_t i = 0; i < header.titles.size(); ++i) {
    const std::string& title = header.titles[i];
    const std::optional<Column> column = ColumnCalled(title);
    if (!column) {
      if (!title.empty()) header.ignored.push_back(title);
      continue;
    }
    std::optional<size_t>& position = header.positions[*column];
    if (position) {
      return Invalid("the columns ", Quoted(header.titles[*position]), " and ",
                     Quoted(title), " mean the same");
    }
    position = i;
    header.inclusive |= absl::EqualsIgnoreCase(title, "end");
  }
  for (Column column : {kId, kLower, kUpper, kSize}) {
    if (!header.positions[column]) {
      return Invalid("the header has no column ", Quoted(kTitles[column].text));
    }
  }
  return absl::OkStatus();
}

// Finds the header, below any title rows, and the separator that it uses.
absl::StatusOr<Header> FindHeader(absl::string_view text) {
  Header header;
  std::ptrdiff_t most_known = 1;  // One known word may be part of a title row.
  for (char separator : {',', ';', '\t'}) {
    int rows = 0;
    // Quotes look misplaced under the wrong separator. Under the right one the
    // error is met again when the rows are read.
    ForEachRecord(text, separator, [&](const Record& row) {
      const std::ptrdiff_t known = std::ranges::count_if(
          row.cells,
          [](const auto& cell) { return ColumnCalled(cell).has_value(); });
      if (known > most_known) {
        most_known = known;
        header.line = row.line;
        header.separator = separator;
        header.titles = row.cells;
      }
      return ++rows <= kMaxRowsAboveHeader;
    }).IgnoreError();
  }
  if (header.titles.empty()) {
    return AtLine(1, "no header row; expected one such as id,lower,upper,size");
  }
  return header;
}

class RowReader {
 public:
  RowReader(const Header& header, const Record& row)
      : header_(header), cells_(row.cells) {}

  absl::Status AddTo(Table& table) const {
    for (size_t i = header_.titles.size(); i < cells_.size(); ++i) {
      if (cells_[i].empty()) continue;
      return Invalid("the row has ", cells_.size(), " cells and the header ",
                     header_.titles.size());
    }
    for (Column column : {kId, kLower, kUpper, kSize}) {
      if (Cell(column).empty()) return Invalid(Title(column), " is missing");
    }
    Item& item = table.problem.items.emplace_back();
    table.names.emplace_back(TextOfCell(Cell(kId)));
    XLA_LITE_RETURN_IF_ERROR(ReadPlacement(item));
    XLA_LITE_ASSIGN_OR_RETURN(const int64_t lower, Number(kLower));
    XLA_LITE_ASSIGN_OR_RETURN(const int64_t upper, Number(kUpper));
    if (upper < lower || (upper == lower && header_.inclusive)) {
      return Reject(kUpper, "is before ", Title(kLower), " ", lower);
    }
    const Interval span{lower, upper};
    return CutGaps(TextOfCell(Cell(kGaps)), span, header_.inclusive, item);
  }

 private:
  absl::string_view Cell(Column column) const {
    const std::optional<size_t>& at = header_.positions[column];
    return at && *at < cells_.size() ? cells_[*at] : absl::string_view();
  }

  absl::string_view Title(Column column) const {
    return header_.titles[header_.positions[column].value_or(0)];
  }

  template <typename... Parts>
  absl::Status Reject(Column column, const Parts&... cause) const {
    return Invalid(Title(column), " ", Quoted(Cell(column)), " ", cause...);
  }

  absl::StatusOr<int64_t> Number(Column column, int64_t if_empty = 0) const {
    if (Cell(column).empty()) return if_empty;
    absl::StatusOr<int64_t> value =
        ParseInteger(Cell(column), header_.separator);
    if (value.ok() && column == kUpper) {
      value = ExclusiveEnd(*value, header_.inclusive);
    }
    return value.ok() ? value : Reject(column, value.status().message());
  }

  absl::StatusOr<int64_t> Bytes(Column column, int64_t if_empty = 0) const {
    XLA_LITE_ASSIGN_OR_RETURN(const int64_t bytes, Number(column, if_empty));
    if (bytes < 0) return Reject(column, "is negative");
    if (bytes > kMaxBytes) return Reject(column, "is more than 2^60");
    return bytes;
  }

  absl::Status ReadPlacement(Item& item) const {
    XLA_LITE_ASSIGN_OR_RETURN(item.size, Bytes(kSize));
    XLA_LITE_ASSIGN_OR_RETURN(item.alignment, Bytes(kAlignment, 1));
    if (item.alignment == 0) return Reject(kAlignment, "is not positive");
    // MiniMalloc writes -1 for no hint.
    XLA_LITE_ASSIGN_OR_RETURN(const int64_t hint, Number(kHint, -1));
    if (hint >= 0) {
      XLA_LITE_ASSIGN_OR_RETURN(item.hint, Bytes(kHint));
    }
    if (Cell(kOffset).empty()) return absl::OkStatus();
    XLA_LITE_ASSIGN_OR_RETURN(const int64_t offset, Bytes(kOffset));
    if (offset % item.alignment != 0) {
      return Reject(kOffset, "is not a multiple of the alignment ",
                    item.alignment);
    }
    item.fixed_offset = offset;
    return absl::OkStatus();
  }

  const Header& header_;
  const std::vector<std::string>& cells_;
};

// A spreadsheet's row of sums would pass for a buffer.
bool EndsInTotal(const Table& table) {
  const std::vector<Item>& items = table.problem.items;
  if (items.size() < 3 ||
      !absl::EqualsIgnoreCase(table.names.back(), "total")) {
    return false;
  }
  int64_t rest = items.back().size;
  for (size_t i = 0; i + 1 < items.size() && rest >= 0; ++i) {
    rest -= items[i].size;
  }
  return rest == 0;
}

absl::Status CheckDistinct(const std::vector<std::string>& names,
                           const std::vector<int64_t>& lines) {
  absl::flat_hash_map<absl::string_view, int64_t> line_of(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    const auto [first, is_new] = line_of.emplace(names[i], lines[i]);
    if (!is_new) {
      return AtLine(lines[i], "the id ", Quoted(names[i]), " is also on line ",
                    first->second);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Table> ReadCsv(absl::string_view text) {
  if (absl::StrContains(text, '\0')) {
    return Invalid("the file is not UTF-8 text; save it as CSV UTF-8");
  }
  absl::ConsumePrefix(&text, "\ufeff");
  XLA_LITE_ASSIGN_OR_RETURN(Header header, FindHeader(text));
  absl::Status status = AssignColumns(header);
  if (!status.ok()) return AtLine(header.line, status.message());
  Table table;
  table.ignored_columns = header.ignored;
  std::vector<int64_t> lines;
  XLA_LITE_RETURN_IF_ERROR(
      ForEachRecord(text, header.separator, [&](const Record& row) {
        if (row.line <= header.line) return true;
        lines.push_back(row.line);
        status = RowReader(header, row).AddTo(table);
        return status.ok();
      }));
  if (!status.ok()) return AtLine(lines.back(), status.message());
  if (EndsInTotal(table)) {
    return AtLine(lines.back(),
                  "the row is a total of the others; delete it, or rename it "
                  "if it is a buffer");
  }
  XLA_LITE_RETURN_IF_ERROR(CheckDistinct(table.names, lines));
  return table;
}

}  // namespace xla_lite::pack

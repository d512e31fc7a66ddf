#include "xla_lite/pack/csv/records.h"

#include <csv.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"

namespace xla_lite::pack {
namespace {

class Reader {
 public:
  Reader(char separator, absl::FunctionRef<bool(const Record&)> visit)
      : visit_(visit) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    // The cell buffer grows by this much at a time.
    csv_set_blk_size(&parser_, size_t{1} << 16);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { csv_free(&parser_); }

  absl::Status Read(absl::string_view text) {
    constexpr size_t kChunkBytes = 4096;
    for (size_t at = 0; at < text.size() && wanted_; at += kChunkBytes) {
      const absl::string_view chunk = text.substr(at, kChunkBytes);
      if (csv_parse(&parser_, chunk.data(), chunk.size(), OnCell, OnRowEnd,
                    this) != chunk.size()) {
        return Fail(
            "a quote is out of place; a cell that holds one must be "
            "quoted, with its own quotes doubled");
      }
    }
    if (csv_fini(&parser_, OnCell, OnRowEnd, this) != 0) {
      return Fail("a quote is never closed");
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Fail(absl::string_view cause) const {
    return wanted_ ? AtLine(record_.line, cause) : absl::OkStatus();
  }

  static void OnCell(void* data, size_t size, void* context) {
    Reader& reader = *static_cast<Reader*>(context);
    const absl::string_view cell(static_cast<const char*>(data), size);
    reader.line_ += std::count(cell.begin(), cell.end(), '\n');
    reader.record_.cells.emplace_back(absl::StripAsciiWhitespace(cell));
  }

  static void OnRowEnd(int terminator, void* context) {
    Reader& reader = *static_cast<Reader*>(context);
    std::vector<std::string>& cells = reader.record_.cells;
    const bool completes_crlf =
        reader.last_terminator_ == '\r' && terminator == '\n' && cells.empty();
    reader.last_terminator_ = terminator;
    if (reader.wanted_ && !std::ranges::all_of(cells, std::ranges::empty)) {
      reader.wanted_ = reader.visit_(reader.record_);
    }
    if (!completes_crlf) ++reader.line_;
    reader.record_.line = reader.line_;
    cells.clear();
  }

  absl::FunctionRef<bool(const Record&)> visit_;
  csv_parser parser_{};
  Record record_;
  int64_t line_ = 1;
  int last_terminator_ = 0;
  bool wanted_ = true;
};

// Apostrophes are skipped so that adding one can always be undone.
bool LooksLikeFormula(absl::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != absl::string_view::npos &&
         absl::StrContains("=+-@\t\r", text[first]);
}

}  // namespace

absl::Status ForEachRecord(absl::string_view text, char separator,
                           absl::FunctionRef<bool(const Record&)> visit) {
  return Reader(separator, visit).Read(text);
}

void AppendTextCell(absl::string_view text, std::string& out) {
  const std::string cell =
      absl::StrCat(LooksLikeFormula(text) ? "'" : "", text);
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) {
    out += cell;
    return;
  }
  const size_t at = out.size();
  out.resize(at + csv_write(nullptr, 0, cell.data(), cell.size()));
  csv_write(&out[at], out.size() - at, cell.data(), cell.size());
}

absl::string_view TextOfCell(absl::string_view cell) {
  return absl::StartsWith(cell, "'") && LooksLikeFormula(cell) ? cell.substr(1)
                                                               : cell;
}

std::string Quoted(absl::string_view cell) {
  constexpr size_t kMaxBytesShown = 60;
  return absl::StrCat("\"", absl::CHexEscape(cell.substr(0, kMaxBytesShown)),
                      cell.size() > kMaxBytesShown ? "...\"" : "\"");
}

}  // namespace xla_lite::pack

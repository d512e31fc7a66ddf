#include "xla_lite/pack/csv/cells.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "xla_lite/pack/csv/records.h"

namespace xla_lite::pack {
namespace {

// The digits of a whole number that may have groups of three and a fraction of
// zeros, or nothing.
std::optional<std::string> BareDigits(absl::string_view text, char separator) {
  const char point = separator == ';' ? ',' : '.';
  const char* group_mark = separator == ';' ? "." : ",";
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits(point, 1));
  // 1.000 is refused, since it means a thousand in some countries.
  if (parts.second.find_first_not_of('0') != absl::string_view::npos ||
      (parts.second.size() == 3 && parts.first.size() <= 3)) {
    return std::nullopt;
  }
  const std::vector<std::string> groups = absl::StrSplit(
      absl::StrReplaceAll(
          parts.first,
          {{group_mark, " "}, {"'", " "}, {"\u00a0", " "}, {"\u202f", " "}}),
      ' ');
  for (size_t i = 0; i < groups.size(); ++i) {
    const size_t length = groups[i].size();
    const bool fits = i > 0 ? length == 3 : length <= 3 || groups.size() == 1;
    const bool digits = std::ranges::all_of(groups[i], absl::ascii_isdigit);
    if (length == 0 || !fits || !digits) return std::nullopt;
  }
  return absl::StrJoin(groups, "");
}

bool ConsumeInteger(absl::string_view& text, int64_t& value) {
  const std::from_chars_result result =
      std::from_chars(text.data(), text.data() + text.size(), value);
  text.remove_prefix(result.ptr - text.data());
  return result.ec == std::errc();
}

// A plain gap is read as a partial gap that keeps no bytes.
absl::StatusOr<PartialGap> ParseGap(absl::string_view text, Interval span,
                                    bool inclusive, int64_t size) {
  PartialGap gap;
  bool well_formed = ConsumeInteger(text, gap.during.lower) &&
                     absl::ConsumePrefix(&text, "-") &&
                     ConsumeInteger(text, gap.during.upper);
  if (well_formed && absl::ConsumePrefix(&text, "@")) {
    well_formed = ConsumeInteger(text, gap.low) &&
                  absl::ConsumePrefix(&text, ":") &&
                  ConsumeInteger(text, gap.high);
  }
  if (!well_formed || !text.empty()) {
    return Invalid("is neither lo-hi nor lo-hi@a:b");
  }
  XLA_LITE_ASSIGN_OR_RETURN(gap.during.upper,
                            ExclusiveEnd(gap.during.upper, inclusive));
  if (gap.during.upper < gap.during.lower) {
    return Invalid("ends before it starts");
  }
  if (gap.during.lower < span.lower || gap.during.upper > span.upper) {
    return Invalid("is not within the buffer's lifetime");
  }
  if (gap.low < 0 || gap.high < gap.low || gap.high > size) {
    return Invalid("keeps bytes that are not within the buffer's ", size);
  }
  return gap;
}

}  // namespace

absl::StatusOr<int64_t> ParseInteger(absl::string_view cell, char separator) {
  int64_t value = 0;
  if (absl::SimpleAtoi(cell, &value)) return value;
  const bool negative = absl::ConsumePrefix(&cell, "-");
  const std::optional<std::string> digits = BareDigits(cell, separator);
  if (!digits) {
    return Invalid(
        absl::StrContains(cell, "E+")
            ? "may have been rounded by a spreadsheet; save it with all digits"
            : "is not a whole number in plain digits");
  }
  if (!absl::SimpleAtoi(*digits, &value)) return Invalid("is too large");
  return negative ? -value : value;
}

absl::StatusOr<int64_t> ExclusiveEnd(int64_t end, bool inclusive) {
  if (inclusive && end == INT64_MAX) return Invalid("is too large");
  return inclusive ? end + 1 : end;
}

absl::Status CutGaps(absl::string_view cell, Interval span, bool inclusive,
                     Item& item) {
  std::vector<PartialGap> gaps;
  for (absl::string_view text : absl::StrSplit(cell, ' ', absl::SkipEmpty())) {
    const absl::StatusOr<PartialGap> gap =
        ParseGap(text, span, inclusive, item.size);
    if (!gap.ok()) {
      return Invalid("the gap ", Quoted(text), " ", gap.status().message());
    }
    if (gap->during.lower < gap->during.upper) gaps.push_back(*gap);
  }
  std::ranges::sort(gaps, {}, [](auto& gap) { return gap.during.lower; });
  int64_t live_from = span.lower;
  for (const PartialGap& gap : gaps) {
    if (gap.during.lower < live_from) {
      return Invalid("two gaps overlap at ", gap.during.lower);
    }
    if (live_from < gap.during.lower) {
      item.lifetime.push_back({live_from, gap.during.lower});
    }
    if (gap.low < gap.high) item.partial_gaps.push_back(gap);
    live_from = gap.during.upper;
  }
  if (live_from < span.upper) item.lifetime.push_back({live_from, span.upper});
  return absl::OkStatus();
}

}  // namespace xla_lite::pack

#include "xla_lite/report/render/format.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/report/render/json.h"

namespace xla_lite {
namespace {

constexpr absl::string_view kUnits[] = {"B",   "KiB", "MiB", "GiB",
                                        "TiB", "PiB", "EiB"};

// Characters beyond ASCII that reorder text, break lines or show nothing: those
// of Unicode's categories Cf, Zl and Zp, and the default ignorable ones. UTF-8
// sorts as its code points do.
constexpr std::pair<absl::string_view, absl::string_view> kInvisible[] = {
    {"\u00AD", "\u00AD"},         {"\u034F", "\u034F"},
    {"\u0600", "\u0605"},         {"\u061C", "\u061C"},
    {"\u06DD", "\u06DD"},         {"\u070F", "\u070F"},
    {"\u0890", "\u0891"},         {"\u08E2", "\u08E2"},
    {"\u115F", "\u1160"},         {"\u17B4", "\u17B5"},
    {"\u180B", "\u180F"},         {"\u200B", "\u200F"},
    {"\u2028", "\u202E"},         {"\u2060", "\u206F"},
    {"\u3164", "\u3164"},         {"\uFE00", "\uFE0F"},
    {"\uFEFF", "\uFEFF"},         {"\uFFA0", "\uFFA0"},
    {"\uFFF0", "\uFFFB"},         {"\U000110BD", "\U000110BD"},
    {"\U000110CD", "\U000110CD"}, {"\U00013430", "\U0001343F"},
    {"\U0001BCA0", "\U0001BCA3"}, {"\U0001D173", "\U0001D17A"},
    {"\U000E0000", "\U000E0FFF"},
};

bool IsInvisible(absl::string_view character) {
  return absl::c_any_of(kInvisible, [&](const auto& range) {
    return range.first <= character && character <= range.second;
  });
}

// U+0080 to U+009F control a terminal too.
bool IsControl(absl::string_view character) {
  return character < " " || ("\x7F" <= character && character < "\u00A0");
}

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

size_t Width(absl::string_view text) {
  return absl::c_count_if(text, StartsCharacter);
}

// Where character number `index` starts.
size_t OffsetOf(absl::string_view text, size_t index) {
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (StartsCharacter(text[offset]) && index-- == 0) return offset;
  }
  return text.size();
}

absl::string_view Head(absl::string_view text, size_t width) {
  return text.substr(0, OffsetOf(text, width));
}

absl::string_view Tail(absl::string_view text, size_t width) {
  return text.substr(
      OffsetOf(text, Width(text) - std::min(Width(text), width)));
}

// The part of a scope that tells the backward pass from the forward pass.
absl::string_view PassOf(absl::string_view text) {
  for (absl::string_view pass : {"transpose(jvp(", "transpose(", "jvp("}) {
    const size_t start = text.find(pass);
    if (start != absl::string_view::npos)
      return text.substr(start, pass.size());
  }
  return text.substr(0, 0);
}

// A figure and its unit count as one word.
std::vector<absl::string_view> WordsOf(absl::string_view text) {
  std::vector<absl::string_view> words;
  for (absl::string_view word : absl::StrSplit(text, ' ')) {
    const absl::string_view bare = word.substr(0, word.find_first_of(".,:;)"));
    if (!words.empty() && absl::c_linear_search(kUnits, bare)) {
      words.back() = {words.back().data(),
                      words.back().size() + 1 + word.size()};
    } else {
      words.push_back(word);
    }
  }
  return words;
}

void FitWidths(absl::string_view alignments, std::vector<size_t>& widths) {
  constexpr size_t kNarrowest = 16;
  if (absl::StrContains(alignments, 'L')) return;
  for (size_t& width : widths) width = std::min<size_t>(width, kColumns);
  size_t total = absl::c_accumulate(widths, 2 * widths.size());
  for (; total > kColumns; --total) {
    size_t* widest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (alignments[i] == 'l' && widths[i] > (widest ? *widest : kNarrowest)) {
        widest = &widths[i];
      }
    }
    if (widest == nullptr) return;
    --*widest;
  }
}

}  // namespace

std::string FormatBytes(int64_t bytes) {
  auto figure = static_cast<double>(bytes);
  int unit = 0;
  for (; std::abs(figure) >= 1023.5; ++unit) figure /= 1024;
  // Ties round up, as they do on the page.
  figure = std::nextafter(figure, 2 * figure);
  return std::abs(figure) >= 100
             ? absl::StrFormat("%.0f %s", figure, kUnits[unit])
             : absl::StrFormat("%.3g %s", figure, kUnits[unit]);
}

std::string FormatChange(int64_t bytes) {
  if (bytes == 0) return "0";
  return absl::StrCat(bytes > 0 ? "+" : "", FormatBytes(bytes));
}

std::string FormatShare(int64_t part, int64_t whole) {
  if (whole == 0) return "-";
  const double share =
      100 * static_cast<double>(part) / static_cast<double>(whole);
  return absl::StrFormat("%.*f%%", share < 9.95 ? 1 : 0, share);
}

std::string Count(int64_t count, absl::string_view noun) {
  std::string text = absl::StrCat(count);
  for (size_t end = text.size(); end > 3; end -= 3)
    text.insert(end - 3, 1, ',');
  if (count != 1 && absl::ConsumeSuffix(&noun, "copy")) {
    return absl::StrCat(text, " ", noun, "copies");
  }
  return absl::StrCat(text, " ", noun, count == 1 ? "" : "s");
}

std::string Enumerate(const std::vector<std::string>& names) {
  constexpr int64_t kShown = 4;
  const auto count = static_cast<int64_t>(names.size());
  if (count <= 1) return absl::StrJoin(names, "");
  const int64_t before = std::min(count - 1, kShown);
  return absl::StrCat(
      absl::StrJoin(names.begin(), names.begin() + before, ", "), " and ",
      count - before == 1 ? names.back()
                          : absl::StrCat(count - before, " more"));
}

std::string ShortSource(const Site& site) {
  return site.source.substr(site.source.rfind('/') + 1);
}

absl::string_view OutcomeName(pack::Outcome outcome) {
  if (outcome == pack::Outcome::kPacked) return "packed";
  return outcome == pack::Outcome::kGaveUp ? "gave_up" : "infeasible";
}

absl::string_view PlanName(Author author) {
  constexpr absl::string_view kNames[] = {"our plan", "XLA's plan",
                                          "the stored plan"};
  return kNames[static_cast<int>(author)];
}

absl::StatusOr<int64_t> ParseBytes(absl::string_view text) {
  const absl::string_view bare = absl::StripAsciiWhitespace(text);
  double figure = -1;
  const char* end = absl::from_chars(bare.begin(), bare.end(), figure).ptr;
  const std::string suffix = absl::AsciiStrToLower(
      absl::StripAsciiWhitespace(bare.substr(end - bare.begin())));
  absl::string_view unit = absl::StripSuffix(suffix, "b");
  const double base =
      unit.size() == 2 && absl::ConsumeSuffix(&unit, "i") ? 1024 : 1000;
  const size_t power =
      unit.empty() ? 0 : absl::string_view(" kmgtp").find(unit);
  if (unit.size() <= 1 && power != absl::string_view::npos) {
    const double bytes = figure * std::pow(base, power);
    if (bytes >= 0 && bytes <= kMaxBytes) return std::llround(bytes);
  }
  return Invalid("'", text, "' is not a size such as 16GiB, 1.5GB or 4096");
}

std::string Printable(absl::string_view text) {
  if (absl::c_all_of(text, absl::ascii_isprint)) return std::string(text);
  const std::string valid = ValidUtf8(text);
  std::string printable;
  for (absl::string_view rest = valid; !rest.empty();) {
    const absl::string_view character = rest.substr(0, OffsetOf(rest, 1));
    rest.remove_prefix(character.size());
    if (IsControl(character)) {
      absl::StrAppendFormat(&printable, "\\x%02x",
                            static_cast<uint8_t>(character.back()));
    } else if (IsInvisible(character)) {
      printable += JsonEscaped(character);
    } else {
      absl::StrAppend(&printable, character);
    }
  }
  return printable;
}

std::string Shorten(absl::string_view text, size_t width) {
  if (Width(text) <= width) return std::string(text);
  // The end of a path or scope says most, so it keeps more than the start.
  const size_t head_width = (width - 3) / 3;
  std::string head(Head(text, head_width));
  absl::string_view pass = PassOf(text);
  const absl::string_view before = text.substr(0, pass.data() - text.data());
  const size_t rest = Width(text) - Width(before);
  if (!pass.empty() && rest > width - 3 - head_width &&
      Width(before) + pass.size() > head_width) {
    if (pass.size() + 6 > width) pass = pass.substr(0, pass.find('(') + 1);
    // What stands before a scope in its cell, up to a space, stays if it can.
    absl::string_view label = before.substr(0, before.rfind(' ') + 1);
    if (Width(label) + pass.size() + 6 > width) label = "";
    head = absl::StrCat(label, label == before ? "" : "...");
    if (Width(head) + rest <= width) {
      return absl::StrCat(head, text.substr(before.size()));
    }
    absl::StrAppend(&head, pass);
  }
  return absl::StrCat(head, "...", Tail(text, width - 3 - Width(head)));
}

size_t TextBuilder::RoomAfter(const std::vector<Row>& rows) {
  size_t used = 2;
  for (size_t i = 0; !rows.empty() && i < rows[0].size(); ++i) {
    size_t width = 0;
    for (const Row& row : rows) width = std::max(width, Width(row[i]));
    used += 2 + width;
  }
  return kColumns - std::min<size_t>(used, kColumns);
}

void TextBuilder::Paragraph(absl::string_view lead, absl::string_view text) {
  const std::string printable = Printable(text);
  const size_t room = kColumns - lead.size();
  absl::StrAppend(&text_, lead);
  size_t used = 0;
  for (absl::string_view whole : WordsOf(printable)) {
    const std::string word = Shorten(whole, room);
    if (used > 0 && used + 1 + Width(word) > room) {
      absl::StrAppend(&text_, "\n", std::string(lead.size(), ' '));
      used = 0;
    }
    absl::StrAppend(&text_, used > 0 ? " " : "", word);
    used += (used > 0 ? 1 : 0) + Width(word);
  }
  text_ += '\n';
}

void TextBuilder::Table(absl::string_view alignments, std::vector<Row> rows) {
  std::vector<size_t> widths(alignments.size());
  for (Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(row[i]);
      widths[i] = std::max(widths[i], Width(row[i]));
    }
  }
  FitWidths(alignments, widths);
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string cell = Shorten(row[i], widths[i]);
      const std::string gap(widths[i] - Width(cell), ' ');
      const bool right = alignments[i] == 'r';
      absl::StrAppend(&line, "  ", right ? gap : cell, right ? cell : gap);
    }
    absl::StrAppend(&text_, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
}

}  // namespace xla_lite

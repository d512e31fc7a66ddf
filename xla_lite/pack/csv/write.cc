#include <algorithm>

#include "absl/strings/str_cat.h"
#include "xla_lite/pack/csv/records.h"
#include "xla_lite/pack_csv/pack_csv.h"

namespace xla_lite::pack {
namespace {

struct Outline {
  Interval span;
  std::string gaps;
};

// The whole span of `item` and its `gaps` cell.
Outline OutlineOf(const Item& item) {
  if (item.lifetime.size() == 1 && item.partial_gaps.empty())
    return {item.lifetime[0], ""};
  std::vector<PartialGap> uses = item.partial_gaps;
  for (const Interval& live : item.lifetime) {
    uses.push_back({live, 0, item.size});
  }
  std::erase_if(uses, [](const PartialGap& use) {
    return use.during.lower == use.during.upper;
  });
  if (uses.empty()) return {};
  std::ranges::sort(uses, {}, [](auto& use) { return use.during.lower; });
  const int64_t lower = uses.front().during.lower;
  int64_t upper = lower;
  std::string gaps;
  for (const PartialGap& use : uses) {
    if (upper < use.during.lower) {
      absl::StrAppend(&gaps, upper, "-", use.during.lower, " ");
    }
    upper = use.during.upper;
    if (use.high - use.low < item.size) {
      absl::StrAppend(&gaps, use.during.lower, "-", upper, "@", use.low, ":",
                      use.high, " ");
    }
  }
  if (!gaps.empty()) gaps.pop_back();
  return {{lower, upper}, gaps};
}

}  // namespace

std::string WriteCsv(const Problem& problem,
                     absl::Span<const std::string> names,
                     absl::Span<const Location> locations) {
  // An optional column is written if some item needs it.
  bool alignment = false;
  bool hint = false;
  bool gaps = false;
  bool offsets = locations.size() == problem.items.size();
  for (const Item& item : problem.items) {
    alignment |= item.alignment != 1;
    hint |= item.hint.has_value();
    gaps |= item.lifetime.size() > 1 || !item.partial_gaps.empty();
    offsets |= item.fixed_offset.has_value();
  }
  std::string out = absl::StrCat(
      "id,lower,upper,size", alignment ? ",alignment" : "", hint ? ",hint" : "",
      gaps ? ",gaps" : "", offsets ? ",offset" : "", "\n");
  for (size_t i = 0; i < problem.items.size(); ++i) {
    const Item& item = problem.items[i];
    const Outline outline = OutlineOf(item);
    AppendTextCell(names[i], out);
    absl::StrAppend(&out, ",", outline.span.lower, ",", outline.span.upper, ",",
                    item.size);
    if (alignment) absl::StrAppend(&out, ",", item.alignment);
    if (hint) absl::StrAppend(&out, ",", item.hint.value_or(-1));
    if (gaps) AppendTextCell(outline.gaps, out += ',');
    if (offsets) out += ',';
    const std::optional<int64_t> offset =
        locations.empty() ? item.fixed_offset : locations[i].offset;
    if (offset) absl::StrAppend(&out, *offset);
    out += '\n';
  }
  return out;
}

}  // namespace xla_lite::pack

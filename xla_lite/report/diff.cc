#include "xla_lite/report/diff.h"

#include <cmath>
#include <deque>
#include <map>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "xla_lite/report/format.h"
#include "xla_lite/report/grouping.h"

namespace xla_lite {
namespace {

using Arrays = std::vector<const Array*>;

// What owns an allocation, and the temporaries at each peak.
Arrays ArraysOf(const Report& report) {
  Arrays arrays;
  for (const Array& array : report.fixed) arrays.push_back(&array);
  for (const Space& space : report.spaces) {
    for (const Array& array : space.peak) {
      if (array.kind == ArrayKind::kTemp) arrays.push_back(&array);
    }
  }
  return arrays;
}

Arrays DonatedOf(const Report& report) {
  Arrays arrays;
  for (const Array& array : report.fixed) {
    if (array.is_donated) arrays.push_back(&array);
  }
  return arrays;
}

// Drops from both sides the arrays that pair up by shape, and by source and
// scope as far as asked.
void Cancel(Arrays& before, Arrays& after, bool by_source, bool by_scope) {
  const auto key = [&](const Array* array) {
    return std::make_tuple(array->kind, array->color, array->slice.size,
                           array->shape,
                           by_source ? KeyOf(*array, GroupBy::kSource) : "",
                           by_scope ? KeyOf(*array, GroupBy::kScope) : "");
  };
  absl::flat_hash_map<decltype(key(nullptr)), int64_t> surplus;
  for (const Array* array : before) ++surplus[key(array)];
  std::erase_if(after,
                [&](const Array* array) { return surplus[key(array)]-- > 0; });
  std::erase_if(before,
                [&](const Array* array) { return surplus[key(array)]-- <= 0; });
}

std::vector<Change> Changes(Arrays before, Arrays after, Backend backend) {
  // An edit moves every line below it, and a transformation renames scopes.
  Cancel(before, after, /*by_source=*/true, /*by_scope=*/true);
  Cancel(before, after, /*by_source=*/false, /*by_scope=*/true);
  Cancel(before, after, /*by_source=*/true, /*by_scope=*/false);

  using Key = std::tuple<ArrayKind, Color, std::string>;
  std::map<Key, std::pair<Change, std::map<std::string, int64_t>>> sums;
  const auto add = [&](const Array& array, int sign) {
    auto& [change, shapes] =
        sums[{array.kind, array.color, KeyOf(array, GroupBy::kSource)}];
    change.kind = array.kind;
    change.color = array.color;
    change.space = SpaceName(backend, array.color);
    change.where = SourceLabel(array);
    change.bytes += sign * array.slice.size;
    change.count += sign;
    shapes[array.shape] += sign * array.slice.size;
  };
  for (const Array* array : before) add(*array, -1);
  for (const Array* array : after) add(*array, +1);

  std::vector<Change> changes;
  for (auto& [key, sum] : sums) {
    if (sum.first.bytes == 0) continue;
    const int sign = sum.first.bytes > 0 ? 1 : -1;
    sum.first.shape =
        absl::c_max_element(sum.second, [&](const auto& a, const auto& b) {
          return sign * a.second < sign * b.second;
        })->first;
    changes.push_back(std::move(sum.first));
  }
  absl::c_stable_sort(changes, [](const Change& a, const Change& b) {
    return std::abs(a.bytes) > std::abs(b.bytes);
  });
  return changes;
}

ModuleDiff ComparePair(const Report* before, const Report* after) {
  ModuleDiff diff;
  diff.module = (after ? after : before)->module;
  if (before) diff.before = before->judged();
  if (after) diff.after = after->judged();
  if (before && after) {
    diff.has_estimate = before->is_estimate || after->is_estimate;
    diff.changes = Changes(ArraysOf(*before), ArraysOf(*after), after->backend);
    diff.donations =
        Changes(DonatedOf(*before), DonatedOf(*after), after->backend);
  }
  return diff;
}

std::vector<ModuleDiff> PairModules(const Survey& before, const Survey& after) {
  if (before.reports.size() == 1 && after.reports.size() == 1) {
    return {ComparePair(&before.reports[0], &after.reports[0])};
  }
  std::map<std::string, std::deque<const Report*>> unpaired;
  for (const Report& report : before.reports) {
    unpaired[report.module].push_back(&report);
  }
  std::vector<ModuleDiff> modules;
  for (const Report& report : after.reports) {
    std::deque<const Report*>& namesakes = unpaired[report.module];
    modules.push_back(
        ComparePair(namesakes.empty() ? nullptr : namesakes.front(), &report));
    if (!namesakes.empty()) namesakes.pop_front();
  }
  for (const auto& [name, reports] : unpaired) {
    for (const Report* report : reports) {
      modules.push_back(ComparePair(report, nullptr));
    }
  }
  return modules;
}

}  // namespace

absl::StatusOr<Tolerance> Tolerance::Parse(absl::string_view text) {
  Tolerance tolerance;
  if (absl::string_view figure = text; absl::ConsumeSuffix(&figure, "%")) {
    if (absl::SimpleAtod(figure, &tolerance.percent) &&
        std::isfinite(tolerance.percent) && tolerance.percent >= 0) {
      return tolerance;
    }
  } else if (const absl::StatusOr<int64_t> bytes = ParseBytes(text);
             bytes.ok()) {
    tolerance.bytes = *bytes;
    return tolerance;
  }
  return Invalid("'", text, "' is neither a share such as 5% nor a size such ",
                 "as 100MiB");
}

bool Diff::has_regressed() const {
  return absl::c_any_of(
      modules, [](const ModuleDiff& module) { return module.has_regressed; });
}

Diff Compare(const Survey& before, const Survey& after,
             std::optional<Tolerance> tolerance) {
  Diff diff{PairModules(before, after)};
  absl::c_stable_sort(diff.modules,
                      [](const ModuleDiff& a, const ModuleDiff& b) {
                        return a.growth() > b.growth();
                      });
  if (!tolerance) return diff;
  int64_t largest = 0;
  for (const Report& report : before.reports) {
    largest = std::max(largest, report.judged().device.total());
  }
  for (ModuleDiff& module : diff.modules) {
    if (!module.after) continue;
    const int64_t base =
        module.before ? module.before->device.total() : largest;
    const int64_t excess =
        module.after->device.total() - base - tolerance->bytes;
    module.has_regressed = static_cast<double>(excess) * 100 >
                           static_cast<double>(base) * tolerance->percent;
  }
  return diff;
}

}  // namespace xla_lite

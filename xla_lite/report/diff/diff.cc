#include "xla_lite/report/diff/diff.h"

#include <array>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// Less than both of these is no regression.
constexpr int64_t kNegligibleBytes = 1 << 20;
constexpr int64_t kNegligiblePercent = 1;

// What owns an allocation, and the temporaries at each peak.
ArrayList ArraysOf(const Report& report) {
  ArrayList arrays;
  for (const Array& array : report.fixed) arrays.push_back(&array);
  for (const Space& space : report.spaces) {
    for (const Array& array : space.peak) {
      if (array.kind == ArrayKind::kTemp) arrays.push_back(&array);
    }
  }
  return arrays;
}

ArrayList ParametersOf(const Report& report) {
  ArrayList arrays;
  for (const Array& array : report.fixed) {
    if (array.kind == ArrayKind::kParameter) arrays.push_back(&array);
  }
  return arrays;
}

// Drops from both sides the arrays that pair up by `key`, and returns the
// pairs.
template <typename Key>
std::vector<std::pair<const Array*, const Array*>> Cancel(ArrayList& before,
                                                          ArrayList& after,
                                                          const Key& key) {
  absl::flat_hash_map<decltype(key(*before[0])), std::vector<size_t>> unpaired;
  for (size_t i = before.size(); i-- > 0;)
    unpaired[key(*before[i])].push_back(i);
  std::vector<std::pair<const Array*, const Array*>> pairs;
  for (const Array*& array : after) {
    std::vector<size_t>& peers = unpaired[key(*array)];
    if (peers.empty()) continue;
    pairs.emplace_back(std::exchange(before[peers.back()], nullptr),
                       std::exchange(array, nullptr));
    peers.pop_back();
  }
  std::erase(before, nullptr);
  std::erase(after, nullptr);
  return pairs;
}

// One change for each kind, space and source, unless its bytes cancel out.
std::vector<Change> Sum(const ArrayList& went, const ArrayList& came,
                        const Report& before, const Report& after) {
  struct Entry {
    Change change;
    std::set<std::string> old_shapes;
    std::set<std::string> new_shapes;
  };
  std::map<std::tuple<ArrayKind, Color, std::string>, Entry> entries;
  const auto add = [&](const Grouping& grouping, const Array& array, int sign) {
    auto& [change, old_shapes, new_shapes] = entries[{
        array.kind, array.color, grouping.KeyOf(array, GroupBy::kSource)}];
    change.kind = array.kind;
    change.color = array.color;
    change.space = SpaceName(after.backend, array.color);
    change.where = grouping.SourceLabel(array);
    change.bytes += sign * array.slice.size;
    change.count += sign;
    (sign > 0 ? new_shapes : old_shapes).insert(array.shape);
  };
  const Grouping old(before.fixed);
  const Grouping now(after.fixed);
  for (const Array* array : went) add(old, *array, -1);
  for (const Array* array : came) add(now, *array, +1);

  std::vector<Change> changes;
  for (auto& [key, entry] : entries) {
    auto& [change, old_shapes, new_shapes] = entry;
    if (change.bytes == 0) continue;
    change.old_shapes.assign(old_shapes.begin(), old_shapes.end());
    change.new_shapes.assign(new_shapes.begin(), new_shapes.end());
    changes.push_back(std::move(change));
  }
  absl::c_stable_sort(changes, [](const Change& a, const Change& b) {
    return std::abs(a.bytes) > std::abs(b.bytes);
  });
  return changes;
}

std::vector<Change> ArrayChanges(const Report& before, const Report& after) {
  ArrayList went = ArraysOf(before);
  ArrayList came = ArraysOf(after);
  // Both sides need the same keys, so closed-over arrays pair by their numbers.
  const Grouping plain({});
  const auto cancel = [&](bool by_source, bool by_scope) {
    Cancel(went, came, [&](const Array& array) {
      return std::make_tuple(
          array.kind, array.color, array.slice.size, array.shape,
          by_source ? plain.KeyOf(array, GroupBy::kSource) : "",
          by_scope ? plain.KeyOf(array, GroupBy::kScope) : "");
    });
  };
  // An edit moves every line below it, and a transformation renames scopes.
  cancel(/*by_source=*/true, /*by_scope=*/true);
  cancel(/*by_source=*/false, /*by_scope=*/true);
  cancel(/*by_source=*/true, /*by_scope=*/false);
  return Sum(went, came, before, after);
}

// A parameter that was resized or renamed is still the same one.
std::vector<Change> DonationChanges(const Report& before, const Report& after) {
  ArrayList old_ones = ParametersOf(before);
  ArrayList new_ones = ParametersOf(after);
  ArrayList lost;
  ArrayList gained;
  const auto match = [&](bool by_name, bool by_shape) {
    for (bool by_donation : {true, false}) {
      const auto key = [&](const Array& array) {
        return std::make_tuple(by_name ? array.site.op_name : "",
                               by_shape ? array.shape : "",
                               by_donation && array.is_donated);
      };
      for (const auto& [old, now] : Cancel(old_ones, new_ones, key)) {
        if (old->is_donated && !now->is_donated) lost.push_back(now);
        if (!old->is_donated && now->is_donated) gained.push_back(now);
      }
    }
  };
  match(/*by_name=*/true, /*by_shape=*/true);
  match(/*by_name=*/true, /*by_shape=*/false);
  match(/*by_name=*/false, /*by_shape=*/true);
  return Sum(lost, gained, after, after);
}

ModuleDiff ComparePair(const Report* before, const Report* after) {
  ModuleDiff diff;
  diff.module = (after ? after : before)->module;
  if (before) diff.before = before->judged();
  if (after) diff.after = after->judged();
  if (before && after) {
    diff.has_estimate = before->is_estimate || after->is_estimate;
    diff.changes = ArrayChanges(*before, *after);
    diff.donations = DonationChanges(*before, *after);
  }
  return diff;
}

int64_t DeviceTotal(const Report* report) {
  return report->judged().device.total();
}

// Both sides are largest first. Where old ones must be left over, they are
// those that the new ones are least like in size.
void PairNamesakes(const std::vector<const Report*>& before,
                   const std::vector<const Report*>& after,
                   std::vector<ModuleDiff>& modules) {
  size_t old = 0;
  for (size_t now = 0; now < after.size(); ++now) {
    const auto distance = [&](size_t i) {
      return std::abs(DeviceTotal(before[i]) - DeviceTotal(after[now]));
    };
    while (before.size() - old > after.size() - now &&
           distance(old + 1) <= distance(old)) {
      modules.push_back(ComparePair(before[old++], nullptr));
    }
    modules.push_back(
        ComparePair(old < before.size() ? before[old++] : nullptr, after[now]));
  }
  while (old < before.size())
    modules.push_back(ComparePair(before[old++], nullptr));
}

std::vector<ModuleDiff> PairByName(const DumpSummary& before,
                                   const DumpSummary& after) {
  std::map<std::string, std::array<std::vector<const Report*>, 2>> namesakes;
  for (const Report& report : before.reports) {
    namesakes[report.module][0].push_back(&report);
  }
  for (const Report& report : after.reports) {
    namesakes[report.module][1].push_back(&report);
  }
  std::vector<ModuleDiff> modules;
  for (const auto& [name, sides] : namesakes) {
    PairNamesakes(sides[0], sides[1], modules);
  }
  return modules;
}

void MarkRegressions(const Tolerance& tolerance,
                     std::vector<ModuleDiff>& modules) {
  int64_t largest = 0;
  std::set<std::pair<std::string, int64_t>> kept;
  for (const ModuleDiff& module : modules) {
    if (!module.before) continue;
    largest = std::max(largest, module.before->device.total());
    if (module.after)
      kept.emplace(module.module, module.before->device.total());
  }
  const auto matters = [&](int64_t bytes) {
    return bytes >= kNegligibleBytes ||
           (bytes > 0 && bytes * 100 >= largest * kNegligiblePercent);
  };
  for (ModuleDiff& module : modules) {
    const int64_t base =
        module.before ? module.before->device.total() : largest;
    if (module.after) {
      const int64_t growth = module.after->device.total() - base;
      module.has_regressed =
          matters(growth) &&
          static_cast<double>(growth - tolerance.bytes) * 100 >
              static_cast<double>(base) * tolerance.percent;
    } else {
      // A module that was compiled twice and now is compiled once is not gone.
      module.has_regressed =
          matters(base) && !kept.contains({module.module, base});
    }
  }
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

Diff Compare(const DumpSummary& before, const DumpSummary& after,
             std::optional<Tolerance> tolerance) {
  const bool are_single = before.reports.size() == 1 &&
                          after.reports.size() == 1 &&
                          !(tolerance && before.is_folder && after.is_folder);
  Diff diff;
  diff.modules =
      are_single
          ? std::vector{ComparePair(&before.reports[0], &after.reports[0])}
          : PairByName(before, after);
  const auto rank = [](const ModuleDiff& module) {
    return std::pair(module.growth(),
                     module.after ? module.after->device.total() : 0);
  };
  absl::c_stable_sort(diff.modules,
                      [&](const ModuleDiff& a, const ModuleDiff& b) {
                        return rank(a) > rank(b);
                      });
  if (tolerance) MarkRegressions(*tolerance, diff.modules);
  return diff;
}

}  // namespace xla_lite

#include "xla_lite/report/model/grouping.h"

#include <algorithm>
#include <functional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "xla_lite/report/model/op_names.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// JAX's default, "Arg_0.1", stands in for a parameter's op name.
bool IsUnnamed(const Array& parameter) {
  absl::string_view name = parameter.site.op_name;
  return absl::ConsumePrefix(&name, "Arg_") &&
         name.find_first_not_of("0123456789.") == absl::string_view::npos;
}

ArrayList ListOf(const std::vector<Array>& arrays) {
  ArrayList list;
  list.reserve(arrays.size());
  for (const Array& array : arrays) list.push_back(&array);
  return list;
}

}  // namespace

Grouping::Grouping(const std::vector<Array>& fixed)
    : names_arguments_(absl::c_any_of(fixed, [](const Array& array) {
        return array.kind == ArrayKind::kParameter && !IsUnnamed(array) &&
               array.site.op_name != array.name;
      })) {}

bool Grouping::IsClosedOver(const Array& array) const {
  return names_arguments_ && array.kind == ArrayKind::kParameter &&
         IsUnnamed(array);
}

std::string Grouping::KeyOf(const Array& array, GroupBy by) const {
  if (by == GroupBy::kShape) return array.shape;
  if (by == GroupBy::kRole) return std::string(RoleLabel(array.role));
  if (IsClosedOver(array)) return kClosedOver;
  if (array.kind == ArrayKind::kParameter) {
    return "argument " + ArgumentOf(array.site.op_name);
  }
  if (by == GroupBy::kSource && !array.site.source.empty()) {
    return array.site.source;
  }
  std::string scope = ScopeOf(array.site.op_name);
  if (by == GroupBy::kLayer) scope = WithoutNumbers(scope);
  if (!scope.empty()) return scope;
  if (array.kind == ArrayKind::kConstant) return "(constants)";
  return by == GroupBy::kSource ? array.shape + " (no source line)"
                                : "(top level)";
}

std::string Grouping::SourceLabel(const Array& array) const {
  std::string key = KeyOf(array, GroupBy::kSource);
  if (key != array.site.source) return key;
  if (array.site.function.empty()) return ShortSource(array.site);
  return absl::StrCat(
      ShortSource(array.site), " in ",
      absl::StrReplaceAll(array.site.function, {{".<locals>", ""}}));
}

std::vector<Group> Grouping::Groups(const ArrayList& arrays, GroupBy by) const {
  std::vector<Group> groups;
  absl::flat_hash_map<std::string, size_t> index;
  for (const Array* array : arrays) {
    const auto [entry, is_new] =
        index.try_emplace(KeyOf(*array, by), groups.size());
    if (is_new) groups.push_back({.key = entry->first, .largest = array});
    Group& group = groups[entry->second];
    group.bytes += array->slice.size;
    group.arrays.push_back(array);
    if (array->slice.size > group.largest->slice.size) group.largest = array;
  }
  std::ranges::stable_sort(groups, std::greater(), &Group::bytes);
  if (by != GroupBy::kLayer) return groups;

  // A scope that was joined with no other keeps its numbers.
  for (Group& group : groups) {
    std::string scope = KeyOf(*group.largest, GroupBy::kScope);
    if (absl::c_all_of(group.arrays, [&](const Array* array) {
          return KeyOf(*array, GroupBy::kScope) == scope;
        })) {
      group.key = std::move(scope);
    }
  }
  return groups;
}

std::vector<Group> GroupArrays(const std::vector<Array>& arrays, GroupBy by) {
  return Grouping({}).Groups(ListOf(arrays), by);
}

ArrayList PeakOf(const Space& space) { return ListOf(space.peak); }

ArrayList DevicePeak(const Report& report) {
  ArrayList arrays;
  for (const Space& space : report.spaces) {
    if (space.kind != MemoryKind::kDevice) continue;
    for (const Array& array : space.peak) arrays.push_back(&array);
  }
  absl::c_stable_sort(arrays, [](const Array* a, const Array* b) {
    return a->slice.size > b->slice.size;
  });
  return arrays;
}

absl::string_view RoleLabel(ArrayRole role) {
  constexpr absl::string_view kLabels[] = {
      "arguments",      "outputs",
      "constants",      "saved for the backward pass",
      "gradients",      "stacked by a loop",
      "working arrays", "gathered from other devices"};
  static_assert(std::size(kLabels) == std::size(kArrayRoleNames));
  return kLabels[static_cast<int>(role)];
}

}  // namespace xla_lite

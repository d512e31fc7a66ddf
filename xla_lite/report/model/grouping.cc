#include "xla_lite/report/model/grouping.h"

#include <algorithm>
#include <functional>
#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {

std::string KeyOf(const Array& array, GroupBy by) {
  if (by == GroupBy::kShape) return array.shape;
  if (array.kind == ArrayKind::kParameter) {
    return "argument " + ArgumentOf(array.site.op_name);
  }
  if (by == GroupBy::kSource && !array.site.source.empty()) {
    return array.site.source;
  }
  std::string scope = ScopeOf(array.site.op_name);
  if (!scope.empty()) return scope;
  if (array.kind == ArrayKind::kConstant) return "(constants)";
  return by == GroupBy::kSource ? array.shape + " (no source line)"
                                : "(top level)";
}

void Grouper::Add(const std::vector<Array>& arrays) {
  for (const Array& array : arrays) {
    const auto [entry, is_new] =
        index_.try_emplace(KeyOf(array, by_), groups_.size());
    if (is_new) groups_.push_back({.key = entry->first, .largest = &array});
    Group& group = groups_[entry->second];
    group.bytes += array.slice.size;
    ++group.count;
    if (array.slice.size > group.largest->slice.size) group.largest = &array;
  }
}

std::vector<Group> Grouper::Finish() && {
  std::ranges::stable_sort(groups_, std::greater(), &Group::bytes);
  return std::move(groups_);
}

std::vector<Group> GroupArrays(const std::vector<Array>& arrays, GroupBy by) {
  Grouper grouper(by);
  grouper.Add(arrays);
  return std::move(grouper).Finish();
}

std::string SourceLabel(const Array& array) {
  std::string key = KeyOf(array, GroupBy::kSource);
  if (key != array.site.source) return key;
  if (array.site.function.empty()) return ShortSource(array.site);
  return absl::StrCat(
      ShortSource(array.site), " in ",
      absl::StrReplaceAll(array.site.function, {{".<locals>", ""}}));
}

}  // namespace xla_lite

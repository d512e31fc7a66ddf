#include "xla_lite/report/render/labels.h"

#include <functional>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/model/op_names.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// Whether a report may print `text` as `label`.
bool IsPrintedAs(absl::string_view text, absl::string_view label) {
  if (text == label) return true;
  const std::string printable = Printable(text);
  if (!absl::StrContains(label, "...")) return printable == label;
  std::vector<absl::string_view> parts = absl::StrSplit(label, "...");
  // A dot beside the three may belong to either side.
  for (absl::string_view& part : absl::MakeSpan(parts).subspan(1)) {
    while (absl::ConsumePrefix(&part, ".")) {
    }
  }
  absl::string_view rest = printable;
  if (!absl::ConsumePrefix(&rest, parts.front())) return false;
  for (size_t i = 1; i + 1 < parts.size(); ++i) {
    const size_t start = rest.find(parts[i]);
    if (start == absl::string_view::npos) return false;
    rest.remove_prefix(start + parts[i].size());
  }
  return absl::EndsWith(rest, parts.back());
}

// The ways to read a label. Each says whether it means an array.
class Readings {
 public:
  Readings(const Plan& plan, const Grouping& grouping, absl::string_view label)
      : plan_(plan), grouping_(grouping), label_(label) {}

  bool AsLine(const Array& array) const {
    const Site& site = array.site;
    return Is(grouping_.SourceLabel(array)) ||
           (!site.source.empty() &&
            (Is(site.source) || Is(ShortSource(site)) ||
             absl::EndsWith(site.source, absl::StrCat("/", label_)) ||
             Is(absl::StrCat(OperationOf(site.op_name), " at ",
                             ShortSource(site)))));
  }

  // A whole argument, or any branch of its tree.
  bool AsArgument(const Array& array) const {
    if (array.kind != ArrayKind::kParameter) return false;
    if (grouping_.IsClosedOver(array) &&
        absl::StartsWith(label_, "closed-over")) {
      return true;
    }
    absl::string_view rest = array.site.op_name;
    return absl::ConsumePrefix(&rest, absl::StripPrefix(label_, "argument ")) &&
           (rest.empty() || rest[0] == '[' || rest[0] == '.');
  }

  bool AsRole(const Array& array) const {
    const absl::string_view name =
        kArrayRoleNames[static_cast<int>(array.role)];
    return label_ == RoleLabel(array.role) ||
           absl::StripSuffix(label_, "s") == name;
  }

  bool AsShape(const Array& array) const {
    return Is(array.shape) ||
           (absl::StartsWith(label_, array.shape) &&
            label_ == plan_.analysis()[array.value].shape().ToString());
  }

  bool AsScope(const Array& array) const {
    const std::string scope = grouping_.KeyOf(array, GroupBy::kScope);
    return Is(scope) || Is(WithoutNumbers(scope));
  }

  bool AsName(const Array& array) const {
    return Is(array.name) || Is(array.site.op_name);
  }

  // Whole parts of a scope, such as "attention" or "layer_3/mlp".
  bool AsPartOfScope(const Array& array) const {
    return absl::StrContains(
        absl::StrCat("/", ScopeOf(array.site.op_name), "/"),
        absl::StrCat("/", label_, "/"));
  }

 private:
  bool Is(absl::string_view text) const { return IsPrintedAs(text, label_); }

  const Plan& plan_;
  const Grouping& grouping_;
  const absl::string_view label_;
};

}  // namespace

std::vector<ValueId> ValuesLabelled(const Plan& plan, const BufferTable& table,
                                    absl::string_view label) {
  std::vector<ValueId> values;
  if (label.empty()) return values;
  const std::vector<Array> arrays = table.All();
  const Grouping grouping(table.Fixed());
  const Readings readings(plan, grouping, label);
  const auto add = [&](auto... meanings) {
    for (const Array& array : arrays) {
      if ((std::invoke(meanings, readings, array) || ...)) {
        values.push_back(array.value);
      }
    }
  };
  // An array without a line goes under its scope, so those two are read as one.
  add(&Readings::AsLine, &Readings::AsArgument, &Readings::AsScope);
  if (values.empty()) add(&Readings::AsRole, &Readings::AsShape);
  if (values.empty()) add(&Readings::AsName);
  if (values.empty()) add(&Readings::AsPartOfScope);
  absl::c_sort(values);
  return values;
}

}  // namespace xla_lite

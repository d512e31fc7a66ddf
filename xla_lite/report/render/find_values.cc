#include <algorithm>
#include <numeric>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "xla_lite/report/render/explain.h"
#include "xla_lite/report/render/labels.h"

namespace xla_lite {
namespace {

constexpr size_t kSuggestions = 5;
// Longer names are compared by their ends.
constexpr size_t kComparedLength = 48;

size_t EditDistance(absl::string_view a, absl::string_view b) {
  a.remove_prefix(a.size() - std::min(a.size(), kComparedLength));
  b.remove_prefix(b.size() - std::min(b.size(), kComparedLength));
  size_t row[kComparedLength + 1];
  std::iota(row, row + b.size() + 1, 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row[b.size()];
}

absl::Status NoSuchName(const Plan& plan, absl::string_view name) {
  std::vector<std::pair<size_t, absl::string_view>> near;
  for (InstructionId id : plan.analysis().timeline.instructions) {
    const absl::string_view other = plan.module()[id].name;
    // A name that holds the given one is nearer than any misspelling.
    near.emplace_back(
        absl::StrContains(other, name)
            ? std::min(other.size() - name.size(), kComparedLength)
            : kComparedLength + EditDistance(name, other),
        other);
  }
  const auto end = near.begin() +
                   static_cast<ptrdiff_t>(std::min(near.size(), kSuggestions));
  std::partial_sort(near.begin(), end, near.end());
  return Invalid("nothing is named '", name, "'; the nearest names are ",
                 absl::StrJoin(near.begin(), end, ", ",
                               [](std::string* out, const auto& entry) {
                                 absl::StrAppend(out, entry.second);
                               }));
}

absl::Status HasNoMemory(const Module& module, InstructionId id) {
  for (const Instruction& caller : module.instructions()) {
    if (caller.opcode == Opcode::kFusion &&
        caller.callees[0] == module[id].parent) {
      return Invalid(module[id].name, " is fused into ", caller.name,
                     " and has no memory of its own; explain that instead");
    }
  }
  return Invalid(module[id].name, " never runs, so it has no memory");
}

// Takes "{1,0}" off the end of `name`.
std::optional<ShapeIndex> ConsumeIndex(absl::string_view& name) {
  const size_t brace = name.rfind('{');
  if (brace == absl::string_view::npos || name.back() != '}') return {};
  ShapeIndex index;
  for (absl::string_view part :
       absl::StrSplit(name.substr(brace + 1, name.size() - brace - 2), ',',
                      absl::SkipWhitespace())) {
    if (!absl::SimpleAtoi(part, &index.emplace_back())) return {};
  }
  name = name.substr(0, brace);
  return index;
}

std::vector<InstructionId> Named(const Module& module, absl::string_view name) {
  std::vector<InstructionId> by_name;
  std::vector<InstructionId> by_op_name;
  for (InstructionId id : module.instructions().ids()) {
    if (module[id].name == name) by_name.push_back(id);
    if (!name.empty() && module.origin(id).op_name == name) {
      by_op_name.push_back(id);
    }
  }
  return by_name.empty() ? by_op_name : by_name;
}

}  // namespace

absl::StatusOr<std::vector<ValueId>> FindValues(const Plan& plan,
                                                const BufferTable& table,
                                                absl::string_view name) {
  const Module& module = plan.module();
  const Dataflow& dataflow = plan.analysis().dataflow;
  absl::ConsumePrefix(&name, "%");
  const absl::string_view label = name;
  const std::optional<ShapeIndex> index = ConsumeIndex(name);
  const std::vector<InstructionId> named = Named(module, name);
  std::vector<ValueId> values;
  if (named.empty()) {
    values = ValuesLabelled(plan, table, label);
    if (values.empty()) return NoSuchName(plan, name);
  }

  absl::flat_hash_set<ValueId> seen;
  for (InstructionId id : named) {
    if (!dataflow.HasValues(id)) continue;
    auto held = dataflow.ValuesOf(id);
    if (index) {
      const std::optional<int32_t> node = module.shape(id).NodeAt(*index);
      if (!node) return Invalid(name, " has no element ", ToString(*index));
      held = held.subspan(*node, 1);
    }
    for (ValueId value : held) {
      if (seen.insert(value).second) values.push_back(value);
    }
  }
  if (values.empty()) return HasNoMemory(module, named[0]);
  absl::c_stable_sort(values, [&](ValueId a, ValueId b) {
    return plan.slice(a).size > plan.slice(b).size;
  });
  return values;
}

}  // namespace xla_lite

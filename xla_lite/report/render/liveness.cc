#include "xla_lite/report/render/liveness.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "xla_lite/pack_csv/pack_csv.h"
#include "xla_lite/report/render/text.h"

namespace xla_lite {

std::vector<ValueId> AliasesOf(const Analysis& analysis, ValueId value) {
  const auto values =
      analysis.aliasing.values_of[analysis.aliasing.buffer_of[value]];
  const int64_t own = absl::c_lower_bound(values, value) - values.begin();
  const int64_t first = std::max<int64_t>(
      0, std::min(own - kMaxAliases / 2, std::ssize(values) - kMaxAliases - 1));
  std::vector<ValueId> aliases;
  for (ValueId other : values.subspan(first, kMaxAliases + 1)) {
    if (other != value) aliases.push_back(other);
  }
  return aliases;
}

std::string LivenessText(const Plan& plan) {
  const Analysis& analysis = plan.analysis();
  std::vector<TextBuilder::Row> rows = {
      {"id", "bytes", "color", "live", "value", "shape", "aliases"}};
  for (const BufferValue& value : analysis.dataflow.values) {
    rows.push_back({absl::StrCat(value.id().value()),
                    absl::StrCat(plan.slice(value.id()).size),
                    absl::StrCat(value.color().value()),
                    FormatRange(analysis.live_ranges[value.id()]), value.name(),
                    value.IsTuple() ? "tuple" : value.shape().ToString(),
                    absl::StrJoin(AliasesOf(analysis, value.id()), ",",
                                  [](std::string* out, ValueId alias) {
                                    absl::StrAppend(out, alias.value());
                                  })});
  }
  TextBuilder text;
  text.Line(plan.module().name, ": ",
            Count(std::ssize(analysis.dataflow.values), "value"), " over ",
            Count(analysis.timeline.end(), "slot"), " (backend ",
            BackendName(plan.backend()), "). Ranges include both ends.");
  text.Table("rrrrLLL", std::move(rows));
  return text.Finish();
}

absl::StatusOr<std::string> LivenessCsv(const Plan& plan, Color color) {
  for (const ColorProblem& part : plan.PackingProblems()) {
    if (part.color != color) continue;
    std::vector<std::string> names;
    absl::flat_hash_set<std::string> taken;
    for (ValueId value : part.first_values) {
      // Names are unique only within a computation.
      std::string name = Printable(plan.analysis()[value].name());
      while (!taken.insert(name).second) {
        absl::StrAppend(&name, "#", value.value());
      }
      names.push_back(std::move(name));
    }
    return pack::WriteCsv(part.problem, names);
  }
  if (color == Color(0)) return pack::WriteCsv({}, {});
  return Invalid("no temporary has color ", color.value());
}

}  // namespace xla_lite

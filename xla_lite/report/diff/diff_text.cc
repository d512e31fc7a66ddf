#include <algorithm>
#include <tuple>

#include "absl/strings/str_format.h"
#include "xla_lite/report/diff/diff.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

using Row = TextBuilder::Row;

std::string Verdict(const ModuleDiff& diff) {
  const int64_t before = diff.before->device.total();
  if (diff.growth() == 0) {
    return absl::StrCat("the peak did not change: ", FormatBytes(before),
                        " of device memory.");
  }
  return absl::StrCat("device memory ", diff.growth() > 0 ? "grew" : "shrank",
                      " by ", FormatBytes(std::abs(diff.growth())), " (",
                      FormatShare(std::abs(diff.growth()), before), "), from ",
                      FormatBytes(before), " to ",
                      FormatBytes(diff.after->device.total()), ".");
}

void WriteTotals(const Bytes& before, const Bytes& after, TextBuilder& text) {
  std::vector<Row> rows = {{"", "old", "new", "change"}};
  const auto add = [&](const char* label, int64_t old, int64_t now) {
    rows.push_back(
        {label, FormatBytes(old), FormatBytes(now), FormatChange(now - old)});
  };
  add("parameters", before.parameters, after.parameters);
  add("outputs without a donor", before.outputs - before.aliased,
      after.outputs - after.aliased);
  add("constants", before.constants, after.constants);
  add("temp", before.temp, after.temp);
  add("total", before.total(), after.total());
  text.Table("lrrr", std::move(rows));
}

// "f32[8]", "f32[8] -> f32[2]" or "5 shapes".
std::string Shapes(const Change& change) {
  const auto& [old, now] = std::tie(change.old_shapes, change.new_shapes);
  if (old.size() > 1 || now.size() > 1) {
    return Count(std::max(std::ssize(old), std::ssize(now)), "shape");
  }
  if (old.empty() || now.empty() || old == now) return change.shape();
  return absl::StrCat(old[0], " -> ", now[0]);
}

template <typename Keep>
void WriteChanges(absl::string_view title, const std::vector<Change>& changes,
                  size_t top, Keep keep, TextBuilder& text) {
  std::vector<Row> rows;
  int64_t left_out = 0;
  for (const Change& change : changes) {
    if (!keep(change)) continue;
    if (rows.size() == top) {
      ++left_out;
      continue;
    }
    rows.push_back(
        {FormatChange(change.bytes),
         change.count == 0 || (change.count > 0) != (change.bytes > 0)
             ? "resized"
             : absl::StrCat(
                   change.count > 0 ? "+" : "-",
                   Count(std::abs(change.count),
                         kArrayKindNames[static_cast<int>(change.kind)])),
         change.where, Shapes(change),
         change.color == Color(0) ? "" : change.space});
  }
  if (rows.empty()) return;
  text.Section(title);
  text.Table("rrlll", std::move(rows));
  if (left_out > 0) text.Line("  and ", left_out, " more; --top shows them");
}

void WriteModule(const ModuleDiff& diff, size_t top, TextBuilder& text) {
  text.Paragraph(diff.has_regressed ? "REGRESSION: " : "",
                 absl::StrCat(diff.module, ": ", Verdict(diff)));
  if (diff.has_estimate) {
    text.Paragraph("Note: ",
                   "This rests on an estimate. Modules dumped after "
                   "optimizations give the real figures.");
  } else if (diff.before->author != diff.after->author) {
    text.Paragraph("Note: ",
                   absl::StrCat("This compares ", PlanName(diff.before->author),
                                " with ", PlanName(diff.after->author),
                                ". --plan=ours compares like with like."));
  }
  WriteTotals(diff.before->device, diff.after->device, text);
  WriteChanges(
      "No longer donated", diff.donations, top,
      [](const Change& change) { return change.bytes < 0; }, text);
  WriteChanges(
      "Now donated", diff.donations, top,
      [](const Change& change) { return change.bytes > 0; }, text);
  WriteChanges(
      "Parameters, outputs and constants", diff.changes, top,
      [](const Change& change) { return change.kind != ArrayKind::kTemp; },
      text);
  WriteChanges(
      "Temporaries at the peak", diff.changes, top,
      [](const Change& change) { return change.kind == ArrayKind::kTemp; },
      text);
}

void WriteOverview(const Diff& diff, TextBuilder& text) {
  const auto size = [](const std::optional<PlanSummary>& plan) {
    return plan ? FormatBytes(plan->device.total()) : "-";
  };
  std::vector<Row> rows = {{"old", "new", "change", "module", ""}};
  for (const ModuleDiff& module : diff.modules) {
    rows.push_back({size(module.before), size(module.after),
                    FormatChange(module.growth()), module.module,
                    module.has_regressed ? "REGRESSION" : ""});
  }
  text.Table("rrrll", std::move(rows));
}

}  // namespace

std::string ToText(const Diff& diff, int top) {
  TextBuilder text;
  const bool is_single = diff.modules.size() == 1;
  if (!is_single) WriteOverview(diff, text);
  for (const ModuleDiff& module : diff.modules) {
    if (!module.after && module.has_regressed) {
      text.Line();
      text.Paragraph("REGRESSION: ",
                     absl::StrCat(module.module, " (",
                                  FormatBytes(module.before->device.total()),
                                  ") is gone from NEW. If it was renamed or "
                                  "removed on purpose, save a new baseline."));
    }
    if (!module.before || !module.after) continue;
    if (!is_single && module.growth() == 0) continue;
    if (!is_single) text.Line();
    WriteModule(module, std::max(top, 1), text);
  }
  return text.Finish();
}

}  // namespace xla_lite

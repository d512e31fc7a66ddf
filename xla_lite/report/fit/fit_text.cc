#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "xla_lite/report/fit/fit_report.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/report/render/peak_text.h"

namespace xla_lite {
namespace {

using Row = TextBuilder::Row;

constexpr double kLeastShown = 0.001;
constexpr size_t kMaxLines = 15;
constexpr absl::string_view kModels =
    "Memory is as XLA is predicted to assign it, and time is by the roofline "
    "model.";

std::string Percent(double share) {
  return absl::StrFormat("%.1f%%", 100 * share);
}

// Rounded down, so that what is printed is still a bound.
std::string BoundPercent(double share) {
  return Percent(std::floor(share * 1000) / 1000);
}

std::string Title(absl::string_view module, Backend backend) {
  if (backend == Backend::kUnknown) return std::string(module);
  return absl::StrCat(module, " (", BackendName(backend), ")");
}

void WriteNotes(const std::vector<std::string>& notes, TextBuilder& text) {
  text.Section(kModels);
  for (const std::string& note : notes) text.Paragraph("Note: ", note);
}

std::string Outcome(const Fit& fit) {
  const std::string budget = FormatBytes(fit.budget);
  const std::string bytes = FormatBytes(fit.device_bytes);
  const std::string before = FormatBytes(fit.device_bytes_before);
  if (!fit.fits()) {
    return absl::StrCat("does not fit in ", budget, ". The least reached is ",
                        bytes, fit.is_changed ? ", down from " + before : "",
                        ", which is ",
                        FormatBytes(fit.device_bytes - fit.budget), " over.");
  }
  if (!fit.is_changed) {
    return absl::StrCat("fits in ", budget, " as it is, with ", bytes, ".");
  }
  return absl::StrCat("fits in ", budget,
                      fit.repeats.empty() ? " by a new order alone" : "",
                      ", with ", bytes, ", down from ", before, ".");
}

void WriteRepeats(const FitReport& report, TextBuilder& text) {
  const Fit& fit = report.fit;
  text.Paragraph(
      "",
      absl::StrCat(
          "That takes ", Percent(fit.extra.time), " more time and ",
          Percent(fit.extra.flops), " more FLOPs.",
          fit.fits() && fit.least_extra_time >= kLeastShown
              ? absl::StrCat(" No fit takes less than ",
                             BoundPercent(fit.least_extra_time), " more time.")
              : ""));
  text.Section("Recomputed in place of being kept, by source line:");
  std::vector<Row> rows = {
      {"results", "time", "instructions", "where", "what"}};
  for (const RepeatedLine& line :
       absl::MakeSpan(report.lines).subspan(0, kMaxLines)) {
    rows.push_back({FormatBytes(line.bytes), "+" + Percent(line.time),
                    absl::StrCat(line.instructions),
                    Shorten(line.label, kColumns / 2),
                    absl::StrJoin(line.operations, ", ")});
  }
  text.Table("rrrLl", std::move(rows));
  if (report.lines.size() > kMaxLines) {
    text.Line("  and ", report.lines.size() - kMaxLines,
              " more, which --json lists");
  }
}

std::string Obstacle(const Fit& fit) {
  const int64_t fixed = fit.device_bytes - fit.temp;
  if (fixed > fit.budget) {
    return absl::StrCat("Arguments, outputs and constants alone take ",
                        FormatBytes(fixed),
                        ", and no recomputation changes that. Donate, shard "
                        "or shrink them.");
  }
  return absl::StrCat(
      "Arguments, outputs and constants take ", FormatBytes(fixed),
      ", which leaves ", FormatBytes(fit.budget - fixed), " for ",
      FormatBytes(fit.temp), " of temp. ",
      std::isinf(fit.least_extra_time)
          ? "No order and no repeats can close the gap."
          : "A higher effort may find more.",
      " `xla-lite analyze` says what to change in the program.");
}

}  // namespace

std::string ToText(const FitReport& report) {
  const Fit& fit = report.fit;
  TextBuilder text;
  text.Paragraph(
      "", absl::StrCat(Title(report.fitted.module, report.fitted.backend), " ",
                       Outcome(fit)));
  if (!fit.repeats.empty()) WriteRepeats(report, text);
  std::string peak;
  if (!fit.fits()) {
    text.Section("In the way: ", Obstacle(fit));
    const PeakText parts(report.fitted, {});
    const std::string largest = parts.LargestArrays();
    peak = absl::StrCat(parts.Roles(), largest.empty() ? "" : "\n", largest);
  }
  TextBuilder notes;
  WriteNotes(report.fitted.notes, notes);
  return absl::StrCat(text.Finish(), peak, notes.Finish());
}

std::string ToText(const TradeOff& trade_off) {
  TextBuilder text;
  text.Paragraph("", Title(trade_off.module, trade_off.backend) +
                         ": device memory against extra work");
  text.Line();
  std::vector<Row> rows = {{"memory", "temp", "more time", "at least",
                            "more FLOPs", "instructions repeated"}};
  for (const TradeOff::Point& point : trade_off.points) {
    rows.push_back({FormatBytes(point.device_bytes), FormatBytes(point.temp),
                    Percent(point.extra.time),
                    std::isfinite(point.least_extra_time)
                        ? BoundPercent(point.least_extra_time)
                        : "-",
                    Percent(point.extra.flops), absl::StrCat(point.repeats)});
  }
  text.Table("rrrrrr", std::move(rows));
  text.Section(trade_off.points.size() > 1
                   ? "With a budget, `fit` says what to recompute."
                   : "No order and no repeats were found that need less. "
                     "`xla-lite analyze` says what to change in the program.");
  WriteNotes(trade_off.notes, text);
  return text.Finish();
}

}  // namespace xla_lite

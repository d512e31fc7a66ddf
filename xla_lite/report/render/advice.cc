#include "xla_lite/report/render/advice.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "xla_lite/report/model/grouping.h"

namespace xla_lite {
namespace {

// Alignment alone can lose less than this.
constexpr int64_t kMinLossBytes = 4 << 10;
// Steps beyond those that are told in full get a line each, up to this many.
constexpr size_t kBriefSteps = 4;

using FindingList = std::vector<const Finding*>;

// A step holds a copy of its finding, with other bytes, and without the
// sentence on its saving that ends the advice.
bool Lists(const FindingList& findings, const Finding& finding) {
  return absl::c_any_of(findings, [&](const Finding* other) {
    return other->kind == finding.kind &&
           other->instruction == finding.instruction &&
           other->arrays == finding.arrays &&
           (absl::StartsWith(other->advice, finding.advice) ||
            absl::StartsWith(finding.advice, other->advice));
  });
}

// The findings that WriteAdvice tells in full.
FindingList Advised(const Report& report, size_t count) {
  FindingList advised;
  if (const Finding* first = FirstThingToDo(report)) advised.push_back(first);
  for (const BudgetStep& step : report.steps) {
    if (advised.size() < count && !Lists(advised, step.finding)) {
      advised.push_back(&step.finding);
    }
  }
  return advised;
}

// "copy at model.py:12", or the kind alone if `text` gives the line.
std::string Title(const Finding& finding, absl::string_view text = "") {
  const std::string line = ShortSource(finding.site);
  const char* kind = kFindingKindNames[static_cast<int>(finding.kind)];
  return absl::StrContains(text, line) ? kind
                                       : absl::StrCat(kind, " at ", line);
}

// The message and the advice, after the line if they do not give it.
std::string Advice(const Finding& finding) {
  // The line of an order is only where the peak happens to be.
  const std::string line =
      finding.kind == FindingKind::kOrder ? "" : ShortSource(finding.site);
  const std::string text = finding.message + " " + finding.advice;
  return absl::StrContains(text, line) ? text : absl::StrCat(line, ": ", text);
}

std::string Told(const Finding& finding, bool with_advice) {
  return absl::StrCat(Title(finding, finding.message), ": ", finding.message,
                      with_advice ? " " + finding.advice : "");
}

// A sentence on what XLA's order and packing lose, if that is much.
std::string Losses(const Report& report) {
  const Breakdown parts = report.breakdown.value_or(Breakdown());
  const bool names_order = IsNoticeable(parts.order, report);
  const int64_t lost = parts.packing + (names_order ? parts.order : 0);
  if (!IsNoticeable(lost, report) || lost < kMinLossBytes) return "";
  return absl::StrCat(" No way was found to win back the ", FormatBytes(lost),
                      " lost to ",
                      names_order ? "the order of operations and to " : "",
                      "how arrays are placed.");
}

std::string WithoutFinding(const Report& report) {
  const Bytes& bytes = report.judged().device;
  const std::vector<Group> roles =
      Grouping::Of(report).Groups(DevicePeak(report), GroupBy::kRole);
  if (bytes.total() == 0 || roles.empty()) {
    return "Nothing: the program holds no array in device memory.";
  }
  const std::string losses = Losses(report);
  // Only what goes in and comes out is needed whatever the program does.
  if (bytes.temp <= bytes.total() / 4) {
    return absl::StrCat(
        losses.empty() ? "No large waste was found: the" : "The",
        " memory is mostly ",
        bytes.constants > bytes.total() / 10
            ? "arguments, outputs and constants ("
            : "arguments and outputs (",
        FormatShare(bytes.total() - bytes.temp, bytes.total()),
        "). To need less, make them smaller, give them a narrower type, or "
        "shard them over more devices.",
        losses);
  }
  return absl::StrCat(
      "No change was found that would save much. The largest part of the "
      "peak is ",
      roles[0].key, ": ", FormatBytes(roles[0].bytes), " (",
      FormatShare(roles[0].bytes, bytes.total()),
      "). To need less, shrink, shard or recompute the largest arrays.",
      losses);
}

void WriteSteps(const Report& report, size_t count, TextBuilder& text) {
  text.Section(StepsSentence(report));
  const Finding* first = FirstThingToDo(report);
  const FindingList advised = Advised(report, count);
  const std::vector<BudgetStep>& steps = report.steps;
  const size_t listed = count + kBriefSteps;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i == listed) {
      text.Line("  and ",
                Count(std::ssize(steps) - static_cast<int64_t>(i), "more step"),
                ", down to about ", FormatBytes(steps.back().device_bytes),
                "; --top shows more.");
      return;
    }
    const Finding& finding = steps[i].finding;
    const std::string what =
        first && Lists({first}, finding) ? "the To do above."
        : Lists(advised, finding) ? Advice(finding)
                                  : "the finding " + Title(finding) + ".";
    text.Paragraph(
        absl::StrCat("  ", i + 1, ". "),
        absl::StrCat("Down to about ", FormatBytes(steps[i].device_bytes), ": ",
                     what));
  }
}

}  // namespace

bool IsNoticeable(int64_t bytes, const Report& report) {
  return bytes > 0 && bytes >= report.judged().device.total() / 100;
}

const Finding* FirstThingToDo(const Report& report) {
  if (report.findings.empty()) return nullptr;
  const Finding& first = report.findings[0];
  return IsNoticeable(first.fall, report) ? &first : nullptr;
}

std::string ToDo(const Report& report) {
  const Finding* finding = FirstThingToDo(report);
  return finding ? Advice(*finding) : WithoutFinding(report);
}

std::string StepsSentence(const Report& report) {
  const std::string budget = FormatBytes(report.budget.value_or(0));
  if (report.steps.empty()) {
    return absl::StrCat("No steps were found that reach ", budget, ".");
  }
  if (report.steps.back().device_bytes <= report.budget) {
    return absl::StrCat("To fit in ", budget, ":");
  }
  return absl::StrCat("No steps were found that reach ", budget,
                      ". These come nearest:");
}

void WriteAdvice(const Report& report, size_t count, TextBuilder& text) {
  text.Line();
  text.Paragraph("To do: ", ToDo(report));
  if (report.is_over_budget()) WriteSteps(report, count, text);
}

void WriteOtherFindings(const Report& report, size_t count, TextBuilder& text) {
  const FindingList advised = Advised(report, count);
  FindingList others;
  for (const Finding& finding : report.findings) {
    if (!Lists(advised, finding)) others.push_back(&finding);
  }
  if (others.empty()) return;
  const size_t shown = std::min(others.size(), count - advised.size());
  if (shown == 0) {
    text.Section(Count(std::ssize(others), "more finding"),
                 "; --top shows more.");
    return;
  }
  text.Section(advised.empty() ? "Findings" : "Other findings",
               shown == others.size()
                   ? ""
                   : absl::StrCat(" (", shown, " of ", others.size(),
                                  "; --top shows more)"));
  absl::string_view last_advice;
  for (const Finding* finding : absl::MakeSpan(others).first(shown)) {
    text.Paragraph(absl::StrFormat("  %8s  ", FormatBytes(finding->bytes)),
                   Told(*finding, finding->advice != last_advice));
    last_advice = finding->advice;
  }
}

}  // namespace xla_lite

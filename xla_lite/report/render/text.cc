#include "xla_lite/report/render/text.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "xla_lite/io/dump/dump_name.h"
#include "xla_lite/report/render/advice.h"
#include "xla_lite/report/render/peak_text.h"

namespace xla_lite {
namespace {

using Row = TextBuilder::Row;

Row BytesRow(absl::string_view label, const Bytes& bytes) {
  return {std::string(label),           FormatBytes(bytes.parameters),
          FormatBytes(bytes.outputs),   FormatBytes(bytes.aliased),
          FormatBytes(bytes.constants), FormatBytes(bytes.temp),
          FormatBytes(bytes.total())};
}

std::string Headline(const Report& report) {
  const PlanSummary& judged = report.judged();
  const bool is_sharded = report.devices > 1;
  std::vector<std::string> needs = HostMemory(report);
  needs.insert(needs.begin(),
               absl::StrCat(FormatBytes(judged.device.total()),
                            is_sharded ? " per device on " +
                                             Count(report.devices, "device")
                                       : " of device memory"));
  const std::string sentence =
      absl::StrCat(report.module, " needs ", report.is_estimate ? "about " : "",
                   Enumerate(needs), " under ", PlanName(judged.author),
                   " (backend ", BackendName(report.backend));
  // The size of the module is not worth a second line.
  const std::string sized = absl::StrCat(
      sentence, ", ", Count(report.instructions, "instruction"), ").");
  TextBuilder text;
  text.Paragraph("", sized.size() <= kColumns ? sized : sentence + ").");
  if (!report.unsafe.empty()) {
    text.Paragraph("UNSAFE: ",
                   "The plan in the file is unsafe: " + report.unsafe);
  }
  if (report.budget) {
    const int64_t spare = *report.budget - judged.device.total();
    text.Line(spare < 0 ? "OVER BUDGET: " : "Within budget: ",
              FormatBytes(std::abs(spare)), spare < 0 ? " above " : " below ",
              FormatBytes(*report.budget), is_sharded ? " per device." : ".");
  }
  return text.Finish();
}

std::string Notes(const Report& report) {
  TextBuilder text;
  if (!report.notes.empty()) text.Line();
  for (const std::string& note : report.notes) text.Paragraph("Note: ", note);
  return text.Finish();
}

std::string Totals(const Report& report) {
  std::vector<Row> rows = {
      {"", "parameters", "outputs", "aliased", "constants", "temp", "total"}};
  const auto add = [&](const PlanSummary& plan) {
    rows.push_back(BytesRow(PlanName(plan.author), plan.device));
    if (&plan != &report.judged()) return;
    for (const Space& space : absl::MakeSpan(report.spaces).subspan(1)) {
      if (space.bytes.total() == 0) continue;
      const bool is_part = space.kind == MemoryKind::kDevice;
      rows.push_back(BytesRow(
          absl::StrCat(is_part ? "  of which " : "  plus ", space.name),
          space.bytes));
    }
  };
  if (report.stored) add(*report.stored);
  add(report.ours);
  TextBuilder text;
  text.Line();
  text.Table("lrrrrrr", std::move(rows));
  text.Paragraph("  ", FloorSentence(report));
  return text.Finish();
}

std::string Causes(const Report& report) {
  if (!report.breakdown) return "";
  const Breakdown& bytes = *report.breakdown;
  std::vector<Row> rows;
  const auto add = [&](int64_t part, absl::string_view label) {
    if (part == 0) return;
    rows.push_back({FormatBytes(part),
                    FormatShare(part, report.judged().device.total()),
                    std::string(label)});
  };
  add(bytes.fixed, "arguments, outputs and constants");
  add(bytes.needed,
      absl::StrCat("temporary arrays that are needed at the same time",
                   bytes.any_order ? "; any order needs " : "",
                   bytes.any_order ? FormatBytes(*bytes.any_order) : ""));
  add(bytes.order, "lost to the order of operations");
  // The floor assumes every overwrite, so only without some is more live.
  const bool misses_overwrites = IsNoticeable(
      report.spaces[0].peak_bytes - bytes.fixed - bytes.needed - bytes.order,
      report);
  add(bytes.packing, misses_overwrites
                         ? "lost to gaps, and to arrays that could be "
                           "overwritten but are not"
                         : "lost to gaps between arrays");
  add(bytes.padding, "of all that is padding, to fill the device's tiles");
  if (rows.empty()) return "";
  TextBuilder text;
  text.Section("Where the bytes go");
  text.Table("rrl", std::move(rows));
  return text.Finish();
}

bool LosesMuch(const Report& report) {
  const Breakdown bytes = report.breakdown.value_or(Breakdown());
  return IsNoticeable(bytes.order + bytes.packing + bytes.padding, report);
}

// The answer, and then as much detail as fits in kLines.
std::string Overview(const Report& report, const TextOptions& options) {
  const PeakText peak(report, options);
  const std::string headline = Headline(report);
  const std::string holders = peak.Roles() + peak.SourceLines() + Notes(report);
  std::string moments = peak.Moments();
  std::string arrays = peak.LargestArrays();
  std::string shapes = peak.Shapes();
  std::string scopes = peak.Scopes();
  std::string host = peak.HostPeaks();
  std::string totals = Totals(report);
  std::string causes = Causes(report);
  size_t findings = std::max(options.top, 1);

  const auto whole = [&] {
    TextBuilder advice;
    TextBuilder others;
    WriteAdvice(report, findings, advice);
    WriteOtherFindings(report, findings, others);
    return absl::StrCat(headline, advice.Finish(), holders, others.Finish(),
                        moments, arrays, shapes, scopes, host, totals, causes);
  };
  if (options.top > TextOptions().top || options.shows_stacks) return whole();

  const auto is_long = [&] { return absl::c_count(whole(), '\n') > kLines; };
  if (is_long() && !LosesMuch(report)) causes.clear();
  for (std::string* detail : {&scopes, &causes, &shapes, &host}) {
    if (is_long()) detail->clear();
  }
  while (is_long() && findings > 1) --findings;
  for (std::string* detail : {&totals, &arrays, &moments}) {
    if (is_long()) detail->clear();
  }
  return whole();
}

void WriteAllocations(const Report& report, TextBuilder& text) {
  text.Section("Allocations of ", PlanName(report.judged().author),
               ", and their slices: offset, bytes, live range, value");
  auto array = report.arrays.begin();
  for (AllocationId id : report.allocations.ids()) {
    const Allocation& allocation = report.allocations[id];
    text.Line("allocation ", id.value(), ": ", allocation.size, " bytes, ",
              DescribeAllocation(allocation), ", color ",
              allocation.color.value());
    for (; array != report.arrays.end() && array->slice.allocation == id;
         ++array) {
      text.Line(absl::StrFormat("  %12d %12d  %-13s %s %s", array->slice.offset,
                                array->slice.size, FormatRange(array->range),
                                array->name, array->shape));
    }
  }
}

void WriteWork(const Cost& cost, TextBuilder& text) {
  text.Section(absl::StrFormat(
      "One run takes %.3g FLOPs and moves %.3g bytes: about %.3g ms by a "
      "roofline model.%s",
      cost.flops, cost.bytes, cost.seconds * 1e3,
      cost.has_unknown_trips
          ? " Loops without a known trip count are counted once."
          : ""));
}

void WriteTimes(const Report& report, TextBuilder& text) {
  const Timings& timings = report.timings;
  text.Section(absl::StrFormat(
      "Timings in ms: read %.2f, schedule %.2f, assign %.2f, verify %.2f",
      *report.read_seconds * 1e3, timings.schedule * 1e3, timings.assign * 1e3,
      timings.verify * 1e3));
}

}  // namespace

std::vector<std::string> HostMemory(const Report& report) {
  std::vector<std::string> amounts;
  for (const Space& space : report.spaces) {
    if (space.kind == MemoryKind::kHost && space.bytes.total() > 0) {
      amounts.push_back(
          absl::StrCat(FormatBytes(space.bytes.total()), " of ", space.name));
    }
  }
  return amounts;
}

std::string FloorSentence(const Report& report) {
  const Floor& floor = report.floor;
  const std::string needs = absl::StrCat(
      "Our plan needs ", FormatBytes(report.ours.device.temp), " of temp; ");
  if (!floor.any_order) {
    return absl::StrCat(needs, "no plan in this order can need less than ",
                        FormatBytes(floor.this_order), ".");
  }
  std::vector<std::string> kept;
  if (floor.keeps_effect_order) {
    kept.emplace_back("collectives and side effects stay in order");
  }
  if (floor.keeps_async_windows) {
    kept.emplace_back("async operations keep the work that they overlap");
  }
  return absl::StrCat(needs, "no order can need less than ",
                      FormatBytes(*floor.any_order),
                      kept.empty() ? "" : " while ", Enumerate(kept), ".");
}

std::string DescribeAllocation(const Allocation& allocation) {
  std::vector<std::string> kinds;
  if (allocation.is_parameter()) {
    kinds.push_back(absl::StrCat("parameter ", allocation.parameter_number));
  }
  if (allocation.is_output) kinds.emplace_back("output");
  if (allocation.is_constant) kinds.emplace_back("constant");
  if (allocation.is_thread_local) kinds.emplace_back("thread-local");
  if (allocation.is_temp()) kinds.emplace_back("temp");
  return absl::StrJoin(kinds, " and ");
}

std::string FormatRange(const LiveRange& range) {
  if (range.start == kNoSlot) return "-";
  return absl::StrCat(range.start, "-", range.end);
}

std::string FormatSize(const Array& array) {
  if (array.unpadded_size == array.slice.size) {
    return FormatBytes(array.slice.size);
  }
  return absl::StrCat(FormatBytes(array.slice.size), " (",
                      FormatBytes(array.unpadded_size), " unpadded)");
}

std::string ToText(const Report& report, const TextOptions& options) {
  TextBuilder text;
  if (options.shows_allocations) WriteAllocations(report, text);
  if (report.cost) WriteWork(*report.cost, text);
  if (report.read_seconds) WriteTimes(report, text);
  return Overview(report, options) + text.Finish();
}

std::string ToText(const DumpSummary& summary) {
  std::vector<Row> rows = {{"device", "temp", "our temp", "backend", "plan",
                            "largest saving", "module", ""}};
  for (const Report& report : summary.reports) {
    const PlanSummary& judged = report.judged();
    const Finding* first = FirstThingToDo(report);
    rows.push_back(
        {FormatBytes(judged.device.total()), FormatBytes(judged.device.temp),
         FormatBytes(report.ours.device.temp),
         std::string(BackendName(report.backend)),
         report.is_estimate ? "estimate"
                            : kAuthorNames[static_cast<int>(judged.author)],
         first && first->is_saving
             ? absl::StrCat(kFindingKindNames[static_cast<int>(first->kind)],
                            " ", FormatBytes(first->bytes))
             : "-",
         std::string(DumpName(report.file).module),
         !report.unsafe.empty()    ? "UNSAFE"
         : report.is_over_budget() ? "OVER BUDGET"
                                   : ""});
  }
  TextBuilder text;
  text.Table("rrrlllLl", std::move(rows));
  text.Section(Count(std::ssize(summary.reports), "module"),
               summary.errors.empty()
                   ? ""
                   : ", and " + Count(std::ssize(summary.errors), "bad file"),
               ". --module NAME gives the report on one.");
  return text.Finish();
}

}  // namespace xla_lite

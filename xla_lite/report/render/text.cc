#include "xla_lite/report/render/text.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "xla_lite/io/dump/dump_name.h"
#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/model/sites.h"

namespace xla_lite {
namespace {

using Row = TextBuilder::Row;

// Alignment alone can lose less than this.
constexpr int64_t kMinLossBytes = 4 << 10;

Row BytesRow(absl::string_view label, const Bytes& bytes) {
  return {std::string(label),           FormatBytes(bytes.parameters),
          FormatBytes(bytes.outputs),   FormatBytes(bytes.aliased),
          FormatBytes(bytes.constants), FormatBytes(bytes.temp),
          FormatBytes(bytes.total())};
}

// The largest saving, or else the largest waste, unless that is under 1%.
const Finding* FirstThingToDo(const Report& report) {
  const Finding* waste = nullptr;
  for (const Finding& finding : report.findings) {
    if (finding.bytes < report.judged().device.total() / 100) break;
    if (finding.is_saving) return &finding;
    if (!waste && finding.kind != FindingKind::kDonation) waste = &finding;
  }
  return waste;
}

bool IsNoticeable(int64_t bytes, const Report& report) {
  return bytes > report.judged().device.total() / 100;
}

// Whether a space deserves more than its row among the totals.
bool IsLarge(const Space& space, const Report& report) {
  return space.color == Color(0) || (space.kind != MemoryKind::kOnChip &&
                                     IsNoticeable(space.bytes.total(), report));
}

class ReportWriter {
 public:
  ReportWriter(const Report& report, const TextOptions& options)
      : report_(report), options_(options), top_(std::max(options.top, 1)) {}

  std::string Write() {
    Headline();
    Advice();
    for (const std::string& note : report_.notes) {
      text_.Paragraph("Note: ", note);
    }
    Totals();
    Causes();
    Findings();
    for (const Space& space : report_.spaces) {
      if (IsLarge(space, report_)) Peak(space);
    }
    if (options_.shows_allocations) Allocations();
    if (report_.cost) Work(*report_.cost);
    if (report_.read_seconds) Times();
    return text_.Finish();
  }

 private:
  void Headline() {
    const PlanSummary& judged = report_.judged();
    std::vector<std::string> needs = HostMemory(report_);
    needs.insert(needs.begin(),
                 FormatBytes(judged.device.total()) + " of device memory");
    text_.Paragraph(
        "", absl::StrCat(report_.module, " needs ",
                         report_.is_estimate ? "about " : "", Enumerate(needs),
                         " under ", PlanName(judged.author), " (backend ",
                         BackendName(report_.backend), ", ",
                         Count(report_.instructions, "instruction"), ")."));
    if (!report_.unsafe.empty()) {
      text_.Paragraph("UNSAFE: ",
                      "The plan in the file is unsafe: " + report_.unsafe);
    }
    if (!report_.budget) return;
    const int64_t spare = *report_.budget - judged.device.total();
    text_.Line(spare < 0 ? "OVER BUDGET: " : "Within budget: ",
               FormatBytes(std::abs(spare)), spare < 0 ? " above " : " below ",
               FormatBytes(*report_.budget), ".");
  }

  void Advice() {
    Grouper grouper(GroupBy::kSource);
    int64_t peak_bytes = 0;
    for (const Space& space : report_.spaces) {
      if (space.kind != MemoryKind::kDevice) continue;
      grouper.Add(space.peak);
      peak_bytes += space.peak_bytes;
    }
    text_.Line("Largest at the peak, by source line:");
    GroupTable(peak_bytes, std::move(grouper).Finish(), GroupBy::kSource,
               top_ + 2);
    if (const Finding* finding = FirstThingToDo(report_)) {
      text_.Paragraph("To do: ", finding->message + " " + finding->advice);
      return;
    }
    const Breakdown parts = report_.breakdown.value_or(Breakdown());
    const bool names_order = IsNoticeable(parts.order, report_);
    const int64_t lost = parts.packing + (names_order ? parts.order : 0);
    text_.Paragraph(
        "To do: ",
        absl::StrCat(
            IsNoticeable(lost, report_) && lost >= kMinLossBytes
                ? absl::StrCat("No way was found to win back the ",
                               FormatBytes(lost), " lost to ",
                               names_order ? "order and " : "", "packing.")
                : "No large waste was found.",
            " To need less, shrink, shard or recompute the arrays above."));
  }

  void GroupTable(int64_t whole, const std::vector<Group>& groups, GroupBy by,
                  size_t count) {
    std::vector<Row> rows;
    for (const Group& group : absl::MakeSpan(groups).subspan(0, count)) {
      const bool by_source = by == GroupBy::kSource;
      rows.push_back({FormatBytes(group.bytes), FormatShare(group.bytes, whole),
                      Count(group.count, "array"),
                      by_source ? SourceLabel(*group.largest) : group.key});
      if (!by_source || !options_.shows_stacks) continue;
      for (const auto& frame : StackOf(report_.frames, group.largest->site)) {
        rows.push_back({"", "", "", "  " + frame});
      }
    }
    text_.Table(options_.shows_stacks ? "rrrL" : "rrrl", std::move(rows));
  }

  void Totals() {
    std::vector<Row> rows = {
        {"", "parameters", "outputs", "aliased", "constants", "temp", "total"}};
    const auto add = [&](const PlanSummary& plan) {
      rows.push_back(BytesRow(PlanName(plan.author), plan.device));
      if (&plan != &report_.judged()) return;
      for (const Space& space : absl::MakeSpan(report_.spaces).subspan(1)) {
        if (space.bytes.total() == 0) continue;
        const bool is_part = space.kind == MemoryKind::kDevice;
        rows.push_back(BytesRow(
            absl::StrCat(is_part ? "  of which " : "  plus ", space.name),
            space.bytes));
      }
    };
    if (report_.stored) add(*report_.stored);
    add(report_.ours);
    text_.Line();
    text_.Table("lrrrrrr", std::move(rows));
    text_.Paragraph("  ", FloorSentence(report_));
  }

  void Causes() {
    if (!report_.breakdown) return;
    const Breakdown& bytes = *report_.breakdown;
    std::vector<Row> rows;
    const auto add = [&](int64_t part, absl::string_view label) {
      rows.push_back({FormatBytes(part),
                      FormatShare(part, report_.judged().device.total()),
                      std::string(label)});
    };
    add(bytes.fixed, "parameters, outputs and constants");
    add(bytes.needed,
        absl::StrCat("temp that the best order tried needs too",
                     bytes.any_order ? "; any order needs " : "",
                     bytes.any_order ? FormatBytes(*bytes.any_order) : ""));
    add(bytes.order, "lost to the order of instructions");
    // The floor assumes every overwrite, so only without some is more live.
    const bool misses_overwrites = IsNoticeable(
        report_.spaces[0].peak_bytes - bytes.fixed - bytes.needed - bytes.order,
        report_);
    add(bytes.packing, misses_overwrites
                           ? "lost to packing, and to operands that could be "
                             "overwritten but are not"
                           : "lost to packing");
    if (bytes.padding > 0) add(bytes.padding, "of all that is tile padding");
    text_.Section("Where the bytes go");
    text_.Table("rrl", std::move(rows));
  }

  void Findings() {
    const std::vector<Finding>& findings = report_.findings;
    if (findings.empty()) return;
    text_.Section("Findings",
                  findings.size() <= top_
                      ? ""
                      : absl::StrCat(" (", top_, " of ", findings.size(),
                                     "; --top shows more)"));
    absl::string_view advised;
    for (const Finding& finding : absl::MakeSpan(findings).subspan(0, top_)) {
      const std::string line = ShortSource(finding.site);
      const bool adds_line = finding.message.find(line) == std::string::npos;
      text_.Paragraph(
          absl::StrFormat("  %8s  %-8s  ", FormatBytes(finding.bytes),
                          kFindingKindNames[static_cast<int>(finding.kind)]),
          absl::StrCat(adds_line ? line + ": " : "", finding.message,
                       finding.advice == advised ? "" : " " + finding.advice));
      advised = finding.advice;
    }
  }

  void Peak(const Space& space) {
    if (space.peak.empty()) return;
    const std::string line = ShortSource(space.peak_site);
    text_.Section("Peak of ", space.name, ": ", FormatBytes(space.peak_bytes),
                  " in ", Count(std::ssize(space.peak), "array"), ", at ",
                  space.peak_instruction, line.empty() ? "" : ", ", line);
    const auto grouped = [&](absl::string_view title, GroupBy by) {
      text_.Line(title);
      GroupTable(space.peak_bytes, GroupArrays(space.peak, by), by, top_ + 1);
    };
    if (&space != &report_.spaces[0]) {
      grouped("By source line", GroupBy::kSource);
    }
    grouped("By scope", GroupBy::kScope);
    grouped("By shape", GroupBy::kShape);

    std::vector<Row> rows;
    for (const Array& array : absl::MakeSpan(space.peak).subspan(0, top_ + 2)) {
      const Site& site = array.site;
      rows.push_back({FormatSize(array),
                      kArrayKindNames[static_cast<int>(array.kind)], array.name,
                      array.shape,
                      site.source.empty() || array.kind == ArrayKind::kParameter
                          ? site.op_name
                          : absl::StrCat(OperationOf(site.op_name),
                                         site.op_name.empty() ? "" : " at ",
                                         ShortSource(site))});
    }
    text_.Line("Largest arrays");
    text_.Table("rllll", std::move(rows));
  }

  void Allocations() {
    text_.Section("Allocations of ", PlanName(report_.judged().author),
                  ", and their slices: offset, bytes, live range, value");
    auto array = report_.arrays.begin();
    for (AllocationId id : report_.allocations.ids()) {
      const Allocation& allocation = report_.allocations[id];
      text_.Line("allocation ", id.value(), ": ", allocation.size, " bytes, ",
                 DescribeAllocation(allocation), ", color ",
                 allocation.color.value());
      for (; array != report_.arrays.end() && array->slice.allocation == id;
           ++array) {
        text_.Line(absl::StrFormat(
            "  %12d %12d  %-13s %s %s", array->slice.offset, array->slice.size,
            FormatRange(array->range), array->name, array->shape));
      }
    }
  }

  void Work(const Cost& cost) {
    text_.Section(absl::StrFormat(
        "One run takes %.3g FLOPs and moves %.3g bytes: about %.3g ms by a "
        "roofline model.%s",
        cost.flops, cost.bytes, cost.seconds * 1e3,
        cost.has_unknown_trips
            ? " Loops without a known trip count are counted once."
            : ""));
  }

  void Times() {
    const Timings& timings = report_.timings;
    text_.Section(absl::StrFormat(
        "Timings in ms: read %.2f, schedule %.2f, assign %.2f, verify %.2f",
        *report_.read_seconds * 1e3, timings.schedule * 1e3,
        timings.assign * 1e3, timings.verify * 1e3));
  }

  const Report& report_;
  const TextOptions& options_;
  const size_t top_;
  TextBuilder text_;
};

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
  return ReportWriter(report, options).Write();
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

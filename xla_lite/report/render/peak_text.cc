#include "xla_lite/report/render/peak_text.h"

#include <algorithm>

#include "xla_lite/report/model/op_names.h"
#include "xla_lite/report/render/advice.h"
#include "xla_lite/report/render/traces.h"

namespace xla_lite {
namespace {

using Row = TextBuilder::Row;

Row GroupRow(const Group& group, int64_t whole, std::string label) {
  return {FormatBytes(group.bytes), FormatShare(group.bytes, whole),
          Count(std::ssize(group.arrays), "array"), std::move(label)};
}

std::string Moment(const Space& space) {
  const std::string line = ShortSource(space.peak_site);
  return absl::StrCat("Peak of ", space.name, ": ",
                      FormatBytes(space.peak_bytes), " in ",
                      Count(std::ssize(space.peak), "array"), ", at ",
                      space.peak_instruction, line.empty() ? "" : ", ", line);
}

}  // namespace

PeakText::PeakText(const Report& report, const TextOptions& options)
    : report_(report),
      top_(std::max(options.top, 1)),
      shows_stacks_(options.shows_stacks),
      frames_(shows_stacks_ ? WithoutRepeats(report.frames)
                            : std::vector<Frame>()),
      grouping_(Grouping::Of(report)),
      arrays_(DevicePeak(report)),
      total_(report.judged().device.total()) {}

std::string PeakText::Roles() const {
  std::vector<Row> rows;
  int64_t unused = total_;
  for (const Group& role : grouping_.Groups(arrays_, GroupBy::kRole)) {
    unused -= role.bytes;
    if (role.bytes > total_ / 1000) {
      rows.push_back(GroupRow(role, total_, role.key));
    }
  }
  if (IsNoticeable(unused, report_)) {
    rows.push_back({FormatBytes(unused), FormatShare(unused, total_), "",
                    "reserved, but empty at that moment"});
  }
  if (rows.empty()) return "";
  TextBuilder text;
  text.Section("In memory at the peak:");
  text.Table("rrrl", std::move(rows));
  return text.Finish();
}

std::string PeakText::SourceLines() const {
  if (arrays_.empty()) return "";
  TextBuilder text;
  text.Section("Largest at the peak, by source line:");
  WriteSourceLines(arrays_, total_, top_ + 2, text);
  return text.Finish();
}

void PeakText::WriteSourceLines(const ArrayList& arrays, int64_t whole,
                                size_t count, TextBuilder& text) const {
  const std::vector<Group> lines = grouping_.Groups(arrays, GroupBy::kSource);
  std::vector<Row> rows;
  bool has_split = false;
  for (const Group& line : absl::MakeSpan(lines).subspan(0, count)) {
    rows.push_back(GroupRow(line, whole, grouping_.SourceLabel(*line.largest)));
    if (shows_stacks_) {
      for (const std::string& frame : StackOf(frames_, line.largest->site)) {
        rows.push_back({"", "", "", "  " + frame});
      }
    }
    if (!has_split && line.bytes > whole / 4 &&
        line.key == line.largest->site.source) {
      has_split = true;
      AddScopesOfLine(line, whole, rows);
    }
  }
  text.Table(shows_stacks_ ? "rrrL" : "rrrl", std::move(rows));
}

// A line such as `model.fit(...)` says little, as all the work is done in a
// library.
void PeakText::AddScopesOfLine(const Group& line, int64_t whole,
                               std::vector<Row>& rows) const {
  std::vector<Group> scopes = grouping_.Groups(line.arrays, GroupBy::kLayer);
  const auto is_small = [&](const Group& scope) {
    return scope.bytes < whole / 100;
  };
  std::erase_if(scopes, is_small);
  if (scopes.size() < 2) {
    scopes = grouping_.Groups(line.arrays, GroupBy::kScope);
    std::erase_if(scopes, is_small);
  }
  if (scopes.size() < 2) return;
  for (const Group& scope : absl::MakeSpan(scopes).subspan(0, top_ + 1)) {
    rows.push_back(GroupRow(scope, whole, "  of which " + scope.key));
  }
}

std::string PeakText::Moments() const {
  if (arrays_.empty()) return "";
  TextBuilder text;
  text.Line();
  for (const Space& space : report_.spaces) {
    if (space.kind == MemoryKind::kDevice &&
        IsNoticeable(space.peak_bytes, report_)) {
      text.Paragraph("", Moment(space));
    }
  }
  return text.Finish();
}

std::string PeakText::Grouped(absl::string_view title, GroupBy by) const {
  if (arrays_.empty()) return "";
  const std::vector<Group> groups = grouping_.Groups(arrays_, by);
  std::vector<Row> rows;
  for (const Group& group : absl::MakeSpan(groups).subspan(0, top_ + 1)) {
    rows.push_back(GroupRow(group, total_, group.key));
  }
  TextBuilder text;
  text.Line(title);
  text.Table(shows_stacks_ ? "rrrL" : "rrrl", std::move(rows));
  return text.Finish();
}

std::string PeakText::Scopes() const {
  return Grouped("By scope", GroupBy::kLayer);
}

std::string PeakText::Shapes() const {
  return Grouped("By shape", GroupBy::kShape);
}

// The operation is left out sooner than let the line be shortened.
std::string PeakText::Origin(const Array& array, size_t room) const {
  if (grouping_.IsClosedOver(array)) return "closed-over array";
  const Site& site = array.site;
  if (site.source.empty() || array.kind == ArrayKind::kParameter) {
    return site.op_name;
  }
  std::string line = ShortSource(site);
  std::string full = absl::StrCat(OperationOf(site.op_name), " at ", line);
  return site.op_name.empty() || full.size() > room ? line : full;
}

std::string PeakText::LargestArrays() const {
  if (arrays_.empty()) return "";
  const auto largest = absl::MakeSpan(arrays_).subspan(0, top_ + 2);
  std::vector<Row> rows;
  for (const Array* array : largest) {
    rows.push_back({FormatSize(*array),
                    kArrayRoleNames[static_cast<int>(array->role)], array->name,
                    array->shape});
  }
  const size_t room = TextBuilder::RoomAfter(rows);
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i].push_back(Origin(*largest[i], room));
  }
  TextBuilder text;
  text.Line("Largest arrays");
  text.Table("rllll", std::move(rows));
  return text.Finish();
}

std::string PeakText::HostPeaks() const {
  TextBuilder text;
  for (const Space& space : report_.spaces) {
    if (space.kind == MemoryKind::kHost &&
        IsNoticeable(space.peak_bytes, report_)) {
      text.Section(Moment(space));
      WriteSourceLines(PeakOf(space), space.peak_bytes, top_, text);
    }
  }
  return text.Finish();
}

}  // namespace xla_lite

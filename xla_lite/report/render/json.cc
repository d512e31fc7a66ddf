#include "xla_lite/report/render/json.h"

#include <concepts>
#include <utility>
#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"
#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/render/advice.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/report/render/liveness.h"
#include "xla_lite/report/render/text.h"
#include "xla_lite/report/render/traces.h"

namespace xla_lite {
namespace {

using Json = nlohmann::ordered_json;

// Plain ASCII, so that no name can control a terminal.
std::string Dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true,
                   Json::error_handler_t::replace);
}

// Most strings need no escapes, and so no Json value.
std::string Quoted(const std::string& text) {
  const bool is_plain = absl::c_all_of(text, [](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
  });
  return is_plain ? absl::StrCat("\"", text, "\"") : Dump(text);
}

template <typename Enum>
const char* NameOf(const char* const* names, Enum value) {
  return names[static_cast<int>(value)];
}

template <typename Range, typename Convert>
Json ListOf(const Range& range, Convert convert) {
  Json list = Json::array();
  for (const auto& element : range) list.push_back(convert(element));
  return list;
}

// An ordered object copies its members each time that it grows.
Json Object(size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

Json BytesJson(const Bytes& bytes) {
  return {{"parameters", bytes.parameters},
          {"outputs", bytes.outputs},
          {"aliased", bytes.aliased},
          {"constants", bytes.constants},
          {"temp", bytes.temp},
          {"total", bytes.total()}};
}

Json RangeJson(const LiveRange& range) {
  if (range.start == kNoSlot) return nullptr;
  return Json::array({range.start, range.end});
}

void AddSite(const Site& site, Json& json) {
  if (!site.op_name.empty()) json["op_name"] = site.op_name;
  if (!site.source.empty()) json["source"] = site.source;
  if (!site.function.empty()) json["function"] = site.function;
  if (site.frame >= 0) json["frame"] = site.frame;
}

// Appends `head` without its closing brace, and the key of one more member.
void Open(const Json& head, absl::string_view key, std::string& text) {
  text += Dump(head);
  text.pop_back();
  absl::StrAppend(&text, ",\"", key, "\":");
}

// Arrays are most of a report, so they go straight into its text, and the
// strings that they share are escaped once.
class ArrayWriter {
 public:
  ArrayWriter(const Grouping& grouping, std::string& text)
      : grouping_(grouping), text_(text) {}

  void WriteList(absl::Span<const Array> arrays) {
    text_ += '[';
    for (const Array& array : arrays) {
      if (&array != arrays.data()) text_ += ',';
      Write(array);
    }
    text_ += ']';
  }

 private:
  void Write(const Array& array) {
    absl::StrAppend(
        &text_, R"({"name":)", Quoted(array.name), R"(,"kind":")",
        NameOf(kArrayKindNames, array.kind), R"(","role":")",
        NameOf(kArrayRoleNames, array.role),
        array.is_donated ? R"(","donated":true)" : "\"",
        grouping_.IsClosedOver(array) ? R"(,"closed_over":true)" : "");
    AddShared("shape", array.shape);
    absl::StrAppend(&text_, R"(,"bytes":)", array.slice.size,
                    R"(,"unpadded_bytes":)", array.unpadded_size,
                    R"(,"color":)", array.color.value(), R"(,"allocation":)",
                    array.slice.allocation.value(), R"(,"offset":)",
                    array.slice.offset, R"(,"live_range":)");
    if (array.range.start == kNoSlot) {
      text_ += "null";
    } else {
      absl::StrAppend(&text_, "[", array.range.start, ",", array.range.end,
                      "]");
    }
    if (!array.site.op_name.empty()) {
      absl::StrAppend(&text_, R"(,"op_name":)", Quoted(array.site.op_name));
    }
    AddShared("source", array.site.source);
    AddShared("function", array.site.function);
    if (array.site.frame >= 0)
      absl::StrAppend(&text_, R"(,"frame":)", array.site.frame);
    text_ += '}';
  }

  void AddShared(absl::string_view key, const std::string& value) {
    if (value.empty()) return;
    std::string& escaped = escaped_[value];
    if (escaped.empty()) escaped = Dump(value);
    absl::StrAppend(&text_, ",\"", key, "\":", escaped);
  }

  const Grouping& grouping_;
  std::string& text_;
  absl::flat_hash_map<absl::string_view, std::string> escaped_;
};

void AppendGroups(const Grouping& grouping, const Space& space, GroupBy by,
                  std::string& text) {
  absl::string_view separator;
  text += '[';
  for (const Group& group : grouping.Groups(PeakOf(space), by)) {
    absl::StrAppend(&text, std::exchange(separator, ","), R"({"key":)",
                    Quoted(group.key), R"(,"bytes":)", group.bytes,
                    R"(,"count":)", group.arrays.size());
    if (by == GroupBy::kSource && group.largest->site.frame >= 0) {
      absl::StrAppend(&text, R"(,"frame":)", group.largest->site.frame);
    }
    text += '}';
  }
  text += ']';
}

Json PeakJson(const Space& space) {
  Json peak = {{"bytes", space.peak_bytes},
               {"slot", space.peak_slot},
               {"instruction", space.peak_instruction}};
  AddSite(space.peak_site, peak);
  return peak;
}

Json SpaceJson(const Space& space) {
  return {{"color", space.color.value()},
          {"name", space.name},
          {"kind", NameOf(kMemoryKindNames, space.kind)},
          {"bytes", BytesJson(space.bytes)}};
}

Json FindingJson(const Finding& finding) {
  Json json = {{"kind", NameOf(kFindingKindNames, finding.kind)},
               {"bytes", finding.bytes},
               {"saves", finding.is_saving},
               {"fall", finding.fall},
               {"message", finding.message},
               {"advice", finding.advice},
               {"instruction", finding.instruction}};
  AddSite(finding.site, json);
  json["arrays"] = finding.arrays;
  return json;
}

Json StepJson(const BudgetStep& step) {
  return {{"finding", FindingJson(step.finding)},
          {"device_bytes", step.device_bytes}};
}

Json RolesJson(const Report& report) {
  int64_t bytes[std::size(kArrayRoleNames)] = {};
  for (const Space& space : report.spaces) {
    if (space.kind != MemoryKind::kDevice) continue;
    for (const Array& array : space.peak) {
      bytes[static_cast<int>(array.role)] += array.slice.size;
    }
  }
  Json json = Object(std::size(bytes));
  for (size_t i = 0; i < std::size(bytes); ++i)
    json[kArrayRoleNames[i]] = bytes[i];
  return json;
}

Json BreakdownJson(const Breakdown& breakdown) {
  Json json = {{"fixed", breakdown.fixed},
               {"needed", breakdown.needed},
               {"order", breakdown.order},
               {"packing", breakdown.packing},
               {"padding", breakdown.padding}};
  if (breakdown.any_order) json["any_order"] = *breakdown.any_order;
  return json;
}

Json FloorJson(const Floor& floor) {
  Json json = {{"this_order", floor.this_order}};
  if (!floor.any_order) return json;
  json["any_order"] = *floor.any_order;
  json["keeps_effect_order"] = floor.keeps_effect_order;
  json["keeps_async_windows"] = floor.keeps_async_windows;
  return json;
}

Json FrameJson(const Frame& frame) {
  return {{"file", frame.file},
          {"line", frame.line},
          {"function", frame.function},
          {"parent", frame.parent < 0 ? Json() : Json(frame.parent)}};
}

Json AllocationJson(const Allocation& allocation) {
  return {{"kind", DescribeAllocation(allocation)},
          {"bytes", allocation.size},
          {"color", allocation.color.value()}};
}

// All but the spaces and the lists of arrays.
Json SummaryJson(const Report& report) {
  Json json = Object(32);
  json["format_version"] = kFormatVersion;
  json["module"] = report.module;
  json["file"] = report.file;
  json["backend"] = std::string(BackendName(report.backend));
  json["computations"] = report.computations;
  json["instructions"] = report.instructions;
  json["devices"] = report.devices;
  json["estimate"] = report.is_estimate;
  json["notes"] = report.notes;
  if (!report.unsafe.empty()) json["unsafe"] = report.unsafe;
  json["bytes"] = BytesJson(report.ours.bytes);
  json["device"] = BytesJson(report.ours.device);
  if (report.stored) {
    json[NameOf(kAuthorNames, report.stored->author)] = {
        {"bytes", BytesJson(report.stored->bytes)},
        {"device", BytesJson(report.stored->device)}};
  }
  json["floor"] = FloorJson(report.floor);
  if (const auto& cost = report.cost) {
    json["cost"] = {{"flops", cost->flops},
                    {"bytes", cost->bytes},
                    {"seconds", cost->seconds},
                    {"has_unknown_trip_counts", cost->has_unknown_trips}};
  }
  if (report.read_seconds) {
    json["timings"] = {{"read", *report.read_seconds},
                       {"schedule", report.timings.schedule},
                       {"assign", report.timings.assign},
                       {"verify", report.timings.verify}};
  }
  json["plan"] = NameOf(kAuthorNames, report.judged().author);
  json["device_bytes"] = report.judged().device.total();
  if (report.budget) {
    json["budget"] = {{"bytes", *report.budget},
                      {"fits", !report.is_over_budget()}};
  }
  if (report.breakdown) json["breakdown"] = BreakdownJson(*report.breakdown);
  json["roles"] = RolesJson(report);
  json["to_do"] = ToDo(report);
  json["findings"] = ListOf(report.findings, FindingJson);
  json["steps"] = ListOf(report.steps, StepJson);
  json["frames"] = ListOf(WithoutRepeats(report.frames), FrameJson);
  return json;
}

void AppendReport(const Report& report, std::string& text) {
  const Grouping grouping = Grouping::Of(report);
  ArrayWriter arrays(grouping, text);
  Open(SummaryJson(report), "spaces", text);
  for (const Space& space : report.spaces) {
    text += &space == report.spaces.data() ? '[' : ',';
    Open(SpaceJson(space), "peak", text);
    Open(PeakJson(space), "by_source", text);
    AppendGroups(grouping, space, GroupBy::kSource, text);
    text += R"(,"by_scope":)";
    AppendGroups(grouping, space, GroupBy::kScope, text);
    text += R"(,"by_shape":)";
    AppendGroups(grouping, space, GroupBy::kShape, text);
    text += R"(,"arrays":)";
    arrays.WriteList(space.peak);
    text += "}}";
  }
  text += R"(],"fixed":)";
  arrays.WriteList(report.fixed);
  absl::Span<const Array> rest = report.arrays;
  for (AllocationId id : report.allocations.ids()) {
    text += id.value() == 0 ? R"(,"allocations":[)" : ",";
    Open(AllocationJson(report.allocations[id]), "slices", text);
    size_t count = 0;
    while (count < rest.size() && rest[count].slice.allocation == id) ++count;
    arrays.WriteList(rest.first(count));
    rest.remove_prefix(count);
    text += '}';
  }
  text += report.allocations.empty() ? "}" : "]}";
}

Json ChangeJson(const Change& change) {
  return {{"kind", NameOf(kArrayKindNames, change.kind)},
          {"where", change.where},
          {"color", change.color.value()},
          {"bytes", change.bytes},
          {"count", change.count},
          {"shape", change.shape()},
          {"old_shapes", change.old_shapes},
          {"new_shapes", change.new_shapes}};
}

Json ModuleDiffJson(const ModuleDiff& diff) {
  const auto side = [](const std::optional<PlanSummary>& plan) -> Json {
    if (!plan) return nullptr;
    return {{"plan", NameOf(kAuthorNames, plan->author)},
            {"device_bytes", plan->device.total()},
            {"bytes", BytesJson(plan->bytes)},
            {"device", BytesJson(plan->device)}};
  };
  return {{"module", diff.module},
          {"old", side(diff.before)},
          {"new", side(diff.after)},
          {"growth", diff.growth()},
          {"regressed", diff.has_regressed},
          {"donations", ListOf(diff.donations, ChangeJson)},
          {"changes", ListOf(diff.changes, ChangeJson)}};
}

Json ValueJson(const Plan& plan, const BufferValue& value) {
  const Analysis& analysis = plan.analysis();
  const Instruction& definer = analysis.DefinerOf(value.id());
  const ShapeIndex index = value.index();
  Json json = Object(12);
  json["id"] = value.id().value();
  json["instruction"] = std::string(definer.name);
  json["computation"] = std::string(plan.module()[definer.parent].name);
  json["shape_index"] = std::vector<int64_t>(index.begin(), index.end());
  json["shape"] = value.shape().ToString();
  json["size"] = plan.slice(value.id()).size;
  json["color"] = value.color().value();
  json["phi"] = value.is_phi();
  json["buffer"] = analysis.aliasing.buffer_of[value.id()].value();
  json["aliases"] = ListOf(AliasesOf(analysis, value.id()),
                           [](ValueId alias) { return alias.value(); });
  json["live_range"] = RangeJson(analysis.live_ranges[value.id()]);
  return json;
}

void MakePrintable(Json& json) {
  if (json.is_string()) json = Printable(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (Json& member : json) MakePrintable(member);
}

// `head` with one more member, a list whose elements are made one at a time.
template <typename Range, typename Append>
std::string DumpWithList(const Json& head, absl::string_view key,
                         const Range& range, Append append) {
  std::string text;
  Open(head, key, text);
  absl::string_view separator = "[\n";
  for (const auto& element : range) {
    absl::StrAppend(&text, std::exchange(separator, ",\n"));
    if constexpr (std::invocable<Append, decltype(element)>) {
      text += Dump(append(element));
    } else {
      append(element, text);
    }
  }
  text += range.empty() ? "[]}\n" : "]}\n";
  return text;
}

}  // namespace

std::string ToJson(const Report& report) {
  // Pages that stay untouched cost nothing, unlike growing.
  constexpr size_t kRoomPerArray = 512;
  std::string text;
  text.reserve(kRoomPerArray * (report.spaces[0].peak.size() +
                                report.fixed.size() + report.arrays.size()));
  AppendReport(report, text);
  text += '\n';
  return text;
}

std::string ToJson(const DumpSummary& summary) {
  return DumpWithList(
      {{"format_version", kFormatVersion}, {"errors", summary.errors}},
      "modules", summary.reports, AppendReport);
}

std::string ToJson(const Diff& diff) {
  return DumpWithList(
      {{"format_version", kFormatVersion}, {"regressed", diff.has_regressed()}},
      "modules", diff.modules, ModuleDiffJson);
}

std::string LivenessJson(const Plan& plan) {
  return DumpWithList(
      {{"format_version", kFormatVersion},
       {"module", plan.module().name},
       {"backend", std::string(BackendName(plan.backend()))},
       {"slots", plan.analysis().timeline.end()}},
      "values", plan.analysis().dataflow.values,
      [&](const BufferValue& value) { return ValueJson(plan, value); });
}

std::string PageJson(const Report& report) {
  absl::flat_hash_map<std::string, size_t> numbers;
  Json strings = Json::array();
  const auto number = [&](const std::string& text) {
    const auto [entry, is_new] = numbers.emplace(text, numbers.size());
    if (is_new) strings.push_back(Printable(text));
    return entry->second;
  };
  const Grouping grouping = Grouping::Of(report);
  // page/data.js reads these rows by position.
  const auto row = [&](const Array& array) {
    return Json::array({Printable(array.name), static_cast<int>(array.kind),
                        static_cast<int>(array.role),
                        array.slice.allocation.value(), array.slice.offset,
                        array.slice.size, array.unpadded_size, array.held.lower,
                        array.held.upper, array.site.frame, number(array.shape),
                        number(array.site.op_name),
                        number(grouping.SourceLabel(array)),
                        number(grouping.KeyOf(array, GroupBy::kScope))});
  };
  Json head = SummaryJson(report);
  head["spaces"] = ListOf(report.spaces, [](const Space& space) {
    Json json = SpaceJson(space);
    json["peak"] = PeakJson(space);
    return json;
  });
  head["host_memory"] = HostMemory(report);
  head["floor_sentence"] = FloorSentence(report);
  if (report.is_over_budget()) head["steps_sentence"] = StepsSentence(report);
  for (size_t i = 0; i < std::size(kArrayRoleNames); ++i) {
    head["role_labels"][kArrayRoleNames[i]] =
        std::string(RoleLabel(static_cast<ArrayRole>(i)));
  }
  head["allocations"] = ListOf(report.allocations, AllocationJson);
  MakePrintable(head);
  std::string text = DumpWithList(head, "arrays", report.arrays, row);
  return absl::StrReplaceAll(absl::StrCat("[", text, ",", Dump(strings), "]"),
                             {{"<", "\\u003c"}});
}

std::string JsonEscaped(absl::string_view text) {
  const std::string quoted = Dump(std::string(text));
  return quoted.substr(1, quoted.size() - 2);
}

std::string ValidUtf8(absl::string_view text) {
  return Json::parse(Dump(std::string(text))).get<std::string>();
}

}  // namespace xla_lite

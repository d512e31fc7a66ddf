// Reads the JSON that json.cc writes.
#include <algorithm>
#include <stdexcept>

#include "nlohmann/json.hpp"
#include "xla_lite/ir/limits.h"
#include "xla_lite/report/render/json.h"

namespace xla_lite {
namespace {

// Not ordered_json, which copies members by recursion as it parses.
using Json = nlohmann::json;

// Keeps the sum of all that it reads within kMaxBytes times a small factor, so
// that a diff cannot overflow. Throws, as the JSON library does.
class SavedReportReader {
 public:
  Report Read(const Json& json) {
    Report report;
    json.at("module").get_to(report.module);
    json.at("file").get_to(report.file);
    json.at("estimate").get_to(report.is_estimate);
    PlanSummary& plan = report.ours;
    plan.author = ReadName<Author>(json.at("plan"), kAuthorNames);
    const Json& owner = plan.author == Author::kOurs
                            ? json
                            : json.at(json.at("plan").get<std::string>());
    plan.bytes = ReadBytes(owner.at("bytes"));
    report.backend = BackendFromName(json.at("backend").get<std::string>())
                         .value_or(Backend::kUnknown);
    report.fixed = ReadArrays(json.at("fixed"));
    // "device_bytes" is not read, since early reports count on-chip memory in
    // it.
    for (const Json& saved : json.at("spaces")) {
      Space& space = report.spaces.emplace_back();
      space.color = Color(ReadSize(saved.at("color")));
      space.kind = MemoryKindOf(report.backend, space.color);
      space.bytes = ReadBytes(saved.at("bytes"));
      space.peak = ReadArrays(saved.at("peak").at("arrays"));
      if (space.kind != MemoryKind::kDevice) continue;
      plan.device += space.bytes;
      CheckRange(plan.device);
    }
    return report;
  }

 private:
  static int64_t ReadSize(const Json& json) {
    if (!json.is_number_unsigned() || json.get<uint64_t>() > kMaxBytes) {
      throw std::invalid_argument(
          "a byte count is not a whole number in range");
    }
    return json.get<int64_t>();
  }

  template <typename Enum, size_t kCount>
  static Enum ReadName(const Json& json, const char* const (&names)[kCount]) {
    const auto name = json.get<std::string>();
    const auto* found = std::find(names, names + kCount, name);
    if (found == names + kCount) {
      throw std::invalid_argument("'" + name + "' is not a known kind");
    }
    return static_cast<Enum>(found - names);
  }

  static Bytes ReadBytes(const Json& json) {
    return {ReadSize(json.at("parameters")), ReadSize(json.at("outputs")),
            ReadSize(json.at("aliased")), ReadSize(json.at("constants")),
            ReadSize(json.at("temp"))};
  }

  static void CheckRange(const Bytes& sum) {
    if (std::max({sum.parameters, sum.outputs, sum.aliased, sum.constants,
                  sum.temp}) > kMaxBytes ||
        sum.total() < 0) {
      throw std::invalid_argument("its totals are out of range");
    }
  }

  std::vector<Array> ReadArrays(const Json& list) {
    std::vector<Array> arrays;
    for (const Json& json : list) {
      Array& array = arrays.emplace_back();
      json.at("name").get_to(array.name);
      json.at("shape").get_to(array.shape);
      array.kind = ReadName<ArrayKind>(json.at("kind"), kArrayKindNames);
      array.is_donated = json.value("donated", false);
      array.color = Color(ReadSize(json.at("color")));
      array.slice.size = ReadSize(json.at("bytes"));
      array.site.op_name = json.value("op_name", "");
      array.site.source = json.value("source", "");
      array.site.function = json.value("function", "");
      sum_ += array.slice.size;
      if (sum_ > 3 * kMaxBytes) {
        throw std::invalid_argument("its byte counts overflow");
      }
    }
    return arrays;
  }

  int64_t sum_ = 0;
};

}  // namespace

absl::StatusOr<DumpSummary> ParseSavedReports(absl::string_view text) try {
  const Json json = Json::parse(text.begin(), text.end());
  if (const auto version = json.at("format_version").get<int64_t>();
      version != kFormatVersion) {
    return Invalid("the report has format_version ", version,
                   ", and this xla-lite reads ", kFormatVersion);
  }
  DumpSummary summary;
  if (!json.contains("modules")) {
    summary.reports.push_back(SavedReportReader().Read(json));
    return summary;
  }
  for (const Json& module : json.at("modules")) {
    summary.reports.push_back(SavedReportReader().Read(module));
  }
  json.at("errors").get_to(summary.errors);
  summary.is_folder = true;
  return summary;
} catch (const std::exception& error) {
  // The library starts its messages with a code in brackets.
  const absl::string_view what = error.what();
  return Invalid("not a report from `analyze --json`: ",
                 what.substr(what[0] == '[' ? what.find(' ') + 1 : 0, 200));
}

}  // namespace xla_lite

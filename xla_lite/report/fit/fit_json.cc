#include <utility>

#include "nlohmann/json.hpp"
#include "xla_lite/report/fit/fit_report.h"
#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/render/json.h"

namespace xla_lite {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kLargestArrays = 10;

// Plain ASCII, so that no name can control a terminal. Infinity becomes null.
std::string Dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true,
                   Json::error_handler_t::replace) +
         "\n";
}

Json Head(const std::string& module, Backend backend,
          const std::vector<std::string>& notes) {
  return {{"format_version", kFormatVersion},
          {"module", module},
          {"backend", std::string(BackendName(backend))},
          {"notes", notes}};
}

Json ExtraJson(const Fit::Extra& extra) {
  return {{"flops", extra.flops}, {"time", extra.time}};
}

Json WithSite(const Site& site, Json json) {
  if (!site.op_name.empty()) json["op_name"] = site.op_name;
  if (!site.source.empty()) json["source"] = site.source;
  if (!site.function.empty()) json["function"] = site.function;
  return json;
}

Json PeakJson(const Report& report) {
  Json roles = Json::object();
  Json largest = Json::array();
  for (const Array* array : DevicePeak(report)) {
    const char* role = kArrayRoleNames[static_cast<int>(array->role)];
    roles[role] = roles.value(role, int64_t{0}) + array->slice.size;
    if (largest.size() == kLargestArrays) continue;
    largest.push_back(WithSite(array->site, {{"name", array->name},
                                             {"shape", array->shape},
                                             {"bytes", array->slice.size},
                                             {"role", role}}));
  }
  return {{"roles", std::move(roles)}, {"largest", std::move(largest)}};
}

}  // namespace

std::string ToJson(const FitReport& report) {
  const Fit& fit = report.fit;
  Json json =
      Head(report.fitted.module, report.fitted.backend, report.fitted.notes);
  json.update({{"fits", fit.fits()},
               {"budget", fit.budget},
               {"device_bytes", fit.device_bytes},
               {"device_bytes_before", fit.device_bytes_before},
               {"temp", fit.temp},
               {"changed", fit.is_changed},
               {"extra", ExtraJson(fit.extra)},
               {"least_extra_time", fit.least_extra_time},
               {"recomputed", Json::array()},
               {"peak", PeakJson(report.fitted)}});
  for (const RepeatedLine& line : report.lines) {
    json["recomputed"].push_back(
        WithSite(line.site, {{"operations", line.operations},
                             {"instructions", line.instructions},
                             {"extra_runs", line.extra_runs},
                             {"bytes", line.bytes},
                             {"time", line.time}}));
  }
  return Dump(json);
}

std::string ToJson(const TradeOff& trade_off) {
  Json json = Head(trade_off.module, trade_off.backend, trade_off.notes);
  for (const TradeOff::Point& point : trade_off.points) {
    json["points"].push_back({{"device_bytes", point.device_bytes},
                              {"temp", point.temp},
                              {"extra", ExtraJson(point.extra)},
                              {"least_extra_time", point.least_extra_time},
                              {"instructions", point.repeats}});
  }
  return Dump(json);
}

}  // namespace xla_lite

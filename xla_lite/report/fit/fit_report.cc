#include "xla_lite/report/fit/fit_report.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "xla_lite/base/status.h"
#include "xla_lite/report/analyze.h"
#include "xla_lite/report/model/describe.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/report/render/html.h"

namespace xla_lite {
namespace {

std::string LabelOf(const Site& site) {
  if (site.source.empty()) {
    const std::string scope = WithoutNumbers(ScopeOf(site.op_name));
    return scope.empty() ? "no source line" : scope;
  }
  if (site.function.empty()) return ShortSource(site);
  // The innermost name alone leaves room for the operations.
  return absl::StrCat(ShortSource(site), " in ",
                      site.function.substr(site.function.rfind('.') + 1));
}

std::vector<RepeatedLine> GroupByLine(const Fit& fit) {
  const Module& module = fit.plan.module();
  double seconds = 0;
  for (const Repeat& repeat : fit.repeats) seconds += repeat.seconds;
  std::vector<RepeatedLine> lines;
  absl::flat_hash_map<std::string, size_t> index;
  for (const Repeat& repeat : fit.repeats) {
    const Site site = SiteOf(module, repeat.instruction);
    const auto [entry, is_new] = index.try_emplace(
        site.source.empty() ? LabelOf(site) : site.source, lines.size());
    if (is_new) lines.push_back({.label = LabelOf(site), .site = site});
    RepeatedLine& line = lines[entry->second];
    std::string operation = OperationOf(site.op_name);
    if (operation.empty()) {
      operation = std::string(module[repeat.instruction].opcode_name());
    }
    if (!absl::c_linear_search(line.operations, operation)) {
      line.operations.push_back(std::move(operation));
    }
    ++line.instructions;
    line.extra_runs += repeat.extra_runs;
    line.bytes += repeat.bytes;
    if (seconds > 0) line.time += fit.extra.time * repeat.seconds / seconds;
  }
  std::ranges::stable_sort(lines, std::greater(), &RepeatedLine::bytes);
  return lines;
}

// The file's stored plan and proto are of the module as it was.
Report ReportOnFitted(Program program, const Fit& fit,
                      const ReportOptions& options) {
  program.module = fit.plan.prepared().module;
  program.assignment.reset();
  program.module_proto = {};
  return TryAndReport(program, {.ours = fit.plan}, options);
}

}  // namespace

FitOptions FitOptionsOf(const Options& options) {
  return {.backend = options.target.backend,
          .effort = options.effort,
          .threads = options.threads,
          .progress = options.progress,
          .stop = options.stop};
}

absl::StatusOr<FitReport> FitAndReport(const Program& program, int64_t budget,
                                       const FitOptions& options) {
  FitReport report;
  XLA_LITE_ASSIGN_OR_RETURN(report.fit, FitToBudget(program, budget, options));
  report.lines = GroupByLine(report.fit);
  report.fitted = ReportOnFitted(program, report.fit, {.has_findings = false});
  return report;
}

absl::StatusOr<TradeOff> ReportTradeOff(const Program& program,
                                        const FitOptions& options) {
  XLA_LITE_ASSIGN_OR_RETURN(const std::vector<Fit> fits,
                            FitTradeOff(program, options));
  const Plan& first = fits.front().plan;
  TradeOff trade_off{.module = program.module->name,
                     .backend = first.backend(),
                     .notes = NotesOn(program, first)};
  for (const Fit& fit : fits) {
    trade_off.points.push_back({fit.device_bytes, fit.temp, fit.extra,
                                fit.least_extra_time, std::ssize(fit.repeats)});
  }
  return trade_off;
}

std::string FittedHtml(const Program& program, const Fit& fit,
                       const FitOptions& options) {
  ReportOptions page{.lists_arrays = true, .pass_loses_donations = false};
  page.plan.target.backend = fit.plan.backend();
  page.plan.threads = options.threads;
  page.plan.stop = options.stop;
  return ToHtml(ReportOnFitted(program, fit, page));
}

}  // namespace xla_lite

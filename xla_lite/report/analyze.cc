#include "xla_lite/report/analyze.h"

#include <functional>
#include <iterator>
#include <optional>

#include "absl/algorithm/container.h"
#include "xla_lite/base/cancel.h"
#include "xla_lite/base/parallel.h"
#include "xla_lite/report/findings/findings.h"
#include "xla_lite/report/findings/ranking.h"
#include "xla_lite/report/model/describe.h"

namespace xla_lite {

Report TryAndReport(const Program& program, const Plans& plans,
                    const ReportOptions& options) {
  const Plan& plan = plans.judged();
  const BufferTable table(plan);
  if (!options.has_findings)
    return DescribePlans(program, plans, table, options);
  std::optional<Ranking> ranking;
  Report report;
  OrderTrial order;
  std::vector<Finding> donations;
  std::vector<Finding> copies;
  const auto describe = [&] {
    report = DescribePlans(program, plans, table, options);
    ranking.emplace(table);
  };
  // A huge module's arrays are listed in the memory that the trial has freed.
  const bool is_huge = IsHuge(plan);
  const std::function<void()> tasks[] = {
      [&] {
        if (plan.order_is_known()) order = TryOrders(program, plans, options);
      },
      [&] {
        donations = FindDonations(table, [&](std::vector<Alias> aliases) {
          return TryDonations(plans, std::move(aliases), options);
        });
      },
      [&] {
        if (!is_huge) describe();
      },
      [&] { copies = FindCopies(plan); },
  };
  ParallelFor(std::size(tasks), options.plan.threads,
              [&](size_t task) { tasks[task](); });
  if (is_huge) describe();

  if (plan.order_is_known()) {
    report.breakdown = BreakDown(report, order.floor, order.best_temp);
  }
  const auto add = [&](std::vector<Finding> findings) {
    absl::c_move(findings, std::back_inserter(report.findings));
  };
  add(FindOrder(program, order, options, report));
  add(std::move(donations));
  add(std::move(copies));
  add(FindPacking(table, report));
  add(FindPadding(plan, report));
  add(FindSplats(plan));
  ranking->Complete(report);
  return report;
}

absl::StatusOr<Report> PlanAndReport(const Program& program,
                                     const ReportOptions& options) {
  XLA_LITE_ASSIGN_OR_RETURN(const Plans plans, MakePlans(program, options));
  Report report = TryAndReport(program, plans, options);
  XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options.plan.stop));
  return report;
}

}  // namespace xla_lite

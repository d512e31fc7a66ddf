// The order finding. It advises the JAX pass only where the pass's own decision
// is to change the module.
#include "xla_lite/report/findings/findings.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/xla_pass/decide_order.h"

namespace xla_lite {
namespace {

class OrderFinder {
 public:
  OrderFinder(const Program& program, const OrderTrial& trial,
              const ReportOptions& options, const Report& report)
      : program_(program),
        trial_(trial),
        options_(options),
        report_(report),
        temp_(report.judged().device.temp),
        large_(LargeSize(report.judged().device.total())),
        has_searched_(options.plan.scheduling == Scheduling::kMinimize),
        judges_xla_(report.judged().author == Author::kXla) {}

  std::optional<Finding> Run() const {
    const OrderDecision decision = trial_.pass.value_or(OrderDecision());
    if (decision.order && decision.saving >= large_)
      return AdvisePass(decision);
    if (report_.breakdown->order < large_) return std::nullopt;
    const bool pass_applies = trial_.pass || trial_.pass_may_find_more;
    if (!judges_xla_ || !pass_applies || has_searched_)
      return AdviseOutput(decision);
    // No order but the pass's reaches a program that XLA runs.
    if (!trial_.pass_may_find_more ||
        report_.breakdown->order < MinPassSaving(temp_)) {
      return std::nullopt;
    }
    Finding finding = AtPeak(report_.breakdown->order);
    finding.advice =
        "--schedule=minimize tells whether the JAX pass would win that back.";
    return finding;
  }

 private:
  // Whether the judged plan is ours, and in another order than the module's.
  bool IsReordered() const {
    return !report_.judges_stored &&
           options_.plan.scheduling != Scheduling::kKeep;
  }

  Finding AtPeak(int64_t bytes) const {
    Finding finding;
    finding.kind = FindingKind::kOrder;
    finding.bytes = bytes;
    finding.message =
        absl::StrCat("The order of instructions costs ", FormatBytes(bytes),
                     " of the ", FormatBytes(temp_), " of temp.");
    finding.instruction = report_.spaces[0].peak_instruction;
    finding.site = report_.spaces[0].peak_site;
    return finding;
  }

  Finding AdvisePass(const OrderDecision& decision) const {
    Finding finding = AtPeak(IsReordered() ? decision.saving
                                           : std::min(decision.saving, temp_));
    finding.is_saving = !IsReordered();
    const std::string saving = FormatBytes(finding.bytes);
    if (IsReordered()) {
      finding.message = absl::StrCat(
          "This plan is not in the module's order, in which XLA needs about ",
          saving, " more than in a better one.");
    } else if (saving != FormatBytes(report_.breakdown->order)) {
      finding.message = absl::StrCat(
          "A better order of instructions, packed by XLA, saves about ", saving,
          " of the ", FormatBytes(temp_), " of temp.");
    }
    const bool names_effort = has_searched_ && options_.plan.effort > 1;
    const bool needs_donations =
        !options_.pass_loses_donations && !program_.module->aliases.empty();
    finding.advice = absl::StrCat(
        "Compile under xla_lite.jax.minimize_memory(",
        names_effort ? absl::StrCat("effort=", options_.plan.effort) : "",
        ") for a better order",
        needs_donations ? ", with JAX 0.11 or later, which keeps the donations."
                        : ".",
        has_searched_
            ? ""
            : " It searches longer than this report, and may save more.");
    return finding;
  }

  Finding AdviseOutput(const OrderDecision& decision) const {
    Finding finding = AtPeak(report_.breakdown->order);
    // What --output writes is a plan of ours, which XLA does not run.
    finding.is_saving = !judges_xla_;
    finding.advice = has_searched_
                         ? "--output writes our plan in the better order."
                         : "--schedule=minimize with --output writes our plan "
                           "in a better order.";
    if (has_searched_ && !decision.reason.empty()) {
      absl::StrAppend(&finding.advice,
                      " The JAX pass would leave the module as it is: ",
                      decision.reason, ".");
    }
    return finding;
  }

  const Program& program_;
  const OrderTrial& trial_;
  const ReportOptions& options_;
  const Report& report_;
  int64_t temp_;
  int64_t large_;
  bool has_searched_;
  bool judges_xla_;
};

}  // namespace

std::vector<Finding> FindOrder(const Program& program, const OrderTrial& trial,
                               const ReportOptions& options,
                               const Report& report) {
  if (!report.breakdown || report.spaces.empty()) return {};
  std::optional<Finding> finding =
      OrderFinder(program, trial, options, report).Run();
  if (!finding) return {};
  return {*std::move(finding)};
}

}  // namespace xla_lite

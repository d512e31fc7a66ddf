// The order finding. It advises the JAX pass only where the pass's own decision
// is to change the module.
#include "xla_lite/report/findings/findings.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/render/format.h"
#include "xla_lite/xla_pass/decide_order.h"

namespace xla_lite {
namespace {

// Up to here the pass's long search takes about as long as the rest of a
// report.
constexpr Slot kMaxSlotsForLongSearch = 1000;

class OrderFinder {
 public:
  OrderFinder(const Program& program, const Plans& plans, const Plan* quick,
              const ReportOptions& options, Report& report)
      : program_(program),
        plans_(plans),
        quick_(quick),
        options_(options),
        report_(report),
        temp_(DeviceTemp(plans.judged())),
        large_(LargeSize(plans.judged())),
        has_searched_(options.plan.scheduling == Scheduling::kMinimize),
        judges_xla_(plans.judges_stored && !program.assignment_is_ours) {}

  std::optional<Finding> Run() {
    OrderDecision decision = AskPass();
    // Only under default options is the pass's plan comparable with ours.
    if (decision.searched_temp && KnownPlans().kept != nullptr) {
      Breakdown& bytes = *report_.breakdown;
      const int64_t fall =
          std::max<int64_t>(bytes.needed - *decision.searched_temp, 0);
      bytes.needed -= fall;
      bytes.order += fall;
    }
    // Where the model overrates XLA's temp, that much cannot be saved.
    if (judges_xla_) {
      decision.saving -= std::max<int64_t>(decision.temp - temp_, 0);
    }
    if (decision.order && decision.saving >= large_) {
      return AdvisePass(decision);
    }
    if (report_.breakdown->order < large_) return std::nullopt;
    if (!judges_xla_ || !PassApplies() || has_searched_) {
      return AdviseOutput(decision);
    }
    // No order but the pass's reaches a program that XLA runs.
    if (decision.is_final) return std::nullopt;
    Finding finding = AtPeak(report_.breakdown->order);
    finding.advice =
        "A brief search found no order that XLA packs much better. "
        "--schedule=minimize tells whether the JAX pass would.";
    return finding;
  }

 private:
  bool PassApplies() const {
    const Backend backend = plans_.ours.backend();
    return (backend == Backend::kCpu || backend == Backend::kGpu) &&
           program_.module->schedule && !program_.assignment_is_ours &&
           !plans_.ours.is_estimate();
  }

  // Whether the judged plan is ours, and in another order than the module's.
  bool IsReordered() const {
    return !plans_.judges_stored &&
           options_.plan.scheduling != Scheduling::kKeep;
  }

  // XLA's packing changes with the order, so the pass may win back either loss.
  bool IsWorthAsking() const {
    const Breakdown& bytes = *report_.breakdown;
    const int64_t lost = bytes.order + (judges_xla_ ? bytes.packing : 0);
    return has_searched_ || lost >= std::max(large_, MinPassSaving(temp_));
  }

  OrderDecision AskPass() const {
    if (!PassApplies()) return {};
    if (program_.module->has_pass_attribute) {
      return {.reason = "it was compiled under that pass"};
    }
    if (!IsWorthAsking()) return {};
    const PassOptions pass{
        .backend = plans_.ours.backend(),
        .effort = has_searched_ ? options_.plan.effort : 1,
        .loses_donations = options_.pass_loses_donations.value_or(false),
        .threads = options_.plan.threads,
        .stop = options_.plan.stop};
    return DecideOrder(program_, pass, KnownPlans()).value_or(OrderDecision());
  }

  Shortcuts KnownPlans() const {
    const Plan& ours = plans_.ours;
    const Options& asked = options_.plan;
    Shortcuts known;
    known.skips_long_search =
        ours.analysis().timeline.end() > kMaxSlotsForLongSearch;
    const Target& target = asked.target;
    if (target.alignment || target.size || target.colorer ||
        target.may_overwrite || asked.schedule || !asked.donations.empty()) {
      return known;
    }
    if (has_searched_) known.searched = &ours.schedule();
    if (asked.scheduling == Scheduling::kKeep) {
      known.kept = &ours;
      known.quick = quick_;
    }
    return known;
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
        decision.is_final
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
  const Plans& plans_;
  const Plan* quick_;
  const ReportOptions& options_;
  Report& report_;
  int64_t temp_;
  int64_t large_;
  bool has_searched_;
  bool judges_xla_;
};

}  // namespace

std::vector<Finding> FindOrder(const Program& program, const Plans& plans,
                               const Plan* quick, const ReportOptions& options,
                               Report& report) {
  if (!report.breakdown || report.spaces.empty()) return {};
  std::optional<Finding> finding =
      OrderFinder(program, plans, quick, options, report).Run();
  if (!finding) return {};
  return {*std::move(finding)};
}

}  // namespace xla_lite

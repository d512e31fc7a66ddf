#include "xla_lite/xla_pass/fit.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "xla_lite/analysis/cost.h"
#include "xla_lite/analysis/uses.h"
#include "xla_lite/base/cancel.h"
#include "xla_lite/base/status.h"
#include "xla_lite/passes/recompute/recompute.h"
#include "xla_lite/verify/equivalence.h"
#include "xla_lite/xla_pass/predict.h"

namespace xla_lite {
namespace {

using recompute::Recomputer;

// Above this, the long search for an order takes seconds.
constexpr Slot kMaxSlotsToSearch = 30'000;

// Tries that reach neither their target nor anything better, on a large module.
constexpr int kMaxStalls = 4;
// Extra time this near its lower bound is not worth another try.
constexpr double kNearBound = 1.03;

// Temp may lie in an output until that is written. A donated one is never idle
// if each value in it is made from the one before.
int64_t IdleOutputBytes(const Plan& plan) {
  const Analysis& analysis = plan.analysis();
  const Bytes bytes = plan.bytes(MemoryKind::kDevice);
  int64_t idle = bytes.outputs - bytes.aliased;
  for (const Donation& donation : DonatedPositions(plan.module())) {
    const auto values =
        analysis.aliasing.values_of[analysis.BufferAt(donation.parameter)];
    const auto leaves_gap = [&](ValueId earlier, ValueId later) {
      bool is_read = analysis[later].is_phi();
      ForEachValueRead(analysis, analysis[later].instruction(),
                       [&](ValueId read) { is_read |= read == earlier; });
      return !is_read;
    };
    if (absl::c_adjacent_find(values, leaves_gap) != values.end())
      idle += plan.slice(values[0]).size;
  }
  return idle;
}

class Fitter {
 public:
  Fitter(const Program& program, const FitOptions& options)
      : program_(program), options_(options) {
    plan_options_.target.backend = options.backend;
    plan_options_.threads = options.threads;
    plan_options_.stop = options.stop;
  }

  // The module as it is.
  absl::StatusOr<Fit> Start() {
    XLA_LITE_ASSIGN_OR_RETURN(Plan plan, MakePlan(program_, plan_options_));
    const Bytes bytes = plan.bytes(MemoryKind::kDevice);
    added_copies_ = plan.repairs().copies;
    fixed_ = bytes.total() - bytes.temp -
             (options_.counts_constants ? 0 : bytes.constants);
    cost_ = CostModel(plan.module(), plan.backend()).OfModule();
    Fit fit = Judge(std::move(plan));
    fit.device_bytes_before = before_ = fit.device_bytes;
    return fit;
  }

  // The better of `start` and a searched order. Repeats go on from the latter.
  absl::StatusOr<Fit> Reorder(const Fit& start,
                              std::optional<int64_t> budget = {}) {
    Options options = plan_options_;
    options.effort = options_.effort;
    options.scheduling =
        start.plan.analysis().timeline.end() > kMaxSlotsToSearch
            ? Scheduling::kQuick
            : Scheduling::kMinimize;
    XLA_LITE_ASSIGN_OR_RETURN(ordered_, MakePlan(program_, options));
    // Predicting takes long, and is idle if repeats must follow anyway.
    if (budget && fixed_ + ordered_.floor().this_order > *budget) return start;
    Fit fit = Judge(ordered_);
    fit.is_changed = true;
    return fit.device_bytes < start.device_bytes ? fit : start;
  }

  // XLA's packer leaves gaps, and fills idle outputs, so the search's target is
  // corrected by what each solution is predicted to need. The spare tries are
  // taken only while nothing fits.
  absl::StatusOr<Fit> Repeat(Fit best, int64_t budget, int tries,
                             int spare_tries,
                             absl::FunctionRef<void(double)> progress) const {
    best.budget = budget;
    const Module* const given = &best.plan.module();
    const int64_t allowed = std::max<int64_t>(budget - fixed_, 0);
    Recomputer recomputer(ordered_.analysis(), ordered_.schedule(),
                          ordered_.target(), options_.effort, options_.stop);
    const double bound = BoundFor(recomputer, allowed);
    const auto rank = [&](const Fit& fit) {
      return std::pair(std::max(fit.device_bytes, budget), fit.extra.time);
    };
    int64_t target = allowed - allowed / 100;
    for (int attempt = 0, stalls = 0;
         attempt < tries + (best.fits() ? 0 : spare_tries) &&
         stalls < std::max(kMaxStalls, tries / 2);
         ++attempt) {
      const int64_t peak = recomputer.FitTo(target);
      XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options_.stop));
      XLA_LITE_ASSIGN_OR_RETURN(Fit fit, Rewrite(recomputer));
      fit.budget = budget;
      const int64_t spare = allowed - fit.temp;
      const bool is_better = rank(fit) < rank(best);
      if (is_better) best = std::move(fit);
      progress(static_cast<double>(attempt + 1) / (tries + spare_tries));
      if (best.fits() && best.extra.time <= bound * kNearBound) break;
      const bool is_stalled = peak > target && !is_better;
      if (is_stalled) ++stalls;
      // Gaps vary from one solution to the next, so a miss is only partly made
      // up for, until the tries run short.
      const bool must_fit = !best.fits() && attempt + 1 >= tries / 2;
      target = must_fit ? peak + spare - allowed / 100 : peak + spare / 3;
      target = std::max(target, allowed / 2);
      // Where the budget is out of reach, a fresh start may still get lower.
      if (is_stalled) {
        recomputer.Restart();
        target = peak - peak / 32 * stalls / 2;
      }
    }
    if (&best.plan.module() != given) {
      XLA_LITE_RETURN_IF_ERROR(
          CheckSameValues(ordered_.module(), best.plan.module()));
    }
    best.least_extra_time = bound;
    return best;
  }

  double LeastExtraTime(int64_t temp) const {
    return BoundFor(
        Recomputer(ordered_.analysis(), ordered_.schedule(), ordered_.target(),
                   options_.effort, options_.stop),
        temp);
  }

  int64_t fixed() const { return fixed_; }

 private:
  static double ShareOf(double part, double whole) {
    return whole > 0 ? part / whole : part;
  }

  double BoundFor(const Recomputer& recomputer, int64_t temp) const {
    return ShareOf(
        recomputer.LeastExtraSeconds(temp + IdleOutputBytes(ordered_)),
        cost_.seconds);
  }

  Fit Judge(Plan plan) const {
    Fit fit;
    fit.temp = PredictXlaTemp(plan, options_.stop);
    fit.device_bytes_before = before_;
    fit.added_copies = added_copies_;

    fit.budget = fit.device_bytes = fixed_ + fit.temp;
    fit.plan = std::move(plan);
    return fit;
  }

  absl::StatusOr<Fit> Rewrite(const Recomputer& recomputer) const {
    XLA_LITE_ASSIGN_OR_RETURN(Rewritten rewritten, recomputer.Rewrite());
    rewritten.module.schedule = std::move(rewritten.schedule);
    Program program;
    program.module =
        std::make_shared<const Module>(std::move(rewritten.module));
    program.backend = program_.backend;
    program.is_unoptimized = program_.is_unoptimized;
    XLA_LITE_ASSIGN_OR_RETURN(Plan plan, MakePlan(program, plan_options_));
    if (&plan.module() != program.module.get()) {
      return absl::InternalError(
          "the repeats would overwrite an array that is still needed");
    }
    Fit fit = Judge(std::move(plan));
    fit.is_changed = true;
    const Module& module = fit.plan.module();
    CostModel costs(module, fit.plan.backend());
    recomputer.ForEachRepeat([&](InstructionId original, int64_t extra_runs) {
      const InstructionId id = rewritten.new_ids[original];
      int64_t bytes = 0;
      for (ValueId value : fit.plan.analysis().dataflow.ValuesOf(id)) {
        if (fit.plan.analysis()[value].IsArray())
          bytes += fit.plan.slice(value).size;
      }
      fit.repeats.push_back(
          {id, extra_runs, bytes,
           static_cast<double>(extra_runs) * costs.Of(id).seconds});
    });
    std::ranges::sort(fit.repeats, {}, &xla_lite::Repeat::instruction);
    if (!fit.repeats.empty()) {
      const Cost cost = costs.OfModule();
      fit.extra = {
          ShareOf(std::max(cost.flops - cost_.flops, 0.0), cost_.flops),
          ShareOf(std::max(cost.seconds - cost_.seconds, 0.0), cost_.seconds)};
    }
    return fit;
  }

  const Program& program_;
  const FitOptions& options_;
  Options plan_options_;
  Plan ordered_;
  Cost cost_;
  int64_t fixed_ = 0;
  int64_t before_ = 0;
  int64_t added_copies_ = 0;
};

}  // namespace

absl::StatusOr<Fit> FitToBudget(const Program& program, int64_t budget,
                                const FitOptions& options) {
  Fitter fitter(program, options);
  XLA_LITE_ASSIGN_OR_RETURN(const Fit start, fitter.Start());
  Fit fit = start;
  if (fit.device_bytes > budget) {
    XLA_LITE_ASSIGN_OR_RETURN(fit, fitter.Reorder(start, budget));
  }
  if (fit.device_bytes > budget) {
    // Each try plans the whole module.
    const auto tries = static_cast<int>(std::clamp<int64_t>(
        100'000 / std::ssize(start.plan.module().instructions()), 1, 24));
    XLA_LITE_ASSIGN_OR_RETURN(
        fit,
        fitter.Repeat(fit, budget, tries, /*spare_tries=*/4, [&](double done) {
          if (options.progress) options.progress(done);
        }));
  }
  fit.budget = budget;
  XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options.stop));
  return fit;
}

absl::StatusOr<std::vector<Fit>> FitTradeOff(const Program& program,
                                             const FitOptions& options) {
  constexpr double kSharesOfTemp[] = {0.75, 0.5, 0.35, 0.25, 0.17, 0.1, 0.05};

  Fitter fitter(program, options);
  XLA_LITE_ASSIGN_OR_RETURN(const Fit start, fitter.Start());
  XLA_LITE_ASSIGN_OR_RETURN(const Fit ordered, fitter.Reorder(start));
  std::vector<Fit> curve = {start};
  if (ordered.is_changed) curve.push_back(ordered);
  for (const double& share : kSharesOfTemp) {
    const auto temp =
        static_cast<int64_t>(share * static_cast<double>(ordered.temp));
    XLA_LITE_ASSIGN_OR_RETURN(
        Fit fit, fitter.Repeat(ordered, fitter.fixed() + temp, /*tries=*/1,
                               /*spare_tries=*/0, [](double) {}));
    if (options.progress)
      options.progress(static_cast<double>(&share - kSharesOfTemp + 1) /
                       std::size(kSharesOfTemp));
    // A budget that is missed by far leaves no hope for a lower one.
    const bool is_last = fit.temp - temp > temp / 2;
    if (fit.device_bytes < curve.back().device_bytes) {
      fit.least_extra_time = fitter.LeastExtraTime(fit.temp);
      fit.budget = fit.device_bytes;
      while (curve.size() > 1 && curve.back().extra.time >= fit.extra.time)
        curve.pop_back();
      curve.push_back(std::move(fit));
    }
    if (is_last) break;
  }
  return curve;
}

}  // namespace xla_lite

#include "xla_lite/xla_pass/decide_order.h"

#include <memory>
#include <utility>

#include "xla_lite/base/cancel.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/proto/module_proto_reader.h"
#include "xla_lite/xla_pass/predict.h"

namespace xla_lite {
namespace {

// A smaller predicted saving may be the prediction's error, and is not worth
// the concurrency that XLA's order was chosen for.
constexpr int kMinSavingPercent = 3;

absl::StatusOr<Program> WithoutDonations(Program program) {
  XLA_LITE_ASSIGN_OR_RETURN(
      Module module, ReadModuleProto(program.module_proto, program.module));
  module.aliases.clear();
  module.donors.clear();
  program.module = std::make_shared<const Module>(std::move(module));
  return program;
}

// An order that rests on copies of ours would not be safe without them.
bool IsRepaired(const Plan& plan, const Program& program) {
  return &plan.module() != program.module.get();
}

OrderDecision LeaveAlone(std::string reason) {
  return {.reason = std::move(reason)};
}

class Decider {
 public:
  Decider(const Program& given, const PassOptions& pass,
          const KnownPlans* known)
      : given_(given), changed_(given), pass_(pass), known_(known) {
    options_.target.backend = pass.backend;
    options_.effort = pass.effort;
    options_.threads = pass.threads;
    options_.stop = pass.stop;
  }

  absl::StatusOr<OrderDecision> Run() && {
    // After any change, XLA rebuilds the entry layout from the instructions.
    if (given_.entry_layout_differs) {
      return LeaveAlone(
          "after any change XLA would forget the memory kind or layout of an "
          "argument or result");
    }
    if (known_ && known_->kept) return Improve(*known_->kept);
    XLA_LITE_ASSIGN_OR_RETURN(const Plan kept, MakePlan(given_, options_));
    return Improve(kept);
  }

 private:
  absl::StatusOr<OrderDecision> Improve(const Plan& kept) {
    if (IsRepaired(kept, given_)) {
      return LeaveAlone("its order cannot be shown safe without more copies");
    }
    const bool is_recorded = known_ && known_->recorded_temp;
    int64_t temp =
        is_recorded ? *known_->recorded_temp : PredictXlaTemp(kept, pass_.stop);
    XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(pass_.stop));
    if (temp == 0) return LeaveAlone("it needs no temp");
    const bool loses_donations =
        pass_.loses_donations && !given_.module->aliases.empty();
    const int64_t lost = loses_donations ? kept.bytes().aliased : 0;
    to_beat_ = temp - MinPassSaving(temp) - lost;
    if (to_beat_ <= 0) {
      return LeaveAlone(
          "JAX 0.10.2 drops the donations of a changed module, and they save "
          "more than any order could");
    }
    if (loses_donations) XLA_LITE_RETURN_IF_ERROR(SearchWithoutDonations());
    XLA_LITE_RETURN_IF_ERROR(known_ ? Offer(known_->other)
                                    : Search(given_, kept));
    const auto saves_enough = [&](int64_t from) {
      return to_beat_ < from - MinPassSaving(from) - lost;
    };
    if (is_recorded && best_ && !saves_enough(known_->floor)) {
      // The pass has only the prediction to go by.
      temp = std::min(temp, PredictXlaTemp(kept, pass_.stop));
      if (!saves_enough(temp)) best_.reset();
    }
    XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(pass_.stop));
    OrderDecision decision{.order = std::move(best_), .temp = temp};
    if (decision.order) {
      decision.saving = temp - to_beat_ - lost;
    } else {
      decision.reason = absl::StrCat(
          "no order was found in which XLA needs ", kMinSavingPercent,
          "% less temp",
          loses_donations ? " and makes up for the donations, which JAX 0.10.2 "
                            "drops from a changed module"
                          : "");
    }
    return decision;
  }

  absl::Status SearchWithoutDonations() {
    XLA_LITE_ASSIGN_OR_RETURN(changed_, WithoutDonations(given_));
    XLA_LITE_ASSIGN_OR_RETURN(const Plan kept, MakePlan(changed_, options_));
    if (IsRepaired(kept, changed_)) return absl::OkStatus();
    return Search(changed_, kept);
  }

  absl::Status Search(const Program& program, const Plan& kept) {
    XLA_LITE_ASSIGN_OR_RETURN(const Schedule quick, QuickOrder(kept));
    XLA_LITE_RETURN_IF_ERROR(Offer(quick));
    if (known_) return absl::OkStatus();
    Options options = options_;
    options.scheduling = Scheduling::kMinimize;
    XLA_LITE_ASSIGN_OR_RETURN(const Plan searched, MakePlan(program, options));
    return Offer(searched);
  }

  absl::Status Offer(const Plan& plan) {
    if (&plan.module() != changed_.module.get()) return Offer(plan.schedule());
    Judge(plan);
    return absl::OkStatus();
  }

  absl::Status Offer(const Schedule& order) {
    Options options = options_;
    options.schedule = order;
    XLA_LITE_ASSIGN_OR_RETURN(const Plan again, MakePlan(changed_, options));
    if (!IsRepaired(again, changed_)) Judge(again);
    return absl::OkStatus();
  }

  void Judge(const Plan& plan) {
    if (plan.floor().this_order >= to_beat_) return;
    const int64_t predicted = PredictXlaTemp(plan, pass_.stop);
    if (predicted >= to_beat_) return;
    to_beat_ = predicted;
    best_ = plan.schedule();
  }

  const Program& given_;
  Program changed_;  // As XLA will see it after a change.
  const PassOptions& pass_;
  const KnownPlans* known_;
  Options options_;
  int64_t to_beat_ = 0;  // The predicted temp that an order must be below.
  std::optional<Schedule> best_;
};

}  // namespace

int64_t MinPassSaving(int64_t temp) { return temp / 100 * kMinSavingPercent; }

absl::StatusOr<OrderDecision> DecideOrder(const Program& program,
                                          const PassOptions& options,
                                          const KnownPlans* known) {
  return Decider(program, options, known).Run();
}

}  // namespace xla_lite

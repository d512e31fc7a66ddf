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
          const Shortcuts& shortcuts)
      : given_(given), changed_(given), pass_(pass), shortcuts_(shortcuts) {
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
    if (shortcuts_.kept) return Improve(*shortcuts_.kept);
    XLA_LITE_ASSIGN_OR_RETURN(const Plan kept, MakePlan(given_, options_));
    return Improve(kept);
  }

 private:
  absl::StatusOr<OrderDecision> Improve(const Plan& kept) {
    if (IsRepaired(kept, given_)) {
      return LeaveAlone("its order cannot be shown safe without more copies");
    }
    const int64_t temp = PredictXlaTemp(kept, pass_.stop);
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
    XLA_LITE_RETURN_IF_ERROR(Search(given_, kept, shortcuts_));
    XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(pass_.stop));

    OrderDecision decision{.order = std::move(best_), .temp = temp};
    decision.is_final = !shortcuts_.skips_long_search || shortcuts_.searched;
    decision.searched_temp = searched_temp_;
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
    return Search(changed_, kept,
                  {.skips_long_search = shortcuts_.skips_long_search});
  }

  absl::Status Search(const Program& program, const Plan& kept,
                      const Shortcuts& shortcuts) {
    if (shortcuts.quick) {
      XLA_LITE_RETURN_IF_ERROR(Offer(*shortcuts.quick));
    } else {
      XLA_LITE_ASSIGN_OR_RETURN(const Plan quick, ReorderQuickly(kept));
      XLA_LITE_RETURN_IF_ERROR(Offer(quick));
    }
    if (shortcuts.searched) return Offer(*shortcuts.searched);
    if (shortcuts.skips_long_search) return absl::OkStatus();
    Options options = options_;
    options.scheduling = Scheduling::kMinimize;
    XLA_LITE_ASSIGN_OR_RETURN(const Plan searched, MakePlan(program, options));
    if (&program == &given_)
      searched_temp_ = searched.bytes(MemoryKind::kDevice).temp;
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
  const Shortcuts& shortcuts_;
  Options options_;
  int64_t to_beat_ = 0;  // The predicted temp that an order must be below.
  std::optional<Schedule> best_;
  std::optional<int64_t> searched_temp_;
};

}  // namespace

int64_t MinPassSaving(int64_t temp) { return temp / 100 * kMinSavingPercent; }

absl::StatusOr<OrderDecision> DecideOrder(const Program& program,
                                          const PassOptions& options,
                                          const Shortcuts& shortcuts) {
  return Decider(program, options, shortcuts).Run();
}

}  // namespace xla_lite

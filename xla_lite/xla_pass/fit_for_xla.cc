#include "xla_lite/xla_pass/fit_for_xla.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/write/module_writer.h"

namespace xla_lite {

absl::StatusOr<FittedProto> FitForXla(std::string module_proto, int64_t budget,
                                      const FitOptions& options) {
  XLA_LITE_ASSIGN_OR_RETURN(const Program given,
                            ParseProgram(std::move(module_proto)));
  if (given.module_proto.empty() || !given.module->schedule) {
    return Invalid("not an HloModuleProto with a schedule");
  }
  const std::string& name = given.module->name;
  const auto leave_alone = [&](absl::string_view reason,
                               std::optional<int64_t> bytes = std::nullopt) {
    return FittedProto{
        .device_bytes = bytes,
        .message = absl::StrCat("left ", name, " as it was: ", reason)};
  };
  // After any change, XLA rebuilds the entry layout from the instructions.
  if (given.entry_layout_differs) {
    return leave_alone(
        "after any change XLA would forget the memory kind or layout of an "
        "argument or result");
  }
  XLA_LITE_ASSIGN_OR_RETURN(const Fit fit, FitToBudget(given, budget, options));
  if (!fit.is_changed) {
    return leave_alone(fit.fits() ? "it fits" : "nothing smaller was found",
                       fit.device_bytes);
  }
  // XLA has settled its copies by now, and may have no kernel for ours.
  if (fit.added_copies > 0) {
    return leave_alone("its order cannot be shown safe without more copies");
  }
  XLA_LITE_ASSIGN_OR_RETURN(
      WrittenModule written,
      WriteModule(given, fit.plan.module(), fit.plan.schedule()));
  return FittedProto{
      .module = std::move(written.bytes),
      .device_bytes = fit.device_bytes,
      .message = absl::StrFormat(
          "brought %s from about %d to about %d bytes, repeating %d "
          "instructions for %.1f%% more time",
          name, fit.device_bytes_before, fit.device_bytes, fit.repeats.size(),
          100 * fit.extra.time)};
}

}  // namespace xla_lite

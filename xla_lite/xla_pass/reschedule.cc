#include "xla_lite/xla_pass/reschedule.h"

#include <utility>

#include "xla_lite/base/status.h"
#include "xla_lite/io/load.h"
#include "xla_lite/io/write/module_writer.h"
#include "xla_lite/xla_pass/decide_order.h"

namespace xla_lite {

absl::StatusOr<std::optional<std::string>> RescheduleForXla(
    std::string module_proto, const PassOptions& options) {
  XLA_LITE_ASSIGN_OR_RETURN(const Program given,
                            ParseProgram(std::move(module_proto)));
  const Module& module = *given.module;
  if (given.module_proto.empty() || !module.schedule) {
    return Invalid("not an HloModuleProto with a schedule");
  }
  XLA_LITE_ASSIGN_OR_RETURN(const OrderDecision decision,
                            DecideOrder(given, options));
  if (options.log) {
    options.log(decision.order
                    ? absl::StrCat("reordered ", module.name, " to save about ",
                                   decision.saving, " bytes")
                    : absl::StrCat("left ", module.name,
                                   " as it was: ", decision.reason));
  }
  if (!decision.order) return std::nullopt;
  XLA_LITE_ASSIGN_OR_RETURN(WrittenModule written,
                            WriteModule(given, module, *decision.order));
  return std::move(written.bytes);
}

}  // namespace xla_lite

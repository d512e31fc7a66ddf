// Our scheduler as a pass inside XLA, which then assigns the buffers itself.
#ifndef XLA_LITE_XLA_PASS_RESCHEDULE_H_
#define XLA_LITE_XLA_PASS_RESCHEDULE_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "xla_lite/xla_pass/options.h"

namespace xla_lite {

// Takes a scheduled HloModuleProto, and returns it with an order for which XLA
// needs less memory. Returns nothing if it leaves the module alone.
absl::StatusOr<std::optional<std::string>> RescheduleForXla(
    std::string module_proto, const PassOptions& options);

}  // namespace xla_lite

#endif  // XLA_LITE_XLA_PASS_RESCHEDULE_H_

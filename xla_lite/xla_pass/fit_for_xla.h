// Fitting as a pass inside XLA, which then assigns the buffers itself.
#ifndef XLA_LITE_XLA_PASS_FIT_FOR_XLA_H_
#define XLA_LITE_XLA_PASS_FIT_FOR_XLA_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "xla_lite/xla_pass/fit.h"

namespace xla_lite {

struct FittedProto {
  std::optional<std::string> module;  // None if it is left alone.
  // What XLA is predicted to need. None if the module may not be changed.
  std::optional<int64_t> device_bytes;
  std::string message;  // What became of the module, and why.
};

// Takes a scheduled HloModuleProto. The XLA that gets the result must keep the
// donations of a changed module, as that of jaxlib 0.11 and later does.
absl::StatusOr<FittedProto> FitForXla(std::string module_proto, int64_t budget,
                                      const FitOptions& options);

}  // namespace xla_lite

#endif  // XLA_LITE_XLA_PASS_FIT_FOR_XLA_H_

#ifndef XLA_LITE_IR_BACKEND_CONFIG_H_
#define XLA_LITE_IR_BACKEND_CONFIG_H_

#include <optional>

#include "absl/strings/string_view.h"

namespace xla_lite {

// The first number under `key`, at any depth of a JSON `backend_config`.
// Releases differ in how deep they nest it, and quote 64-bit integers.
std::optional<double> NumberInConfig(absl::string_view config,
                                     absl::string_view key);

}  // namespace xla_lite

#endif  // XLA_LITE_IR_BACKEND_CONFIG_H_

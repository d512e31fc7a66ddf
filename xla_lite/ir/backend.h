#ifndef XLA_LITE_IR_BACKEND_H_
#define XLA_LITE_IR_BACKEND_H_

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace xla_lite {

// Decides alignment, and which results may overwrite an operand. kUnknown
// allows only what is safe on all of them.
enum class Backend : uint8_t { kUnknown, kCpu, kGpu, kTpu };

inline absl::string_view BackendName(Backend backend) {
  constexpr absl::string_view kNames[] = {"unknown", "cpu", "gpu", "tpu"};
  return kNames[static_cast<int>(backend)];
}

inline std::optional<Backend> BackendFromName(absl::string_view name) {
  for (Backend backend : {Backend::kCpu, Backend::kGpu, Backend::kTpu}) {
    if (BackendName(backend) == name) return backend;
  }
  return std::nullopt;
}

}  // namespace xla_lite

#endif  // XLA_LITE_IR_BACKEND_H_

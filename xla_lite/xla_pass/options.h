#ifndef XLA_LITE_XLA_PASS_OPTIONS_H_
#define XLA_LITE_XLA_PASS_OPTIONS_H_

#include <functional>
#include <stop_token>

#include "absl/strings/string_view.h"
#include "xla_lite/ir/backend.h"

namespace xla_lite {

struct PassOptions {
  Backend backend = Backend::kUnknown;
  int effort = 1;
  // jaxlib 0.10.2 forgets the donations of a module that a pass has changed.
  // An order must then be safe without them, and save more than they did.
  bool loses_donations = false;
  int threads = 0;
  std::stop_token stop = {};
  // Told what became of the module, and why.
  std::function<void(absl::string_view)> log = nullptr;
};

}  // namespace xla_lite

#endif  // XLA_LITE_XLA_PASS_OPTIONS_H_

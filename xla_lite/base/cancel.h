// Long searches poll the std::stop_token in their options, and end early once
// it is set. The function that started them then fails, so a result never
// depends on when a stop came.
#ifndef XLA_LITE_BASE_CANCEL_H_
#define XLA_LITE_BASE_CANCEL_H_

#include <stop_token>

#include "absl/status/status.h"

namespace xla_lite {

inline absl::Status CheckNotCancelled(const std::stop_token& stop) {
  return stop.stop_requested() ? absl::CancelledError("cancelled")
                               : absl::OkStatus();
}

}  // namespace xla_lite

#endif  // XLA_LITE_BASE_CANCEL_H_

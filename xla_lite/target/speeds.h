#ifndef XLA_LITE_TARGET_SPEEDS_H_
#define XLA_LITE_TARGET_SPEEDS_H_

#include "xla_lite/ir/backend.h"

namespace xla_lite {

// The two limits of a roofline model.
struct Speeds {
  double flops_per_second = 0;
  double bytes_per_second = 0;
};

// Round figures for a server CPU, an H100 on 16-bit products, and a TPU v6e.
// Only their ratio decides which of two programs is faster.
inline Speeds SpeedsOf(Backend backend) {
  if (backend == Backend::kCpu) return {1.5e12, 1e11};
  if (backend == Backend::kTpu) return {9e14, 1.6e12};
  return {5e14, 5e14 / 150};
}

}  // namespace xla_lite

#endif  // XLA_LITE_TARGET_SPEEDS_H_

// Which pass of a gradient each instruction belongs to. JAX writes that into
// op names: "jvp(f)" is the forward pass, and "transpose(jvp(f))" the backward.
#ifndef XLA_LITE_REPORT_MODEL_PHASES_H_
#define XLA_LITE_REPORT_MODEL_PHASES_H_

#include <cstdint>

#include "xla_lite/analysis/analysis.h"

namespace xla_lite {

enum class Phase : uint8_t {
  kOutside,  // Of any gradient, as an optimizer's update is.
  kForward,
  kRecomputed,  // Run again by jax.checkpoint, during the backward pass.
  kBackward,
};

inline bool IsInBackwardPass(Phase phase) {
  return phase >= Phase::kRecomputed;
}

// By slot. What XLA added takes the phase of its loop or of its operands. Empty
// if the module has no backward pass.
std::vector<Phase> FindPhases(const Analysis& analysis);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_PHASES_H_

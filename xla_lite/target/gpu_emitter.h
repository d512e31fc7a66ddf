// What a fusion's body tells about the emitter that XLA's GPU backend picks.
#ifndef XLA_LITE_TARGET_GPU_EMITTER_H_
#define XLA_LITE_TARGET_GPU_EMITTER_H_

#include <cstdint>
#include <vector>

#include "xla_lite/ir/module.h"

namespace xla_lite {

// The order in which a fused instruction's elements are computed.
enum class LoopOrder : uint8_t {
  kPlain,
  kMaybeTransposed,  // It follows a transpose that may or may not be tiled.
  kTransposed,
};

// By id, from the body's first instruction. A tiled transpose runs what follows
// it in the order of its result, and the fusion's other outputs in that of its
// input.
std::vector<LoopOrder> FindLoopOrders(const Module& module,
                                      const Instruction& fusion);

// The reduce that a multi-output fusion is built around, if it has one. Each
// thread feeds it an element before it writes any other output there.
InstructionId FindMainReduction(const Module& module,
                                const Instruction& fusion);

}  // namespace xla_lite

#endif  // XLA_LITE_TARGET_GPU_EMITTER_H_

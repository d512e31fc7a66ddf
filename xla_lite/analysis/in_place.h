#ifndef XLA_LITE_ANALYSIS_IN_PLACE_H_
#define XLA_LITE_ANALYSIS_IN_PLACE_H_

#include <cstdint>
#include <vector>

#include "xla_lite/ir/backend.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

// A result that must be written at the address of an operand.
struct InPlaceUpdate {
  int32_t result_node = 0;
  int32_t operand = 0;
  int32_t operand_node = 0;
  // In a fusion, where the fused update reads the array.
  Use fused = {};
};

// Appends the updates that an instruction's opcode, its attributes or its fused
// body demand. Loops and branches are not updates.
void FindInPlaceUpdates(const Module& module, InstructionId id, Backend backend,
                        std::vector<InPlaceUpdate>& updates);

}  // namespace xla_lite

#endif  // XLA_LITE_ANALYSIS_IN_PLACE_H_

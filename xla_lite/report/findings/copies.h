// A plan's large copies, and what surrounds each.
#ifndef XLA_LITE_REPORT_FINDINGS_COPIES_H_
#define XLA_LITE_REPORT_FINDINGS_COPIES_H_

#include <cstdint>
#include <vector>

#include "xla_lite/plan/plan.h"

namespace xla_lite {

// A copy, or copies of copies. An invalid id means that there is none.
struct CopyChain {
  ValueId source;
  ValueId result;  // Of the last copy.
  int64_t copies = 0;

  InstructionId repeated_by;  // The innermost loop around it.
  InstructionId updated_by;   // Writes over the result in place.
  InstructionId carried_by;   // The loop whose state the result is.
  bool source_is_carried = false;
  bool source_is_fill = false;  // A broadcast scalar, such as zeros.
  bool changes_layout = false;
  // The next value that must lie where the source does.
  ValueId source_successor;
  // Needs the old contents, and need not run before they are overwritten.
  InstructionId reader;
  // The same, or the fused instruction in it that does the reading.
  InstructionId read;
};

// Those of at least `least_size` bytes that stay within a memory space.
std::vector<CopyChain> FindCopyChains(const Plan& plan, int64_t least_size);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_FINDINGS_COPIES_H_

#ifndef XLA_LITE_ASSIGN_BUFFERS_H_
#define XLA_LITE_ASSIGN_BUFFERS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "xla_lite/analysis/analysis.h"
#include "xla_lite/assign/target.h"

namespace xla_lite {

// What a buffer asks of memory, whatever the order.
struct Buffer {
  // Whether no other value may ever use its bytes.
  bool is_read_only() const {
    return is_constant || (parameter.valid() && !is_output);
  }
  bool is_temp() const {
    return !parameter.valid() && !is_output && !is_constant && !is_thread_local;
  }
  // Whether its bytes are in use only while it is live.
  bool is_reusable() const { return !is_read_only() && !is_thread_local; }

  int64_t size = 0;  // Of its largest value.
  Color color;
  ValueId parameter;  // Its value that the module's caller passes in, if any.
  bool is_output = false;
  bool is_constant = false;
  bool is_thread_local = false;
};

using Buffers = IdVector<BufferId, Buffer>;

// The coloring pass: runs the target's colorer, or takes each buffer's color
// from the memory space in its values' layouts.
absl::Status ColorValues(const Target& target, Analysis& analysis);

// Values must be colored. FailedPrecondition means that the module lacks
// copies.
absl::StatusOr<Buffers> DescribeBuffers(const Analysis& analysis,
                                        const Target& target);

}  // namespace xla_lite

#endif  // XLA_LITE_ASSIGN_BUFFERS_H_

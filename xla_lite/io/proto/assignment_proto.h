#ifndef XLA_LITE_IO_PROTO_ASSIGNMENT_PROTO_H_
#define XLA_LITE_IO_PROTO_ASSIGNMENT_PROTO_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "xla_lite/ir/assignment.h"
#include "xla_lite/ir/backend.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

struct StoredAssignment {
  Assignment assignment;
  // Whether xla-lite wrote it. Only then are the rest known.
  bool is_ours = false;
  Backend backend = Backend::kUnknown;
  int64_t alignment = 0;
  bool is_estimate = false;
};

// Reads a BufferAssignmentProto for a module that was read from a proto. Every
// position and id in the result exists, and no sum of its sizes overflows.
// Whether the plan is safe is for Verify() to say.
absl::StatusOr<StoredAssignment> ReadAssignmentProto(const Module& module,
                                                     absl::string_view bytes);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_PROTO_ASSIGNMENT_PROTO_H_

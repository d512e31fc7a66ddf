#ifndef XLA_LITE_IO_PROTO_MODULE_PROTO_READER_H_
#define XLA_LITE_IO_PROTO_MODULE_PROTO_READER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

// The messages that a serialized HloProto, HloModuleProto or HloSnapshot holds.
struct ProtoParts {
  absl::string_view module;      // An HloModuleProto.
  absl::string_view assignment;  // A BufferAssignmentProto, or empty.
};

// Tells the three containers apart by their structure.
absl::StatusOr<ProtoParts> SplitProto(absl::string_view bytes);

// Reads and validates an HloModuleProto that lies in `memory`, which the module
// keeps alive.
absl::StatusOr<Module> ReadModuleProto(absl::string_view bytes,
                                       std::shared_ptr<const void> memory);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_PROTO_MODULE_PROTO_READER_H_

#ifndef XLA_LITE_IO_WRITE_MODULE_WRITER_H_
#define XLA_LITE_IO_WRITE_MODULE_WRITER_H_

#include <cstdint>
#include <string>

#include "xla_lite/ir/program.h"

namespace xla_lite {

struct WrittenModule {
  std::string bytes;                     // An HloModuleProto.
  IdVector<InstructionId, int64_t> ids;  // The ids that it uses.
};

// Writes `module`, which is the program's or derives from it. In the first
// case, a proto changes in nothing but its schedule.
// Fails rather than lose an attribute that the input's proto had.
absl::StatusOr<WrittenModule> WriteModule(const Program& program,
                                          const Module& module,
                                          const Schedule& schedule);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_WRITE_MODULE_WRITER_H_

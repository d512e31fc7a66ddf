#ifndef XLA_LITE_IR_PROGRAM_H_
#define XLA_LITE_IR_PROGRAM_H_

#include <memory>
#include <optional>
#include <string>

#include "xla_lite/ir/assignment.h"
#include "xla_lite/ir/backend.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

// A module and what else its file told us.
struct Program {
  // Whether XLA has settled the module's copies for the GPU code it will emit.
  bool is_final_for_gpu() const {
    return backend == Backend::kGpu && !is_unoptimized;
  }

  std::shared_ptr<const Module> module;
  // The plan stored with the module, XLA's or ours.
  std::optional<Assignment> assignment;
  // Whether that plan was written by xla-lite.
  bool assignment_is_ours = false;
  // What a plan of ours was aligned to; 0 for any other.
  int64_t assignment_alignment = 0;
  Backend backend = Backend::kUnknown;
  // Whether XLA has yet to optimize the module.
  bool is_unoptimized = false;
  // Whether, in the file, entry_computation_layout says something that the
  // entry's parameters and root do not, such as that one is in host memory.
  bool entry_layout_differs = false;
  // The HloModuleProto that it was read from, kept alive by `module`, so that
  // a rewrite keeps every field. Empty for text and for built modules.
  absl::string_view module_proto;
  std::string path;  // For messages; may be empty.
};

}  // namespace xla_lite

#endif  // XLA_LITE_IR_PROGRAM_H_

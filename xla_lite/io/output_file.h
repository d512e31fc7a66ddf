#ifndef XLA_LITE_IO_OUTPUT_FILE_H_
#define XLA_LITE_IO_OUTPUT_FILE_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace xla_lite {

// A file that a command is asked to write. An empty path is none.
struct Output {
  absl::string_view flag;
  std::string path;
};

// Fails if an output would replace another, or a file that `input` stands for:
// itself, the plan beside it, or any dump or module of its folder. Links count
// as their targets. Every command that writes files calls this first.
absl::Status CheckOutputs(const std::string& input,
                          absl::Span<const Output> outputs);

// Replaces the file at `path` whole or not at all. It keeps its permissions,
// and a link to it stays a link. A pipe or a device is simply written to.
absl::Status ReplaceFile(const std::string& path, absl::string_view contents);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_OUTPUT_FILE_H_

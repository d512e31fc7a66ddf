// From whatever a user has at hand to a Program.
#ifndef XLA_LITE_IO_LOAD_H_
#define XLA_LITE_IO_LOAD_H_

#include <string>

#include "absl/status/statusor.h"
#include "xla_lite/ir/program.h"

namespace xla_lite {

// Reads HLO text or any of the proto containers, compressed or not; "-" is
// standard input, and ListModules() gives paths into a profile. A text dump's
// assignment is read from the file beside it. Errors name the file.
absl::StatusOr<Program> LoadProgram(const std::string& path);

// The same from memory. `name`, if it is a dump's file name, tells the backend
// and the stage.
absl::StatusOr<Program> ParseProgram(std::string bytes,
                                     const std::string& name = "");

}  // namespace xla_lite

#endif  // XLA_LITE_IO_LOAD_H_

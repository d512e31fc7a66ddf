#ifndef XLA_LITE_IO_DUMP_DUMP_FOLDER_H_
#define XLA_LITE_IO_DUMP_DUMP_FOLDER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace xla_lite {

struct DumpedModule {
  std::string name;  // "module_0001.jit_step", or a plain file's stem.
  std::string path;  // For LoadProgram().
};

// Whether ListModules() takes it: a folder, or the file of a profile.
bool IsFolderOfModules(const std::string& path);

// The files that such a folder stands for: its own, or else those of the last
// run that the profiler wrote under it.
absl::StatusOr<std::vector<std::string>> ListInputFiles(
    const std::string& folder);

// One file per module, sorted by name: its last stage, and the proto rather
// than the text. Opens no file but profiles. Fails if the folder
// cannot be read or holds no module.
absl::StatusOr<std::vector<DumpedModule>> ListModules(
    const std::string& folder);

// The one module that `wanted` names: in full, as "jit_step", as "module_0001"
// or as "1". Errors list the choices.
absl::StatusOr<DumpedModule> SelectModule(
    const std::vector<DumpedModule>& modules, absl::string_view wanted);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_DUMP_DUMP_FOLDER_H_

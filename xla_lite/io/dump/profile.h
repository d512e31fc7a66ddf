// The modules in a profile: the XSpace that jax.profiler.trace writes.
//
// A profile acts as a folder. The path of a module in it is the profile's path,
// a slash and a file name such as "module_0007.jit_step.after_optimizations".
#ifndef XLA_LITE_IO_DUMP_PROFILE_H_
#define XLA_LITE_IO_DUMP_PROFILE_H_

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "xla_lite/ir/backend.h"

namespace xla_lite {

struct Profile {
  std::map<std::string, std::string> modules;  // HloProtos, by file name.
  // Of a module that shows no sign of its own.
  Backend backend = Backend::kUnknown;
};

// Whether the name ends in .xplane.pb, compressed or not.
bool IsProfileName(absl::string_view path);
// The profile that holds the module at `path`, or empty if none does.
absl::string_view ProfileHolding(absl::string_view path);

// Fails if the bytes are not a profile, and with NotFound if it has no module.
absl::StatusOr<Profile> ParseProfile(absl::string_view bytes);
// The same from a file, which is read once for any number of its modules.
absl::StatusOr<std::shared_ptr<const Profile>> LoadProfile(
    const std::string& path);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_DUMP_PROFILE_H_

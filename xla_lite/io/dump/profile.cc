#include "xla_lite/io/dump/profile.h"

#include <filesystem>
#include <mutex>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "proto/profile.pb.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/file.h"
#include "xla_lite/io/proto/field_reader.h"
#include "xla_lite/io/proto/module_proto_reader.h"
#include "xla_lite/io/proto/wire_conversions.h"

namespace xla_lite {
namespace {

namespace fs = std::filesystem;

// An event is named "jit_step(7)", after the module and the program's id.
std::string FileNameOf(const wire::Plane::Event& event) {
  absl::string_view name = event.name();
  auto id = static_cast<uint64_t>(event.id());
  const size_t open = name.rfind('(');
  uint64_t program = 0;
  if (open != absl::string_view::npos &&
      absl::SimpleAtoi(absl::StripSuffix(name.substr(open + 1), ")"),
                       &program)) {
    id = program;
    name = name.substr(0, open);
  }
  return absl::StrFormat("module_%04d.%s.after_optimizations", id,
                         absl::StrReplaceAll(name, {{"/", "_"}}));
}

absl::Status AddModules(absl::string_view bytes, Profile& profile) {
  wire::Plane plane;
  if (!plane.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return Damaged("the profile's modules");
  }
  for (wire::Plane::Entry& entry : *plane.mutable_events()) {
    for (wire::Plane::Stat& stat : *entry.mutable_event()->mutable_stats()) {
      // Other stats hold bytes too.
      if (!SplitProto(stat.bytes_value()).ok()) continue;
      profile.modules.emplace(FileNameOf(entry.event()),
                              std::move(*stat.mutable_bytes_value()));
    }
  }
  return absl::OkStatus();
}

}  // namespace

bool IsProfileName(absl::string_view path) {
  return absl::EndsWith(WithoutCompressionSuffix(path), ".xplane.pb");
}

absl::string_view ProfileHolding(absl::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == absl::string_view::npos) return {};
  const absl::string_view parent = path.substr(0, slash);
  std::error_code ignored;
  return IsProfileName(parent) &&
                 !fs::is_directory(std::string(parent), ignored)
             ? parent
             : absl::string_view();
}

absl::StatusOr<Profile> ParseProfile(absl::string_view bytes) {
  Profile profile{.backend = Backend::kCpu};
  FieldReader plane(bytes);
  while (plane.Next()) {
    if (plane.number() != wire::Profile::kPlanesFieldNumber) continue;
    const absl::string_view name =
        FieldOf(plane.bytes(), wire::Plane::kNameFieldNumber);
    // Beside an accelerator, some modules may still be for the CPU.
    if (absl::StartsWith(name, "/device:")) profile.backend = Backend::kUnknown;
    if (name != "/host:metadata") continue;
    XLA_LITE_RETURN_IF_ERROR(AddModules(plane.bytes(), profile));
  }
  if (!plane.ok()) return Damaged("the profile");
  if (!profile.modules.empty()) return profile;
  return absl::NotFoundError(
      "the profile holds no HLO module; run a compiled function while "
      "tracing, with the profiler's enable_hlo_proto left on");
}

absl::StatusOr<std::shared_ptr<const Profile>> LoadProfile(
    const std::string& path) {
  // Modules are loaded one by one, by path, and a profile's events can take
  // hundreds of megabytes. So the modules of the last one read are kept.
  struct Last {
    std::mutex mutex;
    std::tuple<fs::path, fs::file_time_type, uintmax_t> file;
    std::shared_ptr<const Profile> profile;
  };
  static Last& last = *new Last;
  std::error_code ignored;
  std::tuple file(fs::absolute(path, ignored),
                  fs::last_write_time(path, ignored),
                  fs::file_size(path, ignored));
  const std::lock_guard<std::mutex> lock(last.mutex);
  if (last.file != file || !last.profile) {
    XLA_LITE_ASSIGN_OR_RETURN(const std::string bytes, ReadPlainFile(path));
    XLA_LITE_ASSIGN_OR_RETURN(Profile profile, ParseProfile(bytes));
    last.profile = std::make_shared<const Profile>(std::move(profile));
    last.file = std::move(file);
  }
  return last.profile;
}

}  // namespace xla_lite

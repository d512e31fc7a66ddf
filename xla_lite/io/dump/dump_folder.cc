#include "xla_lite/io/dump/dump_folder.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/dump/dump_name.h"
#include "xla_lite/io/dump/profile.h"
#include "xla_lite/io/file.h"

namespace xla_lite {
namespace {

namespace fs = std::filesystem;
using Format = DumpName::Format;
using Stage = DumpName::Stage;
using Paths = std::vector<std::string>;

absl::StatusOr<Paths> ListFiles(const std::string& folder) {
  Paths paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    // A broken link stays, so that reading it reports the cause.
    std::error_code ignored;
    if (!entry->is_directory(ignored) && !entry->is_other(ignored) &&
        !absl::StartsWith(entry->path().filename().native(), ".")) {
      paths.push_back(entry->path());
    }
  }
  if (error) return Invalid(folder, ": ", error.message());
  absl::c_sort(paths);
  return paths;
}

// The profiler writes LOGDIR/plugins/profile/RUN/HOST.xplane.pb, and names each
// RUN after its time. Returns the files of the last run under `folder`.
Paths FilesOfLastRun(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& runs :
       {folder / "plugins/profile", folder / "profile",
        fs::canonical(folder, ignored).filename() == "profile" ? folder
                                                               : fs::path()}) {
    std::set<fs::path, std::greater<>> latest_first;
    std::error_code error;
    for (fs::directory_iterator run(runs, error), end; !error && run != end;
         run.increment(error)) {
      latest_first.insert(run->path());
    }
    for (const fs::path& run : latest_first) {
      Paths files = ListFiles(run).value_or(Paths());
      if (absl::c_any_of(files, IsProfileName)) return files;
    }
  }
  return {};
}

// Whether the name shows that the folder is XLA's or the profiler's.
bool IsDumped(const std::string& path) {
  return DumpName(path).stage != Stage::kNone || IsProfileName(path);
}

bool IsSurelyInput(const std::string& path) {
  return IsDumped(path) || DumpName(path).format >= Format::kHlo;
}

// The files that may hold a module, those in profiles included.
absl::StatusOr<Paths> ListCandidates(const std::string& folder) {
  XLA_LITE_ASSIGN_OR_RETURN(const Paths files, ListInputFiles(folder));
  const bool is_dump = absl::c_any_of(files, IsDumped);
  Paths candidates;
  absl::Status empty_profile;
  for (const std::string& path : files) {
    if (!IsProfileName(path)) {
      // A dump has many .txt and .pb files that are not HLO.
      const DumpName name(path);
      if (!name.is_companion && name.format != Format::kOther &&
          (!is_dump || IsSurelyInput(path))) {
        candidates.push_back(path);
      }
      continue;
    }
    const auto profile = LoadProfile(path);
    if (absl::IsNotFound(profile.status())) {
      // Of several hosts, some may have run nothing.
      empty_profile = Invalid(path, ": ", profile.status().message());
      continue;
    }
    XLA_LITE_RETURN_IF_ERROR(WithContext(profile.status(), path));
    for (const auto& [name, proto] : (*profile)->modules) {
      candidates.push_back(absl::StrCat(path, "/", name));
    }
  }
  if (!candidates.empty()) return candidates;
  XLA_LITE_RETURN_IF_ERROR(empty_profile);
  return Invalid(folder, ": the folder holds no .txt, .hlo or .pb file of ",
                 "HLO, and no profile; other subfolders are not searched");
}

// Sorts a folder's files into modules, and keeps the best file of each.
class Grouping {
 public:
  explicit Grouping(const Paths& paths) {
    std::vector<const std::string*> vague;
    for (const std::string& path : paths) {
      const DumpName name(path);
      const ModuleName parts(name.module);
      if (name.stage > Stage::kSnapshot && !parts.function.empty()) {
        Add(name.module, path);
      } else {
        vague.push_back(&path);
      }
    }
    // A file that shows its stage names a module better than one that does not.
    absl::c_stable_partition(
        vague, [](const std::string* path) { return IsDumped(*path); });
    for (const std::string* path : vague) Add(OwnerOf(DumpName(*path)), *path);
  }

  std::vector<DumpedModule> modules() const {
    std::vector<DumpedModule> modules;
    modules.reserve(best_.size());
    for (const auto& [name, path] : best_) {
      modules.push_back({std::string(name), *path});
    }
    return modules;
  }

 private:
  // A text that has XLA's plan beside it beats one of the same stage without.
  static auto Preference(const std::string& path) {
    const DumpName name(path);
    const bool has_plan =
        name.stage == Stage::kAfter &&
        (name.format == Format::kHloPb ||
         ExistingForm(absl::StrCat(name.stem, "-buffer-assignment.txt")));
    return std::tuple(name.stage, has_plan, name.step, name.stem, name.format,
                      absl::string_view(path));
  }

  void Add(absl::string_view module, const std::string& path) {
    const auto [entry, is_new] = best_.emplace(module, &path);
    if (is_new) {
      const ModuleName parts(module);
      if (!parts.id.empty()) by_id_.emplace(parts.id, module);
      if (!parts.function.empty()) by_function_.emplace(parts.function, module);
    } else if (Preference(path) > Preference(*entry->second)) {
      entry->second = &path;
    }
  }

  // The module of a file whose name has lost its function, has a timestamp of
  // its own, or goes on with a stage that we do not know.
  absl::string_view OwnerOf(const DumpName& name) const {
    const ModuleName parts(name.module);
    const bool is_snapshot = name.stage == Stage::kSnapshot;
    if (parts.id.empty() && is_snapshot) {
      // Some snapshots are named "module_FUNCTION".
      const auto found =
          by_function_.find(absl::StripPrefix(name.module, "module_"));
      if (found != by_function_.end()) return found->second;
    }
    const auto [first, last] = by_id_.equal_range(parts.id);
    for (auto known = first; known != last; ++known) {
      const ModuleName other(known->second);
      const bool goes_on =
          name.stage == Stage::kNone &&
          (absl::StartsWith(name.module, absl::StrCat(known->second, ".")));
      if (goes_on ||
          ((is_snapshot || parts.timestamp == other.timestamp) &&
           (parts.function.empty() || parts.function == other.function))) {
        return known->second;
      }
    }
    return name.module;
  }

  std::map<absl::string_view, const std::string*> best_;
  std::multimap<absl::string_view, absl::string_view> by_id_;
  std::map<absl::string_view, absl::string_view> by_function_;
};

bool Matches(absl::string_view name, absl::string_view wanted) {
  constexpr absl::string_view kPrefix = "module_";
  const ModuleName parts(name);
  if (parts.id.empty()) return name == absl::StrCat(kPrefix, wanted);
  uint64_t number = 0;
  uint64_t wanted_number = 0;
  return parts.id == wanted || parts.function == wanted ||
         name.substr(parts.timestamp.size()) == wanted ||
         (absl::SimpleAtoi(parts.id.substr(kPrefix.size()), &number) &&
          absl::SimpleAtoi(wanted, &wanted_number) && number == wanted_number);
}

std::string Choices(const std::vector<DumpedModule>& modules) {
  constexpr size_t kShown = 10;
  std::string text;
  for (size_t i = 0; i < std::min(modules.size(), kShown); ++i) {
    absl::StrAppend(&text, i > 0 ? ", " : "", modules[i].name);
  }
  if (modules.size() <= kShown) return text;
  return absl::StrCat(text, " and ", modules.size() - kShown, " more");
}

}  // namespace

bool IsFolderOfModules(const std::string& path) {
  std::error_code missing;
  return fs::is_directory(path, missing) || IsProfileName(path);
}

absl::StatusOr<Paths> ListInputFiles(const std::string& folder) {
  std::error_code missing;
  if (IsProfileName(folder) && !fs::is_directory(folder, missing)) {
    return Paths{folder};
  }
  XLA_LITE_ASSIGN_OR_RETURN(Paths files, ListFiles(folder));
  if (absl::c_any_of(files, IsSurelyInput)) return files;
  Paths of_run = FilesOfLastRun(folder);
  return of_run.empty() ? files : of_run;
}

absl::StatusOr<std::vector<DumpedModule>> ListModules(
    const std::string& folder) {
  XLA_LITE_ASSIGN_OR_RETURN(const Paths paths, ListCandidates(folder));
  return Grouping(paths).modules();
}

absl::StatusOr<DumpedModule> SelectModule(
    const std::vector<DumpedModule>& modules, absl::string_view wanted) {
  std::vector<DumpedModule> matches;
  // JAX puts "jit_" before a function's name.
  for (const std::string& name :
       {std::string(wanted), absl::StrCat("jit_", wanted)}) {
    for (const DumpedModule& module : modules) {
      if (module.name == name) return module;
      if (Matches(module.name, name)) matches.push_back(module);
    }
    if (!matches.empty()) break;
  }
  if (matches.size() == 1) return matches[0];
  if (matches.empty()) {
    return Invalid("no module is named ", wanted, "; there are ",
                   Choices(modules));
  }
  return Invalid("several modules are named ", wanted, "; choose among ",
                 Choices(matches));
}

}  // namespace xla_lite

#include "xla_lite/io/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/dump/dump_folder.h"
#include "xla_lite/io/dump/dump_name.h"
#include "xla_lite/io/dump/profile.h"
#include "xla_lite/io/file.h"

namespace xla_lite {
namespace {

namespace fs = std::filesystem;

std::error_code LastError() { return {errno, std::generic_category()}; }

std::error_code WriteAndClose(std::FILE* file, absl::string_view contents) {
  std::error_code error;
  const size_t written = std::fwrite(contents.data(), 1, contents.size(), file);
  if (written != contents.size()) error = LastError();
  if (std::fclose(file) != 0 && !error) error = LastError();
  return error;
}

std::error_code WriteInPlace(const fs::path& path, absl::string_view contents) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  return file ? WriteAndClose(file, contents) : LastError();
}

std::error_code WriteAndRename(const fs::path& path, const fs::file_status& old,
                               absl::string_view contents) {
  std::error_code error;
  const fs::path target = fs::exists(old) ? fs::canonical(path, error) : path;
  if (error) return error;
  if (fs::exists(old) && access(target.c_str(), W_OK) != 0) return LastError();

  const fs::path draft =
      target.parent_path() / absl::StrCat(".xla-lite-", std::random_device()());
  std::FILE* file = std::fopen(draft.c_str(), "wbx");
  if (file == nullptr) return LastError();
  if (fs::exists(old)) fs::permissions(draft, old.permissions(), error);
  if (const std::error_code failure = WriteAndClose(file, contents)) {
    error = failure;
  }
  if (!error) fs::rename(draft, target, error);
  if (error) std::remove(draft.c_str());
  return error;
}

// Where a write would land, through links to files that do not exist yet too.
fs::path Destination(const std::string& name) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  fs::path path = fs::absolute(name, error);
  for (int i = 0; i < kMaxLinks && fs::is_symlink(path, error); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  const fs::path resolved = fs::weakly_canonical(path, error);
  return error ? path.lexically_normal() : resolved;
}

bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code missing;
  const bool has_a = fs::exists(a, missing);
  if (has_a != fs::exists(b, missing)) return false;
  if (has_a && fs::is_regular_file(a, missing))
    return fs::equivalent(a, b, missing);
  return Destination(a) == Destination(b);
}

// The other files that XLA writes about the module in `file`. They need not
// exist: a new one would be read as XLA's the next time.
std::vector<std::string> CompanionsOf(const std::string& file) {
  std::vector<std::string> companions;
  for (const char* suffix : kCompanionSuffixes) {
    const std::string path = absl::StrCat(DumpName(file).stem, suffix, ".txt");
    companions.push_back(path);
    if (auto form = ExistingForm(path)) companions.push_back(*form);
  }
  return companions;
}

absl::Status CheckIsNoInput(const std::string& input, const std::string& path) {
  const absl::string_view profile = ProfileHolding(input);
  const std::string file = input == "-"      ? "/dev/stdin"
                           : profile.empty() ? input
                                             : std::string(profile);
  // A terminal is both read and written.
  std::error_code missing;
  if (!fs::is_other(path, missing) && IsSameFile(file, path)) {
    return Invalid(path, " is the input; write to another file");
  }
  std::vector<std::string> parts = CompanionsOf(input);
  if (IsFolderOfModules(input)) {
    parts = ListInputFiles(input).value_or(std::vector<std::string>());
    // A page of ours may lie among them, and may be written again.
    std::erase_if(parts, [](const std::string& part) {
      const DumpName name(part);
      return name.format == DumpName::Format::kOther &&
             (ModuleName(name.module).id.empty() ||
              absl::EndsWith(part, ".html"));
    });
  }
  const DumpName name(path);
  const bool is_companion = name.is_companion &&
                            name.format == DumpName::Format::kTxt &&
                            IsSameFile(input, Destination(path).parent_path());
  if (is_companion || absl::c_any_of(parts, [&](const std::string& part) {
        return IsSameFile(part, path);
      })) {
    return Invalid(path, " is part of the dump; write to another file");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckOutputs(const std::string& input,
                          absl::Span<const Output> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto& [flag, path] = outputs[i];
    if (path.empty()) continue;
    if (path == "-") {
      return Invalid("standard output takes the report; name a file, not -");
    }
    XLA_LITE_RETURN_IF_ERROR(CheckIsNoInput(input, path));
    for (const Output& earlier : outputs.first(i)) {
      if (!earlier.path.empty() && IsSameFile(earlier.path, path)) {
        return Invalid(earlier.flag, " and ", flag, " name the same file");
      }
    }
  }
  return absl::OkStatus();
}

absl::Status ReplaceFile(const std::string& path, absl::string_view contents) {
  std::error_code missing;
  const fs::file_status old = fs::status(path, missing);
  const std::error_code error = fs::exists(old) && !fs::is_regular_file(old)
                                    ? WriteInPlace(path, contents)
                                    : WriteAndRename(path, old, contents);
  if (error) return Invalid("cannot write ", path, ": ", error.message());
  return absl::OkStatus();
}

}  // namespace xla_lite

// Reading and unpacking refuse more than kMaxFileBytes.
#ifndef XLA_LITE_IO_FILE_H_
#define XLA_LITE_IO_FILE_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace xla_lite {

// All of a file or pipe; "-" is standard input. Errors leave out the path.
absl::StatusOr<std::string> ReadFile(const std::string& path);

// Unpacks gzip or xz data, and returns anything else as it is.
absl::StatusOr<std::string> Decompress(std::string bytes);

// ReadFile, then Decompress.
absl::StatusOr<std::string> ReadPlainFile(const std::string& path);

absl::string_view WithoutCompressionSuffix(absl::string_view path);
// `path`, or else a compressed form of it, if one exists.
std::optional<std::string> ExistingForm(const std::string& path);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_FILE_H_

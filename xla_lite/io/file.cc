#include "xla_lite/io/file.h"

#include <lzma.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "xla_lite/base/status.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {
namespace {

constexpr size_t kLimit = kMaxFileBytes;
constexpr size_t kFirstGuess = size_t{64} << 10;
constexpr size_t kTrustedSize = size_t{256} << 20;
constexpr absl::string_view kGzipMagic = "\x1F\x8B";
constexpr absl::string_view kXzMagic = "\xFD\x37zXZ";
constexpr const char* kSuffixes[] = {".gz", ".xz"};
constexpr int kGzipWindowBits = 16 + MAX_WBITS;

absl::Status TooLarge(absl::string_view when) {
  return Invalid("the file is larger than the limit of ", kMaxFileBytes >> 30,
                 " GiB", when);
}

absl::Status NoMemory() {
  return absl::ResourceExhaustedError("no memory to decompress the file");
}

absl::Status SystemError() {
  return Invalid(std::generic_category().message(errno));
}

// The size that the last four bytes of gzip data claim.
size_t ClaimedSize(absl::string_view gzip) {
  size_t size = 0;
  for (size_t i = 1; i <= 4 && i <= gzip.size(); ++i) {
    size = size << 8 | static_cast<unsigned char>(gzip[gzip.size() - i]);
  }
  return size;
}

// Unpacks into `window`, from its start again whenever it is full. Returns the
// size of the whole.
absl::StatusOr<size_t> Inflate(std::string& gzip, std::string& window) {
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindowBits) != Z_OK) return NoMemory();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(gzip.data());
  stream.avail_in = gzip.size();
  for (size_t size = 0;;) {
    const size_t at = size % window.size();
    stream.next_out = reinterpret_cast<Bytef*>(&window[at]);
    stream.avail_out = window.size() - at;
    const int result = inflate(&stream, Z_NO_FLUSH);
    size += window.size() - at - stream.avail_out;
    if (size > kLimit) return TooLarge(" once decompressed");
    // What did not fit is unpacked again, and its checksum tested then.
    if (size > window.size()) inflateValidate(&stream, 0);
    if (result == Z_STREAM_END) {
      if (stream.avail_in == 0) return size;
      inflateReset(&stream);  // Concatenated gzip files are one file.
    } else if (result != Z_OK) {
      return Invalid("the gzip data is truncated or damaged");
    }
  }
}

absl::StatusOr<std::string> UnpackXz(absl::string_view xz) {
  lzma_stream stream = LZMA_STREAM_INIT;
  const std::unique_ptr<lzma_stream, void (*)(lzma_stream*)> end(&stream,
                                                                 lzma_end);
  lzma_ret result = lzma_stream_decoder(&stream, kLimit, LZMA_CONCATENATED);
  stream.next_in = reinterpret_cast<const uint8_t*>(xz.data());
  stream.avail_in = xz.size();
  std::string plain;
  while (result == LZMA_OK) {
    const size_t size = stream.total_out;
    // The spare byte passes the limit.
    if (size == plain.size()) {
      plain.resize(std::min(std::max(2 * size, kFirstGuess), kLimit) + 1);
    }
    stream.next_out = reinterpret_cast<uint8_t*>(&plain[size]);
    stream.avail_out = plain.size() - size;
    result = lzma_code(&stream, LZMA_FINISH);
    if (stream.total_out > kLimit || result == LZMA_MEMLIMIT_ERROR) {
      return TooLarge(" once decompressed");
    }
  }
  if (result == LZMA_MEM_ERROR) return NoMemory();
  if (result != LZMA_STREAM_END) {
    return Invalid("the xz data is truncated or damaged");
  }
  plain.resize(stream.total_out);
  return plain;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const auto close = [](FILE* file) {
    if (file != stdin) std::fclose(file);
  };
  const std::unique_ptr<FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  struct stat info{};
  if (!file || fstat(fileno(file.get()), &info) != 0) return SystemError();
  if (info.st_size > kMaxFileBytes) return TooLarge("");
  std::string bytes;
  size_t used = 0;
  while (used <= kLimit && !std::feof(file.get())) {
    // A pipe has no size. The spare byte finds the end, or passes the limit.
    const size_t wanted = std::max<size_t>(2 * used + BUFSIZ, info.st_size);
    bytes.resize(std::min(wanted, kLimit) + 1);
    used += std::fread(&bytes[used], 1, bytes.size() - used, file.get());
    if (std::ferror(file.get())) return SystemError();
  }
  if (used > kLimit) return TooLarge("");
  bytes.resize(used);
  return bytes;
}

absl::StatusOr<std::string> Decompress(std::string bytes) {
  if (bytes.size() > kLimit) return TooLarge("");
  if (absl::StartsWith(bytes, kXzMagic)) return UnpackXz(bytes);
  if (!absl::StartsWith(bytes, kGzipMagic)) return bytes;
  // Past a modest size, memory is spent only once the true size is known.
  const size_t claimed = ClaimedSize(bytes);
  std::string plain(
      claimed <= kTrustedSize ? std::max(claimed, kFirstGuess) : kFirstGuess,
      0);
  XLA_LITE_ASSIGN_OR_RETURN(const size_t size, Inflate(bytes, plain));
  const bool fitted = size <= plain.size();
  plain.resize(size);
  if (!fitted) XLA_LITE_RETURN_IF_ERROR(Inflate(bytes, plain).status());
  return plain;
}

absl::StatusOr<std::string> ReadPlainFile(const std::string& path) {
  XLA_LITE_ASSIGN_OR_RETURN(std::string bytes, ReadFile(path));
  return Decompress(std::move(bytes));
}

absl::string_view WithoutCompressionSuffix(absl::string_view path) {
  for (const char* suffix : kSuffixes) {
    if (absl::ConsumeSuffix(&path, suffix)) break;
  }
  return path;
}

std::optional<std::string> ExistingForm(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return path;
  for (const char* suffix : kSuffixes) {
    if (std::filesystem::exists(path + suffix, ignored)) return path + suffix;
  }
  return std::nullopt;
}

}  // namespace xla_lite

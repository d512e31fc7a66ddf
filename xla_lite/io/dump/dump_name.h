#ifndef XLA_LITE_IO_DUMP_DUMP_NAME_H_
#define XLA_LITE_IO_DUMP_DUMP_NAME_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "xla_lite/ir/backend.h"

namespace xla_lite {

// What XLA adds to a module's stem to name the files that describe it.
inline constexpr const char* kCompanionSuffixes[] = {
    "-buffer-assignment", "-buffer-assignment-values", "-live-range",
    "-memory-usage-report"};

// What a file name such as "module_0001.jit_f.cpu_after_optimizations.txt"
// tells. Any name can be taken apart; an ordinary one has no stage.
//
// XLA's names are "[timestamp.]module_N[.function][.cl_N].stage.format".
struct DumpName {
  // Both enums run from the least to the most preferred.
  enum class Stage : uint8_t {
    kNone,
    kSnapshot,
    kBefore,
    kBetweenPasses,
    kAfter
  };
  enum class Format : uint8_t { kOther, kTxt, kPb, kHlo, kHloPb };

  // Refers to `path`, which must outlive it.
  explicit DumpName(absl::string_view path);

  absl::string_view stem;    // The path without its format and compression.
  absl::string_view module;  // "module_0001.jit_f"; else the stem's file name.
  Stage stage = Stage::kNone;
  int64_t step = -1;  // The number of a stage between passes, if it has one.
  Format format = Format::kOther;
  Backend backend = Backend::kUnknown;
  // Whether it describes a module rather than holds one, as "-live-range.txt".
  bool is_companion = false;
};

// The parts of a module's name, such as "1700000000.module_0001.jit_f". All are
// empty for a name that is not XLA's.
struct ModuleName {
  explicit ModuleName(absl::string_view name);

  absl::string_view timestamp;  // With its dot.
  absl::string_view id;         // "module_0001".
  absl::string_view function;   // XLA leaves it out of a name that is too long.
};

}  // namespace xla_lite

#endif  // XLA_LITE_IO_DUMP_DUMP_NAME_H_

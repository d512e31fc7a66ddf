#ifndef XLA_LITE_IO_TEXT_PARSER_H_
#define XLA_LITE_IO_TEXT_PARSER_H_

#include <string>

#include "absl/status/statusor.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

struct TextOptions {
  // An all-gather-start or collective-permute-start of several operands is
  // spelled alike as the native opcode and as shorthand for an async-start.
  bool prefers_shorthand = false;
  // Whether the file's name says that XLA wrote it, and so marked its ENTRY.
  bool is_dumped = false;
};

// Reads and validates HLO text: a whole module, computations without a header,
// or bare instructions. Errors give the line, the column and the text there.
absl::StatusOr<Module> ParseHloText(std::string text,
                                    const TextOptions& options = {});

}  // namespace xla_lite

#endif  // XLA_LITE_IO_TEXT_PARSER_H_

#ifndef XLA_LITE_IO_TEXT_ATTRIBUTE_DECODER_H_
#define XLA_LITE_IO_TEXT_ATTRIBUTE_DECODER_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "xla_lite/io/text/scanner.h"
#include "xla_lite/ir/attributes.h"

namespace xla_lite::text {

// Reads the ", key=value" pairs that follow an instruction's operands, up to
// `end`.
void ParseAttributeValues(Scanner& in, const char* end, Attributes& all);

// The same for pairs that the parser skipped.
absl::StatusOr<Attributes> DecodeAttributes(absl::string_view text);

}  // namespace xla_lite::text

#endif  // XLA_LITE_IO_TEXT_ATTRIBUTE_DECODER_H_

// The small messages of XLA's wire format, as IR.
#ifndef XLA_LITE_IO_PROTO_WIRE_CONVERSIONS_H_
#define XLA_LITE_IO_PROTO_WIRE_CONVERSIONS_H_

#include "absl/status/statusor.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

// The error for bytes that do not parse as the message `what`.
absl::Status Damaged(absl::string_view what);

absl::StatusOr<Shape> ReadShape(absl::string_view bytes);
absl::StatusOr<Alias> ReadAlias(absl::string_view bytes);
absl::Status ReadDonors(absl::string_view bytes, Module& module);
absl::Status ReadStackFrames(absl::string_view bytes, Module& module);

// Of a tuple, the first array that is split gives the figures.
Sharding ReadSharding(absl::string_view bytes);
bool HasAttribute(absl::string_view attributes, absl::string_view key);
// Whether a literal of this shape repeats one element.
bool IsSplat(absl::string_view literal, const Shape& shape);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_PROTO_WIRE_CONVERSIONS_H_

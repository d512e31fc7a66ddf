// Attributes from and to the fields of XLA's instruction message.
#ifndef XLA_LITE_IO_PROTO_WIRE_ATTRIBUTES_H_
#define XLA_LITE_IO_PROTO_WIRE_ATTRIBUTES_H_

#include "absl/status/statusor.h"
#include "proto/hlo.pb.h"
#include "xla_lite/ir/instruction.h"

namespace xla_lite {

absl::StatusOr<Attributes> DecodeWireAttributes(absl::string_view instruction);

void EncodeWireAttributes(Opcode opcode, const Attributes& attributes,
                          wire::Instruction& proto);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_PROTO_WIRE_ATTRIBUTES_H_

// The IR's parts as messages of XLA's wire format.
#ifndef XLA_LITE_IO_WRITE_TO_WIRE_H_
#define XLA_LITE_IO_WRITE_TO_WIRE_H_

#include "proto/hlo.pb.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

void WriteShape(const Shape& shape, wire::Shape& proto);
// All but the name, the id and the edges.
void WriteAttributes(const Module& module, InstructionId id,
                     wire::Instruction& proto);
void WriteSignature(const Module& module, ComputationId id,
                    wire::ProgramShape& proto);
void WriteEntryLayout(const Module& module, wire::ProgramShape& proto);
// Both the aliases and the donors.
void WriteDonations(const Module& module, wire::Module& proto);
void WriteStackFrames(const Module& module, wire::StackFrameIndex& proto);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_WRITE_TO_WIRE_H_

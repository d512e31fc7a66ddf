#include "proto/hlo.pb.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/proto/field_reader.h"
#include "xla_lite/io/proto/module_proto_reader.h"
#include "xla_lite/io/proto/wire_conversions.h"

namespace xla_lite {
namespace {

// The containers have no magic number. Only in a module does field 3 lead,
// through field 2, to something with an opcode and a shape.
bool IsModule(absl::string_view message) {
  const absl::string_view instruction =
      FieldOf(FieldOf(message, wire::Module::kComputationsFieldNumber),
              wire::Computation::kInstructionsFieldNumber);
  const absl::string_view opcode =
      FieldOf(instruction, wire::Instruction::kOpcodeFieldNumber);
  return !opcode.empty() &&
         !FieldOf(instruction, wire::Instruction::kShapeFieldNumber).empty();
}

bool IsWhole(absl::string_view message) {
  FieldReader field(message);
  while (field.Next()) {
  }
  return field.ok();
}

}  // namespace

absl::StatusOr<ProtoParts> SplitProto(absl::string_view bytes) {
  if (bytes.empty()) return Invalid("the file is empty");
  if (IsModule(bytes)) return ProtoParts{bytes, {}};
  for (absl::string_view hlo :
       {bytes, FieldOf(bytes, wire::Snapshot::kHloFieldNumber)}) {
    const absl::string_view module =
        FieldOf(hlo, wire::Hlo::kModuleFieldNumber);
    if (!IsModule(module)) continue;
    if (!IsWhole(hlo) || !IsWhole(bytes)) {
      return Damaged("what follows the module");
    }
    return ProtoParts{module, FieldOf(hlo, wire::Hlo::kAssignmentFieldNumber)};
  }
  // All three begin with field 1, which a cut leaves short.
  if (bytes[0] == '\n' && !IsWhole(bytes)) return Damaged("the module");
  return Invalid(
      "not HLO: neither text, nor an HloProto, HloModuleProto or HloSnapshot");
}

}  // namespace xla_lite

#ifndef XLA_LITE_IR_INSTRUCTION_H_
#define XLA_LITE_IR_INSTRUCTION_H_

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "xla_lite/base/id.h"
#include "xla_lite/ir/attributes.h"
#include "xla_lite/ir/opcode.h"
#include "xla_lite/ir/shape.h"

namespace xla_lite {

using InstructionId = DenseId<struct InstructionTag>;
using ComputationId = DenseId<struct ComputationTag>;
using ShapeId = DenseId<struct ShapeTag>;

// An instruction and one node of its shape (see Shape::node_count).
struct Position {
  friend auto operator<=>(const Position&, const Position&) = default;

  InstructionId instruction;
  int32_t node = 0;
};

// Operand number `operand` of `user`.
struct Use {
  InstructionId user;
  int32_t operand = 0;
};

// Says that an output lies at the address of an input: an instruction's
// operand, or the module's parameter.
struct Alias {
  ShapeIndex output_index;
  int64_t input = 0;
  ShapeIndex input_index;
};

enum class FusionKind : uint8_t { kLoop, kInput, kOutput, kCustom };

// What few instructions have, kept apart so that the rest stay small.
struct InstructionDetails {
  bool empty() const {
    return control_predecessors.empty() && aliases.empty() &&
           custom_call_target.empty() && unknown_opcode.empty() &&
           literal.empty() && attributes == nullptr && shards == 0;
  }

  std::vector<InstructionId> control_predecessors;
  std::vector<Alias> aliases;  // output_to_operand_aliasing.
  absl::string_view custom_call_target;
  absl::string_view unknown_opcode;  // The spelling of Opcode::kUnknown.
  absl::string_view literal;  // A built constant's bytes. Readers keep none.
  const Attributes* attributes = nullptr;  // Likewise; see Origin::attributes.
  int64_t shards = 0;  // Of a parameter that has a sharding.
};

struct Instruction {
  absl::string_view name;
  absl::Span<const InstructionId> operands;
  // While: body, condition. Conditional: the branches, true before false.
  // Empty on async-update and async-done, whose chain leads to the start.
  absl::Span<const ComputationId> callees;
  const InstructionDetails* details = nullptr;
  ShapeId shape;
  ComputationId parent;
  int32_t number = 0;  // A parameter's number, or a tuple index.
  Opcode opcode = Opcode::kUnknown;
  FusionKind fusion_kind = FusionKind::kLoop;
  bool has_side_effect : 1 = false;  // custom_call_has_side_effect.
  bool is_splat : 1 = false;         // A constant that repeats one element.
  bool has_slice_sizes : 1 = false;  // An in-place collective-permute.
  // The frontend attribute xla.pdl_launch: the next fusion must stay next.
  bool launches_early : 1 = false;

  const OpcodeInfo& info() const { return InfoOf(opcode); }
  absl::string_view opcode_name() const {
    return opcode == Opcode::kUnknown && details ? details->unknown_opcode
                                                 : info().name;
  }
  absl::Span<const InstructionId> control_predecessors() const {
    if (details == nullptr) return {};
    return details->control_predecessors;
  }
  absl::Span<const Alias> aliases() const {
    if (details == nullptr) return {};
    return details->aliases;
  }
  absl::string_view custom_call_target() const {
    return details ? details->custom_call_target : "";
  }
  absl::string_view literal() const { return details ? details->literal : ""; }
};

// Where an instruction comes from.
struct Origin {
  absl::string_view op_name;
  absl::string_view source_file;  // Newer dumps give a stack frame instead.
  absl::string_view backend_config;
  // Still in the input's encoding: see Module::AttributesOf().
  absl::string_view attributes;
  int32_t source_line = 0;
  int32_t stack_frame = 0;  // Counts from 1 in Module::stack_frames; 0 is none.
  int64_t file_id = -1;     // The id in the proto that it was read from.
};

}  // namespace xla_lite

#endif  // XLA_LITE_IR_INSTRUCTION_H_

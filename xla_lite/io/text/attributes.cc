#include "xla_lite/io/text/attributes.h"

#include "absl/strings/match.h"
#include "xla_lite/io/text/shape_parser.h"
#include "xla_lite/io/text/sharding_parser.h"

namespace xla_lite::text {
namespace {

void ParseMetadata(Source& in, Origin& origin) {
  in.Record([&](absl::string_view key) {
    if (key == "op_name") {
      origin.op_name = in.String();
    } else if (key == "source_file") {
      origin.source_file = in.String();
    } else if (key == "source_line") {
      origin.source_line = in.SmallInteger();
    } else if (key == "stack_frame_id") {
      // A pasted computation comes without its tables.
      const int32_t frame = in.SmallInteger();
      if (frame > 0 && frame <= std::ssize(in.module.stack_frames)) {
        origin.stack_frame = frame;
      }
    } else {
      in.SkipValue();
    }
  });
}

FusionKind ParseFusionKind(Scanner& in) {
  if (in.AcceptWord("kLoop")) return FusionKind::kLoop;
  if (in.AcceptWord("kInput")) return FusionKind::kInput;
  if (in.AcceptWord("kOutput")) return FusionKind::kOutput;
  if (!in.AcceptWord("kCustom")) {
    in.FailExpecting("kLoop, kInput, kOutput or kCustom");
  }
  return FusionKind::kCustom;
}

}  // namespace

InstructionId Draft::AddTo(Source& in, const char* mark) {
  instruction.operands = operands;
  instruction.callees = callees;
  if (!details.empty()) {
    instruction.details = in.module.Store(std::move(details));
  }
  return in.Add(mark, instruction, origin);
}

bool ParseLiteral(Scanner& in) {
  in.Expect('(');
  absl::string_view first;
  bool repeats = false;
  for (bool is_array = in.Peek() == '{'; is_array;) {
    if (in.Accept('{') || in.Accept('}') || in.Accept(',')) continue;
    if (in.Accept(')')) return repeats;
    const absl::string_view element = in.SkipValue();
    repeats = !first.empty();
    if (!repeats) first = element;
    if (!in.ok() || element != first) break;
  }
  while (in.ok() && !in.Accept(')')) {
    if (!in.Accept('}') && !in.Accept(',')) in.SkipValue();
  }
  return false;
}

void ParseAttribute(Source& in, absl::string_view key, Draft& draft) {
  Instruction& instruction = draft.instruction;
  const Opcode opcode = instruction.opcode;
  if (key == "metadata") {
    ParseMetadata(in, draft.origin);
  } else if (key == "index" && opcode == Opcode::kGetTupleElement) {
    instruction.number = in.SmallInteger();
  } else if (key == "kind" && opcode == Opcode::kFusion) {
    instruction.fusion_kind = ParseFusionKind(in);
  } else if (key == "backend_config") {
    draft.origin.backend_config =
        in.Peek() == '"' || in.Peek() == '\'' ? in.String() : in.SkipValue();
  } else if (key == "sharding") {
    const Sharding sharding = ParseSharding(in.SkipValue());
    in.module.NoteSharding(sharding);
    if (opcode == Opcode::kParameter) draft.details.shards = sharding.shards;
  } else if (key == "frontend_attributes") {
    instruction.launches_early =
        absl::StrContains(in.SkipValue(), "xla.pdl_launch=");
  } else if (key == "custom_call_target") {
    draft.details.custom_call_target = in.String();
  } else if (key == "custom_call_has_side_effect") {
    instruction.has_side_effect = in.Boolean();
  } else if (key == "output_to_operand_aliasing") {
    ParseAliases(in, draft.details.aliases);
  } else if (key == "slice_sizes") {
    in.SkipValue();
    instruction.has_slice_sizes =
        instruction.info().updates == Updates::kSecondIfSliced;
  } else {
    if (key == "literal" && in.Peek() != '(') SkipShape(in);
    in.SkipValue();
  }
}

}  // namespace xla_lite::text

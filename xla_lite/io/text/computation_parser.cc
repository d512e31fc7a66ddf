#include "xla_lite/io/text/computation_parser.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "xla_lite/builder/shape_inference.h"
#include "xla_lite/io/text/async_sugar.h"
#include "xla_lite/io/text/attribute_decoder.h"
#include "xla_lite/io/text/attributes.h"
#include "xla_lite/io/text/name_table.h"
#include "xla_lite/io/text/shape_parser.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite::text {
namespace {

// The place among an instruction's callees of the one that `key` names.
std::optional<size_t> CalleeSlot(absl::string_view key) {
  if (key == "calls" || key == "to_apply" || key == "body" || key == "select" ||
      key == "true_computation") {
    return 0;
  }
  if (key == "condition" || key == "scatter" || key == "false_computation") {
    return 1;
  }
  return std::nullopt;
}

// One computation, which is also the scope of its instructions' names.
class ComputationParser {
 public:
  explicit ComputationParser(Source& in) : in_(in) {}

  ComputationId ParseBody(absl::string_view name) {
    const char* mark = in_.Mark();
    in_.Expect('{');
    while (in_.ok() && !in_.Accept('}')) ParseDefinition();
    return Finish(mark, name);
  }

  ComputationId ParseFragment(absl::string_view name) {
    const char* mark = in_.Mark();
    const auto pieces = absl::StrSplit(in_.Rest(), "parameter(");
    next_implied_parameter_ =
        static_cast<int32_t>(std::distance(pieces.begin(), pieces.end())) - 1;
    while (!in_.AtEnd()) ParseDefinition();
    return Finish(mark, name);
  }

 private:
  ComputationId Finish(const char* mark, absl::string_view name) {
    if (!root_.valid() && !members_.empty()) root_ = members_.back();
    return in_.Add(mark, name, members_, root_);
  }

  // "[ROOT] name = ...".
  void ParseDefinition() {
    const char* mark = in_.Mark();
    const bool is_root = in_.AcceptWord("ROOT");
    const absl::string_view name = in_.Name("an instruction or '}'");
    names_.Prefetch(name);
    in_.Expect('=');
    const ShapeId shape = AtShape(in_) ? ParseShape(in_) : ShapeId();
    const InstructionId id = ParseOperation(mark, name, shape, false);
    if (in_.ok() && !names_.Add(id)) {
      in_.Fail(mark, "the name ", name, " is already taken");
    }
    if (!is_root) return;
    if (root_.valid()) in_.Fail(mark, "a computation can have only one ROOT");
    root_ = id;
  }

  // "opcode(operands), key=value, ...".
  InstructionId ParseOperation(const char* mark, absl::string_view name,
                               ShapeId shape, bool is_nested) {
    if (++in_.nesting > kMaxCallDepth) {
      in_.Fail(mark, "instructions nest deeper than the limit of ",
               kMaxCallDepth);
      return {};
    }
    Draft draft;
    draft.instruction.name = name;
    draft.instruction.shape = shape;
    const absl::string_view spelling = in_.Name("an opcode");
    const SpelledOpcode spelled = ReadOpcode(spelling);
    draft.instruction.opcode = spelled.opcode;
    const char* arguments = in_.Mark();
    ParseArguments(draft);
    const auto [opcode, starts_async] = Reconsider(in_, spelled, draft);
    draft.instruction.opcode = opcode;
    if (opcode == Opcode::kUnknown) draft.details.unknown_opcode = spelling;
    // A constant's literal counts among its attributes, as it does in a proto.
    const char* attributes =
        opcode == Opcode::kConstant ? arguments : in_.Mark();
    ParseAttributes(draft, is_nested);
    --in_.nesting;
    if (!in_.ok()) return {};
    draft.origin.attributes =
        absl::StripTrailingAsciiWhitespace(in_.Since(attributes));
    if (starts_async) {
      WrapInAsyncStart(in_, mark, draft);
    } else if (!shape.valid()) {
      draft.instruction.shape = InferOmittedShape(mark, draft);
    }
    const InstructionId id = Adopt(draft.AddTo(in_, mark));
    if (in_.ok() &&
        (opcode == Opcode::kAsyncUpdate || opcode == Opcode::kAsyncDone)) {
      BindLate(in_, mark, id);
    }
    return id;
  }

  ShapeId InferOmittedShape(const char* mark, const Draft& draft) {
    const char* end = in_.Mark();
    in_.Rewind(draft.origin.attributes.data());
    Attributes attributes;
    ParseAttributeValues(in_, end, attributes);
    in_.Rewind(end);
    std::vector<ShapeId> operands;
    operands.reserve(draft.operands.size());
    for (InstructionId id : draft.operands) {
      operands.push_back(in_.module[id].shape);
    }
    const absl::StatusOr<Shape> shape =
        InferShape(in_.module, draft.instruction.opcode, operands,
                   draft.callees, attributes);
    if (shape.ok()) return in_.Intern(mark, *shape);
    in_.Fail(mark, shape.status().message());
    return {};
  }

  void ParseArguments(Draft& draft) {
    Instruction& instruction = draft.instruction;
    if (instruction.opcode == Opcode::kParameter) {
      in_.Expect('(');
      instruction.number = in_.SmallInteger();
      in_.Expect(')');
    } else if (instruction.opcode == Opcode::kConstant) {
      instruction.is_splat = ParseLiteral(in_);
    } else {
      if (instruction.opcode == Opcode::kGetTupleElement) {
        instruction.number = -1;  // Refused, unless an index follows.
      }
      in_.List('(', ')', [&] { draft.operands.push_back(ParseOperand()); });
    }
  }

  void ParseAttributes(Draft& draft, bool is_nested) {
    while (in_.Peek() == ',') {
      const char* comma = in_.Mark();
      in_.Expect(',');
      const absl::string_view key = in_.Word();
      // After a nested instruction, the comma may lead to the next operand.
      if (is_nested && in_.Peek() != '=') return in_.Rewind(comma);
      if (key.empty()) in_.FailExpecting("an attribute");
      in_.Expect('=');
      if (!ParseReferences(key, draft)) ParseAttribute(in_, key, draft);
    }
    const Opcode opcode = draft.instruction.opcode;
    if (opcode == Opcode::kAsyncUpdate || opcode == Opcode::kAsyncDone) {
      draft.callees.clear();
    }
  }

  // Reads the value of `key` if it names instructions or computations.
  bool ParseReferences(absl::string_view key, Draft& draft) {
    auto& callees = draft.callees;
    if (const auto slot = CalleeSlot(key)) {
      callees.resize(std::max(callees.size(), *slot + 1));
      callees[*slot] = ParseCallee();
    } else if (key == "branch_computations" || key == "called_computations") {
      in_.List('{', '}', [&] { callees.push_back(ParseCallee()); });
    } else if (key == "control-predecessors") {
      in_.List('{', '}', [&] {
        draft.details.control_predecessors.push_back(ParseOperand());
      });
    } else {
      return false;
    }
    return true;
  }

  ComputationId ParseCallee() {
    in_.CountReferences();
    if (in_.Peek() == '{') {
      return ComputationParser(in_).ParseBody(FreshName("inline"));
    }
    const char* mark = in_.Mark();
    const absl::string_view name = in_.Name("a computation");
    const auto found = in_.computations.find(name);
    if (found != in_.computations.end()) return found->second;
    in_.Fail(mark, "no computation named ", name, " is defined above");
    return {};
  }

  // "[shape] name[#index...]", or a nested instruction.
  InstructionId ParseOperand() {
    in_.CountReferences();
    const char* mark = in_.Mark();
    const ShapeId shape = AtShape(in_) ? ParseShape(in_) : ShapeId();
    const char* name_mark = in_.Mark();
    const absl::string_view name = in_.Name("an operand");
    if (in_.Peek() == '(') {
      in_.Rewind(name_mark);
      return ParseOperation(mark, FreshName(name), shape, true);
    }
    InstructionId id = names_.Find(name);
    if (!id.valid()) id = ImplyParameter(name_mark, name, shape);
    while (in_.Accept('#')) id = ElementOf(name_mark, id, in_.SmallInteger());
    return id;
  }

  InstructionId ImplyParameter(const char* mark, absl::string_view name,
                               ShapeId shape) {
    if (!next_implied_parameter_ || !shape.valid() || in_.Peek() == '#') {
      in_.Fail(mark, "no instruction named ", name, " is defined above",
               next_implied_parameter_
                   ? "; write its shape before it to make it a parameter"
                   : "");
      return {};
    }
    const InstructionId id =
        Adopt(in_.Add(mark, {.name = name,
                             .shape = shape,
                             .number = (*next_implied_parameter_)++,
                             .opcode = Opcode::kParameter}));
    if (in_.ok()) names_.Add(id);
    return id;
  }

  // The get-tuple-element that "tuple#index" stands for, made at first use.
  InstructionId ElementOf(const char* mark, InstructionId tuple,
                          int32_t index) {
    if (!in_.ok()) return {};
    const auto node = in_.module.shape(tuple).NodeAt({index});
    if (!node) {
      in_.Fail(mark, in_.module[tuple].name, " has no element ", index);
      return {};
    }
    InstructionId& element = elements_[{tuple, index}];
    if (element.valid()) return element;
    return element = Adopt(
               in_.Add(mark, {.name = in_.Since(mark + (*mark == '%' ? 1 : 0)),
                              .operands = {&tuple, 1},
                              .shape = in_.module.shape_id({tuple, *node}),
                              .number = index,
                              .opcode = Opcode::kGetTupleElement}));
  }

  // No name in the text can hold an '@'.
  absl::string_view FreshName(absl::string_view stem) {
    return in_.module.Store(absl::StrCat(stem, "@", ++in_.unnamed));
  }

  InstructionId Adopt(InstructionId id) {
    members_.push_back(id);
    return id;
  }

  Source& in_;
  absl::InlinedVector<InstructionId, 32> members_;
  InstructionId root_;
  NameTable names_{in_.module};
  absl::flat_hash_map<std::pair<InstructionId, int32_t>, InstructionId>
      elements_;
  std::optional<int32_t> next_implied_parameter_;  // Only in a fragment.
};

}  // namespace

ComputationId ParseBody(Source& in, absl::string_view name) {
  return ComputationParser(in).ParseBody(name);
}

ComputationId ParseFragment(Source& in, absl::string_view name) {
  return ComputationParser(in).ParseFragment(name);
}

}  // namespace xla_lite::text

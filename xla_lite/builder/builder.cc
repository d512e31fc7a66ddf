// Scopes, errors and the adding of instructions.
#include "xla_lite/builder/builder.h"

#include <algorithm>
#include <charconv>

#include "absl/algorithm/container.h"
#include "xla_lite/ir/validate.h"

namespace xla_lite {
namespace {

constexpr size_t kTypicalInstructions = 128;

}  // namespace

Builder::Builder(std::string name) {
  module_.name = std::move(name);
  module_.schedule.emplace();
  module_.Reserve(kTypicalInstructions);
  OpenScope();
}

absl::StatusOr<Module> Builder::Build(Value root) && {
  if (scopes_.size() != 1) return Invalid("Build() must be called once, last");
  module_.entry = CloseScope("main", root);
  const absl::Status status = status_;
  status_ = absl::FailedPreconditionError("the module is already built");
  XLA_LITE_RETURN_IF_ERROR(status);
  XLA_LITE_RETURN_IF_ERROR(Validate(module_));
  XLA_LITE_RETURN_IF_ERROR(CheckDonations());
  return std::move(module_);
}

Shape Builder::ShapeOf(Value value) const {
  const auto owns = [&](const Scope& scope) {
    return scope.token == value.scope_;
  };
  return status_.ok() && absl::c_any_of(scopes_, owns) ? shape(value) : Shape();
}

Value Builder::Parameter(const Shape& shape, absl::string_view name) {
  if (scopes_.size() != 1) {
    return Fail("Parameter() adds to the module, not to a nested computation");
  }
  return NewParameter(Intern(shape), name);
}

Value Builder::NewParameter(ShapeId shape, absl::string_view name) {
  return Emit({.name = module_.Store(name),
               .shape = shape,
               .number = scopes_.back().parameters++,
               .opcode = Opcode::kParameter});
}

void Builder::Donate(Value parameter, ShapeIndex output_index,
                     ShapeIndex parameter_index) {
  if (!Usable({parameter})) return;
  const Instruction& donor = module_[parameter.id_];
  if (scopes_.size() != 1 || donor.opcode != Opcode::kParameter ||
      IsSplat(parameter)) {
    Fail("only a parameter of the module can be donated, not ", donor.name);
    return;
  }
  module_.aliases.push_back(
      {std::move(output_index), donor.number, std::move(parameter_index)});
}

absl::Status Builder::CheckDonations() const {
  const Computation& entry = module_[module_.entry];
  const auto at = [&](InstructionId id, const ShapeIndex& index) {
    return module_.shape({id, module_.shape(id).NodeAt(index).value_or(0)});
  };
  for (const Alias& alias : module_.aliases) {
    const InstructionId parameter = entry.parameters[alias.input];
    const Shape given = at(parameter, alias.input_index);
    const Shape output = at(entry.root, alias.output_index);
    if (given.byte_size() != output.byte_size()) {
      return Invalid("cannot donate ", module_[parameter].name, " of shape ",
                     given.ToString(false), " to an output of shape ",
                     output.ToString(false), ": their sizes differ");
    }
  }
  return absl::OkStatus();
}

Value Builder::Constant(const Shape& shape, const void* data, size_t size) {
  const ShapeId id = Intern(shape);
  if (!status_.ok()) return {};
  if (!shape.IsArray() || static_cast<size_t>(shape.byte_size()) != size) {
    return Fail("a constant must be an array and fill its shape, but ", size,
                " bytes were given for ", shape.ToString(false));
  }
  const absl::string_view bytes =
      module_.Store(absl::string_view(static_cast<const char*>(data), size));
  return Emit({.details = module_.Store(InstructionDetails{.literal = bytes}),
               .shape = id,
               .opcode = Opcode::kConstant});
}

Value Builder::Splat(Value element, const Shape& shape) {
  const ShapeId id = Intern(shape);
  if (!Usable({element})) return {};
  const Shape& stored = module_.shape(element.id_);
  if (!stored.IsArray() || stored.element_count() != 1 ||
      stored.element_type() != shape.element_type()) {
    return Fail("splat of ", stored.ToString(false), " to ",
                shape.ToString(false), ": it takes one element of that type");
  }
  element.shape_ = id;
  return element;
}

InstructionId Builder::Materialize(Value value) {
  if (!IsSplat(value)) return value.id_;
  InstructionId& whole = broadcasts_[{value.id_, value.shape_}];
  if (!whole.valid()) {
    whole = Emit({.operands = {&value.id_, 1},
                  .shape = value.shape_,
                  .opcode = shape(value).element_count() == 1
                                ? Opcode::kBitcast
                                : Opcode::kBroadcast});
  }
  return whole;
}

Value Builder::Op(Opcode opcode, Values operands) {
  static const auto* const kNoOptions = new OpOptions();
  return Op(opcode, operands, *kNoOptions);
}

Value Builder::Op(Opcode opcode, Values operands, const OpOptions& options) {
  if (!Usable(operands)) return {};
  if (opcode == Opcode::kParameter || opcode == Opcode::kConstant ||
      opcode >= Opcode::kUnknown) {
    return Fail("Op() cannot add a parameter, a constant or an unknown opcode");
  }
  for (ComputationId callee : options.callees) {
    if (!callee.valid() ||
        callee.value() >= std::ssize(module_.computations())) {
      return Fail(InfoOf(opcode).name, " calls a computation that does not ",
                  "come from this builder's Function()");
    }
  }
  const ShapeId shape = Infer(opcode, operands, options);
  if (!status_.ok()) return {};
  if (IsInferredElementwise(opcode))
    return Elementwise(opcode, operands, shape);
  const bool is_indexed = opcode == Opcode::kGetTupleElement;
  return Apply(
      {.callees = options.callees,
       .details = is_indexed ? nullptr : DetailsOf(opcode, shape, options),
       .shape = shape,
       .number =
           is_indexed ? static_cast<int32_t>(options.attributes.index) : 0,
       .opcode = opcode},
      operands);
}

const InstructionDetails* Builder::DetailsOf(Opcode opcode, ShapeId shape,
                                             const OpOptions& options) {
  const InstructionDetails*& last = last_details_[opcode];
  const Attributes* attributes = &options.attributes;
  // A broadcast is inferred from the sizes that it adds in front, but HLO lists
  // where the operand's dimensions go.
  Attributes mapping;
  if (opcode == Opcode::kBroadcast && !options.shape) {
    for (int64_t i = std::ssize(attributes->dimensions);
         i < module_[shape].rank(); ++i) {
      mapping.dimensions.push_back(i);
    }
    attributes = &mapping;
  }
  // Layers repeat, so most instructions can share those of the one before.
  if (last == nullptr || *last->attributes != *attributes) {
    last = module_.Store(
        InstructionDetails{.attributes = module_.Store(*attributes)});
  }
  return last;
}

ShapeId Builder::Infer(Opcode opcode, Values operands,
                       const OpOptions& options) {
  if (options.shape) return Intern(*options.shape);
  absl::InlinedVector<ShapeId, 8> shapes;
  for (Value operand : operands) shapes.push_back(operand.shape_);
  const absl::StatusOr<Shape> result =
      InferShape(module_, opcode, shapes, options.callees, options.attributes);
  if (!result.ok()) {
    status_.Update(result.status());
    return {};
  }
  return Intern(*result);
}

// Splats are read as the one element they are, so splats alone yield a splat.
Value Builder::Elementwise(Opcode opcode, Values operands, ShapeId shape) {
  absl::InlinedVector<InstructionId, 4> ids;
  bool is_splat = module_[shape].element_count() != 1;
  for (Value operand : operands) {
    ids.push_back(operand.id_);
    is_splat &= module_.shape(operand.id_).element_count() == 1;
  }
  if (!is_splat || !module_[shape].IsArray()) {
    return Emit({.operands = ids, .shape = shape, .opcode = opcode});
  }
  const ShapeId one = Intern(Shape::Array(module_[shape].element_type(), {}));
  Value result = Emit({.operands = ids, .shape = one, .opcode = opcode});
  result.shape_ = shape;
  return result;
}

Value Builder::Apply(Instruction instruction, Values operands) {
  if (!Usable(operands)) return {};
  absl::InlinedVector<InstructionId, 8> ids;
  for (Value operand : operands) ids.push_back(Materialize(operand));
  instruction.operands = ids;
  return status_.ok() && CheckCall(instruction) ? Emit(instruction) : Value();
}

Value Builder::Emit(Instruction instruction) {
  if (!status_.ok()) return {};
  if (instruction.name.empty()) {
    instruction.name =
        NewName(instruction.info().name, module_.instructions().size());
  }
  Value value;
  value.id_ = module_.AddInstruction(instruction);
  value.shape_ = instruction.shape;
  value.scope_ = scopes_.back().token;
  scopes_.back().instructions.push_back(value.id_);
  return value;
}

bool Builder::Usable(Values values) {
  for (Value value : values) {
    if (status_.ok() && value.scope_ != scopes_.back().token) {
      Fail("a value is used outside the builder or the computation that made ",
           "it; a nested computation sees only its parameters");
    }
  }
  return status_.ok();
}

ShapeId Builder::Intern(const Shape& shape) {
  if (!status_.ok()) return {};
  const absl::StatusOr<ShapeId> id = module_.Intern(shape);
  status_.Update(id.status());
  return id.value_or(ShapeId());
}

void Builder::OpenScope() {
  // A byte in the module's arena has an address that nothing else has.
  scopes_.push_back({.token = module_.Store(".").data()});
}

ComputationId Builder::CloseScope(absl::string_view name, Value root) {
  const InstructionId whole = Usable({root}) ? Materialize(root) : root;
  Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  if (!status_.ok()) return {};
  const absl::StatusOr<ComputationId> id =
      module_.AddComputation(name, scope.instructions, whole);
  status_.Update(id.status());
  module_.schedule->Add(std::move(scope.instructions));
  return id.value_or(ComputationId());
}

absl::string_view Builder::NewName(absl::string_view stem, size_t number) {
  char name[64];
  char* end = std::copy(stem.begin(), stem.end(), name);
  *end++ = '.';
  end = std::to_chars(end, std::end(name), number).ptr;
  return module_.Store(absl::string_view(name, end - name));
}

}  // namespace xla_lite

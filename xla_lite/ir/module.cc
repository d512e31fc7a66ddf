#include "xla_lite/ir/module.h"

#include <algorithm>
#include <utility>

#include "xla_lite/base/status.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {

Module::Module() : storage_(std::make_shared<Storage>()) {}

template <typename T>
absl::Span<T> Module::Allocate(size_t count) {
  if (count == 0) return {};
  return {
      static_cast<T*>(storage_->arena.allocate(count * sizeof(T), alignof(T))),
      count};
}

template <typename T>
absl::Span<const T> Module::Copy(absl::Span<const T> elements) {
  const absl::Span<T> copy = Allocate<T>(elements.size());
  std::uninitialized_copy(elements.begin(), elements.end(), copy.begin());
  return copy;
}

Module Module::CloneWithoutCode() const {
  Module clone;
  clone.KeepAlive(storage_);
  clone.name = name;
  clone.aliases = aliases;
  clone.donors = donors;
  clone.entry_layout = entry_layout;
  clone.stack_frames = stack_frames;
  clone.has_shardings = has_shardings;
  clone.devices = devices;
  clone.parameter_shards = parameter_shards;
  clone.decode_attributes = decode_attributes;
  clone.has_pass_attribute = has_pass_attribute;
  clone.shapes_ = shapes_;
  clone.nodes_ = nodes_;
  clone.shape_ids_ = shape_ids_;
  clone.interned_nodes_ = interned_nodes_;
  return clone;
}

absl::StatusOr<ShapeId> Module::Intern(const Shape& shape) {
  XLA_LITE_RETURN_IF_ERROR(shape.status());
  if (const auto found = shape_ids_.find(shape); found != shape_ids_.end()) {
    return found->second;
  }
  if (std::ssize(shapes_) >= kMaxShapes) {
    return Invalid("the module has more than the limit of ", kMaxShapes,
                   " distinct shapes");
  }
  interned_nodes_ +=
      shape.node_count() + shape.rank() + std::ssize(shape.layout().tiles);
  if (interned_nodes_ > kMaxPositions) {
    return Invalid("shapes expand to more than the limit of ", kMaxPositions,
                   " elements and dimensions");
  }
  const absl::Span<ShapeId> nodes = Allocate<ShapeId>(shape.node_count());
  ShapeId* next = nodes.data() + 1;
  // Rebuilt from interned elements, so that comparisons stop at a pointer.
  std::vector<Shape> elements;
  elements.reserve(shape.elements().size());
  for (const Shape& element : shape.elements()) {
    XLA_LITE_ASSIGN_OR_RETURN(const ShapeId id, Intern(element));
    next = std::uninitialized_copy(nodes_[id].begin(), nodes_[id].end(), next);
    elements.push_back(shapes_[id]);
  }
  const ShapeId id =
      shapes_.Add(shape.IsTuple() ? Shape::Tuple(std::move(elements)) : shape);
  nodes[0] = id;
  nodes_.Add(nodes);
  shape_ids_.emplace(shapes_[id], id);
  return id;
}

absl::string_view Module::Store(absl::string_view text) {
  const auto copy = Copy<char>({text.data(), text.size()});
  return {copy.data(), copy.size()};
}

const Attributes* Module::Store(Attributes attributes) {
  return &storage_->attributes.emplace_back(std::move(attributes));
}

const InstructionDetails* Module::Store(InstructionDetails details) {
  return &storage_->details.emplace_back(std::move(details));
}

void Module::KeepAlive(std::shared_ptr<const void> memory) {
  storage_->kept_alive.push_back(std::move(memory));
}

void Module::Reserve(size_t instructions) {
  instructions_.reserve(instructions);
}

InstructionId Module::AddInstruction(Instruction instruction,
                                     const Origin& origin) {
  instruction.operands = Copy(instruction.operands);
  instruction.callees = Copy(instruction.callees);
  instruction.parent = {};
  const InstructionId id = instructions_.Add(instruction);
  const size_t capacity = instructions_.capacity();
  op_names_.Set(id, origin.op_name, capacity);
  source_files_.Set(id, origin.source_file, capacity);
  backend_configs_.Set(id, origin.backend_config, capacity);
  encoded_attributes_.Set(id, origin.attributes, capacity);
  source_lines_.Set(id, origin.source_line, capacity);
  stack_frames_.Set(id, origin.stack_frame, capacity);
  file_ids_.Set(id, origin.file_id, capacity);
  return id;
}

void Module::SetCallee(InstructionId id, ComputationId callee) {
  instructions_[id].callees = Copy<ComputationId>({&callee, 1});
}

absl::StatusOr<ComputationId> Module::AddComputation(
    absl::string_view computation_name,
    absl::Span<const InstructionId> instructions, InstructionId root,
    int64_t file_id) {
  const ComputationId id(std::ssize(computations_));
  int32_t parameter_count = 0;
  bool has_calls = false;
  for (InstructionId member : instructions) {
    instructions_[member].parent = id;
    parameter_count += instructions_[member].opcode == Opcode::kParameter;
    has_calls |= !instructions_[member].callees.empty() ||
                 IsAsyncStep(instructions_[member].opcode);
  }
  if (!root.valid() || instructions_[root].parent != id) {
    return Invalid("computation ", computation_name, " has no root");
  }
  const auto parameters = Allocate<InstructionId>(parameter_count);
  std::uninitialized_fill(parameters.begin(), parameters.end(),
                          InstructionId());
  for (InstructionId member : instructions) {
    const Instruction& parameter = instructions_[member];
    if (parameter.opcode != Opcode::kParameter) continue;
    if (parameter.number < 0 || parameter.number >= parameter_count ||
        parameters[parameter.number].valid()) {
      return Invalid("instruction ", parameter.name, ": parameter number ",
                     parameter.number, " is repeated or out of range, since ",
                     computation_name, " has ", parameter_count, " parameters");
    }
    parameters[parameter.number] = member;
  }
  return computations_.Add({computation_name, Copy(instructions), parameters,
                            root, file_id, has_calls});
}

Position Module::BehindTuples(Position at) const {
  while (true) {
    const Instruction& instruction = instructions_[at.instruction];
    const auto operands = instruction.operands;
    if (instruction.opcode == Opcode::kTuple && at.node > 0) {
      const Shape& tuple = shapes_[instruction.shape];
      const int64_t element = tuple.ElementHolding(at.node);
      at = {operands[element], at.node - tuple.ElementNode(element)};
    } else if (instruction.opcode == Opcode::kGetTupleElement) {
      at = {operands[0],
            at.node + shape(operands[0]).ElementNode(instruction.number)};
    } else {
      return at;
    }
  }
}

absl::StatusOr<Attributes> Module::AttributesOf(InstructionId id) const {
  const InstructionDetails* details = instructions_[id].details;
  if (details && details->attributes) return *details->attributes;
  const absl::string_view encoded = encoded_attributes_[id];
  if (encoded.empty()) return absl::StatusOr<Attributes>(absl::in_place);
  return decode_attributes(encoded);
}

std::optional<int64_t> Module::ShardsOf(InstructionId parameter) const {
  const Instruction& instruction = instructions_[parameter];
  if (instruction.number < std::ssize(parameter_shards)) {
    return parameter_shards[instruction.number];
  }
  if (!instruction.details || instruction.details->shards == 0) return {};
  return instruction.details->shards;
}

std::string Module::NameOf(Position position) const {
  const Shape& whole = shape(position.instruction);
  return absl::StrCat(
      instructions_[position.instruction].name,
      whole.IsTuple() ? ToString(whole.IndexOf(position.node)) : "");
}

}  // namespace xla_lite

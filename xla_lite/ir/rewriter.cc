#include "xla_lite/ir/rewriter.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "xla_lite/base/status.h"

namespace xla_lite {

Rewriter::Rewriter(const Module& module, const Schedule& schedule)
    : original_(module), result_(module.CloneWithoutCode()) {
  nodes_.reserve(module.instructions().size());
  for (InstructionId id : module.instructions().ids()) {
    nodes_.Add({module[id], module.origin(id), {}, {}});
  }
  for (ComputationId id : module.computations().ids()) {
    const Computation& computation = module[id];
    bodies_.Add({.name = computation.name,
                 .file_id = computation.file_id,
                 .parameters = {computation.parameters.begin(),
                                computation.parameters.end()},
                 .root = computation.root});
    for (InstructionId member : schedule[id].empty()
                                    ? computation.instructions
                                    : absl::MakeConstSpan(schedule[id])) {
      Link({id, {}}, member);
    }
  }
}

void Rewriter::Link(Place place, InstructionId id) {
  Body& body = bodies_[place.computation];
  InstructionId& before =
      place.next.valid() ? nodes_[place.next].previous : body.last;
  (before.valid() ? nodes_[before].next : body.first) = id;
  nodes_[id].previous = std::exchange(before, id);
  nodes_[id].next = place.next;
  nodes_[id].instruction.parent = place.computation;
}

void Rewriter::Remove(InstructionId id) {
  const Node& node = nodes_[id];
  Body& body = bodies_[node.instruction.parent];
  (node.previous.valid() ? nodes_[node.previous].next : body.first) = node.next;
  (node.next.valid() ? nodes_[node.next].previous : body.last) = node.previous;
}

InstructionId Rewriter::Add(Place place, Instruction instruction,
                            Origin origin) {
  const InstructionId id = nodes_.Add({instruction, origin, {}, {}});
  Link(place, id);
  return id;
}

void Rewriter::SetOperands(InstructionId id,
                           std::vector<InstructionId> operands) {
  nodes_[id].own_operands = &operand_lists_.emplace_back(std::move(operands));
  nodes_[id].instruction.operands = operand_lists_.back();
}

InstructionId Rewriter::Insert(Place place, Opcode opcode, ShapeId shape,
                               absl::Span<const InstructionId> operands,
                               InstructionId near, int32_t number) {
  Origin origin = nodes_[near].origin;
  origin.backend_config = origin.attributes = {};
  origin.file_id = -1;
  const absl::string_view name = result_.Store(
      absl::StrCat("added-", InfoOf(opcode).name, ".", nodes_.size()));
  const InstructionId id = Add(
      place, {.name = name, .shape = shape, .number = number, .opcode = opcode},
      origin);
  SetOperands(id, {operands.begin(), operands.end()});
  return id;
}

InstructionId Rewriter::Clone(Place place, InstructionId original) {
  Instruction clone = (*this)[original];
  clone.name =
      result_.Store(absl::StrCat(clone.name, ".clone-", nodes_.size()));
  if (!clone.control_predecessors().empty()) {
    InstructionDetails details = *clone.details;
    details.control_predecessors.clear();
    clone.details = result_.Store(std::move(details));
  }
  const InstructionId id = Add(place, clone, origin(original));
  SetOperands(id, {clone.operands.begin(), clone.operands.end()});
  if (clone.opcode == Opcode::kFusion) CloneBody(id);
  return id;
}

absl::flat_hash_map<InstructionId, InstructionId> Rewriter::CloneBody(
    InstructionId fusion) {
  const Body old = bodies_[(*this)[fusion].callees[0]];
  const ComputationId body = bodies_.Add(
      {.name = result_.Store(absl::StrCat(old.name, ".clone-", bodies_.size())),
       .file_id = old.file_id});
  absl::flat_hash_map<InstructionId, InstructionId> clones;
  const auto translate = [&](absl::Span<const InstructionId> ids) {
    std::vector<InstructionId> translated;
    for (InstructionId id : ids) translated.push_back(clones[id]);
    return translated;
  };
  for (InstructionId id = old.first; id.valid(); id = nodes_[id].next) {
    const InstructionId clone = Clone({body, {}}, id);
    SetOperands(clone, translate((*this)[id].operands));
    clones[id] = clone;
  }
  bodies_[body].parameters = translate(old.parameters);
  bodies_[body].root = clones[old.root];
  nodes_[fusion].instruction.callees = {&callees_.emplace_back(body), 1};
  return clones;
}

void Rewriter::SetOperand(InstructionId user, int operand,
                          InstructionId value) {
  const auto old = (*this)[user].operands;
  if (!nodes_[user].own_operands) SetOperands(user, {old.begin(), old.end()});
  (*nodes_[user].own_operands)[operand] = value;
}

void Rewriter::RedirectLaterUses(InstructionId from, InstructionId to) {
  for (InstructionId id = nodes_[to].next; id.valid(); id = nodes_[id].next) {
    for (int i = 0; i < std::ssize((*this)[id].operands); ++i) {
      if ((*this)[id].operands[i] == from) SetOperand(id, i, to);
    }
  }
  if (root((*this)[to].parent) == from) SetRoot(to);
}

InstructionId Rewriter::AddArgument(InstructionId caller, InstructionId value) {
  const auto old = (*this)[caller].operands;
  std::vector<InstructionId> operands(old.begin(), old.end());
  operands.push_back(value);
  SetOperands(caller, std::move(operands));
  const ComputationId callee = (*this)[caller].callees[0];
  const InstructionId parameter =
      Insert({callee, bodies_[callee].first}, Opcode::kParameter,
             (*this)[value].shape, {}, value, static_cast<int32_t>(old.size()));
  bodies_[callee].parameters.push_back(parameter);
  return parameter;
}

std::vector<InstructionId> Rewriter::ElementsOf(Place place,
                                                InstructionId tuple,
                                                size_t count) {
  const auto operands = (*this)[tuple].operands;
  if ((*this)[tuple].opcode == Opcode::kTuple)
    return {operands.begin(), operands.end()};
  std::vector<InstructionId> elements;
  for (int32_t i = 0; elements.size() < count; ++i) {
    const ShapeId element =
        result_.nodes((*this)[tuple].shape)[shape(tuple).ElementNode(i)];
    elements.push_back(
        Insert(place, Opcode::kGetTupleElement, element, {tuple}, tuple, i));
  }
  return elements;
}

// Gives a tuple one more element, and returns that. Whatever used the tuple as
// a whole gets one of the old shape.
InstructionId Rewriter::Widen(InstructionId tuple, ShapeId wide) {
  const ShapeId narrow = (*this)[tuple].shape;
  const size_t count = result_[narrow].elements().size();
  std::vector<Use> whole_uses;
  for (InstructionId id = nodes_[tuple].next; id.valid();
       id = nodes_[id].next) {
    const Instruction& user = (*this)[id];
    for (int32_t i = 0; i < std::ssize(user.operands); ++i) {
      if (user.operands[i] == tuple &&
          user.opcode != Opcode::kGetTupleElement) {
        whole_uses.push_back({id, i});
      }
    }
  }
  SetShape(tuple, wide);
  const Place after = After(tuple);
  const bool is_root = root(after.computation) == tuple;
  if (is_root || !whole_uses.empty()) {
    const InstructionId old = Insert(after, Opcode::kTuple, narrow,
                                     ElementsOf(after, tuple, count), tuple);
    for (const auto& [user, operand] : whole_uses)
      SetOperand(user, operand, old);
    if (is_root) SetRoot(old);
  }
  const ShapeId added = result_.nodes(
      wide)[result_[wide].ElementNode(static_cast<int64_t>(count))];
  return Insert(after, Opcode::kGetTupleElement, added, {tuple}, tuple,
                static_cast<int32_t>(count));
}

absl::StatusOr<InstructionId> Rewriter::AddLoopState(
    InstructionId loop, InstructionId initial,
    absl::FunctionRef<InstructionId(InstructionId, Place)> next) {
  if ((*this)[loop].opcode != Opcode::kWhile || !shape(loop).IsTuple()) {
    return Invalid((*this)[loop].name, " is not a loop that carries a tuple");
  }
  std::vector<Shape> shapes = shape(loop).elements();
  const size_t count = shapes.size();
  shapes.push_back(shape(initial));
  XLA_LITE_ASSIGN_OR_RETURN(const ShapeId wide,
                            Intern(Shape::Tuple(std::move(shapes))));
  const auto append = [&](Place place, InstructionId tuple,
                          InstructionId last) {
    std::vector<InstructionId> elements = ElementsOf(place, tuple, count);
    elements.push_back(last);
    return Insert(place, Opcode::kTuple, wide, elements, tuple);
  };
  const ComputationId body = (*this)[loop].callees[0];
  const ComputationId condition = (*this)[loop].callees[1];
  Remove(Widen(parameters(condition)[0], wide));
  const InstructionId value =
      next(Widen(parameters(body)[0], wide), {body, {}});
  const InstructionId old_root = root(body);
  const InstructionId old_initial = (*this)[loop].operands[0];
  SetRoot(append({body, {}}, old_root, value));
  SetOperand(loop, 0, append(Before(loop), old_initial, initial));
  RemoveIfUnused(old_root);
  RemoveIfUnused(old_initial);
  return Widen(loop, wide);
}

void Rewriter::RemoveIfUnused(InstructionId id) {
  if (root((*this)[id].parent) == id) return;
  for (InstructionId later = nodes_[id].next; later.valid();
       later = nodes_[later].next) {
    if (absl::c_linear_search((*this)[later].operands, id) ||
        absl::c_linear_search((*this)[later].control_predecessors(), id)) {
      return;
    }
  }
  Remove(id);
}

}  // namespace xla_lite

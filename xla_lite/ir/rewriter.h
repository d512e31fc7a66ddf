// The one way to change a module's graph.
#ifndef XLA_LITE_IR_REWRITER_H_
#define XLA_LITE_IR_REWRITER_H_

#include <deque>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

struct Rewritten {
  Module module;
  Schedule schedule;
  // The first counterpart of each of the rewriter's instructions; invalid if it
  // was removed or is unreachable.
  IdVector<InstructionId, InstructionId> new_ids;
  int64_t cloned_computations = 0;
};

// Edits a scheduled module, which must outlive it. Instructions keep their ids
// while it does, and new ones get the next. Edits may leave the module wrong
// for a while: Finish() checks the result.
class Rewriter {
 public:
  Rewriter(const Module& module, const Schedule& schedule);

  const Instruction& operator[](InstructionId id) const {
    return nodes_[id].instruction;
  }
  const Origin& origin(InstructionId id) const { return nodes_[id].origin; }
  const Shape& shape(InstructionId id) const {
    return result_[(*this)[id].shape];
  }
  InstructionId root(ComputationId id) const { return bodies_[id].root; }
  absl::Span<const InstructionId> parameters(ComputationId id) const {
    return bodies_[id].parameters;
  }
  absl::StatusOr<ShapeId> Intern(const Shape& shape) {
    return result_.Intern(shape);
  }

  // A place in a schedule: just before `next`, or else last.
  struct Place {
    ComputationId computation;
    InstructionId next;
  };
  Place Before(InstructionId id) const { return {(*this)[id].parent, id}; }
  Place After(InstructionId id) const {
    return {(*this)[id].parent, nodes_[id].next};
  }

  // Adds an instruction that has no attributes, named "added-OPCODE.N". Reports
  // show it at the source line of `near`.
  InstructionId Insert(Place place, Opcode opcode, ShapeId shape,
                       absl::Span<const InstructionId> operands,
                       InstructionId near, int32_t number = 0);
  // Adds a copy of an instruction with all of its attributes, and of its body
  // if it is a fusion. Control predecessors are not copied.
  InstructionId Clone(Place place, InstructionId original);
  // Nothing may use it by the time of Finish().
  void Remove(InstructionId id);
  // Puts back what Remove() took out, perhaps elsewhere in its computation.
  void Restore(Place place, InstructionId id) { Link(place, id); }

  void SetOperand(InstructionId user, int operand, InstructionId value);
  // Makes whatever is scheduled after `to` read it in the place of `from`.
  void RedirectLaterUses(InstructionId from, InstructionId to);
  void SetRoot(InstructionId id) { bodies_[(*this)[id].parent].root = id; }
  void SetShape(InstructionId id, ShapeId shape) {
    nodes_[id].instruction.shape = shape;
  }

  // Gives a fusion a body that no other has. Returns the new id of each of the
  // old body's instructions.
  absl::flat_hash_map<InstructionId, InstructionId> CloneBody(
      InstructionId fusion);
  // Passes one more operand to a fusion or a call. Returns the callee's new
  // parameter.
  InstructionId AddArgument(InstructionId caller, InstructionId value);
  // Appends an element to the tuple that a loop carries, whose body and
  // condition nothing else may call. It starts as `initial`, and `next` adds to
  // the body's `end` what makes its next value. Returns its value after the
  // loop.
  absl::StatusOr<InstructionId> AddLoopState(
      InstructionId loop, InstructionId initial,
      absl::FunctionRef<InstructionId(InstructionId current, Place end)> next);

  // The edited module, with a clone of each sequential computation for each of
  // its callers. Fails if it is not valid.
  absl::StatusOr<Rewritten> Finish() &&;

 private:
  struct Node {
    Instruction instruction;
    Origin origin;
    InstructionId previous;
    InstructionId next;
    std::vector<InstructionId>* own_operands = nullptr;  // Once edited.
  };
  struct Body {
    absl::string_view name;
    int64_t file_id = -1;
    std::vector<InstructionId> parameters;
    InstructionId root;
    InstructionId first;
    InstructionId last;
  };
  class Emitter;

  InstructionId Add(Place place, Instruction instruction, Origin origin);
  void Link(Place place, InstructionId id);
  void SetOperands(InstructionId id, std::vector<InstructionId> operands);
  std::vector<InstructionId> ElementsOf(Place place, InstructionId tuple,
                                        size_t count);
  void RemoveIfUnused(InstructionId id);
  InstructionId Widen(InstructionId tuple, ShapeId wide);

  const Module& original_;
  Module result_;  // Holds the shapes and strings from the start.
  IdVector<InstructionId, Node> nodes_;
  IdVector<ComputationId, Body> bodies_;
  std::deque<std::vector<InstructionId>> operand_lists_;
  std::deque<ComputationId> callees_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_IR_REWRITER_H_

// Turns a rewriter's edits into a module, in the order of its schedule.
#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "xla_lite/base/status.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/ir/rewriter.h"
#include "xla_lite/ir/validate.h"

namespace xla_lite {

class Rewriter::Emitter {
 public:
  explicit Emitter(Rewriter& edits)
      : edits_(edits),
        module_(edits.result_),
        current_(edits.nodes_.size()),
        embedded_(edits.bodies_.size()),
        instances_(edits.bodies_.size()),
        sizes_(edits.bodies_.size()) {
    result_.new_ids.resize(edits.nodes_.size());
  }

  absl::StatusOr<Rewritten> Run() && {
    const ComputationId entry = edits_.original_.entry;
    if (const Size size = FlattenedSize(entry);
        size.instructions > kMaxInstructions ||
        size.positions > kMaxPositions) {
      return Invalid("flattening calls grows the module past the limit of ",
                     kMaxInstructions, " instructions or ", kMaxPositions,
                     " tuple elements");
    }
    module_.Reserve(edits_.nodes_.size());
    XLA_LITE_ASSIGN_OR_RETURN(module_.entry, Emit(entry, true));
    XLA_LITE_RETURN_IF_ERROR(Validate(module_));
    result_.module = std::move(module_);
    return std::move(result_);
  }

 private:
  using Sequence = std::vector<InstructionId>;
  struct Size {
    int64_t instructions = 0;
    int64_t positions = 0;
  };

  // Known before any computation is cloned, since calls can multiply.
  Size FlattenedSize(ComputationId computation) {
    Size& size = sizes_[computation];
    if (size.instructions > 0) return size;
    const auto add = [&](const Size& more) {
      size = {std::min(size.instructions + more.instructions, kMaxBytes),
              std::min(size.positions + more.positions, kMaxBytes)};
    };
    for (InstructionId id = edits_.bodies_[computation].first; id.valid();
         id = edits_.nodes_[id].next) {
      add({1, edits_.shape(id).node_count()});
      if (!IsControlFlow(edits_[id].opcode)) continue;
      for (ComputationId callee : edits_[id].callees)
        add(FlattenedSize(callee));
    }
    return size;
  }

  absl::StatusOr<ComputationId> Emit(ComputationId id, bool is_sequential) {
    if (!is_sequential && embedded_[id].valid()) return embedded_[id];
    const int instance = instances_[id]++;
    result_.cloned_computations += instance > 0;
    const Body& body = edits_.bodies_[id];
    Sequence sequence;
    for (InstructionId member = body.first; member.valid();
         member = edits_.nodes_[member].next) {
      XLA_LITE_RETURN_IF_ERROR(Emit(member, is_sequential, instance));
      sequence.push_back(current_[member]);
    }
    XLA_LITE_ASSIGN_OR_RETURN(
        const ComputationId emitted,
        module_.AddComputation(CloneName(body.name, instance), sequence,
                               current_[body.root], body.file_id));
    if (!is_sequential) embedded_[id] = emitted;
    result_.schedule.Add(is_sequential ? std::move(sequence) : Sequence());
    return emitted;
  }

  // An operand that has not been emitted gets an id that validation refuses.
  absl::Status Emit(InstructionId id, bool is_sequential, int instance) {
    Instruction instruction = edits_[id];
    const bool runs_steps = is_sequential && IsControlFlow(instruction.opcode);
    absl::InlinedVector<ComputationId, 2> callees;
    for (ComputationId callee : instruction.callees) {
      XLA_LITE_ASSIGN_OR_RETURN(callees.emplace_back(),
                                Emit(callee, runs_steps));
    }
    absl::InlinedVector<InstructionId, 4> operands;
    for (InstructionId operand : instruction.operands) {
      operands.push_back(current_[operand]);
    }
    if (!instruction.control_predecessors().empty()) {
      InstructionDetails details = *instruction.details;
      for (InstructionId& earlier : details.control_predecessors) {
        earlier = current_[earlier];
      }
      instruction.details = module_.Store(std::move(details));
    }
    instruction.name = CloneName(instruction.name, instance);
    instruction.operands = operands;
    instruction.callees = callees;
    current_[id] = module_.AddInstruction(instruction, edits_.origin(id));
    if (instance == 0) result_.new_ids[id] = current_[id];
    return absl::OkStatus();
  }

  absl::string_view CloneName(absl::string_view name, int instance) {
    if (instance == 0) return name;
    return module_.Store(absl::StrCat(name, ".call-", instance + 1));
  }

  const Rewriter& edits_;
  Module& module_;
  // In the instance of each computation that is being emitted.
  IdVector<InstructionId, InstructionId> current_;
  IdVector<ComputationId, ComputationId> embedded_;
  IdVector<ComputationId, int> instances_;
  IdVector<ComputationId, Size> sizes_;
  Rewritten result_;
};

absl::StatusOr<Rewritten> Rewriter::Finish() && { return Emitter(*this).Run(); }

}  // namespace xla_lite

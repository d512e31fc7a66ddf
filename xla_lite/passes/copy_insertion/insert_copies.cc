#include "xla_lite/passes/copy_insertion/insert_copies.h"

#include <algorithm>
#include <utility>

namespace xla_lite {
namespace {

class CopyInserter {
 public:
  CopyInserter(const Module& module, Rewriter& rewriter)
      : module_(module), rewriter_(rewriter) {}

  int64_t Run(const Copies& copies) && {
    InstructionId fusion;
    absl::flat_hash_map<InstructionId, InstructionId> clones;
    for (const Unshare& update : copies.of_fused_operands) {
      if (std::exchange(fusion, update.fusion) != update.fusion) {
        clones = rewriter_.CloneBody(fusion);
      }
      const auto [user, operand] = update.fused;
      GiveOwnOperand(fusion, {clones[user], operand});
    }
    for (const auto& [use, nodes] : copies.of_operands) {
      const auto [user, operand] = use;
      rewriter_.SetOperand(user, operand,
                           CopyNodes(rewriter_.Before(user),
                                     module_[user].operands[operand], nodes));
    }
    for (const auto& [computation, nodes] : copies.of_roots) {
      rewriter_.SetRoot(
          CopyNodes({computation, {}}, module_[computation].root, nodes));
    }
    return count_;
  }

 private:
  void GiveOwnOperand(InstructionId fusion, Use fused) {
    InstructionId source = rewriter_[fused.user].operands[fused.operand];
    while (rewriter_[source].opcode != Opcode::kParameter) {
      const InstructionId clone =
          rewriter_.Clone(rewriter_.Before(fused.user), source);
      rewriter_.SetOperand(fused.user, fused.operand, clone);
      fused = {clone, 0};
      source = rewriter_[clone].operands[0];
    }
    const InstructionId copy =
        CopyNodes(rewriter_.Before(fusion),
                  module_[fusion].operands[rewriter_[source].number], {Copy()});
    rewriter_.SetOperand(fused.user, fused.operand,
                         rewriter_.AddArgument(fusion, copy));
  }

  // Takes `source` apart, copies, and puts it together again. Each step is done
  // for all nodes before the next, since a copy or a new table may land on
  // memory that the old tuple still refers to.
  InstructionId CopyNodes(Rewriter::Place place, InstructionId source,
                          std::vector<Copy> copies) {
    std::sort(copies.begin(), copies.end(),
              [](const Copy& a, const Copy& b) { return a.node < b.node; });
    const auto nodes = module_.nodes(module_[source].shape);
    const auto shape_at = [&](int32_t node) -> const Shape& {
      return module_[nodes[node]];
    };
    const auto is_rebuilt = [&](int32_t node) {
      const auto next = std::partition_point(
          copies.begin(), copies.end(),
          [&](const Copy& copy) { return copy.node < node; });
      return shape_at(node).IsTuple() && next != copies.end() &&
             next->node < node + shape_at(node).node_count();
    };
    const auto add = [&](Opcode opcode, int32_t node,
                         absl::Span<const InstructionId> operands,
                         int32_t element = 0) {
      return rewriter_.Insert(place, opcode, nodes[node], operands, source,
                              element);
    };

    const auto count = static_cast<int32_t>(nodes.size());
    std::vector<InstructionId> parts(count);
    parts[0] = source;
    for (int32_t node = 0; node < count; ++node) {
      if (!is_rebuilt(node)) continue;
      for (int32_t i = 0; i < std::ssize(shape_at(node).elements()); ++i) {
        const int32_t child = node + shape_at(node).ElementNode(i);
        parts[child] = add(Opcode::kGetTupleElement, child, {parts[node]}, i);
      }
    }
    for (const bool is_staging : {true, false}) {
      for (const Copy& copy : copies) {
        if (shape_at(copy.node).IsTuple()) continue;
        if (is_staging && !copy.is_staged) continue;
        parts[copy.node] = add(Opcode::kCopy, copy.node, {parts[copy.node]});
        ++count_;
      }
    }
    for (int32_t node = count; node-- > 0;) {
      if (!is_rebuilt(node)) continue;
      std::vector<InstructionId> elements;
      elements.reserve(shape_at(node).elements().size());
      for (int64_t i = 0; i < std::ssize(shape_at(node).elements()); ++i) {
        elements.push_back(parts[node + shape_at(node).ElementNode(i)]);
      }
      parts[node] = add(Opcode::kTuple, node, elements);
    }
    return parts[0];
  }

  const Module& module_;
  Rewriter& rewriter_;
  int64_t count_ = 0;
};

}  // namespace

int64_t InsertCopies(const Module& module, const Copies& copies,
                     Rewriter& rewriter) {
  return CopyInserter(module, rewriter).Run(copies);
}

}  // namespace xla_lite

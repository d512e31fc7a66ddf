#include "xla_lite/verify/updates.h"

#include <algorithm>
#include "xla_lite/ir/async.h"

namespace xla_lite::verify {
namespace {

bool MayUpdate(const Instruction& user) {
  switch (user.opcode) {
    case Opcode::kAllReduceStart:
    case Opcode::kAsyncDone:
    case Opcode::kAsyncUpdate:
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kFusion:
    case Opcode::kRaggedAllToAll:
    case Opcode::kScatter:
    case Opcode::kSetDimensionSize:
      return true;
    default:
      return user.has_slice_sizes || !user.aliases().empty();
  }
}

}  // namespace

void UpdateFinder::Find(InstructionId id, std::vector<Update>& updates) {
  const Instruction& user = module_[id];
  updates.clear();
  if (!MayUpdate(user)) return;
  const Shape& shape = module_[user.shape];
  const auto add = [&](int32_t node, int64_t operand, int32_t from = 0) {
    for (int32_t i = 0; i < shape.Subshape(node).node_count(); ++i) {
      updates.push_back({node + i, static_cast<int32_t>(operand), from + i});
    }
  };
  const auto add_each = [&](int64_t count) {
    if (count == 1 && shape.HasStructureOf(module_.shape(user.operands[0]))) {
      return add(0, 0);
    }
    for (int64_t i = 0; i < count; ++i) add(shape.ElementNode(i), i);
  };
  switch (user.opcode) {
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kSetDimensionSize:
      add(0, 0);
      break;
    case Opcode::kRaggedAllToAll:
      add(0, 1);
      break;
    case Opcode::kScatter:
      add_each((std::ssize(user.operands) - 1) / 2);
      break;
    case Opcode::kAllReduceStart:
      add_each(std::ssize(user.operands));
      break;
    case Opcode::kCollectivePermute:
      if (user.has_slice_sizes) add(0, 1);
      break;
    case Opcode::kCollectivePermuteStart:
      if (user.has_slice_sizes) add(shape.ElementNode(1), 1);
      break;
    case Opcode::kFusion:
      AddFused(user, updates);
      break;
    default:
      break;
  }
  for (const Alias& alias : AliasesAt(module_, id)) {
    const Shape& operand = module_.shape(user.operands[alias.input]);
    add(shape.NodeAt(alias.output_index).value_or(0), alias.input,
        operand.NodeAt(alias.input_index).value_or(0));
  }
  std::sort(updates.begin(), updates.end());
}

void UpdateFinder::AddFused(const Instruction& fusion,
                            std::vector<Update>& updates) {
  const InstructionId root = module_[fusion.callees[0]].root;
  for (int32_t node = 0; node < module_[fusion.shape].node_count(); ++node) {
    if (module_.shape({root, node}).IsTuple()) continue;
    std::optional<Position> updated = UpdatedBy(SourceOf({root, node}));
    // XLA looks through one nested fusion, no more.
    if (updated && module_[updated->instruction].opcode == Opcode::kFusion) {
      updated = UpdatedBy(*updated);
    }
    if (updated && module_[updated->instruction].opcode == Opcode::kParameter) {
      updates.push_back(
          {node, module_[updated->instruction].number, updated->node});
    }
  }
}

Position UpdateFinder::SourceOf(Position position) const {
  while (true) {
    const Instruction& user = module_[position.instruction];
    if (user.opcode == Opcode::kTuple && position.node > 0) {
      const Shape& tuple = module_[user.shape];
      const int64_t element = tuple.ElementHolding(position.node);
      position = {user.operands[element],
                  position.node - tuple.ElementNode(element)};
    } else if (user.opcode == Opcode::kGetTupleElement) {
      const Shape& tuple = module_.shape(user.operands[0]);
      position = {user.operands[0],
                  position.node + tuple.ElementNode(user.number)};
    } else if (user.opcode == Opcode::kBitcast ||
               (user.opcode == Opcode::kReshape && backend_ == Backend::kGpu &&
                position.node == 0 && user.operands.size() == 1)) {
      position.instruction = user.operands[0];
    } else {
      return position;
    }
  }
}

std::optional<Position> UpdateFinder::UpdatedBy(Position position) {
  const Instruction& user = module_[position.instruction];
  if (!MayUpdate(user)) return std::nullopt;
  const auto [entry, is_new] = fused_updates_.try_emplace(position.instruction);
  std::vector<Update>& updates = entry->second;
  if (is_new) Find(position.instruction, updates);
  const auto update =
      std::lower_bound(updates.begin(), updates.end(), Update{position.node});
  if (update == updates.end() || update->result_node != position.node) {
    return std::nullopt;
  }
  return SourceOf({user.operands[update->operand], update->operand_node});
}

}  // namespace xla_lite::verify

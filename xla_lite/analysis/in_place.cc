#include "xla_lite/analysis/in_place.h"

#include <algorithm>
#include <map>
#include <optional>
#include "xla_lite/ir/async.h"

namespace xla_lite {
namespace {

bool MayUpdate(const Instruction& instruction) {
  return instruction.info().updates != Updates::kNothing ||
         instruction.opcode == Opcode::kFusion ||
         IsAsyncStep(instruction.opcode) || !instruction.aliases().empty();
}

// Follows a position inside a fusion back to the instruction that computes it.
Position Source(const Module& module, Position at, Backend backend) {
  while (true) {
    at = module.BehindTuples(at);
    const Instruction& instruction = module[at.instruction];
    const bool is_view =
        instruction.opcode == Opcode::kBitcast ||
        (instruction.opcode == Opcode::kReshape && backend == Backend::kGpu &&
         instruction.operands.size() == 1 && at.node == 0);
    if (!is_view) return at;
    at.instruction = instruction.operands[0];
  }
}

// The updates of fused instructions, by result node. Each is found once, since
// many outputs and many enclosing fusions may lead to it.
using KnownUpdates = std::map<InstructionId, std::vector<InPlaceUpdate>>;

void FindUpdates(const Module& module, InstructionId id, Backend backend,
                 KnownUpdates& known, std::vector<InPlaceUpdate>& updates);

// The update that writes the result at `at`.
std::optional<InPlaceUpdate> UpdateOf(const Module& module, Position at,
                                      Backend backend, KnownUpdates& known) {
  if (!MayUpdate(module[at.instruction])) return std::nullopt;
  const auto by_result = [](const InPlaceUpdate& a, const InPlaceUpdate& b) {
    return a.result_node < b.result_node;
  };
  const auto [entry, is_new] = known.try_emplace(at.instruction);
  std::vector<InPlaceUpdate>& updates = entry->second;
  if (is_new) {
    FindUpdates(module, at.instruction, backend, known, updates);
    std::stable_sort(updates.begin(), updates.end(), by_result);
  }
  const auto update = std::lower_bound(updates.begin(), updates.end(),
                                       InPlaceUpdate{at.node}, by_result);
  if (update == updates.end() || update->result_node != at.node) {
    return std::nullopt;
  }
  return *update;
}

// A fusion has no attribute for this: an output is in place if it is an update
// of a fused parameter.
void FindFusedUpdates(const Module& module, const Instruction& fusion,
                      Backend backend, KnownUpdates& known,
                      std::vector<InPlaceUpdate>& updates) {
  const InstructionId root = module[fusion.callees[0]].root;
  const auto nodes = module.nodes(fusion.shape);
  for (int32_t node = 0; node < std::ssize(nodes); ++node) {
    if (nodes.size() > 1 && module[nodes[node]].IsTuple()) continue;
    const auto source_of = [&](Position at, const InPlaceUpdate& update) {
      return Source(module,
                    {module[at.instruction].operands[update.operand],
                     update.operand_node},
                    backend);
    };
    const Position output = Source(module, {root, node}, backend);
    const auto update = UpdateOf(module, output, backend, known);
    if (!update) continue;
    Position source = source_of(output, *update);
    if (module[source.instruction].opcode == Opcode::kFusion) {
      const auto nested = UpdateOf(module, source, backend, known);
      if (nested) source = source_of(source, *nested);
    }
    const Instruction& parameter = module[source.instruction];
    if (parameter.opcode == Opcode::kParameter) {
      updates.push_back({node,
                         parameter.number,
                         source.node,
                         {output.instruction, update->operand}});
    }
  }
}

void FindUpdates(const Module& module, InstructionId id, Backend backend,
                 KnownUpdates& known, std::vector<InPlaceUpdate>& updates) {
  const Instruction& instruction = module[id];
  if (!MayUpdate(instruction)) return;
  const Shape& shape = module[instruction.shape];
  const auto add = [&](int32_t result_node, int64_t operand,
                       int32_t operand_node = 0) {
    const int32_t count = shape.Subshape(result_node).node_count();
    for (int32_t i = 0; i < count; ++i) {
      updates.push_back(
          {result_node + i, static_cast<int32_t>(operand), operand_node + i});
    }
  };
  const auto add_first = [&](int64_t count) {
    if (count == 1 &&
        shape.HasStructureOf(module.shape(instruction.operands[0]))) {
      return add(0, 0);
    }
    for (int64_t i = 0; i < count; ++i) add(shape.ElementNode(i), i);
  };
  const int64_t operand_count = std::ssize(instruction.operands);
  switch (instruction.info().updates) {
    case Updates::kNothing:
      break;
    case Updates::kFirst:
      add(0, 0);
      break;
    case Updates::kSecond:
      add(0, 1);
      break;
    case Updates::kSecondIfSliced:
      if (!instruction.has_slice_sizes) break;
      add(instruction.info().Is(kStartsAsync) ? shape.ElementNode(1) : 0, 1);
      break;
    case Updates::kScattered:
      add_first((operand_count - 1) / 2);
      break;
    case Updates::kEach:
      add_first(operand_count);
      break;
  }
  for (const Alias& alias : AliasesAt(module, id)) {
    const Shape& operand = module.shape(instruction.operands[alias.input]);
    add(shape.NodeAt(alias.output_index).value_or(0), alias.input,
        operand.NodeAt(alias.input_index).value_or(0));
  }
  if (instruction.opcode == Opcode::kFusion) {
    FindFusedUpdates(module, instruction, backend, known, updates);
  }
}

}  // namespace

void FindInPlaceUpdates(const Module& module, InstructionId id, Backend backend,
                        std::vector<InPlaceUpdate>& updates) {
  KnownUpdates known;
  FindUpdates(module, id, backend, known, updates);
}

}  // namespace xla_lite

#include "xla_lite/passes/schedule/graph_builder.h"

#include <algorithm>
#include <utility>
#include "xla_lite/analysis/uses.h"
#include "xla_lite/ir/async.h"

namespace xla_lite {

GraphBuilder::GraphBuilder(const Analysis& analysis, const Target& target,
                           const Buffers& buffers, const Weights& weights)
    : analysis_(analysis),
      module_(*analysis.module),
      buffers_(buffers),
      weights_(weights),
      rules_(module_, target),
      node_at_(analysis.timeline.end()),
      item_of_(analysis.dataflow.values.size()),
      latest_in_(buffers.size()) {}

MemoryGraph GraphBuilder::Build(absl::Span<const InstructionId> sequence,
                                absl::Span<const Precedence> constraints,
                                const IdVector<ComputationId, Need>& needs) {
  const ComputationId computation = module_[sequence[0]].parent;
  graph_ = {};
  graph_.steps.resize(sequence.size());
  AddEdges(sequence, constraints);
  AddArrivals(computation);
  for (Node node : graph_.steps.ids()) {
    const InstructionId id = sequence[node.value()];
    int64_t held_bytes = AddReads(node, id);
    held_bytes += AddResults(node, id);
    if (IsControlFlow(module_[id].opcode)) {
      AddCallees(node, id, held_bytes, needs);
    } else if (graph_.steps[node].produced > 0) {
      AddOverwrites(node, id);
    }
  }
  Pin(module_[computation].root);
  IndexUses();
  for (ValueId value : seen_) {
    item_of_[value] = latest_in_[analysis_.aliasing.buffer_of[value]] = {};
  }
  seen_.clear();
  states_.clear();
  uses_.clear();
  return std::move(graph_);
}

void GraphBuilder::AddEdges(absl::Span<const InstructionId> sequence,
                            absl::Span<const Precedence> constraints) {
  const auto node_of = [&](InstructionId id) -> Node& {
    return node_at_[analysis_.timeline.slots[id]];
  };
  std::vector<std::pair<Node, Node>> edges;
  edges.reserve(2 * sequence.size() + constraints.size());
  for (Node node : graph_.steps.ids()) {
    const InstructionId id = sequence[node.value()];
    node_of(id) = node;
    for (const auto earlier :
         {module_[id].operands, module_[id].control_predecessors()}) {
      for (InstructionId before : earlier) {
        edges.emplace_back(node_of(before), node);
      }
    }
  }
  for (const auto& [before, after] : constraints) {
    // The given order is safe, so a constraint that it breaks is not needed.
    if (node_of(before) < node_of(after)) {
      edges.emplace_back(node_of(before), node_of(after));
    }
  }
  graph_.predecessors = {sequence.size(), [&](const auto& add) {
                           for (auto [from, to] : edges) add(to, from);
                         }};
  graph_.successors = {sequence.size(), [&](const auto& add) {
                         for (auto [from, to] : edges) add(from, to);
                       }};
}

void GraphBuilder::AddArrivals(ComputationId computation) {
  const InstructionId caller = analysis_.calls[computation].caller;
  // A call and a loop's body may use up what they are given.
  const bool caller_keeps_them = caller.valid() &&
                                 module_[caller].opcode != Opcode::kCall &&
                                 (module_[caller].opcode != Opcode::kWhile ||
                                  module_[caller].callees[0] != computation);
  for (InstructionId parameter : module_[computation].parameters) {
    for (ValueId value : analysis_.dataflow.ValuesOf(parameter)) {
      const BufferId buffer = analysis_.aliasing.buffer_of[value];
      if (weights_[buffer] == 0 || item_of_[value].valid()) continue;
      if (!latest_in_[buffer].valid()) AddItem(value, {});
      item_of_[value] = latest_in_[buffer];
      seen_.push_back(value);
    }
    if (caller_keeps_them) Pin(parameter);
  }
  if (caller.valid() && module_[caller].opcode == Opcode::kConditional) {
    AddOtherOperands(caller);
  }
}

// A branch holds the other branches' operands too. It can write only over those
// that a result aliases, so the rest make one item.
void GraphBuilder::AddOtherOperands(InstructionId conditional) {
  const Dataflow& dataflow = analysis_.dataflow;
  const auto& buffer_of = analysis_.aliasing.buffer_of;
  const auto [entry, is_new] = operands_of_.try_emplace(conditional);
  Operands& held = entry->second;
  if (is_new) {
    for (InstructionId operand : module_[conditional].operands) {
      for (ValueId value : dataflow.ValuesOf(operand)) {
        const BufferId buffer = buffer_of[value];
        if (weights_[buffer] > 0 && held.buffers.insert(buffer).second) {
          held.bytes += weights_[buffer];
        }
      }
    }
  }
  for (ValueId value : dataflow.ValuesOf(conditional)) {
    const BufferId buffer = buffer_of[value];
    if (latest_in_[buffer].valid() || !held.buffers.contains(buffer)) continue;
    const ItemId item = AddItem(value, {});
    states_[item].is_pinned = true;
    seen_.push_back(value);
  }
  graph_.items.Add({held.bytes - graph_.arriving, {}});
  states_.Add({.is_pinned = true});
  graph_.arriving = held.bytes;
}

// Returns the bytes of the items read.
int64_t GraphBuilder::AddReads(Node node, InstructionId id) {
  int64_t bytes = 0;
  ForEachValueRead(analysis_, id, [&](ValueId value) {
    const ItemId item = item_of_[value];
    if (!item.valid() || states_[item].last_reader == node) return;
    // A callee may be handed an overwritten value that it never reads.
    if (latest_in_[analysis_.aliasing.buffer_of[value]] != item) return;
    states_[item].last_reader = node;
    bytes += graph_.items[item].size;
    AddUse(node, item);
  });
  return bytes;
}

// Returns the bytes of the items that it writes, but neither reads nor makes.
int64_t GraphBuilder::AddResults(Node node, InstructionId id) {
  const auto results = analysis_.dataflow.ValuesOf(id);
  // Whoever takes an array from this node outlasts it as a user.
  const bool is_passed_on =
      results.size() == 1 && !graph_.successors[node].empty();
  int64_t bytes = 0;
  for (ValueId value : results) {
    const BufferId buffer = analysis_.aliasing.buffer_of[value];
    if (item_of_[value].valid()) {
      // A mere hold on an overwritten value costs nothing.
      if (!is_passed_on && analysis_.aliasing.values_of[buffer].size() == 1) {
        AddUse(node, item_of_[value]);
      }
      continue;
    }
    if (weights_[buffer] == 0) continue;
    ItemId item = latest_in_[buffer];
    const bool is_update = item.valid() && (states_[item].last_reader == node ||
                                            states_[item].is_pinned);
    if (!is_update) {
      item = AddItem(value, node);
    } else if (states_[item].last_reader != node) {
      bytes += graph_.items[item].size;
    }
    states_[item].last_writer = node;
    item_of_[value] = item;
    seen_.push_back(value);
  }
  return bytes;
}

void GraphBuilder::AddOverwrites(Node node, InstructionId id) {
  if (!rules_.MayOverwriteAnything(module_[id])) return;
  const Dataflow& dataflow = analysis_.dataflow;
  const auto results = dataflow.ValuesOf(id);
  const auto operands = module_[id].operands;
  const auto size_of = [&](ValueId value) {
    return buffers_[analysis_.aliasing.buffer_of[value]].size;
  };
  for (int operand = 0; operand < std::ssize(operands); ++operand) {
    const ValueId value = dataflow.ValueAt({operands[operand], 0});
    const ItemId from = item_of_[value];
    if (!from.valid() || states_[from].last_writer == node ||
        states_[from].last_user != node) {
      continue;
    }
    for (int32_t result : rules_.Candidates(id, operand)) {
      const ItemId to = item_of_[results[result]];
      if (!to.valid() || graph_.items[to].producer != node ||
          size_of(value) != size_of(results[result]) ||
          !IsPossible(rules_.Judge({id, result}, operand))) {
        continue;
      }
      uses_[states_[from].last_use].use.may_overwrite = true;
      if (!std::exchange(states_[to].overwrites, true)) {
        graph_.steps[node].overwritable += graph_.items[to].size;
      }
    }
  }
}

void GraphBuilder::AddCallees(Node node, InstructionId caller,
                              int64_t held_bytes,
                              const IdVector<ComputationId, Need>& needs) {
  MemoryGraph::Step& step = graph_.steps[node];
  const auto transient = [&](int64_t Need::* measure) {
    // Except around a call, operands and results are all live at some moment.
    int64_t most = module_[caller].opcode == Opcode::kCall
                       ? -held_bytes - step.produced
                       : 0;
    for (ComputationId callee : CalleesRunBy(module_, caller)) {
      most =
          std::max(most, needs[callee].*measure - held_bytes - step.produced);
    }
    return most;
  };
  step.transient = transient(&Need::peak);
  step.least_transient = transient(&Need::floor);
}

ItemId GraphBuilder::AddItem(ValueId value, Node producer) {
  const BufferId buffer = analysis_.aliasing.buffer_of[value];
  const int64_t size = weights_[buffer];
  (producer.valid() ? graph_.steps[producer].produced : graph_.arriving) +=
      size;
  states_.Add({});
  return latest_in_[buffer] = graph_.items.Add({size, producer});
}

void GraphBuilder::AddUse(Node node, ItemId item) {
  ItemState& state = states_[item];
  if (std::exchange(state.last_user, node) == node) return;
  state.last_use = static_cast<int32_t>(uses_.size());
  uses_.push_back({node, {graph_.items[item].size, item}});
}

void GraphBuilder::Pin(InstructionId holder) {
  for (ValueId value : analysis_.dataflow.ValuesOf(holder)) {
    if (item_of_[value].valid()) states_[item_of_[value]].is_pinned = true;
  }
}

void GraphBuilder::IndexUses() {
  for (ItemId item : states_.ids()) {
    if (states_[item].is_pinned || states_[item].last_user.valid()) continue;
    // What nothing reads is gone as soon as it is there.
    if (graph_.items[item].producer.valid()) {
      AddUse(graph_.items[item].producer, item);
    } else {
      graph_.arriving -= std::exchange(graph_.items[item].size, 0);
    }
  }
  // The readers of earlier versions must precede the last writer anyway.
  std::erase_if(uses_, [&](const NodeUse& entry) {
    const ItemState& state = states_[entry.use.item];
    return state.is_pinned || entry.node < state.last_writer;
  });
  graph_.uses = {graph_.steps.size(), [&](const auto& add) {
                   for (const auto& [node, use] : uses_) add(node, use);
                 }};
  graph_.users = {graph_.items.size(), [&](const auto& add) {
                    for (const auto& [node, use] : uses_) add(use.item, node);
                  }};
}

}  // namespace xla_lite

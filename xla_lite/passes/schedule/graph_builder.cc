#include <algorithm>
#include <utility>

#include "xla_lite/analysis/uses.h"
#include "xla_lite/assign/overwrite_rules.h"
#include "xla_lite/ir/async.h"
#include "xla_lite/passes/schedule/constraints.h"
#include "xla_lite/passes/schedule/memory_graph.h"
#include "xla_lite/target/memory_space.h"

namespace xla_lite {
namespace {

// The bytes that each buffer counts for; 0 leaves it out.
using Weights = IdVector<BufferId, int64_t>;

Weights Weigh(const Buffers& buffers, Backend backend, Weighting weighting) {
  Weights weights(buffers.size());
  int64_t largest_output = 0;
  for (BufferId id : buffers.ids()) {
    const Buffer& buffer = buffers[id];
    if (!buffer.is_reusable() || !IsDeviceMemory(backend, buffer.color))
      continue;
    weights[id] = buffer.size;
    if (!buffer.is_output || buffer.size == 0) continue;
    largest_output = std::max(largest_output, buffer.size);
    if (weighting == Weighting::kSmallOutputs)
      weights[id] = buffer.size / 16 + 1;
  }
  if (weighting == Weighting::kLargeOnly) {
    std::ranges::replace_if(
        weights, [&](int64_t size) { return size <= largest_output; }, 0);
  }
  return weights;
}

// Models the computations of one analysed module, one after another.
class GraphBuilder {
 public:
  GraphBuilder(const Analysis& analysis, const Target& target,
               const Buffers& buffers, const Weights& weights)
      : analysis_(analysis),
        buffers_(buffers),
        weights_(weights),
        rules_(module_, target) {}

  // `sequence` is the analysed order, and `edges` join its nodes.
  MemoryGraph Build(absl::Span<const InstructionId> sequence,
                    absl::Span<const std::pair<Node, Node>> edges) {
    graph_.computation = module_[sequence[0]].parent;
    graph_.steps.resize(sequence.size());
    graph_.items.reserve(sequence.size());
    states_.reserve(sequence.size());
    uses_.reserve(edges.size());
    graph_.predecessors = {sequence.size(), [&](const auto& add) {
                             for (auto [from, to] : edges) add(to, from);
                           }};
    graph_.successors = {sequence.size(), [&](const auto& add) {
                           for (auto [from, to] : edges) add(from, to);
                         }};
    const Computation& computation = module_[graph_.computation];
    for (InstructionId id : computation.parameters) AddResults({}, id);
    for (Node node : graph_.steps.ids()) AddNode(node, sequence[node.value()]);
    for (ValueId value : dataflow_.ValuesOf(computation.root)) {
      if (item_of_[value].valid()) states_[item_of_[value]].is_live_out = true;
    }
    IndexUses();
    for (InstructionId id : sequence) {
      for (ValueId value : dataflow_.ValuesOf(id)) {
        item_of_[value] = latest_in_[buffer_of_[value]] = {};
      }
    }
    states_.clear();
    uses_.clear();
    return std::exchange(graph_, {});
  }

 private:
  struct ItemState {
    Node last_writer;
    Node last_user;
    int32_t last_use = 0;  // Into uses_.
    bool is_live_out = false;
    bool overwrites = false;  // Whether it may be written over an operand.
  };

  struct Read {
    Node node;
    ItemId item;
    bool may_overwrite = false;
  };

  void AddNode(Node node, InstructionId id) {
    int64_t read_bytes = 0;
    ForEachValueRead(analysis_, id, [&](ValueId value) {
      const ItemId item = item_of_[value];
      // A callee may be handed an overwritten value that it never reads.
      if (!item.valid() || latest_in_[buffer_of_[value]] != item) return;
      if (AddUse(node, item)) read_bytes += graph_.items[item].size;
    });
    AddResults(node, id);
    const int64_t produced = graph_.steps[node].produced;
    if (IsControlFlow(module_[id].opcode)) {
      graph_.calls.push_back({node, CalleesRunBy(module_, id),
                              read_bytes + produced,
                              module_[id].opcode == Opcode::kCall});
    } else if (produced > 0 && rules_.MayOverwriteAnything(module_[id])) {
      AddOverwrites(node, id);
    }
  }

  // A new value is a new item, unless the node reads its buffer and so updates
  // that in place. With an invalid node, the values are live-in.
  void AddResults(Node node, InstructionId id) {
    for (ValueId value : dataflow_.ValuesOf(id)) {
      const int64_t size = weights_[buffer_of_[value]];
      if (size == 0 || item_of_[value].valid()) continue;
      ItemId& item = latest_in_[buffer_of_[value]];
      if (!item.valid() || states_[item].last_user != node) {
        (node.valid() ? graph_.steps[node].produced : graph_.live_in) += size;
        states_.Add({});
        item = graph_.items.Add({size, node});
      }
      states_[item].last_writer = node;
      item_of_[value] = item;
    }
  }

  void AddOverwrites(Node node, InstructionId id) {
    const auto results = dataflow_.ValuesOf(id);
    const auto operands = module_[id].operands;
    for (int operand = 0; operand < std::ssize(operands); ++operand) {
      const ValueId value = dataflow_.ValueAt({operands[operand], 0});
      const ItemId from = item_of_[value];
      if (!from.valid() || states_[from].last_writer == node ||
          states_[from].last_user != node) {
        continue;
      }
      const int64_t size = buffers_[buffer_of_[value]].size;
      for (int32_t result : rules_.Candidates(id, operand)) {
        const ItemId to = item_of_[results[result]];
        if (!to.valid() || graph_.items[to].producer != node ||
            buffers_[buffer_of_[results[result]]].size != size ||
            !IsPossible(rules_.Judge({id, result}, operand))) {
          continue;
        }
        uses_[states_[from].last_use].may_overwrite = true;
        if (!std::exchange(states_[to].overwrites, true)) {
          graph_.steps[node].overwritable += graph_.items[to].size;
        }
      }
    }
  }

  // Returns false if the node already uses the item.
  bool AddUse(Node node, ItemId item) {
    if (std::exchange(states_[item].last_user, node) == node) return false;
    states_[item].last_use = static_cast<int32_t>(uses_.size());
    uses_.push_back({node, item});
    return true;
  }

  void IndexUses() {
    for (ItemId item : states_.ids()) {
      if (states_[item].is_live_out || states_[item].last_user.valid())
        continue;
      // An item that nothing reads dies where it is made.
      if (graph_.items[item].producer.valid()) {
        AddUse(graph_.items[item].producer, item);
      } else {
        graph_.live_in -= std::exchange(graph_.items[item].size, 0);
      }
    }
    // The readers of earlier versions must precede the last writer anyway.
    std::erase_if(uses_, [&](const Read& use) {
      const ItemState& state = states_[use.item];
      return state.is_live_out || use.node < state.last_writer;
    });
    graph_.uses = {graph_.steps.size(), [&](const auto& add) {
                     for (const auto [node, item, may_overwrite] : uses_)
                       add(node,
                           {graph_.items[item].size, item, may_overwrite});
                   }};
    graph_.users = {graph_.items.size(), [&](const auto& add) {
                      for (const Read& use : uses_) add(use.item, use.node);
                    }};
  }

  const Analysis& analysis_;
  const Module& module_ = *analysis_.module;
  const Dataflow& dataflow_ = analysis_.dataflow;
  const IdVector<ValueId, BufferId>& buffer_of_ = analysis_.aliasing.buffer_of;
  const Buffers& buffers_;
  const Weights& weights_;
  OverwriteRules rules_;
  // The rest concern the computation being built.
  MemoryGraph graph_;
  IdVector<ValueId, ItemId> item_of_{dataflow_.values.size()};
  IdVector<BufferId, ItemId> latest_in_{buffers_.size()};
  IdVector<ItemId, ItemState> states_;
  std::vector<Read> uses_;
};

}  // namespace

MemoryModel BuildMemoryModel(const Analysis& analysis, const Target& target,
                             const Buffers& buffers, const Schedule& schedule,
                             Weighting weighting, bool keeps_launches) {
  const Module& module = *analysis.module;
  Constraints constraints = FindConstraints(analysis, schedule, keeps_launches);
  MemoryModel model{.schedule = schedule,
                    .entry = module.entry,
                    .nodes = analysis.timeline.end(),
                    .orders_effects = constraints.orders_effects,
                    .has_async_windows = constraints.has_async_windows};
  IdVector<InstructionId, Node> node_of(module.instructions().size());
  for (const auto& sequence : schedule) {
    for (size_t i = 0; i < sequence.size(); ++i) node_of[sequence[i]] = Node(i);
  }
  const Groups<ComputationId, std::pair<Node, Node>> edges(
      schedule.size(), [&](const auto& add) {
        for (const auto& [before, after] : constraints.edges) {
          // The given order is safe, so an edge that it breaks is not needed.
          if (node_of[before] >= node_of[after]) continue;
          add(module[after].parent, {node_of[before], node_of[after]});
        }
      });
  constraints = {};
  const Weights weights = Weigh(buffers, target.backend, weighting);
  for (BufferId id : buffers.ids()) {
    if (buffers[id].is_output) model.output_bytes += weights[id];
  }
  GraphBuilder builder(analysis, target, buffers, weights);
  for (ComputationId id : schedule.ids()) {
    if (analysis.calls[id].context != Context::kSequential) continue;
    model.graphs.push_back(builder.Build(schedule[id], edges[id]));
  }
  return model;
}

}  // namespace xla_lite

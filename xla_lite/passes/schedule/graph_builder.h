#ifndef XLA_LITE_PASSES_SCHEDULE_GRAPH_BUILDER_H_
#define XLA_LITE_PASSES_SCHEDULE_GRAPH_BUILDER_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/assign/buffers.h"
#include "xla_lite/assign/overwrite_rules.h"
#include "xla_lite/passes/schedule/constraints.h"
#include "xla_lite/passes/schedule/memory_graph.h"

namespace xla_lite {

// What a computation needs, the values passed to it included.
struct Need {
  int64_t peak = 0;   // In the order chosen for it.
  int64_t floor = 0;  // In any order.
};

// What each buffer counts for; 0 leaves it out.
using Weights = IdVector<BufferId, int64_t>;

// Models the computations of one analysed module, one after another.
class GraphBuilder {
 public:
  GraphBuilder(const Analysis& analysis, const Target& target,
               const Buffers& buffers, const Weights& weights);

  // `sequence` is the analysed order, and `needs` holds those of its callees.
  MemoryGraph Build(absl::Span<const InstructionId> sequence,
                    absl::Span<const Precedence> constraints,
                    const IdVector<ComputationId, Need>& needs);

 private:
  struct ItemState {
    Node last_writer;
    Node last_user;
    Node last_reader;
    int32_t last_use = 0;  // Into uses_.
    bool is_pinned = false;
    bool overwrites = false;  // Whether it may be written over an operand.
  };
  struct Operands {
    absl::flat_hash_set<BufferId> buffers;
    int64_t bytes = 0;
  };
  struct NodeUse {
    Node node;
    MemoryGraph::Use use;
  };

  void AddEdges(absl::Span<const InstructionId> sequence,
                absl::Span<const Precedence> constraints);
  void AddArrivals(ComputationId computation);
  void AddOtherOperands(InstructionId conditional);
  int64_t AddReads(Node node, InstructionId id);
  int64_t AddResults(Node node, InstructionId id);
  void AddOverwrites(Node node, InstructionId id);
  void AddCallees(Node node, InstructionId caller, int64_t held_bytes,
                  const IdVector<ComputationId, Need>& needs);
  ItemId AddItem(ValueId value, Node producer);
  void AddUse(Node node, ItemId item);
  void Pin(InstructionId holder);
  void IndexUses();

  const Analysis& analysis_;
  const Module& module_;
  const Buffers& buffers_;
  const Weights& weights_;
  OverwriteRules rules_;
  absl::flat_hash_map<InstructionId, Operands> operands_of_;  // Conditionals.

  // All of these concern the computation being built.
  MemoryGraph graph_;
  std::vector<Node> node_at_;  // By slot.
  IdVector<ValueId, ItemId> item_of_;
  IdVector<BufferId, ItemId> latest_in_;
  std::vector<ValueId> seen_;
  IdVector<ItemId, ItemState> states_;
  std::vector<NodeUse> uses_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_GRAPH_BUILDER_H_

// Each computation, reduced to what its order does to device memory.
//
// While a node runs, the load is
//   what is resident + produced + transient - what it overwrites,
// and afterwards each item whose last user it was is gone. Outputs and donated
// parameters count like any other item, so the module's temp is its peak less
// their bytes. The model never counts more than the assigner would.
#ifndef XLA_LITE_PASSES_SCHEDULE_MEMORY_GRAPH_H_
#define XLA_LITE_PASSES_SCHEDULE_MEMORY_GRAPH_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "xla_lite/assign/buffers.h"
#include "xla_lite/base/groups.h"

namespace xla_lite {

// Nodes are numbered in the given order, which is a topological one.
using Node = DenseId<struct NodeTag>;
using ItemId = DenseId<struct ItemTag>;
using Order = std::vector<Node>;

struct MemoryGraph {
  struct Step {
    int64_t produced = 0;
    // What its callees add to its operands and results: in the orders chosen
    // for them, and at the least in any order.
    int64_t transient = 0;
    int64_t least_transient = 0;
    // The bytes of its results that may be written over operands.
    int64_t overwritable = 0;
  };

  // A value together with its in-place updates.
  struct Item {
    int64_t size = 0;
    Node producer;  // Invalid if it is live-in.
  };

  struct Use {
    int64_t size = 0;
    ItemId item;
    bool may_overwrite = false;
  };

  struct Call {
    // The node's transient bytes, if each computation needs `bytes`.
    int64_t Transient(const IdVector<ComputationId, int64_t>& bytes) const {
      int64_t most = may_free_operands ? 0 : own_bytes;
      for (ComputationId callee : callees) most = std::max(most, bytes[callee]);
      return most - own_bytes;
    }

    Node node;
    absl::Span<const ComputationId> callees;
    int64_t own_bytes =
        0;  // Its operands and results, which callees count too.
    bool may_free_operands = false;  // Before it makes its results.
  };

  int32_t size() const { return static_cast<int32_t>(steps.size()); }
  int64_t BytesUsedBy(Node node) const {
    int64_t bytes = 0;
    for (const Use& use : uses[node]) bytes += use.size;
    return bytes;
  }

  ComputationId computation;
  IdVector<Node, Step> steps;
  IdVector<ItemId, Item> items;
  std::vector<Call> calls;
  int64_t live_in = 0;  // The bytes resident before the first node.
  Groups<Node, Node> predecessors;
  Groups<Node, Node> successors;
  // An item that outlives the computation has no users.
  Groups<Node, Use> uses;
  Groups<ItemId, Node> users;
};

struct MemoryModel {
  Schedule schedule;  // The given order.
  // Of the sequential computations, callees before their callers.
  std::vector<MemoryGraph> graphs = {};
  ComputationId entry;
  int32_t nodes = 0;  // In all graphs together.
  int64_t output_bytes = 0;
  bool orders_effects = false;
  bool has_async_windows = false;
};

// What the model counts. An idle output saves temp only if some buffer fits in
// it, and a count of bytes cannot tell whether one does.
enum class Weighting : uint8_t {
  kAllBytes,      // Assumes that every idle byte is usable.
  kSmallOutputs,  // Counts outputs at a sixteenth. Its floor is not a bound.
  kLargeOnly,     // Counts only the buffers that fit in no output.
};

// `schedule` is the analysed order, which must be safe. The graphs' edges are
// those of FindConstraints().
MemoryModel BuildMemoryModel(const Analysis& analysis, const Target& target,
                             const Buffers& buffers, const Schedule& schedule,
                             Weighting weighting, bool keeps_launches);

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_MEMORY_GRAPH_H_

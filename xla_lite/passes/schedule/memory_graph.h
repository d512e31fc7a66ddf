// One computation, reduced to what its order does to memory.
//
// While a node runs, the load is
//   what is resident + produced + transient - what it overwrites,
// and afterwards each item whose last user it was is gone. Outputs and donated
// parameters count like any other item, so the module's temp is its peak less
// their bytes. The model never counts more than the assigner would.
#ifndef XLA_LITE_PASSES_SCHEDULE_MEMORY_GRAPH_H_
#define XLA_LITE_PASSES_SCHEDULE_MEMORY_GRAPH_H_

#include <cstdint>
#include <vector>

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
    Node producer;  // Invalid if it arrives with the parameters.
  };

  struct Use {
    int64_t size = 0;
    ItemId item;
    bool may_overwrite = false;
  };

  int32_t size() const { return static_cast<int32_t>(steps.size()); }

  IdVector<Node, Step> steps;
  IdVector<ItemId, Item> items;
  int64_t arriving = 0;  // Resident before the first node.
  Groups<Node, Node> predecessors;
  Groups<Node, Node> successors;
  // An item that outlives the computation has no users.
  Groups<Node, Use> uses;
  Groups<ItemId, Node> users;
};

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_MEMORY_GRAPH_H_

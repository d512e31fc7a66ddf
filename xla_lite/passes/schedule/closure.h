#ifndef XLA_LITE_PASSES_SCHEDULE_CLOSURE_H_
#define XLA_LITE_PASSES_SCHEDULE_CLOSURE_H_

#include <cstdint>
#include <stop_token>
#include <vector>

#include "xla_lite/base/groups.h"

namespace xla_lite {

// The minimum-weight closure problem: choose vertices so that each has all that
// it requires, at the least total cost. Solved as a maximum flow, in which each
// negative cost is a gain that flows along requirements to pay positive ones.
class ClosureSolver {
 public:
  using Vertex = DenseId<struct VertexTag>;

  size_t size() const { return costs_.size(); }
  Vertex AddVertex() { return costs_.Add(0); }
  int64_t& CostOf(Vertex vertex) { return costs_[vertex]; }
  void Require(Vertex vertex, Vertex required) {
    requirements_.push_back({vertex, required});
  }

  // The least cost, or a lower bound on it if `steps` run out first.
  int64_t Solve(int64_t& steps, const std::stop_token& stop);
  bool is_exact() const { return is_exact_; }

  // After an exact Solve(): a cheapest choice, with as many of the vertices
  // set in `chosen` as possible and few others.
  void Choose(IdVector<Vertex, bool>& chosen);

 private:
  static constexpr int32_t kUnreached = -1;
  struct Requirement {
    Vertex from;
    Vertex to;
    int64_t flow = 0;
  };
  // Flow may follow a requirement without limit, and may be taken back.
  struct Arc {
    Vertex other;
    int32_t requirement = 0;
    bool is_forward = false;
  };

  bool Label();
  void Push(Vertex vertex);

  IdVector<Vertex, int64_t> costs_;  // What is left to pay, or to pass on.
  std::vector<Requirement> requirements_;
  Groups<Vertex, Arc> arcs_;
  IdVector<Vertex, int32_t> distances_;  // To the nearest unpaid cost.
  std::vector<Vertex> by_distance_;
  bool is_exact_ = false;
};

}  // namespace xla_lite

#endif  // XLA_LITE_PASSES_SCHEDULE_CLOSURE_H_

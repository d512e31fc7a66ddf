#ifndef XLA_LITE_TARGET_FUSION_SHARING_H_
#define XLA_LITE_TARGET_FUSION_SHARING_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "xla_lite/ir/backend.h"
#include "xla_lite/ir/module.h"
#include "xla_lite/target/sharing.h"

namespace xla_lite {

// Decides which outputs of a fusion may be written over which operands, given
// that their elements line up. It keeps the summary of the last body, so ask
// about one fusion at a time.
class FusionSharing {
 public:
  using Nodes = absl::InlinedVector<int32_t, 4>;

  FusionSharing(const Module& module, Backend backend)
      : module_(module), backend_(backend) {}

  // kShared, or the reason against it.
  Sharing Judge(const Instruction& fusion, int32_t result_node, int operand);

  // The first few result nodes that are computed from an operand.
  Nodes OutputsOf(const Instruction& fusion, int operand);

 private:
  enum Hazard : uint8_t {
    kOutOfStep = 1,  // Some element i feeds an element other than i.
    kEmitterDependent = 2,
    kSeveralOutputs = 4,
    // These matter only with several outputs.
    kMayRunApart = 8,  // One of them may be written in an order of its own.
    kPlainOutput = 16,
    kTransposedOutput = 32,
    kConcatenated = 64,
  };

  // Where a fused instruction's elements go.
  struct Reach {
    static Reach Output(int32_t node, uint8_t hazards = 0) {
      return {1, node, hazards};
    }
    void Add(Reach other, uint8_t more_hazards = 0);
    bool Has(uint8_t all) const { return (hazards & all) == all; }

    // A bit for each of 64 result nodes, from the first that it reaches.
    uint64_t outputs = 0;
    int32_t first_output = 0;
    uint8_t hazards = 0;
  };

  const Reach& ReachOf(const Instruction& fusion, int operand);
  Reach& ReachOf(InstructionId fused) { return reach_[fused.value() - first_]; }
  void Summarize(const Instruction& fusion);
  void AddOutputs(const Instruction& fusion);
  bool KeepsStep(const Instruction& fused, int operand, Reach onward) const;
  void AddReduce(InstructionId reduce, bool is_main);
  bool TryUndoConcatenation(InstructionId slice);

  const Module& module_;
  const Backend backend_;
  ComputationId summarized_;
  int32_t first_ = 0;  // The id of the body's first instruction.
  std::vector<Reach> reach_;
  // Where each operand of a concatenate starts.
  absl::flat_hash_map<InstructionId, std::vector<int64_t>> offsets_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_TARGET_FUSION_SHARING_H_

#include "xla_lite/target/gpu_emitter.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"

namespace xla_lite {
namespace {

// NVIDIA's. AMD's 64 admits fewer reductions, and none that 32 does not.
constexpr int64_t kWarpSize = 32;
// XLA tiles every transpose that swaps two dimensions of this length.
constexpr int64_t kMinTiledLength = 16;

// Whether an emitter looks through it for the instruction that decides the
// loop.
bool IsEpilogue(const Instruction& fused) {
  return fused.info().Is(kElementwise) || fused.opcode == Opcode::kBitcast ||
         fused.opcode == Opcode::kReshape;
}

bool Transposes(const Module& module, const Instruction& fused) {
  return fused.opcode == Opcode::kTranspose ||
         (fused.opcode == Opcode::kCopy &&
          module[fused.shape].layout().minor_to_major !=
              module.shape(fused.operands[0]).layout().minor_to_major);
}

bool IsTiled(const Module& module, InstructionId id) {
  const absl::StatusOr<Attributes> attributes = module.AttributesOf(id);
  const Shape& to = module.shape(id);
  if (module[id].opcode != Opcode::kTranspose ||
      module[id].operands.size() != 1 || to.rank() < 2 || !attributes.ok()) {
    return false;
  }
  const Shape& from = module.shape(module[id].operands[0]);
  if (from.rank() != to.rank() ||
      std::ssize(attributes->dimensions) != to.rank()) {
    return false;
  }
  const int64_t read = from.layout().minor_to_major[0];
  const int64_t written = to.layout().minor_to_major[0];
  return attributes->dimensions[written] != read &&
         std::min(from.dimensions()[read], to.dimensions()[written]) >=
             kMinTiledLength;
}

// Whether XLA would spread the reduce over a warp, rather than give each result
// to one thread.
bool IsWarpReduction(const Module& module, InstructionId id) {
  const absl::StatusOr<Attributes> attributes = module.AttributesOf(id);
  if (!attributes.ok()) return false;
  const Shape& input = module.shape(module[id].operands[0]);
  // Lengths of the alternating runs of reduced and kept dimensions, minor
  // first.
  std::vector<int64_t> runs;
  bool reduces_rows = true;
  bool is_reduced = false;
  for (int64_t dimension : input.layout().minor_to_major) {
    if (input.dimensions()[dimension] == 1) continue;
    const bool was_reduced = std::exchange(
        is_reduced, absl::c_linear_search(attributes->dimensions, dimension));
    if (runs.empty()) reduces_rows = is_reduced;
    if (runs.empty() || is_reduced != was_reduced) runs.push_back(1);
    runs.back() *= input.dimensions()[dimension];
  }
  if (runs.empty() || runs.size() > 3 || input.element_count() == 0) {
    return false;
  }
  if (reduces_rows) return runs[0] >= kWarpSize || kWarpSize % runs[0] == 0;
  if (runs.size() == 1) return false;
  const int64_t width = runs[0];
  const int64_t warps = width < 3           ? 8
                        : width < 8         ? 4
                        : width < kWarpSize ? 2
                                            : 1;
  return runs[1] >= warps * kWarpSize;
}

}  // namespace

std::vector<LoopOrder> FindLoopOrders(const Module& module,
                                      const Instruction& fusion) {
  const auto members = module[fusion.callees[0]].instructions;
  const int32_t first = members.front().value();
  std::vector<LoopOrder> orders(members.back().value() - first + 1);
  std::vector<InstructionId> transposes;
  bool is_certain = fusion.fusion_kind != FusionKind::kCustom;
  for (InstructionId id : members) {
    const Instruction& fused = module[id];
    const bool follows = absl::c_any_of(fused.operands, [&](InstructionId of) {
      return orders[of.value() - first] != LoopOrder::kPlain;
    });
    if (Transposes(module, fused)) transposes.push_back(id);
    if (Transposes(module, fused) || (follows && IsEpilogue(fused))) {
      orders[id.value() - first] = LoopOrder::kMaybeTransposed;
    } else if (fused.opcode == Opcode::kReduce ||
               (follows && fused.opcode != Opcode::kTuple)) {
      is_certain = false;
    }
  }
  if (is_certain && transposes.size() == 1 && IsTiled(module, transposes[0])) {
    absl::c_replace(orders, LoopOrder::kMaybeTransposed,
                    LoopOrder::kTransposed);
  }
  return orders;
}

InstructionId FindMainReduction(const Module& module,
                                const Instruction& fusion) {
  if (fusion.fusion_kind == FusionKind::kCustom) return {};
  const auto outputs = module[module[fusion.callees[0]].root].operands;
  int64_t longest = 0;
  for (InstructionId id : outputs) {
    longest = std::max(longest, module.shape(id).element_count());
  }
  for (InstructionId id : outputs) {
    if (module.shape(id).element_count() == longest) continue;
    while (module[id].operands.size() == 1 &&
           (IsEpilogue(module[id]) ||
            module[id].opcode == Opcode::kGetTupleElement)) {
      id = module[id].operands[0];
    }
    // No other emitter can write outputs of different lengths.
    if (module[id].opcode == Opcode::kReduce && !module[id].operands.empty() &&
        module.shape(module[id].operands[0]).element_count() == longest) {
      return IsWarpReduction(module, id) ? id : InstructionId();
    }
  }
  return {};
}

}  // namespace xla_lite

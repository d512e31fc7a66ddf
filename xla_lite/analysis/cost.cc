#include "xla_lite/analysis/cost.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "xla_lite/analysis/flops.h"
#include "xla_lite/ir/backend_config.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {
namespace {

double ArrayBytes(const Module& module, InstructionId id) {
  double bytes = 0;
  for (ShapeId node : module.nodes(module[id].shape)) {
    if (module[node].IsArray())
      bytes += static_cast<double>(module[node].byte_size());
  }
  return bytes;
}

bool ReadsOnlyItsResult(Opcode opcode) {
  return opcode == Opcode::kSlice || opcode == Opcode::kDynamicSlice ||
         opcode == Opcode::kGather;
}

// The operand whose bytes are all that an update in place writes.
std::optional<InstructionId> UpdateOf(const Instruction& instruction) {
  if (instruction.opcode == Opcode::kDynamicUpdateSlice &&
      instruction.operands.size() > 1) {
    return instruction.operands[1];
  }
  if (instruction.opcode == Opcode::kScatter &&
      instruction.operands.size() == 3) {
    return instruction.operands[2];
  }
  return std::nullopt;
}

bool MovesNothing(const Instruction& instruction) {
  const Flow flow = instruction.info().flow;
  return flow == Flow::kForward || flow == Flow::kTuple ||
         flow == Flow::kTupleElement || flow == Flow::kParameter ||
         instruction.opcode == Opcode::kConstant ||
         instruction.info().Is(kEndsAsync);
}

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  flops += other.flops;
  bytes += other.bytes;
  seconds += other.seconds;
  has_unknown_trips |= other.has_unknown_trips;
  return *this;
}

CostModel::CostModel(const Module& module, Speeds speeds)
    : module_(module), speeds_(speeds), known_(module.computations().size()) {}

// Recurses over calls only, whose depth is limited.
const Cost& CostModel::Of(ComputationId id) {
  if (known_[id]) return *known_[id];
  Cost sum;
  for (InstructionId member : module_[id].instructions) sum += Of(member);
  return known_[id].emplace(sum);
}

Cost CostModel::Of(InstructionId id) {
  if (IsControlFlow(module_[id].opcode)) return OfControlFlow(id);
  if (MovesNothing(module_[id])) return {};
  const double flops = FlopsOf(id);
  const double bytes = BytesOf(id);
  return {flops, bytes,
          std::max(flops / speeds_.flops_per_second,
                   bytes / speeds_.bytes_per_second)};
}

Cost CostModel::OfControlFlow(InstructionId id) {
  Cost cost;
  for (ComputationId callee : module_[id].callees) {
    if (module_[id].opcode != Opcode::kConditional) {
      cost += Of(callee);
    } else if (Of(callee).seconds > cost.seconds) {
      cost = Of(callee);
    }
  }
  if (module_[id].opcode != Opcode::kWhile) return cost;
  const std::optional<int64_t> trips = TripCountOf(module_, id);
  const auto times = static_cast<double>(trips.value_or(1));
  // Nested loops must not reach infinity.
  const auto scaled = [&](double amount) {
    return std::min(amount * times, 1e100);
  };
  return {scaled(cost.flops), scaled(cost.bytes), scaled(cost.seconds),
          cost.has_unknown_trips || !trips};
}

double CostModel::FlopsOf(InstructionId id) {
  return module_[id].opcode == Opcode::kFusion
             ? Of(module_[id].callees[0]).flops
             : FlopsOfProduct(module_, id);
}

double CostModel::BytesOf(InstructionId id) const {
  const Instruction& instruction = module_[id];
  if (instruction.opcode == Opcode::kFusion) return BytesOfFusion(instruction);
  if (const auto update = UpdateOf(instruction))
    return 2 * ArrayBytes(module_, *update);
  double bytes = ArrayBytes(module_, id);
  if (ReadsOnlyItsResult(instruction.opcode)) return 2 * bytes;
  // The tuple of a start holds its operands already.
  if (instruction.info().Is(kStartsAsync) && module_.shape(id).IsTuple())
    return bytes;
  for (InstructionId operand : instruction.operands)
    bytes += ArrayBytes(module_, operand);
  return bytes;
}

// Only parameters and outputs touch memory, and of a parameter that is sliced
// or updated in place, only that part.
double CostModel::BytesOfFusion(const Instruction& fusion) const {
  const Computation& body = module_[fusion.callees[0]];
  absl::flat_hash_map<InstructionId, double> read;
  double bytes = ArrayBytes(module_, body.root);
  for (auto id = body.instructions.rbegin(); id != body.instructions.rend();
       ++id) {
    const Instruction& fused = module_[*id];
    const double size = ArrayBytes(module_, *id);
    const double needed = *id == body.root ? size : std::min(read[*id], size);
    const std::optional<InstructionId> update = UpdateOf(fused);
    if (fused.opcode == Opcode::kParameter) bytes += needed;
    if (update && size <= bytes) bytes -= size - ArrayBytes(module_, *update);
    for (size_t i = 0; i < fused.operands.size(); ++i) {
      double part = ArrayBytes(module_, fused.operands[i]);
      if (fused.opcode == Opcode::kBitcast) part = needed;
      if (i == 0 && ReadsOnlyItsResult(fused.opcode)) part = size;
      if (i == 0 && update) part = 0;
      read[fused.operands[i]] += part;
    }
  }
  return bytes;
}

std::optional<int64_t> TripCountOf(const Module& module, InstructionId loop) {
  const auto trips = NumberInConfig(module.origin(loop).backend_config, "n");
  if (!trips || !(*trips >= 0 && *trips < static_cast<double>(kMaxBytes)))
    return std::nullopt;
  return static_cast<int64_t>(*trips);
}

}  // namespace xla_lite

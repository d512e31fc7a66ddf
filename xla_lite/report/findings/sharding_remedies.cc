// What a module that is split over devices holds on each without need.
#include <algorithm>
#include <map>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/report/findings/remedy.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

std::string NameOf(const BufferGraph& graph, BufferId argument) {
  return graph.table.Describe(graph.First(argument)).site.op_name;
}

// Over how many devices an argument has the same bytes; 1 if unknown.
int64_t CopiesOf(const BufferGraph& graph, BufferId argument) {
  const int64_t devices = graph.module.devices;
  const InstructionId id = graph.analysis[graph.First(argument)].instruction();
  return devices / graph.module.ShardsOf(id).value_or(devices);
}

// Whether each reader goes over it element by element, as an optimizer does
// over its state. Each device can then work on its shard alone.
bool IsOnlyUpdated(const BufferGraph& graph, BufferId argument) {
  bool is_used = false;
  graph.ForEachReader(argument, [&](InstructionId reader) {
    is_used |= graph.roles.PhaseOf(reader) == Phase::kForward ||
               graph.roles.PhaseOf(reader) == Phase::kRecomputed;
  });
  return graph.roles.has_gradient() && !is_used;
}

// Weights are gathered as they are used. Without checkpoints or a scan, all of
// them then stay for the backward pass, and sharding gains nothing.
bool FreesGatheredWeights(const BufferGraph& graph) {
  return !graph.roles.has_gradient() ||
         absl::c_any_of(graph.analysis.timeline.instructions, [&](auto id) {
           return graph.roles.PhaseOf(id) == Phase::kRecomputed;
         });
}

std::optional<Remedy> ShardArguments(const BufferGraph& graph,
                                     const std::vector<BufferId>& replicated) {
  const bool frees_weights = FreesGatheredWeights(graph);
  std::vector<BufferId> chosen;
  std::vector<BufferId> weights;
  for (BufferId buffer : replicated) {
    if (graph.SizeOf(buffer) < graph.plan.device_bytes() / 10'000) continue;
    if (IsOnlyUpdated(graph, buffer)) {
      chosen.push_back(buffer);
    } else if (frees_weights) {
      weights.push_back(buffer);
    }
  }
  // One weight at a time is whole again, as a rule in 16 bits.
  const BufferId whole =
      weights.empty() ? BufferId() : graph.LargestOf(weights);
  if (weights.size() > 1)
    chosen.insert(chosen.end(), weights.begin(), weights.end());
  if (chosen.empty()) return std::nullopt;

  Remedy remedy = RemedyFor(graph, FindingKind::kSharding, chosen, 1);
  std::map<std::string, int64_t> by_argument;
  std::map<int64_t, double> share_by_elements;
  for (auto& [buffer, share] : remedy.shrinks) {
    by_argument[ArgumentOf(NameOf(graph, buffer))] += graph.SizeOf(buffer);
    share = 1.0 / static_cast<double>(CopiesOf(graph, buffer));
    share_by_elements[graph.ShapeOf(buffer).element_count()] = share;
    if (buffer == whole) share = std::min(share + 0.5, 1.0);
  }
  // Their new values, and what the update computes on the way, shrink too.
  for (BufferId buffer : graph.arrays()) {
    const auto entry =
        share_by_elements.find(graph.ShapeOf(buffer).element_count());
    if (entry != share_by_elements.end() && graph.roles.has_gradient() &&
        (graph.IsTemp(buffer) || graph.KindOf(buffer) == ArrayKind::kOutput) &&
        graph.roles.PhaseOf(buffer) == Phase::kOutside) {
      remedy.shrinks.push_back({buffer, entry->second});
    }
  }
  std::vector<std::string> names;
  for (const auto& [name, bytes] : by_argument) {
    if (bytes >= graph.SizeOf(chosen) / 20) names.push_back(name);
  }
  const BufferId largest = graph.LargestOf(chosen);
  remedy.finding.message = absl::StrCat(
      FormatBytes(graph.SizeOf(chosen)), " of arguments",
      names.empty() ? "" : " in ", Enumerate(names), " are the same on ",
      CopiesOf(graph, largest) == graph.module.devices
          ? "all "
          : absl::StrCat(CopiesOf(graph, largest), " of the "),
      graph.module.devices, " devices; the largest is ", NameOf(graph, largest),
      ".");
  remedy.finding.advice =
      "Split each along its longest axis, with a NamedSharding in both "
      "in_shardings and out_shardings.";
  return remedy;
}

// Every device computes the whole batch if no data is split among them.
std::optional<Remedy> ShardBatch(const BufferGraph& graph,
                                 const std::vector<BufferId>& replicated) {
  // By custom, data follows the weights among the arguments.
  constexpr int64_t kMaxDataArguments = 4;
  const int64_t devices = graph.module.devices;
  absl::flat_hash_set<int64_t> weight_elements;
  for (InstructionId id : graph.module[graph.module.entry].parameters) {
    weight_elements.insert(graph.module.shape(id).element_count());
  }
  std::optional<Remedy> best;
  int64_t most = 0;
  absl::flat_hash_set<std::pair<int64_t, int64_t>> tried;
  for (BufferId data : replicated) {
    const Dimensions& sizes = graph.ShapeOf(data).dimensions();
    const Allocation& allocation =
        graph.plan
            .allocations()[graph.plan.slice(graph.First(data)).allocation];
    const bool is_last =
        allocation.parameter_number + kMaxDataArguments >=
        std::ssize(graph.module[graph.module.entry].parameters);
    if (sizes.empty() || sizes[0] % devices != 0 || allocation.is_output ||
        CopiesOf(graph, data) < devices || !is_last) {
      continue;
    }
    const int64_t flat = sizes.size() > 1 ? sizes[0] * sizes[1] : sizes[0];
    if (!tried.insert({sizes[0], flat}).second) continue;
    std::vector<BufferId> batched;
    for (BufferId buffer : graph.arrays()) {
      const Shape& shape = graph.ShapeOf(buffer);
      const int axis = graph.roles.StackIn(buffer) ? 1 : 0;
      if (graph.IsTemp(buffer) && shape.rank() > axis + 1 &&
          (shape.dimensions()[axis] == sizes[0] ||
           shape.dimensions()[axis] == flat) &&
          !weight_elements.contains(shape.element_count()) &&
          !graph.roles.GatherBehind(buffer)) {
        batched.push_back(buffer);
      }
    }
    const int64_t bytes = PeakOf(graph, batched);
    if (bytes <= most) continue;
    most = bytes;
    best = RemedyFor(graph, FindingKind::kSharding, batched,
                     1.0 / static_cast<double>(devices));
    best->finding.message = absl::StrCat(
        "The argument ", NameOf(graph, data), " is not split, so each of the ",
        devices, " devices holds ", FormatBytes(bytes),
        " for the whole batch of ", sizes[0], ": ",
        DescribeArrays(graph, batched), ".");
    best->finding.advice =
        "Split its first axis in in_shardings, and hold the activations to "
        "that "
        "with lax.with_sharding_constraint.";
  }
  return best;
}

// The share of a buffer that one step of a loop slices out, if that is all that
// loops do with it.
std::optional<double> ShareOfOneStep(const BufferGraph& graph,
                                     BufferId buffer) {
  const Module& module = graph.module;
  std::optional<double> share;
  const auto consider = [&](Producer at) {
    if (module[at.id].opcode != Opcode::kDynamicSlice ||
        module[at.id].operands.empty())
      return;
    const Producer source =
        BehindMoves(graph.analysis, OperandOf(graph.analysis, at, 0));
    if (graph.roles.GatherBehind(graph.BufferOf(source.value))) {
      share = static_cast<double>(module.shape(at.id).element_count()) /
              static_cast<double>(graph.ShapeOf(buffer).element_count());
    }
  };
  graph.ForEachReader(buffer, [&](InstructionId reader) {
    if (module[reader].parent == module.entry) return;
    const ValueId result = graph.analysis.dataflow.ValueAt({reader, 0});
    if (graph.analysis[result].instruction() != reader) return;
    consider({reader, result});
    if (module[reader].opcode != Opcode::kFusion) return;
    for (InstructionId id : module[module[reader].callees[0]].instructions) {
      consider({id, result});
    }
  });
  return share;
}

// A scan over layers needs one layer at a time. If that is the axis that is
// split, XLA gathers all layers to slice one out.
std::optional<Remedy> ShardAnotherAxis(const BufferGraph& graph) {
  std::map<InstructionId, double> shares;  // By all-gather.
  std::vector<std::pair<BufferId, Producer>> gathered;
  for (BufferId buffer : graph.arrays()) {
    const auto gather = graph.roles.GatherBehind(buffer);
    if (!gather || !graph.IsTemp(buffer) || graph.roles.StackIn(buffer))
      continue;
    gathered.emplace_back(buffer, *gather);
    const std::optional<double> share = ShareOfOneStep(graph, buffer);
    if (share && *share < 1) shares[gather->id] = *share;
  }
  std::vector<BufferId> buffers;
  double share = 0;
  Producer largest;
  for (const auto& [buffer, gather] : gathered) {
    if (!shares.contains(gather.id)) continue;
    if (buffers.empty() ||
        graph.SizeOf(buffer) > graph.SizeOf(graph.BufferOf(largest.value))) {
      largest = gather;
      share = shares[gather.id];
    }
    buffers.push_back(buffer);
  }
  if (buffers.empty()) return std::nullopt;
  Remedy remedy = RemedyFor(graph, FindingKind::kSharding, buffers, share);
  const auto operands = graph.module[largest.id].operands;
  const ShapeIndex index = graph.analysis[largest.value].index();
  const int64_t operand =
      operands.size() > 1 && !index.empty() ? index.back() : 0;
  std::string name = remedy.finding.site.op_name;
  if (operand < std::ssize(operands)) {
    const BufferId source = graph.BufferOf(
        BehindMovesAndLoops(graph.analysis,
                            OperandOf(graph.analysis, largest, operand))
            .value);
    if (graph.KindOf(source) == ArrayKind::kParameter)
      name = NameOf(graph, source);
  }
  remedy.finding.message = absl::StrCat(
      "A loop gathers ", FormatBytes(PeakOf(graph, buffers)), " from all ",
      graph.module.devices,
      " devices to use one slice at each step; the largest is ", name, ".");
  remedy.finding.advice =
      "They are split along the axis that is scanned over. Leave that axis "
      "whole, with None in its PartitionSpec, and split another.";
  return remedy;
}

}  // namespace

Remedies ShardBetter(const BufferGraph& graph) {
  if (graph.module.devices < 2 || graph.plan.prepared().is_unoptimized)
    return {};
  std::vector<BufferId> replicated;
  for (BufferId buffer : graph.arrays()) {
    if (graph.KindOf(buffer) == ArrayKind::kParameter &&
        graph.analysis.DefinerOf(graph.First(buffer)).opcode ==
            Opcode::kParameter &&
        CopiesOf(graph, buffer) > 1) {
      replicated.push_back(buffer);
    }
  }
  Remedies remedies;
  for (const std::optional<Remedy>& remedy :
       {ShardArguments(graph, replicated), ShardBatch(graph, replicated),
        ShardAnotherAxis(graph)}) {
    if (remedy) remedies.push_back(*remedy);
  }
  return remedies;
}

}  // namespace xla_lite

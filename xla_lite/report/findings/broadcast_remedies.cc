// Large arrays that only repeat a small one.
#include <map>
#include <optional>

#include "absl/strings/match.h"
#include "xla_lite/report/findings/remedy.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// The small array that `producer` only repeats. Under vmap, lax.cond selects
// between two repeats of each operand.
std::optional<Producer> RepeatedBy(const BufferGraph& graph,
                                   Producer producer) {
  const Analysis& analysis = graph.analysis;
  const auto source = [&](Producer user, int64_t operand) {
    return BehindMoves(analysis, OperandOf(analysis, user, operand));
  };
  const auto is = [&](Producer at, Opcode opcode, size_t operands) {
    return graph.module[at.id].opcode == opcode &&
           graph.module[at.id].operands.size() == operands;
  };
  producer = BehindMoves(analysis, producer);
  if (is(producer, Opcode::kSelect, 3) &&
      is(source(producer, 1), Opcode::kBroadcast, 1)) {
    producer = source(producer, 2);
  }
  if (!is(producer, Opcode::kBroadcast, 1)) return std::nullopt;
  return source(producer, 0);
}

// JAX gives the operations that replace a batched cond the cond's own line.
bool IsForCond(const BufferGraph& graph, const Site& site) {
  if (!absl::StrContains(site.op_name, "vmap(")) return false;
  for (InstructionId id : graph.module.instructions().ids()) {
    const Origin origin = graph.module.origin(id);
    if (origin.stack_frame == site.frame + 1 &&
        absl::EndsWith(origin.op_name, "/select_n")) {
      return true;
    }
  }
  return false;
}

}  // namespace

Remedies AvoidBroadcasts(const BufferGraph& graph) {
  constexpr int64_t kMinRepeats = 4;
  struct Alike {
    std::vector<BufferId> buffers;
    ShapeId source;  // Of the largest.
  };
  std::map<std::string, Alike> by_line;
  const int64_t large = LargeSize(graph.plan);
  for (BufferId buffer : graph.arrays()) {
    // One that is updated later is no longer a repeat, and the user cannot
    // reach those of a backward pass.
    if (graph.SizeOf(buffer) < large || !graph.IsTemp(buffer) ||
        graph.ValuesIn(buffer).size() > 1 ||
        graph.roles.PhaseOf(buffer) == Phase::kBackward) {
      continue;
    }
    const ValueId value = graph.First(buffer);
    const auto source = RepeatedBy(graph, ProducerOf(graph.analysis, value));
    // Whoever makes an array of zeros needs all of it.
    if (!source ||
        (graph.module[source->id].opcode == Opcode::kConstant &&
         graph.module.shape(source->id).rank() == 0) ||
        graph.module.shape(source->id).element_count() >
            graph.ShapeOf(buffer).element_count() / kMinRepeats) {
      continue;
    }
    // XLA may also store the broadcast that an operation implies.
    const Site site = SiteOf(graph.analysis, value);
    const std::string operation = OperationOf(site.op_name);
    if (!operation.empty() && operation != "broadcast_in_dim" &&
        operation != "select_n" && operation != "tile" &&
        operation != "reshape")
      continue;
    Alike& alike = by_line[site.source];
    if (alike.buffers.empty() ||
        graph.SizeOf(buffer) > graph.SizeOf(alike.buffers[0])) {
      alike.source = graph.module[source->id].shape;
      alike.buffers.insert(alike.buffers.begin(), buffer);
    } else {
      alike.buffers.push_back(buffer);
    }
  }
  Remedies remedies;
  for (const auto& [line, alike] : by_line) {
    if (PeakOf(graph, alike.buffers) < MinSaving(graph.plan)) continue;
    Remedy& remedy = remedies.emplace_back(
        RemedyFor(graph, FindingKind::kBroadcast, alike.buffers, 0));
    // The gradient of a cond's operand is as large, and is summed at once.
    const bool is_for_cond = IsForCond(graph, remedy.finding.site);
    const int64_t elements = graph.ShapeOf(alike.buffers[0]).element_count();
    for (BufferId buffer : graph.arrays()) {
      if (is_for_cond && graph.IsTemp(buffer) &&
          graph.roles.PhaseOf(buffer) == Phase::kBackward &&
          graph.ShapeOf(buffer).element_count() == elements) {
        remedy.shrinks.push_back({buffer, 0});
      }
    }
    Finding& finding = remedy.finding;
    finding.message = absl::StrCat(FormatBytes(PeakOf(graph, alike.buffers)),
                                   " only repeat a small ",
                                   graph.module[alike.source].Brief(), ": ",
                                   DescribeArrays(graph, alike.buffers), ".");
    finding.advice =
        is_for_cond
            ? "Under vmap, lax.cond and lax.switch copy their operands for "
              "each "
              "element. Compute the branches yourself, and choose with "
              "jnp.where."
            : "Use the small array itself: in jnp.einsum, or with in_axes=None "
              "under vmap, in place of jnp.tile, repeat or broadcast_to.";
  }
  return remedies;
}

}  // namespace xla_lite

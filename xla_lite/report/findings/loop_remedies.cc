// Remedies for what loops stack: for a backward pass, or as their results.
#include <algorithm>
#include <cmath>
#include <map>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "xla_lite/report/findings/remedy.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// The stacks that one loop fills.
struct Loop {
  InstructionId id;
  int64_t steps = 0;
  std::vector<const Stack*> stacks;
  std::vector<BufferId> buffers;
};

// Within each step, a Runge-Kutta solver stacks its stages. No setting drops
// them.
bool IsSolverStages(const BufferGraph& graph, const Stack& stack) {
  constexpr int64_t kMaxStages = 16;
  return stack.steps <= kMaxStages &&
         graph.module[stack.loop].parent != graph.module.entry &&
         IsInPackage(graph.module, SiteOf(graph.module, stack.loop), "diffrax");
}

template <typename Predicate>
std::vector<Loop> LoopsThatStack(const BufferGraph& graph,
                                 const Predicate& is_wanted) {
  std::map<InstructionId, Loop> by_id;
  for (const Stack& stack : graph.roles.stacks()) {
    if (!is_wanted(stack.buffer) || IsSolverStages(graph, stack)) continue;
    Loop& loop = by_id[stack.loop];
    loop.id = stack.loop;
    loop.steps = std::max(loop.steps, stack.steps);
    loop.stacks.push_back(&stack);
    loop.buffers.push_back(stack.buffer);
  }
  std::vector<Loop> loops;
  for (auto& [id, loop] : by_id) {
    if (graph.SizeOf(loop.buffers) >= LargeSize(graph.plan)) {
      loops.push_back(std::move(loop));
    }
  }
  return loops;
}

// The bytes of the loop's carry that the rows are computed from. A checkpoint
// has to keep those for each step.
int64_t CarryBehindRows(const BufferGraph& graph, const Loop& loop) {
  const Analysis& analysis = graph.analysis;
  const Module& module = graph.module;
  const ComputationId body = module[loop.id].callees[0];
  std::vector<Producer> pending;
  absl::flat_hash_set<std::pair<InstructionId, ValueId>> seen;
  const auto visit = [&](Producer producer) {
    if (seen.insert({producer.id, producer.value}).second) {
      pending.push_back(producer);
    }
  };
  for (const Stack* stack : loop.stacks) visit(stack->row);
  std::vector<BufferId> carry;
  while (!pending.empty()) {
    const Producer producer = pending.back();
    pending.pop_back();
    const BufferValue& value = analysis[producer.value];
    if (analysis.timeline.slots[value.instruction()] <
        analysis.timeline.spans[body].begin) {
      continue;
    }
    const BufferId buffer = graph.BufferOf(producer.value);
    if (producer.id == module[body].parameters[0]) {
      if (value.IsArray() && !graph.roles.StackIn(buffer))
        carry.push_back(buffer);
      continue;
    }
    const auto operands = module[producer.id].operands;
    for (int64_t i = 0; i < std::ssize(operands); ++i) {
      if (!analysis.dataflow.HasValues(operands[i])) {
        visit(OperandOf(analysis, producer, i));
        continue;
      }
      for (ValueId read : analysis.dataflow.ValuesOf(operands[i])) {
        visit(ProducerOf(analysis, read));
      }
    }
  }
  return graph.SizeOf(carry);
}

// Whether the backward pass recomputes from the stacks.
bool IsCheckpointed(const BufferGraph& graph, const Loop& loop) {
  const Timeline& timeline = graph.analysis.timeline;
  absl::flat_hash_set<ComputationId> readers;
  for (BufferId buffer : loop.buffers) {
    graph.ForEachReader(buffer, [&](InstructionId reader) {
      if (timeline.slots[reader] > timeline.slots[loop.id]) {
        readers.insert(graph.module[reader].parent);
      }
    });
  }
  for (ComputationId computation : readers) {
    if (computation == graph.module[loop.id].parent) continue;
    const auto [begin, end] = timeline.spans[computation];
    for (Slot slot = begin; slot < end; ++slot) {
      if (absl::StrContains(OpNameOf(graph.module, timeline.instructions[slot]),
                            "/checkpoint/")) {
        return true;
      }
    }
  }
  return false;
}

std::string DescribeLoop(const BufferGraph& graph, const Loop& loop) {
  return absl::StrCat("The loop", AtLine(SiteOf(graph.module, loop.id)),
                      " keeps ", FormatBytes(graph.SizeOf(loop.buffers)),
                      " from ", Count(loop.steps, "step"));
}

Remedy Checkpoint(const BufferGraph& graph, const Loop& loop) {
  const auto whole = static_cast<double>(graph.SizeOf(loop.buffers));
  const auto steps = static_cast<double>(loop.steps);
  const double row = whole / steps;
  const auto carry = static_cast<double>(CarryBehindRows(graph, loop));
  // With a checkpoint every `inner` steps, the backward pass holds one carry
  // for each, and the rows of the steps that it is recomputing.
  const auto kept = [&](int64_t inner) {
    return steps / static_cast<double>(inner) * carry +
           static_cast<double>(inner) * row;
  };
  const int64_t inner = DivisorNear(
      loop.steps,
      std::llround(std::min(std::sqrt(steps * carry / row), steps)));
  const bool nests = NeedsCoarserCheckpoints(whole, kept(1), kept(inner));
  Remedy remedy = RemedyFor(graph, FindingKind::kResiduals, loop.buffers,
                            kept(nests ? inner : 1) / whole);
  const Site site = SiteOf(graph.module, loop.id);
  const bool is_checkpointed = IsCheckpointed(graph, loop);
  Finding& finding = remedy.finding;
  finding.message = absl::StrCat(
      DescribeLoop(graph, loop),
      " for the backward pass: ", DescribeArrays(graph, loop.buffers), ".");
  if (IsInPackage(graph.module, site, "diffrax")) {
    const int64_t checkpoints = std::max<int64_t>(loop.steps / 8, 1);
    remedy.shrinks = RemedyFor(graph, finding.kind, loop.buffers,
                               static_cast<double>(checkpoints) / steps)
                         .shrinks;
    finding.advice = absl::StrCat(
        "Pass adjoint=diffrax.RecursiveCheckpointAdjoint(checkpoints=",
        checkpoints, ") to diffeqsolve.");
  } else if (nests) {
    finding.advice = absl::StrCat(
        is_checkpointed ? "Its body is checkpointed already, so nest"
                        : "That is little more than its carry, so nest",
        " two scans: an outer one of ",
        Count((loop.steps + inner - 1) / inner, "step"),
        " whose body is under jax.checkpoint, and in it one of ", inner, ".",
        is_checkpointed && graph.plan.backend() != Backend::kCpu
            ? " Or offload the carry, with jax.checkpoint_policies."
              "save_and_offload_only_these_names."
            : "");
  } else if (is_checkpointed) {
    finding.advice =
        "Its checkpoint saves more than the carry: put the whole body under "
        "jax.checkpoint, with no policy.";
  } else {
    finding.advice = absl::StrCat("Wrap the function that it scans in ",
                                  CheckpointCall(graph.module, site), ".");
  }
  return remedy;
}

Remedy KeepFewer(const BufferGraph& graph, const Loop& loop) {
  const bool is_returned = !graph.IsTemp(loop.buffers[0]);
  const int64_t stride = DivisorNear(loop.steps, 10);
  Remedy remedy =
      RemedyFor(graph, FindingKind::kStacked, loop.buffers,
                1.0 / static_cast<double>(is_returned ? stride : loop.steps));
  Finding& finding = remedy.finding;
  finding.message =
      absl::StrCat(DescribeLoop(graph, loop),
                   is_returned ? ", and they are returned: " : ": ",
                   DescribeArrays(graph, loop.buffers), ".");
  const bool is_solver =
      IsInPackage(graph.module, SiteOf(graph.module, loop.id), "diffrax");
  if (is_returned) {
    finding.advice = absl::StrCat(
        "If one step in ", stride, " will do, ",
        is_solver ? "give diffrax.SaveAt fewer times."
                  : absl::StrCat("run ", stride,
                                 " steps in each step of the scan, and return "
                                 "only the last."));
  } else {
    finding.advice =
        is_solver
            ? "Reduce each state as it is saved, with diffrax.SaveAt(fn=...)."
            : "Do the slicing or summing that follows the loop inside its "
              "body, and return only that from each step.";
  }
  return remedy;
}

}  // namespace

Remedies CheckpointLoops(const BufferGraph& graph) {
  Remedies remedies;
  // One scan in the source may run several times, as for each layer of an RNN.
  std::map<std::pair<std::string, std::string>, size_t> by_line;
  for (const Loop& loop : LoopsThatStack(graph, [&](BufferId buffer) {
         return graph.IsTemp(buffer) && graph.roles.IsResidual(buffer);
       })) {
    Remedy remedy = Checkpoint(graph, loop);
    const std::string line = SiteOf(graph.module, loop.id).source;
    const auto [entry, is_new] =
        by_line.try_emplace({line, remedy.finding.advice}, remedies.size());
    if (is_new || line.empty()) {
      remedies.push_back(std::move(remedy));
      continue;
    }
    Remedy& first = remedies[entry->second];
    constexpr absl::string_view kAgain = " It runs several times.";
    if (!absl::EndsWith(first.finding.message, kAgain)) {
      absl::StrAppend(&first.finding.message, kAgain);
    }
    absl::c_copy(remedy.shrinks, std::back_inserter(first.shrinks));
    absl::c_move(remedy.finding.arrays,
                 std::back_inserter(first.finding.arrays));
  }
  return remedies;
}

Remedies KeepFewerSteps(const BufferGraph& graph) {
  Remedies remedies;
  for (ArrayKind kind : {ArrayKind::kTemp, ArrayKind::kOutput}) {
    for (const Loop& loop : LoopsThatStack(graph, [&](BufferId buffer) {
           return graph.KindOf(buffer) == kind &&
                  graph.roles.OfTemp(buffer) == ArrayRole::kStacked;
         })) {
      // Rows that owe nothing to the carry, as under lax.map, are not steps in
      // time but parts of one result.
      constexpr int64_t kCounterBytes = 8;
      if (kind == ArrayKind::kTemp ||
          CarryBehindRows(graph, loop) > kCounterBytes) {
        remedies.push_back(KeepFewer(graph, loop));
      }
    }
  }
  return remedies;
}

}  // namespace xla_lite

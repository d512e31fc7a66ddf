#include "xla_lite/report/model/phases.h"

#include <algorithm>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "xla_lite/analysis/uses.h"
#include "xla_lite/report/model/sites.h"

namespace xla_lite {
namespace {

// None if JAX did not name it. Of nested gradients, the outermost counts.
std::optional<Phase> PhaseByName(const Module& module, InstructionId id) {
  const absl::string_view name = OpNameOf(module, id);
  if (!absl::StrContains(name, '/')) return std::nullopt;
  const size_t forward = name.find("jvp(");
  if (name.substr(0, forward).find("transpose(") == absl::string_view::npos) {
    return forward == absl::string_view::npos ? Phase::kOutside
                                              : Phase::kForward;
  }
  return absl::StrContains(name, "rematted_computation") ? Phase::kRecomputed
                                                         : Phase::kBackward;
}

}  // namespace

std::vector<Phase> FindPhases(const Analysis& analysis) {
  const Module& module = *analysis.module;
  const Timeline& timeline = analysis.timeline;
  std::vector<std::optional<Phase>> named;
  named.reserve(timeline.end());
  for (InstructionId id : timeline.instructions) {
    named.push_back(PhaseByName(module, id));
  }
  if (!absl::c_linear_search(named, Phase::kBackward)) return {};

  // Callers come after their callees.
  IdVector<ComputationId, Phase> of_callers(module.computations().size());
  for (Slot slot = timeline.end(); slot-- > 0;) {
    const InstructionId id = timeline.instructions[slot];
    if (!IsControlFlow(module[id].opcode)) continue;
    for (ComputationId callee : module[id].callees) {
      of_callers[callee] = named[slot].value_or(of_callers[module[id].parent]);
    }
  }
  std::vector<Phase> phases(timeline.end());
  for (Slot slot = 0; slot < timeline.end(); ++slot) {
    const InstructionId id = timeline.instructions[slot];
    Phase& phase = phases[slot];
    phase = named[slot].value_or(of_callers[module[id].parent]);
    if (named[slot]) continue;
    ForEachValueRead(analysis, id, [&](ValueId value) {
      const Slot born = timeline.slots[analysis[value].instruction()];
      if (born != kNoSlot) phase = std::max(phase, phases[born]);
    });
  }
  return phases;
}

}  // namespace xla_lite

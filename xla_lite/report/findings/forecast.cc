#include "xla_lite/report/findings/forecast.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"

namespace xla_lite {
namespace {

double PeakAfter(const std::vector<double>& changes) {
  double in_use = 0;
  double peak = 0;
  for (double change : changes) peak = std::max(peak, in_use += change);
  return peak;
}

}  // namespace

Forecast::Forecast(const BufferGraph& graph) : graph_(graph) {
  for (const Allocation& allocation : graph.plan.allocations()) {
    if (!allocation.is_temp() || !graph.plan.IsDevice(allocation.color))
      continue;
    Temp& temp = temps_[allocation.color];
    temp.allocated += allocation.size;
    temp.changes.resize(graph.analysis.timeline.end() + 2);
  }
  for (BufferId buffer : graph.arrays()) {
    const Allocation& allocation = AllocationOf(buffer);
    if (allocation.is_temp()) Add(buffer, 1, temps_[allocation.color].changes);
  }
  for (auto& [color, temp] : temps_) temp.peak = PeakAfter(temp.changes);
}

const Allocation& Forecast::AllocationOf(BufferId buffer) const {
  const Plan& plan = graph_.plan;
  return plan.allocations()[plan.slice(graph_.First(buffer)).allocation];
}

void Forecast::Add(BufferId buffer, double share,
                   std::vector<double>& changes) const {
  const double bytes = share * static_cast<double>(graph_.SizeOf(buffer));
  for (ValueId value : graph_.ValuesIn(buffer)) {
    const auto [begin, end] = graph_.table.profile().HoldOf(value);
    if (begin >= end) continue;
    changes[begin] += bytes;
    changes[end] -= bytes;
  }
}

int64_t Forecast::SavingOf(std::vector<Shrink> shrinks) const {
  absl::c_sort(shrinks, [](const Shrink& a, const Shrink& b) {
    return std::tie(a.buffer, a.share) < std::tie(b.buffer, b.share);
  });
  const auto repeats = std::ranges::unique(shrinks, {}, &Shrink::buffer);
  shrinks.erase(repeats.begin(), repeats.end());

  double saving = 0;
  std::map<Color, std::vector<double>> changed;
  for (const auto [buffer, share] : shrinks) {
    const Allocation& allocation = AllocationOf(buffer);
    if (!graph_.plan.IsDevice(allocation.color)) continue;
    if (allocation.is_temp()) {
      const auto& before = temps_.at(allocation.color).changes;
      Add(buffer, share - 1,
          changed.try_emplace(allocation.color, before).first->second);
    } else if (!graph_.IsTemp(buffer)) {
      saving += (1 - share) * static_cast<double>(graph_.SizeOf(buffer));
    }
  }
  // The gaps between arrays shrink with the arrays.
  for (const auto& [color, changes] : changed) {
    const Temp& temp = temps_.at(color);
    if (temp.peak <= 0) continue;
    saving += static_cast<double>(temp.allocated) *
              (1 - PeakAfter(changes) / temp.peak);
  }
  return static_cast<int64_t>(saving);
}

int64_t PeakOf(const BufferGraph& graph, absl::Span<const BufferId> buffers) {
  std::vector<std::pair<Slot, int64_t>> changes;
  for (BufferId buffer : buffers) {
    for (ValueId value : graph.ValuesIn(buffer)) {
      const auto [begin, end] = graph.table.profile().HoldOf(value);
      if (begin >= end) continue;
      changes.emplace_back(begin, graph.SizeOf(buffer));
      changes.emplace_back(end, -graph.SizeOf(buffer));
    }
  }
  absl::c_sort(changes);
  int64_t in_use = 0;
  int64_t peak = 0;
  for (const auto& [slot, change] : changes) {
    peak = std::max(peak, in_use += change);
  }
  return peak;
}

}  // namespace xla_lite

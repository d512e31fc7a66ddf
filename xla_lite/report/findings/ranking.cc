#include "xla_lite/report/findings/ranking.h"

#include <algorithm>
#include <functional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// Each takes a pass over the module to judge.
constexpr size_t kMaxCandidates = 12;

double BytesFreedBy(const BufferGraph& graph, const Shrink& shrink) {
  return (1 - shrink.share) * static_cast<double>(graph.SizeOf(shrink.buffer));
}

double BytesFreedBy(const BufferGraph& graph, const Remedy& remedy) {
  double bytes = 0;
  for (const Shrink& shrink : remedy.shrinks)
    bytes += BytesFreedBy(graph, shrink);
  return bytes;
}

Finding WithSaving(Finding finding, int64_t saving) {
  finding.is_saving = true;
  finding.bytes = finding.fall = saving;
  return finding;
}

// A finding that is no saving can bring at most its arrays at the peak. Of many
// copies only the largest counts, as most are what another array starts from.
void SetFalls(Report& report) {
  absl::flat_hash_map<absl::string_view, int64_t> at_peak;
  for (const Space& space : report.spaces) {
    if (space.kind != MemoryKind::kDevice) continue;
    for (const Array& array : space.peak)
      at_peak[array.name] = array.slice.size;
  }
  for (Finding& finding : report.findings) {
    if (finding.is_saving || finding.kind == FindingKind::kOrder ||
        finding.kind == FindingKind::kPacking) {
      finding.fall = finding.bytes;
      continue;
    }
    if (finding.kind == FindingKind::kDonation) continue;
    for (const std::string& name : finding.arrays) {
      const auto entry = at_peak.find(name);
      if (entry == at_peak.end()) continue;
      finding.fall = finding.kind == FindingKind::kCopy
                         ? std::max(finding.fall, entry->second)
                         : finding.fall + entry->second;
    }
    finding.fall = std::min(finding.fall, finding.bytes);
  }
}

}  // namespace

Ranking::Ranking(const BufferTable& table) : graph_(table), forecast_(graph_) {
  std::vector<std::pair<double, Remedy>> remedies;
  for (const auto find :
       {ShardBetter, AvoidBroadcasts, CheckpointLoops, CheckpointBlocks,
        KeepFewerSteps, ChunkIntermediates}) {
    for (Remedy& remedy : find(graph_)) {
      const double bytes = BytesFreedBy(graph_, remedy);
      if (bytes >= static_cast<double>(MinSaving(graph_.plan))) {
        remedies.emplace_back(bytes, std::move(remedy));
      }
    }
  }
  std::ranges::stable_sort(remedies, std::greater(),
                           [](const auto& entry) { return entry.first; });
  remedies.resize(std::min(remedies.size(), kMaxCandidates));
  for (auto& [bytes, remedy] : remedies) {
    const int64_t saving = forecast_.SavingOf(remedy.shrinks);
    candidates_.push_back({std::move(remedy), saving});
  }
  std::ranges::stable_sort(candidates_, std::greater(), &Candidate::saving);

  const std::vector<Candidate> all = candidates_;
  std::erase_if(candidates_, [&](const Candidate& chunking) {
    return chunking.remedy.finding.kind == FindingKind::kIntermediate &&
           !chunking.remedy.is_alternative &&
           absl::c_any_of(all, [&](const Candidate& other) {
             return other.remedy.is_root_cause &&
                    other.saving >= chunking.saving - chunking.saving / 3 &&
                    IsCovered(chunking, other);
           });
  });
}

int64_t Ranking::SavingOf(
    const std::vector<const Candidate*>& candidates) const {
  std::vector<Shrink> shrinks;
  for (const Candidate* candidate : candidates) {
    absl::c_copy(candidate->remedy.shrinks, std::back_inserter(shrinks));
  }
  return forecast_.SavingOf(std::move(shrinks));
}

// Whether `by` frees most of the same bytes.
bool Ranking::IsCovered(const Candidate& candidate, const Candidate& by) const {
  absl::flat_hash_set<BufferId> freed;
  for (const Shrink& shrink : by.remedy.shrinks) freed.insert(shrink.buffer);
  double shared = 0;
  for (const Shrink& shrink : candidate.remedy.shrinks) {
    if (freed.contains(shrink.buffer)) shared += BytesFreedBy(graph_, shrink);
  }
  return 2 * shared > BytesFreedBy(graph_, candidate.remedy);
}

void Ranking::Complete(Report& report) const {
  SetFalls(report);
  if (report.is_over_budget()) report.steps = StepsTo(*report.budget, report);
  const int64_t total = graph_.plan.device_bytes();
  std::vector<const Candidate*> shown;
  for (const Candidate& candidate : candidates_) {
    if (candidate.saving < MinSaving(graph_.plan)) break;
    const bool is_covered = absl::c_any_of(shown, [&](const Candidate* better) {
      return !better->remedy.is_alternative && IsCovered(candidate, *better);
    });
    const Remedy& remedy = candidate.remedy;
    if (is_covered && !remedy.is_alternative && !remedy.is_root_cause) continue;
    shown.push_back(&candidate);
    Finding& finding = report.findings.emplace_back(
        WithSaving(remedy.finding, candidate.saving));
    absl::StrAppend(&finding.advice, " That saves about ",
                    FormatBytes(candidate.saving), ", and leaves ",
                    FormatBytes(total - candidate.saving), ".");
  }
  std::ranges::stable_sort(
      report.findings, std::greater(),
      [](const Finding& f) { return std::pair(f.fall, f.bytes); });
}

// Takes the step that saves most each time. A change may save nothing until
// another has removed an equal peak, so a step is also judged by its best pair.
std::vector<BudgetStep> Ranking::StepsTo(int64_t budget,
                                         const Report& report) const {
  const int64_t total = graph_.plan.device_bytes();
  const auto saving_of_kind = [&](FindingKind kind) -> const Finding* {
    const auto found = absl::c_find_if(report.findings, [&](const Finding& f) {
      return f.kind == kind && f.is_saving;
    });
    return found == report.findings.end() ? nullptr : &*found;
  };
  // A better order is known only for the program as it is.
  const Finding* order = saving_of_kind(FindingKind::kOrder);
  if (order != nullptr && total - order->bytes <= budget) {
    return {{*order, total - order->bytes}};
  }
  const Finding* donation = saving_of_kind(FindingKind::kDonation);
  std::vector<BudgetStep> steps;
  std::vector<const Candidate*> taken;
  int64_t now = total;
  int64_t donated = 0;
  while (now > budget) {
    std::vector<const Candidate*> best = taken;
    const int64_t before = total - donated - now;
    int64_t most = 0;
    const auto consider = [&](std::vector<const Candidate*> more) {
      std::vector<const Candidate*> all = taken;
      all.insert(all.end(), more.begin(), more.end());
      const int64_t gain = SavingOf(all) - before;
      if (gain > most) std::tie(most, best) = std::pair(gain, std::move(all));
    };
    for (const Candidate& candidate : candidates_) consider({&candidate});
    const int64_t worthwhile = std::min(now / 50, now - budget);
    for (size_t i = 0; most < worthwhile && i < candidates_.size(); ++i) {
      for (size_t j = 0; j < i; ++j)
        consider({&candidates_[j], &candidates_[i]});
    }
    if (donation != nullptr && (donation->bytes >= most || most < worthwhile)) {
      donated = donation->bytes;
      now -= donated;
      steps.push_back({*std::exchange(donation, nullptr), now});
      continue;
    }
    if (most < std::max<int64_t>(worthwhile, 1)) break;
    while (taken.size() < best.size()) {
      taken.push_back(best[taken.size()]);
      const int64_t after = total - donated - SavingOf(taken);
      steps.push_back(
          {WithSaving(taken.back()->remedy.finding, now - after), after});
      now = after;
    }
  }
  return steps;
}

}  // namespace xla_lite

// Where to checkpoint a forward pass that is not a loop.
#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "xla_lite/report/findings/remedy.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// Code that the forward pass runs many times, as a network does its layers.
struct Repeats {
  std::vector<BufferId> residuals;  // That it makes.
  std::vector<Slot> marks;          // One in each run, at the same operation.
  std::string scopes;  // "Block_0, Block_1 and so on", if the runs have names.
};

// What the repeats of an operation have in common. In a Python loop that is the
// whole call stack. Blocks that are called one by one share only their own
// line, and their scope but for its numbers.
enum class SameBy : uint8_t { kStack, kLine };

std::string OperationKey(const Site& site, const Module& module, SameBy by) {
  std::string key = site.op_name.substr(0, site.op_name.find('['));
  std::erase_if(key, absl::ascii_isdigit);
  absl::StrAppend(&key, site.source);
  if (site.frame < 0) return key;
  const StackFrame& frame = module.stack_frames[site.frame];
  return by == SameBy::kStack
             ? absl::StrCat(key, "#", site.frame)
             : absl::StrCat(key, ":", frame.line, ":", frame.column);
}

// The outermost scopes that tell two runs apart.
std::string NameRuns(const BufferGraph& graph, BufferId first,
                     BufferId second) {
  const auto scopes = [&](BufferId buffer) -> std::vector<std::string> {
    return absl::StrSplit(
        ScopeOf(SiteOf(graph.analysis, graph.First(buffer)).op_name), '/');
  };
  const std::vector<std::string> a = scopes(first);
  const std::vector<std::string> b = scopes(second);
  const auto [of_a, of_b] = std::ranges::mismatch(a, b);
  if (of_a == a.end() || of_b == b.end()) return "";
  return absl::StrCat(*of_a, ", ", *of_b, " and so on");
}

std::optional<Repeats> FindRepeats(const BufferGraph& graph,
                                   const std::vector<BufferId>& residuals,
                                   SameBy by) {
  absl::flat_hash_map<std::string, size_t> index;
  std::vector<std::vector<BufferId>> operations;
  for (BufferId buffer : residuals) {
    const ValueId value = graph.First(buffer);
    const std::string key = absl::StrCat(
        graph.analysis[value].position().node,
        OperationKey(SiteOf(graph.analysis, value), graph.module, by));
    const size_t at = index.try_emplace(key, operations.size()).first->second;
    operations.resize(index.size());
    operations[at].push_back(buffer);
  }
  std::erase_if(operations, [](const auto& runs) { return runs.size() < 2; });
  Repeats repeats;
  for (const auto& runs : operations) {
    repeats.residuals.insert(repeats.residuals.end(), runs.begin(), runs.end());
  }
  const int64_t bytes = graph.SizeOf(repeats.residuals);
  if (bytes == 0 || 2 * bytes < graph.SizeOf(residuals)) return std::nullopt;
  // XLA fuses some runs of an operation away, so the upper quartile counts.
  std::ranges::stable_sort(operations, {}, &std::vector<BufferId>::size);
  int64_t passed = 0;
  const auto& typical = *absl::c_find_if(operations, [&](const auto& runs) {
    return (passed += graph.SizeOf(runs)) >= bytes - bytes / 4;
  });
  for (BufferId buffer : typical)
    repeats.marks.push_back(graph.BirthOf(buffer));
  repeats.scopes = NameRuns(graph, typical[0], typical[1]);

  // XLA fuses the first and the last run in ways of their own.
  for (BufferId buffer : residuals) {
    const Slot born = graph.BirthOf(buffer);
    if (born > repeats.marks.front() && born < repeats.marks.back()) {
      repeats.residuals.push_back(buffer);
    }
  }
  absl::c_sort(repeats.residuals);
  repeats.residuals.erase(std::ranges::unique(repeats.residuals).begin(),
                          repeats.residuals.end());
  return repeats;
}

// Marks the middles of a few stretches that make equal shares of the bytes.
Repeats SplitEvenly(const BufferGraph& graph,
                    const std::vector<BufferId>& residuals) {
  constexpr int64_t kStretches = 4;
  const int64_t half = graph.SizeOf(residuals) / (2 * kStretches);
  Repeats repeats{.residuals = residuals};
  int64_t passed = 0;
  for (BufferId buffer : residuals) {
    passed += graph.SizeOf(buffer);
    if (passed >= (2 * std::ssize(repeats.marks) + 1) * half &&
        std::ssize(repeats.marks) < kStretches) {
      repeats.marks.push_back(graph.BirthOf(buffer));
    }
  }
  return repeats;
}

// "in f", for the user's innermost function that makes nearly all `residuals`.
std::string FunctionBehind(const BufferGraph& graph,
                           const std::vector<BufferId>& residuals) {
  constexpr int kMaxFrames = 256;
  const Module& module = graph.module;
  std::map<int32_t, int64_t> bytes_by_frame;
  for (BufferId buffer : residuals) {
    const Site site = SiteOf(graph.analysis, graph.First(buffer));
    const bool is_own = absl::StrContains(site.op_name, "jvp(");
    if (site.frame >= 0 && is_own)
      bytes_by_frame[site.frame + 1] += graph.SizeOf(buffer);
  }
  struct Share {
    int64_t bytes = 0;
    int32_t last_frame = 0;
  };
  absl::flat_hash_map<std::pair<absl::string_view, absl::string_view>, Share>
      functions;
  const auto walk = [&](int32_t innermost, const auto& visit) {
    int32_t id = innermost;
    for (int depth = 0; id > 0 && depth < kMaxFrames; ++depth) {
      const StackFrame& frame = module.stack_frames[id - 1];
      if (!absl::StrContains(frame.file, "-packages/")) {
        visit(frame, functions[{frame.file, frame.function}]);
      }
      id = frame.parent;
    }
  };
  int64_t all = 0;
  std::pair<int64_t, int32_t> heaviest;
  for (const auto& [innermost, bytes] : bytes_by_frame) {
    all += bytes;
    heaviest = std::max(heaviest, {bytes, innermost});
    walk(innermost, [&, innermost, bytes](const StackFrame&, Share& share) {
      if (std::exchange(share.last_frame, innermost) != innermost) {
        share.bytes += bytes;
      }
    });
  }
  std::string name;
  walk(heaviest.second, [&](const StackFrame& frame, const Share& share) {
    if (name.empty() && share.bytes >= all - all / 10) {
      name = "in " + absl::StrReplaceAll(frame.function, {{".<locals>", ""}});
    }
  });
  return name;
}

// The forward pass, cut once between each two marks, where least is passed on.
class Cuts {
 public:
  Cuts(const BufferGraph& graph, Phase phase, const Repeats& repeats)
      : graph_(graph), residuals_(repeats.residuals) {
    const Slot first = repeats.marks.front();
    const Slot last = repeats.marks.back();
    std::vector<int64_t> passed_on(last - first + 2);
    const ComputationId computation =
        graph.analysis.DefinerOf(graph.First(residuals_[0])).parent;
    const auto earliest =
        absl::c_partition_point(graph.arrays(), [&](BufferId id) {
          return graph.BirthOf(id) <
                 graph.analysis.timeline.spans[computation].begin;
        });
    for (BufferId buffer : absl::MakeSpan(graph.arrays())
                               .subspan(earliest - graph.arrays().begin())) {
      const Slot born = graph.BirthOf(buffer);
      if (born > last) break;
      if (!graph.IsTemp(buffer) || graph.roles.PhaseOf(buffer) != phase ||
          graph.roles.GatherBehind(buffer)) {
        continue;
      }
      Slot read = born;
      graph.ForEachReader(buffer, [&](InstructionId reader) {
        const Slot slot = graph.analysis.timeline.slots[reader];
        if (graph.roles.PhaseOf(reader) == phase && slot <= last) {
          read = std::max(read, slot);
        }
      });
      if (read <= std::max(born, first)) continue;
      crossings_.push_back({buffer, born, read});
      passed_on[std::max(born, first) - first] += graph.SizeOf(buffer);
      passed_on[read - first] -= graph.SizeOf(buffer);
    }
    absl::c_partial_sum(passed_on, passed_on.begin());
    for (size_t i = 1; i < repeats.marks.size(); ++i) {
      const auto begin = passed_on.begin() + (repeats.marks[i - 1] - first);
      const auto end = passed_on.begin() + (repeats.marks[i] - first);
      if (begin == end) continue;
      cuts_.push_back(first + static_cast<Slot>(std::min_element(begin, end) -
                                                passed_on.begin()));
    }
  }

  // Each cut comes after the instruction in its slot.
  const std::vector<Slot>& slots() const { return cuts_; }

  // With a checkpoint at every `stride`th cut, the backward pass holds what
  // crosses those, and the residuals of the stretch that it is recomputing.
  double Kept(int64_t stride) const {
    std::vector<Slot> cuts;
    for (int64_t i = stride - 1; i < std::ssize(cuts_); i += stride) {
      cuts.push_back(cuts_[i]);
    }
    const auto stretch = [&](Slot slot) {
      return absl::c_lower_bound(cuts, slot) - cuts.begin();
    };
    double kept = 0;
    absl::flat_hash_set<BufferId> crossing;
    for (const auto& [buffer, born, read] : crossings_) {
      if (stretch(born) == stretch(read)) continue;
      kept += static_cast<double>(graph_.SizeOf(buffer));
      crossing.insert(buffer);
    }
    std::vector<double> stretches(cuts.size() + 1);
    for (BufferId buffer : residuals_) {
      if (crossing.contains(buffer)) continue;
      stretches[stretch(graph_.BirthOf(buffer))] +=
          static_cast<double>(graph_.SizeOf(buffer));
    }
    return kept + *absl::c_max_element(stretches);
  }

 private:
  struct Crossing {
    BufferId buffer;
    Slot born;
    Slot read;  // The last time in the forward pass.
  };

  const BufferGraph& graph_;
  const std::vector<BufferId>& residuals_;
  std::vector<Crossing> crossings_;
  std::vector<Slot> cuts_;
};

std::string AdviseStretches(const BufferGraph& graph, const Cuts& cuts,
                            const std::string& checkpoint) {
  std::vector<std::string> lines;
  for (Slot slot : cuts.slots()) {
    std::string line = ShortSource(
        SiteOf(graph.module, graph.analysis.timeline.instructions[slot]));
    if (!line.empty() && !absl::c_linear_search(lines, line)) {
      lines.push_back(std::move(line));
    }
  }
  const bool has_lines = lines.size() == cuts.slots().size();
  return absl::StrCat("Split the forward pass into ", cuts.slots().size() + 1,
                      " functions, ",
                      has_lines ? "after " + Enumerate(lines) : "of like size",
                      ", and wrap each in ", checkpoint, ".");
}

bool IsCheckpointed(const BufferGraph& graph,
                    const std::vector<BufferId>& residuals) {
  int64_t bytes = 0;
  for (BufferId buffer : residuals) {
    bool is_recomputed_from = false;
    graph.ForEachReader(buffer, [&](InstructionId reader) {
      is_recomputed_from |=
          absl::StrContains(OpNameOf(graph.module, reader), "/checkpoint/");
    });
    if (is_recomputed_from) bytes += graph.SizeOf(buffer);
  }
  return 2 * bytes > graph.SizeOf(residuals);
}

std::optional<Remedy> Checkpoint(const BufferGraph& graph, Phase phase,
                                 const std::vector<BufferId>& all) {
  std::optional<Repeats> found = FindRepeats(graph, all, SameBy::kStack);
  if (!found) found = FindRepeats(graph, all, SameBy::kLine);
  const bool does_repeat = found.has_value();
  // Within one layer, q, k and v look like repeats, but are needed together.
  constexpr size_t kMinRunsToNest = 4;
  if (phase == Phase::kRecomputed &&
      (!found || found->marks.size() < kMinRunsToNest)) {
    return std::nullopt;
  }
  const Repeats repeats = found ? *std::move(found) : SplitEvenly(graph, all);
  const Cuts cuts(graph, phase, repeats);
  const auto whole = static_cast<double>(PeakOf(graph, repeats.residuals));
  const int64_t runs = std::ssize(repeats.marks);
  int64_t stride = 1;
  const double fine = cuts.Kept(1);
  double kept = fine;
  for (int64_t wider = 2; does_repeat && wider < runs; wider *= 2) {
    const double coarse = cuts.Kept(wider);
    if (coarse < kept && NeedsCoarserCheckpoints(whole, fine, coarse)) {
      std::tie(stride, kept) = std::pair(wider, coarse);
    }
  }
  if (cuts.slots().empty() || kept >= whole) return std::nullopt;

  Remedy remedy = RemedyFor(graph, FindingKind::kResiduals, repeats.residuals,
                            kept / whole);
  Finding& finding = remedy.finding;
  finding.message = absl::StrCat(
      phase == Phase::kRecomputed ? "One checkpoint recomputes "
                                  : "The forward pass keeps ",
      FormatBytes(static_cast<int64_t>(whole)),
      phase == Phase::kRecomputed ? " at once: " : " for the backward pass: ",
      DescribeArrays(graph, repeats.residuals), ".");
  const std::string checkpoint = CheckpointCall(graph.module, finding.site);
  if (!does_repeat) {
    finding.advice = AdviseStretches(graph, cuts, checkpoint);
    return remedy;
  }
  remedy.is_root_cause = true;
  std::string name = repeats.scopes;
  if (name.empty()) name = FunctionBehind(graph, repeats.residuals);
  const std::string block = absl::StrCat("the block that repeats",
                                         name.empty() ? "" : " (" + name + ")");
  if (stride > 1) {
    finding.advice = absl::StrCat(
        "Take ", block, " ", stride,
        " repeats at a time, and wrap each such group in ", checkpoint, ".");
  } else if (phase == Phase::kForward && IsCheckpointed(graph, all)) {
    finding.advice = absl::StrCat("The checkpoint on ", block,
                                  " saves more than its input: put the whole "
                                  "block under it, with no policy.");
  } else {
    finding.advice = absl::StrCat("Wrap ", block, " in ", checkpoint,
                                  ", each repeat on its own.");
  }
  return remedy;
}

}  // namespace

Remedies CheckpointBlocks(const BufferGraph& graph) {
  if (!graph.roles.has_gradient()) return {};
  std::map<std::pair<ComputationId, Phase>, std::vector<BufferId>> passes;
  for (BufferId buffer : graph.arrays()) {
    const Phase phase = graph.roles.PhaseOf(buffer);
    if (graph.IsTemp(buffer) && graph.roles.IsResidual(buffer) &&
        !graph.roles.StackIn(buffer) && phase != Phase::kOutside) {
      passes[{graph.analysis.DefinerOf(graph.First(buffer)).parent, phase}]
          .push_back(buffer);
    }
  }
  Remedies remedies;
  for (const auto& [pass, residuals] : passes) {
    if (graph.SizeOf(residuals) < LargeSize(graph.plan)) continue;
    if (auto remedy = Checkpoint(graph, pass.second, residuals)) {
      remedy->finding.advice += " Or let `xla-lite fit` choose.";
      remedies.push_back(*std::move(remedy));
    }
  }
  return remedies;
}

}  // namespace xla_lite

#include "xla_lite/report/findings/remedy.h"

#include <algorithm>
#include <functional>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {

Remedy RemedyFor(const BufferGraph& graph, FindingKind kind,
                 absl::Span<const BufferId> buffers, double share) {
  Remedy remedy;
  Finding& finding = remedy.finding;
  finding.kind = kind;
  remedy.is_root_cause =
      kind == FindingKind::kSharding || kind == FindingKind::kBroadcast;
  const ValueId largest = graph.First(graph.LargestOf(buffers));
  finding.instruction = std::string(graph.analysis.DefinerOf(largest).name);
  finding.site = graph.table.Describe(largest).site;
  for (BufferId buffer : buffers) {
    finding.arrays.push_back(graph.analysis[graph.First(buffer)].name());
    remedy.shrinks.push_back({buffer, std::min(share, 1.0)});
  }
  return remedy;
}

std::string DescribeArrays(const BufferGraph& graph,
                           absl::Span<const BufferId> buffers) {
  constexpr size_t kMaxLines = 3;
  // The largest few tell the lines.
  constexpr ptrdiff_t kMaxArrays = 1000;
  std::vector<BufferId> largest(buffers.begin(), buffers.end());
  std::ranges::stable_sort(largest, std::greater(),
                           [&](BufferId id) { return graph.SizeOf(id); });
  largest.resize(std::min(std::ssize(largest), kMaxArrays));
  std::vector<Array> arrays;
  arrays.reserve(largest.size());
  for (BufferId id : largest) {
    arrays.push_back(graph.table.Describe(graph.First(id)));
  }
  std::vector<std::string> lines;
  const std::vector<Group> groups = GroupArrays(arrays, GroupBy::kSource);
  for (const Group& group : absl::MakeSpan(groups).subspan(0, kMaxLines)) {
    const std::string line = ShortSource(group.largest->site);
    if (!line.empty() && group.bytes >= groups[0].bytes / 8)
      lines.push_back(line);
  }
  const std::string shape = GroupArrays(arrays, GroupBy::kShape)[0].key;
  const bool are_alike = absl::c_all_of(
      arrays, [&](const Array& array) { return array.shape == shape; });
  return absl::StrCat(buffers.size() == 1 ? ""
                      : are_alike         ? "arrays of "
                                          : "arrays such as ",
                      shape, lines.empty() ? "" : " from ", Enumerate(lines));
}

std::string AtLine(const Site& site) {
  return site.source.empty() ? "" : " at " + ShortSource(site);
}

bool IsInPackage(const Module& module, const Site& site,
                 absl::string_view package) {
  const std::string folder = absl::StrCat("-packages/", package, "/");
  for (int32_t id = site.frame + 1; id > 0;
       id = module.stack_frames[id - 1].parent) {
    if (absl::StrContains(module.stack_frames[id - 1].file, folder))
      return true;
  }
  return absl::StrContains(site.source, folder);
}

std::string CheckpointCall(const Module& module, const Site& site) {
  constexpr std::pair<const char*, const char*> kCalls[] = {
      {"keras", "keras.remat"},
      {"flax/nnx", "nnx.remat"},
      {"flax", "nn.remat"},
      {"equinox", "eqx.filter_checkpoint"},
      {"haiku", "hk.remat"}};
  for (const auto& [package, call] : kCalls) {
    if (IsInPackage(module, site, package)) {
      return absl::StrCat(call, " or jax.checkpoint");
    }
  }
  return "jax.checkpoint";
}

int64_t DivisorNear(int64_t whole, int64_t wanted) {
  // Bounds the search for axes of absurd length.
  constexpr int64_t kMaxDistance = 1 << 16;
  wanted = std::clamp<int64_t>(wanted, 1, whole);
  for (int64_t distance = 0; distance <= std::min(wanted, kMaxDistance);
       ++distance) {
    const int64_t below = wanted - distance;
    if (2 * below >= wanted && whole % below == 0) return below;
    if (whole % (wanted + distance) == 0) return wanted + distance;
  }
  return wanted;
}

}  // namespace xla_lite

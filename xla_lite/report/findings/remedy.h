// Changes to the user's program, each with the buffers that it would shrink.
// ranking.h turns them into savings.
#ifndef XLA_LITE_REPORT_FINDINGS_REMEDY_H_
#define XLA_LITE_REPORT_FINDINGS_REMEDY_H_

#include <string>
#include <vector>

#include "xla_lite/report/findings/forecast.h"
#include "xla_lite/report/model/plans.h"

namespace xla_lite {

struct Remedy {
  Finding finding;  // Without its saving.
  std::vector<Shrink> shrinks;
  // Whether it is worth naming even if a better one shrinks the same buffers.
  bool is_alternative = false;
  // Whether it removes a cause that chunks of the same buffers would only hide.
  bool is_root_cause = false;
};

using Remedies = std::vector<Remedy>;

Remedies CheckpointLoops(const BufferGraph& graph);
Remedies CheckpointBlocks(const BufferGraph& graph);
Remedies KeepFewerSteps(const BufferGraph& graph);
Remedies ChunkIntermediates(const BufferGraph& graph);
Remedies AvoidBroadcasts(const BufferGraph& graph);
Remedies ShardBetter(const BufferGraph& graph);

// The least that is worth a change to the program.
inline int64_t MinSaving(const Plan& plan) {
  return std::max(LargeSize(plan), plan.device_bytes() / 50);
}

// Points at the largest of `buffers`, of which `share` remains.
Remedy RemedyFor(const BufferGraph& graph, FindingKind kind,
                 absl::Span<const BufferId> buffers, double share);

// "f32[64,2048] from model.py:12", or "arrays such as f32[64,2048] from" the
// lines that make most of them.
std::string DescribeArrays(const BufferGraph& graph,
                           absl::Span<const BufferId> buffers);

// " at model.py:12", or nothing.
std::string AtLine(const Site& site);

// Whether the code of `site` runs under a Python package, such as "flax".
bool IsInPackage(const Module& module, const Site& site,
                 absl::string_view package);

// "jax.checkpoint", and its name in the library that `site` is written in.
std::string CheckpointCall(const Module& module, const Site& site);

// Of `whole` bytes of residuals, a checkpoint at each step would keep `fine`,
// and one at every few steps `coarse`. The first is the simpler change, and is
// advised if it brings most of the gain.
inline bool NeedsCoarserCheckpoints(double whole, double fine, double coarse) {
  return coarse < fine && whole - fine < 0.75 * (whole - coarse);
}

// The divisor of `whole` that is nearest to `wanted`, unless none is within a
// factor of two.
int64_t DivisorNear(int64_t whole, int64_t wanted);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_FINDINGS_REMEDY_H_

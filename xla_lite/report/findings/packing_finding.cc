// What XLA's plan loses by keeping apart arrays that could share memory.
#include <algorithm>
#include <functional>
#include <optional>

#include "xla_lite/report/findings/findings.h"
#include "xla_lite/report/findings/remedy.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// Two arrays that are never in use together, and yet have no byte in common.
std::optional<std::pair<Array, Array>> FindKeptApart(const BufferTable& table,
                                                     int64_t min_size) {
  constexpr size_t kMaxArrays = 64;
  const Plan& plan = table.plan();
  const Aliasing& aliasing = plan.analysis().aliasing;
  std::vector<ValueId> largest;
  for (BufferId buffer : aliasing.values_of.ids()) {
    const ValueId value = aliasing.values_of[buffer][0];
    const Allocation& allocation =
        plan.allocations()[plan.slice(value).allocation];
    if (allocation.is_temp() && plan.IsDevice(allocation.color) &&
        plan.slice(value).size >= min_size) {
      largest.push_back(value);
    }
  }
  std::ranges::stable_sort(largest, std::greater(), [&](ValueId value) {
    return plan.slice(value).size;
  });
  largest.resize(std::min(largest.size(), kMaxArrays));
  const auto end_of = [&](ValueId value) {
    const ValueId last = aliasing.values_of[aliasing.buffer_of[value]].back();
    return plan.analysis().live_ranges[last].end;
  };
  for (size_t i = 0; i < largest.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const auto [early, late] = std::minmax(largest[i], largest[j]);
      if (end_of(early) < plan.analysis().live_ranges[late].start &&
          plan.analysis()[early].color() == plan.analysis()[late].color() &&
          !plan.slice(early).Overlaps(plan.slice(late))) {
        return std::pair(table.Describe(early), table.Describe(late));
      }
    }
  }
  return std::nullopt;
}

std::string Name(const Array& array) {
  return absl::StrCat(array.name, " (", array.shape, AtLine(array.site), ")");
}

}  // namespace

std::vector<Finding> FindPacking(const BufferTable& table,
                                 const Report& report) {
  if (!report.breakdown || report.judged().author != Author::kXla) return {};
  // Only what a plan of ours wins back is known to be avoidable.
  const int64_t total = report.judged().device.total();
  const int64_t lost =
      std::min(report.breakdown->packing, total - report.ours.device.total());
  if (lost < std::max(LargeSize(total), total / 10)) return {};
  Finding finding;
  finding.kind = FindingKind::kPacking;
  finding.bytes = lost;
  finding.message = absl::StrCat("XLA's plan takes ", FormatBytes(lost),
                                 " more than ours in the same order.");
  finding.instruction = report.spaces[0].peak_instruction;
  finding.site = report.spaces[0].peak_site;
  finding.advice = "--output writes our plan, which JAX cannot load.";
  if (const auto apart = FindKeptApart(table, lost / 4)) {
    const auto& [early, late] = *apart;
    absl::StrAppend(&finding.message, " It keeps ", Name(early), " and ",
                    Name(late),
                    " apart, though the first is dead before the "
                    "second is made.");
    finding.site = late.site;
    finding.arrays = {early.name, late.name};
    if (early.site.source != late.site.source) {
      finding.advice =
          "Make them in two jitted functions, since each call frees its temp. "
          "Or use our plan, which --output writes.";
    }
  }
  return {std::move(finding)};
}

}  // namespace xla_lite

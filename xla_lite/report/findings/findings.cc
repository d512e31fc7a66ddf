#include "xla_lite/report/findings/findings.h"

#include <map>

#include "absl/container/flat_hash_set.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// "dimension 1 from 3 to 128", for each dimension that the tile inflates.
std::string Inflation(const Shape& shape) {
  const Dimensions padded = shape.PaddedDimensions();
  std::vector<std::string> parts;
  for (int i = 0; i < shape.rank() && std::ssize(padded) == shape.rank(); ++i) {
    if (padded[i] > shape.dimensions()[i]) {
      parts.push_back(absl::StrCat("dimension ", i, " from ",
                                   shape.dimensions()[i], " to ", padded[i]));
    }
  }
  return parts.empty() ? "it" : Enumerate(parts);
}

// The values of one padded shape.
struct Padded {
  std::vector<ValueId> values;
  int64_t at_peak = 0;
};

Finding DescribePadding(const Plan& plan, const Padded& padded) {
  const ValueId first = padded.values[0];
  const Shape& shape = plan.analysis()[first].shape();
  const int64_t size = plan.slice(first).size;
  Finding finding;
  finding.kind = FindingKind::kPadding;
  finding.bytes =
      (size - shape.byte_size()) * std::max<int64_t>(padded.at_peak, 1);
  finding.message = absl::StrCat(
      shape.ToString(), " takes ", FormatBytes(size), " for ",
      FormatBytes(shape.byte_size()), " of data: its tile pads ",
      Inflation(shape), " (", Count(padded.at_peak, "array"), " at the peak).");
  finding.advice =
      "Make the dimension a multiple of the tile, or put a larger one last.";
  finding.instruction = std::string(plan.analysis().DefinerOf(first).name);
  finding.site = SiteOf(plan.analysis(), first);
  for (ValueId value : padded.values) {
    finding.arrays.push_back(plan.analysis()[value].name());
  }
  return finding;
}

}  // namespace

std::vector<Finding> FindPadding(const Plan& plan, const Report& report) {
  const Analysis& analysis = plan.analysis();
  absl::flat_hash_set<ValueId> at_peak;
  for (const Space& space : report.spaces) {
    for (const Array& array : space.peak) at_peak.insert(array.value);
  }

  std::map<ShapeId, Padded> shapes;
  for (const BufferValue& value : analysis.dataflow.values) {
    const Slice& slice = plan.slice(value.id());
    if (value.shape().layout().tiles.empty() || !plan.IsDevice(value.color()) ||
        slice.size <= value.shape().byte_size()) {
      continue;
    }
    Padded& padded = shapes[value.shape_id()];
    padded.values.push_back(value.id());
    if (at_peak.contains(value.id())) ++padded.at_peak;
  }

  const int64_t large = LargeSize(plan);
  std::vector<Finding> findings;
  for (const auto& [shape, padded] : shapes) {
    Finding finding = DescribePadding(plan, padded);
    if (finding.bytes >= large) findings.push_back(std::move(finding));
  }
  return findings;
}

std::vector<Finding> FindSplats(const Plan& plan) {
  const Analysis& analysis = plan.analysis();
  const int64_t large = LargeSize(plan);
  std::vector<Finding> findings;
  for (const BufferValue& value : analysis.dataflow.values) {
    const int64_t size = plan.slice(value.id()).size;
    if (size < large || !analysis.DefinerOf(value.id()).is_splat ||
        !plan.IsDevice(value.color())) {
      continue;
    }
    Finding& finding = findings.emplace_back();
    finding.kind = FindingKind::kSplat;
    finding.bytes = size;
    finding.message = absl::StrCat(
        "The ", FormatBytes(size), " constant ", value.name(), ", ",
        value.shape().ToString(false), ", repeats one element.");
    finding.advice =
        "Build it inside the jitted function with jnp.full, so that it is a "
        "broadcast.";
    finding.instruction = value.name();
    finding.site = SiteOf(analysis, value.id());
    finding.arrays = {value.name()};
  }
  return findings;
}

}  // namespace xla_lite

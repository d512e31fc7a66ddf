#include "xla_lite/assign/buffers.h"

#include <algorithm>

#include "xla_lite/ir/limits.h"
#include "xla_lite/target/sizes.h"

namespace xla_lite {
namespace {

void ColorByMemorySpace(Analysis& analysis) {
  auto& values = analysis.dataflow.values;
  for (BufferId buffer : analysis.aliasing.values_of.ids()) {
    const auto members = analysis.aliasing.values_of[buffer];
    // Before optimization a space is often named on one of the values only.
    int64_t space = 0;
    for (ValueId id : members) {
      space = std::max(space, values[id].shape().layout().memory_space);
    }
    for (ValueId id : members) values[id].set_color(Color(space));
  }
}

absl::Status CheckColors(const Analysis& analysis) {
  for (const BufferValue& value : analysis.dataflow.values) {
    if (!value.has_color()) {
      return Invalid("the colorer left ", value.name(), " without a color");
    }
    const BufferId buffer = analysis.aliasing.buffer_of[value.id()];
    const BufferValue& first = analysis[analysis.aliasing.values_of[buffer][0]];
    if (first.color() != value.color()) {
      return Invalid(first.name(), " and ", value.name(),
                     " must lie at one address, but have different colors");
    }
  }
  return absl::OkStatus();
}

absl::Status NeedsCopy(const BufferValue& value, absl::string_view why) {
  return absl::FailedPreconditionError(
      absl::StrCat(value.name(), " needs a copy: ", why));
}

// The conflicts that show in a buffer's kind, whatever the order.
absl::Status MarkOutputs(const Analysis& analysis, Buffers& buffers) {
  const Module& module = *analysis.module;
  const auto outputs = analysis.dataflow.ValuesOf(module[module.entry].root);
  std::vector<ValueId> donors(outputs.size());
  for (const Donation& donation : DonatedPositions(module)) {
    donors[donation.output.node] =
        analysis.dataflow.ValueAt(donation.parameter);
  }
  for (size_t node = 0; node < outputs.size(); ++node) {
    const BufferValue& value = analysis[outputs[node]];
    Buffer& buffer = buffers[analysis.aliasing.buffer_of[value.id()]];
    if (!value.shape().IsToken() && (buffer.is_output || buffer.is_constant ||
                                     buffer.parameter != donors[node])) {
      return NeedsCopy(value, "an output must have memory of its own");
    }
    buffer.is_output = true;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ColorValues(const Target& target, Analysis& analysis) {
  if (!target.colorer) {
    ColorByMemorySpace(analysis);
    return absl::OkStatus();
  }
  XLA_LITE_RETURN_IF_ERROR(target.colorer(analysis.dataflow.values));
  return CheckColors(analysis);
}

absl::StatusOr<Buffers> DescribeBuffers(const Analysis& analysis,
                                        const Target& target) {
  Buffers buffers(analysis.aliasing.values_of.size());
  int64_t total = 0;
  for (const BufferValue& value : analysis.dataflow.values) {
    if (value.shape().IsUnbounded() && !value.IsTuple() && !target.size) {
      return Invalid("instruction ", value.name(), ": shape ",
                     value.shape().ToString(false),
                     " has an unbounded dimension, so it has no size");
    }
    const int64_t size = target.size
                             ? target.size(value)
                             : DefaultSize(value.shape(), target.backend);
    if (size < 0 || size > kMaxBytes - total) {
      return Invalid("instruction ", value.name(), ": its size of ", size,
                     " is negative, or the module's sizes together overflow "
                     "the limit of 2^60 bytes");
    }
    const BufferId id = analysis.aliasing.buffer_of[value.id()];
    Buffer& buffer = buffers[id];
    total += std::max<int64_t>(size - buffer.size, 0);
    buffer.size = std::max(buffer.size, size);
    buffer.color = value.color();
    const Instruction& definer = analysis.DefinerOf(value.id());
    if (definer.opcode == Opcode::kConstant) {
      buffer.is_constant = true;
    } else if (analysis.live_ranges[value.id()].start == kNoSlot) {
      buffer.is_thread_local = true;
    } else if (definer.opcode == Opcode::kParameter && !value.is_phi()) {
      if (buffer.parameter.valid()) {
        return NeedsCopy(value, "it is tied to another parameter");
      }
      buffer.parameter = value.id();
    }
  }
  XLA_LITE_RETURN_IF_ERROR(MarkOutputs(analysis, buffers));
  for (const MustAlias& link : analysis.aliasing.links) {
    if (buffers[analysis.BufferAt(link.from)].is_read_only()) {
      return NeedsCopy(analysis[analysis.dataflow.ValueAt(link.from)],
                       "it would overwrite a constant or a parameter");
    }
  }
  return buffers;
}

}  // namespace xla_lite

// From one order to verified addresses.
#include <utility>

#include "xla_lite/assign/buffer_assigner.h"
#include "xla_lite/base/cancel.h"
#include "xla_lite/base/stopwatch.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/plan/stages.h"
#include "xla_lite/verify/verify.h"

namespace xla_lite {
namespace {

absl::Status CheckAlignments(const Buffers& buffers, const Target& target) {
  Color last;
  for (const Buffer& buffer : buffers) {
    if (std::exchange(last, buffer.color) == buffer.color) continue;
    const int64_t alignment = target.alignment(buffer.color);
    if (alignment < 1 || alignment > kMaxAlignment) {
      return Invalid("the alignment ", alignment, " is not between 1 and ",
                     kMaxAlignment);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PlacedOrder> AnalyzeOrder(const PreparedModule& prepared,
                                         const Schedule& schedule) {
  const Stopwatch stopwatch;
  const Target& target = prepared.target;
  PlacedOrder order;
  order.schedule = schedule;
  order.analysis = Analyze(*prepared.module, order.schedule, target.backend);
  XLA_LITE_RETURN_IF_ERROR(ColorValues(target, order.analysis));
  XLA_LITE_ASSIGN_OR_RETURN(order.buffers,
                            DescribeBuffers(order.analysis, target));
  XLA_LITE_RETURN_IF_ERROR(CheckAlignments(order.buffers, target));
  order.timings.assign = stopwatch.seconds();
  return order;
}

absl::StatusOr<PlacedOrder> Place(const PreparedModule& prepared,
                                  const Schedule& schedule,
                                  const Options& options) {
  XLA_LITE_RETURN_IF_ERROR(CheckNotCancelled(options.stop));
  XLA_LITE_ASSIGN_OR_RETURN(PlacedOrder order,
                            AnalyzeOrder(prepared, schedule));
  XLA_LITE_RETURN_IF_ERROR(
      PackOrder(prepared.target, options, pack::Effort::kQuick, order));
  return order;
}

absl::Status PackOrder(const Target& target, const Options& options,
                       pack::Effort effort, PlacedOrder& order) {
  const Stopwatch stopwatch;
  BufferAssigner assigner(order.analysis, target, order.buffers);
  XLA_LITE_RETURN_IF_ERROR(assigner.Pack(effort, options.stop));
  Assignment assignment = assigner.ToAssignment();
  const auto bytes_in = [&](MemoryKind kind) {
    return BytesIn(kind, target.backend, assignment);
  };
  const int64_t total = bytes_in(MemoryKind::kDevice).total();
  if (options.budget && total > *options.budget) {
    XLA_LITE_RETURN_IF_ERROR(
        assigner.Shrink(total - *options.budget, options.stop));
    assignment = assigner.ToAssignment();
  }
  const PlacedOrder::Temp temp{
      bytes_in(MemoryKind::kDevice).temp,
      bytes_in(MemoryKind::kOnChip).temp + bytes_in(MemoryKind::kHost).temp};
  if (temp >= order.temp) return absl::OkStatus();
  order.temp = temp;
  order.assignment = std::move(assignment);
  order.is_verified = false;
  order.floor.this_order = assigner.DeviceFloor();
  for (const auto& [color, heap] : assigner.heaps()) {
    order.floors[color].this_order = heap.floor;
  }
  order.timings.assign += stopwatch.seconds();
  return absl::OkStatus();
}

absl::Status VerifyOrder(const PreparedModule& prepared, PlacedOrder& order) {
  if (order.is_verified) return absl::OkStatus();
  const Stopwatch stopwatch;
  const Target& target = prepared.target;
  VerifyOptions options;
  options.backend = target.backend;
  options.alignment = target.alignment;
  options.may_overwrite = target.may_overwrite;
  options.strict = true;
  options.trusts_emitters = prepared.trusts_emitters;
  if (target.size) {
    options.size = [&](Position position) {
      const Analysis& analysis = order.analysis;
      return target.size(analysis[analysis.dataflow.ValueAt(position)]);
    };
  }
  XLA_LITE_ASSIGN_OR_RETURN(
      Verdict verdict,
      Verify(*prepared.module, &order.schedule, order.assignment, options));
  order.not_proved = std::move(verdict.not_proved);
  order.is_verified = true;
  order.timings.verify += stopwatch.seconds();
  return absl::OkStatus();
}

}  // namespace xla_lite

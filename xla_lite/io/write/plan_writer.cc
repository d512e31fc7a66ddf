#include "xla_lite/io/write/plan_writer.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "google/protobuf/arena.h"
#include "proto/assignment.pb.h"
#include "proto/hlo.pb.h"
#include "xla_lite/analysis/memory_profile.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/write/module_writer.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {
namespace {

void WriteValues(const Plan& plan, const IdVector<InstructionId, int64_t>& ids,
                 wire::Assignment& proto) {
  for (const auto& [position, slice, color] : plan.assignment().placements) {
    wire::Value& value = *proto.add_values();
    value.set_id(proto.values_size() - 1);
    value.set_size(slice.size);
    value.set_color(color.value());
    wire::Value::Location& location = *value.mutable_defined_at();
    location.set_instruction_id(ids[position.instruction]);
    const Shape& shape = plan.module().shape(position.instruction);
    for (int64_t element : shape.IndexOf(position.node)) {
      location.add_shape_index(element);
    }
  }
}

void WriteAllocation(const Plan& plan, AllocationId id,
                     absl::Span<const ValueId> tenants,
                     wire::Allocation& proto) {
  const Allocation& allocation = plan.allocations()[id];
  const Module& module = plan.module();
  proto.set_index(id.value());
  proto.set_size(allocation.size);
  proto.set_color(allocation.color.value());
  proto.set_is_output(allocation.is_output);
  proto.set_is_constant(allocation.is_constant);
  proto.set_is_thread_local(allocation.is_thread_local);
  proto.set_is_tuple(allocation.is_tuple);
  if (allocation.is_parameter()) {
    proto.set_is_parameter(true);
    proto.set_is_donated(allocation.is_output);
    proto.set_parameter_number(allocation.parameter_number);
    const Shape& shape = module.shape(
        module[module.entry].parameters[allocation.parameter_number]);
    for (int64_t element : shape.IndexOf(allocation.parameter_node)) {
      proto.add_parameter_index(element);
    }
  }
  for (ValueId tenant : tenants) {
    wire::Allocation::Slice& slice = *proto.add_slices();
    slice.set_value_id(tenant.value());
    slice.set_offset(plan.slice(tenant).offset);
    slice.set_size(plan.slice(tenant).size);
    slice.set_element_type(
        static_cast<int>(plan.analysis()[tenant].shape().element_type()));
  }
}

// The running total of a trace is the bytes in use, as in the memory profile.
void WriteTrace(const Plan& plan, const MemoryProfile& profile,
                AllocationId allocation, wire::HeapTrace& trace) {
  using Kind = wire::HeapTrace::Kind;
  // Within a slot. A value that is overwritten at once comes and goes between
  // the others.
  enum class Turn : uint8_t { kLeaves, kPasses, kEnters };
  const Analysis& analysis = plan.analysis();
  std::vector<std::tuple<Slot, Turn, ValueId>> moments;
  for (ValueId value : profile.ValuesIn(allocation)) {
    if (plan.slice(value).size == 0) continue;
    const auto [begin, end] = profile.HoldOf(value);
    moments.emplace_back(begin, begin < end ? Turn::kEnters : Turn::kPasses,
                         value);
    if (begin < end) moments.emplace_back(end, Turn::kLeaves, value);
  }
  std::sort(moments.begin(), moments.end());
  const auto add_event = [&](Kind kind, ValueId value) {
    const Instruction& definer = analysis.DefinerOf(value);
    wire::HeapTrace::Event& event = *trace.add_events();
    event.set_kind(kind);
    event.set_value_id(value.value());
    event.set_computation_name(std::string(plan.module()[definer.parent].name));
    event.set_instruction_name(std::string(definer.name));
  };
  for (const auto& [slot, turn, value] : moments) {
    if (turn != Turn::kLeaves) add_event(wire::HeapTrace::ALLOC, value);
    if (turn != Turn::kEnters) add_event(wire::HeapTrace::FREE, value);
  }
  trace.set_whole_module(true);
}

void WriteAssignment(const Plan& plan,
                     const IdVector<InstructionId, int64_t>& ids,
                     wire::Assignment& proto) {
  WriteValues(plan, ids, proto);
  const MemoryProfile profile(plan.analysis(), plan.assignment());
  int64_t alignment = 0;
  for (AllocationId id : plan.allocations().ids()) {
    const Allocation& allocation = plan.allocations()[id];
    WriteAllocation(plan, id, profile.ValuesIn(id), *proto.add_allocations());
    alignment = std::gcd(alignment, plan.alignment(allocation.color));
    if (allocation.is_temp() && allocation.size > 0) {
      wire::HeapTrace& trace = *proto.add_heap_traces();
      trace.set_allocation_index(id.value());
      WriteTrace(plan, profile, id, trace);
    }
  }
  wire::Planner& planner = *proto.mutable_planner();
  planner.set_backend(std::string(BackendName(plan.backend())));
  planner.set_alignment(std::max<int64_t>(alignment, 1));
  planner.set_is_estimate(plan.is_estimate());
}

}  // namespace

absl::StatusOr<std::string> SerializePlan(const Program& program,
                                          const Plan& plan) {
  XLA_LITE_ASSIGN_OR_RETURN(
      WrittenModule module,
      WriteModule(program, plan.module(), plan.schedule()));
  google::protobuf::Arena arena;
  auto& assignment =
      *google::protobuf::Arena::CreateMessage<wire::Assignment>(&arena);
  WriteAssignment(plan, module.ids, assignment);
  if (module.bytes.size() + assignment.ByteSizeLong() > kMaxFileBytes) {
    return Invalid("the plan would exceed the limit of ", kMaxFileBytes,
                   " bytes for a file");
  }
  return JoinProto(std::move(module.bytes), assignment.SerializeAsString());
}

std::string JoinProto(std::string module, std::string assignment) {
  wire::Hlo proto;
  proto.set_module(std::move(module));
  proto.set_assignment(std::move(assignment));
  return proto.SerializeAsString();
}

}  // namespace xla_lite

#include "xla_lite/assign/buffer_assigner.h"

#include <utility>

#include "xla_lite/assign/floor.h"
#include "xla_lite/assign/in_place_reuse.h"
#include "xla_lite/target/memory_space.h"

namespace xla_lite {
namespace {

// A packing is tried again with fewer overwrites if it is 1% above the floor,
// or 0.1% in a small module. Alignment alone leaves gaps of a kibibyte.
constexpr int64_t kMaxBuffersForCheapRetry = 300;
constexpr int64_t kMinGapBytes = 1024;

Allocation OwnAllocation(const Analysis& analysis, const Buffer& buffer,
                         const BufferValue& first) {
  Allocation allocation{.size = buffer.size,
                        .color = buffer.color,
                        .is_output = buffer.is_output,
                        .is_constant = buffer.is_constant,
                        .is_thread_local = buffer.is_thread_local,
                        .is_tuple = first.IsTuple()};
  if (buffer.parameter.valid()) {
    allocation.parameter_number = analysis.DefinerOf(buffer.parameter).number;
    allocation.parameter_node = analysis[buffer.parameter].position().node;
  }
  return allocation;
}

}  // namespace

BufferAssigner::BufferAssigner(const Analysis& analysis, const Target& target,
                               const Buffers& buffers, Overwriting overwriting)
    : analysis_(analysis), target_(target), buffers_(buffers) {
  const Slot end = analysis.timeline.end();
  Lifetimes lifetimes = FindLifetimes(analysis, buffers);
  std::vector<InPlaceReuse> reuses =
      FindInPlaceReuses(analysis, target, buffers, lifetimes);
  Color last_color;
  for (const Buffer& buffer : buffers) {
    if (!buffer.is_temp() || buffer.color == last_color) continue;
    last_color = buffer.color;
    if (const auto [heap, is_new] = heaps_.try_emplace(last_color); is_new) {
      heap->second.floor =
          FloorOfOrder(buffers, lifetimes, reuses, last_color, end);
    }
  }
  if (overwriting == Overwriting::kAtPeaks) {
    reuses = ReusesAtPeaks(buffers, lifetimes, reuses, end);
  }
  representatives_ = Coalesce(reuses, buffers, lifetimes);
  for (auto& [color, heap] : heaps_) {
    const int64_t alignment = target.alignment(color);
    for (BufferId id : buffers.ids()) {
      const Buffer& buffer = buffers[id];
      if (buffer.color != color || representatives_[id] != id) continue;
      if (buffer.is_temp()) {
        heap.items.push_back(id);
      } else if (buffer.is_output && buffer.size > 0 &&
                 !analysis[analysis.aliasing.values_of[id][0]].IsTuple()) {
        pack::Lifetime idle = Complement(lifetimes[id], end);
        if (idle.empty()) continue;
        heap.idle_outputs.push_back(id);
        heap.problem.spares.push_back({std::move(idle), buffer.size});
      }
    }
    heap.problem.items.reserve(heap.items.size());
    for (BufferId id : heap.items) {
      heap.problem.items.push_back(
          {std::move(lifetimes[id]), buffers[id].size, alignment});
    }
  }
}

absl::Status BufferAssigner::Pack(pack::Effort effort,
                                  const std::stop_token& stop) {
  XLA_LITE_RETURN_IF_ERROR(PackHeaps(effort, stop));
  if (IsNearFloor()) return absl::OkStatus();
  BufferAssigner other(analysis_, target_, buffers_, Overwriting::kAtPeaks);
  XLA_LITE_RETURN_IF_ERROR(other.PackHeaps(effort, stop));
  if (other.DeviceHeight() < DeviceHeight()) {
    representatives_ = std::move(other.representatives_);
    heaps_ = std::move(other.heaps_);
  }
  return absl::OkStatus();
}

bool BufferAssigner::IsNearFloor() const {
  const int64_t floor = DeviceFloor();
  const bool is_small = std::ssize(buffers_) <= kMaxBuffersForCheapRetry;
  return DeviceHeight() - floor <=
         kMinGapBytes + (is_small ? floor / 1000 : floor / 100);
}

int64_t BufferAssigner::DeviceHeight() const {
  return Sum([](const Heap& heap) { return heap.packing.height; });
}

int64_t BufferAssigner::DeviceFloor() const {
  return Sum([](const Heap& heap) { return heap.floor; });
}

int64_t BufferAssigner::Sum(int64_t (*bytes_of)(const Heap&)) const {
  int64_t bytes = 0;
  for (const auto& [color, heap] : heaps_) {
    if (IsDeviceMemory(target_.backend, color)) bytes += bytes_of(heap);
  }
  return bytes;
}

absl::Status BufferAssigner::PackHeaps(pack::Effort effort,
                                       const std::stop_token& stop) {
  pack::Options options;
  options.effort = effort;
  options.stop = stop;
  for (auto& [color, heap] : heaps_) {
    XLA_LITE_ASSIGN_OR_RETURN(heap.packing, pack::Pack(heap.problem, options));
  }
  return absl::OkStatus();
}

absl::Status BufferAssigner::Shrink(int64_t bytes,
                                    const std::stop_token& stop) {
  const int64_t slack =
      Sum([](const Heap& heap) { return heap.packing.height - heap.floor; });
  if (slack < bytes) return absl::OkStatus();
  for (auto& [color, heap] : heaps_) {
    if (!IsDeviceMemory(target_.backend, color) || bytes <= 0) continue;
    pack::Options options;
    options.capacity = std::max(heap.packing.height - bytes, heap.floor);
    options.effort = pack::Effort::kThorough;
    options.stop = stop;
    XLA_LITE_ASSIGN_OR_RETURN(pack::Packing packing,
                              pack::Pack(heap.problem, options));
    if (packing.locations.size() == heap.items.size() &&
        packing.height < heap.packing.height) {
      bytes -= heap.packing.height - packing.height;
      heap.packing = std::move(packing);
    }
  }
  return absl::OkStatus();
}

Assignment BufferAssigner::ToAssignment() const {
  Assignment assignment;
  struct Address {
    AllocationId allocation;
    int64_t offset = 0;
  };
  IdVector<BufferId, Address> addresses(buffers_.size());
  for (BufferId id : buffers_.ids()) {
    if (buffers_[id].is_temp()) continue;
    const BufferValue& first = analysis_[analysis_.aliasing.values_of[id][0]];
    addresses[id].allocation = assignment.allocations.Add(
        OwnAllocation(analysis_, buffers_[id], first));
  }
  for (const auto& [color, heap] : heaps_) {
    AllocationId temp;
    for (size_t i = 0; i < heap.items.size(); ++i) {
      const pack::Location& location = heap.packing.locations[i];
      const bool in_heap = location.spare == pack::Location::kHeap;
      if (in_heap && !temp.valid()) {
        temp = assignment.allocations.Add(
            {.size = heap.packing.height, .color = color});
      }
      addresses[heap.items[i]] = {
          in_heap ? temp
                  : addresses[heap.idle_outputs[location.spare]].allocation,
          location.offset};
    }
  }
  assignment.placements.reserve(analysis_.dataflow.values.size());
  for (const BufferValue& value : analysis_.dataflow.values) {
    const BufferId buffer = analysis_.aliasing.buffer_of[value.id()];
    const Address& address = addresses[representatives_[buffer]];
    assignment.placements.push_back(
        {value.position(),
         {address.allocation, address.offset, buffers_[buffer].size},
         value.color()});
  }
  return assignment;
}

}  // namespace xla_lite

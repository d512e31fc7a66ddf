#include "xla_lite/io/proto/assignment_proto.h"

#include <limits>

#include "absl/container/flat_hash_map.h"
#include "google/protobuf/arena.h"
#include "proto/assignment.pb.h"
#include "xla_lite/base/status.h"
#include "xla_lite/ir/call_graph.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {
namespace {

bool IsByteCount(int64_t bytes) { return bytes >= 0 && bytes <= kMaxBytes; }

absl::StatusOr<Color> ReadColor(int64_t color) {
  if (color < 0 || color > std::numeric_limits<int32_t>::max()) {
    return Invalid("color ", color, " is out of range");
  }
  return Color(color);
}

class Reader {
 public:
  Reader(const Module& module, const wire::Assignment& proto)
      : module_(module), proto_(proto) {}

  absl::StatusOr<Assignment> Run() && {
    values_.reserve(proto_.values_size());
    for (const wire::Value& value : proto_.values()) {
      if (!values_.emplace(value.id(), &value).second) {
        return Invalid("two buffers have the id ", value.id());
      }
    }
    IndexInstructions();
    assignment_.placements.reserve(values_.size());
    for (const wire::Allocation& allocation : proto_.allocations()) {
      const absl::Status status = ReadAllocation(allocation);
      if (!status.ok()) {
        return WithContext(status,
                           absl::StrCat("allocation ", allocation.index()));
      }
    }
    return std::move(assignment_);
  }

 private:
  static bool IsByName(const wire::Value::Location& location) {
    return location.instruction_id() == 0 &&
           !location.instruction_name().empty();
  }

  // Most instructions are fused, and those have no buffers. A key that two
  // instructions have maps to no instruction.
  void IndexInstructions() {
    const bool has_names = std::any_of(
        proto_.values().begin(), proto_.values().end(),
        [](const wire::Value& value) { return IsByName(value.defined_at()); });
    const auto add = [](auto& index, auto key, InstructionId id) {
      const auto [entry, is_new] = index.emplace(key, id);
      if (!is_new) entry->second = {};
    };
    by_id_.reserve(values_.size() * 2);
    const CallGraph roles = BuildCallGraph(module_);
    for (ComputationId computation : roles.ids()) {
      if (roles[computation].context == Context::kFused) continue;
      for (InstructionId id : module_[computation].instructions) {
        add(by_id_, module_.origin(id).file_id, id);
        if (has_names) add(by_name_, module_[id].name, id);
      }
    }
  }

  absl::StatusOr<Position> Find(const wire::Value& value) const {
    const auto find = [](const auto& index, const auto& key) {
      const auto entry = index.find(key);
      return entry == index.end() ? InstructionId() : entry->second;
    };
    const wire::Value::Location& location = value.defined_at();
    const InstructionId id = IsByName(location)
                                 ? find(by_name_, location.instruction_name())
                                 : find(by_id_, location.instruction_id());
    if (!id.valid()) {
      return Invalid("buffer ", value.id(),
                     " does not name one unfused instruction of the module");
    }
    return At(id, location.shape_index());
  }

  absl::StatusOr<Position> At(InstructionId id,
                              absl::Span<const int64_t> index) const {
    const std::optional<int32_t> node = module_.shape(id).NodeAt(index);
    if (node) return Position{id, *node};
    return Invalid(module_[id].name, " has no element ",
                   ToString(ShapeIndex(index.begin(), index.end())));
  }

  absl::Status ReadAllocation(const wire::Allocation& proto) {
    // Twice the module's own limit leaves room for alignment.
    if (IsByteCount(proto.size())) total_bytes_ += proto.size();
    if (!IsByteCount(proto.size()) || total_bytes_ > 2 * kMaxBytes) {
      return Invalid("size ", proto.size(), " is out of range");
    }
    Allocation allocation{.size = proto.size(),
                          .is_output = proto.is_output(),
                          .is_constant = proto.is_constant(),
                          .is_thread_local = proto.is_thread_local(),
                          .is_tuple = proto.is_tuple()};
    XLA_LITE_ASSIGN_OR_RETURN(allocation.color, ReadColor(proto.color()));
    if (proto.is_parameter()) {
      const auto parameters = module_[module_.entry].parameters;
      const int64_t number = proto.parameter_number();
      if (number < 0 || number >= std::ssize(parameters)) {
        return Invalid("the module has no parameter ", number);
      }
      XLA_LITE_ASSIGN_OR_RETURN(
          const Position part, At(parameters[number], proto.parameter_index()));
      allocation.parameter_number = static_cast<int32_t>(number);
      allocation.parameter_node = part.node;
    }
    const AllocationId id = assignment_.allocations.Add(allocation);
    for (const wire::Allocation::Slice& slice : proto.slices()) {
      XLA_LITE_RETURN_IF_ERROR(ReadSlice(id, slice));
    }
    return absl::OkStatus();
  }

  absl::Status ReadSlice(AllocationId id,
                         const wire::Allocation::Slice& slice) {
    const auto entry = values_.find(slice.value_id());
    if (entry == values_.end()) {
      return Invalid("there is no buffer ", slice.value_id());
    }
    if (!IsByteCount(slice.offset()) || !IsByteCount(slice.size())) {
      return Invalid("the offset or size of buffer ", slice.value_id(),
                     " is out of range");
    }
    const wire::Value& value = *entry->second;
    XLA_LITE_ASSIGN_OR_RETURN(const Position position, Find(value));
    XLA_LITE_ASSIGN_OR_RETURN(const Color color, ReadColor(value.color()));
    assignment_.placements.push_back(
        {position, {id, slice.offset(), slice.size()}, color});
    return absl::OkStatus();
  }

  const Module& module_;
  const wire::Assignment& proto_;
  absl::flat_hash_map<int64_t, const wire::Value*> values_;
  absl::flat_hash_map<int64_t, InstructionId> by_id_;
  absl::flat_hash_map<absl::string_view, InstructionId> by_name_;
  int64_t total_bytes_ = 0;
  Assignment assignment_;
};

absl::StatusOr<StoredAssignment> Read(const Module& module,
                                      absl::string_view bytes) {
  google::protobuf::Arena arena;
  auto& proto =
      *google::protobuf::Arena::CreateMessage<wire::Assignment>(&arena);
  if (std::ssize(bytes) > kMaxFileBytes ||
      !proto.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return Invalid("is truncated or damaged");
  }
  StoredAssignment stored;
  XLA_LITE_ASSIGN_OR_RETURN(stored.assignment, Reader(module, proto).Run());
  if (!proto.has_planner()) return stored;
  stored.is_ours = true;
  stored.is_estimate = proto.planner().is_estimate();
  stored.backend =
      BackendFromName(proto.planner().backend()).value_or(Backend::kUnknown);
  stored.alignment = proto.planner().alignment();
  if (stored.alignment < 1 || stored.alignment > kMaxAlignment) {
    return Invalid("alignment ", stored.alignment, " is out of range");
  }
  return stored;
}

}  // namespace

absl::StatusOr<StoredAssignment> ReadAssignmentProto(const Module& module,
                                                     absl::string_view bytes) {
  absl::StatusOr<StoredAssignment> stored = Read(module, bytes);
  if (!stored.ok()) return WithContext(stored.status(), "buffer assignment");
  return stored;
}

}  // namespace xla_lite

#include "xla_lite/io/proto/wire_conversions.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "proto/hlo.pb.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/proto/field_reader.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {
namespace {

// `b(f32[8])`, which wraps an array and takes the same memory.
constexpr int kBufferType = 34;

template <typename Message>
bool Parse(absl::string_view bytes, Message& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

template <typename To, typename From>
To ListOf(const From& repeated) {
  return To(repeated.begin(), repeated.end());
}

Layout ToLayout(const wire::Layout& proto) {
  Layout layout{.minor_to_major = ListOf<Dimensions>(proto.minor_to_major()),
                .element_bits = proto.element_size_in_bits(),
                .tail_padding = std::max<int64_t>(
                    proto.tail_padding_alignment_in_elements(), 1),
                .memory_space = proto.memory_space()};
  for (const auto& tile : proto.tiles()) {
    layout.tiles.push_back(ListOf<Dimensions>(tile.dimensions()));
  }
  for (const auto& split : proto.splits()) {
    layout.splits.push_back(
        {split.dimension(), ListOf<Dimensions>(split.indices())});
  }
  return layout;
}

// The parser has bounded the depth.
absl::StatusOr<Shape> ToShape(const wire::Shape& proto) {
  if (proto.element_type() == kBufferType && proto.tuple_shapes_size() == 1) {
    return ToShape(proto.tuple_shapes(0));
  }
  const auto type = ElementTypeFromWire(proto.element_type());
  if (!type) return Invalid("unknown element type ", proto.element_type());
  if (type != ElementType::kTuple) {
    return Shape::Array(
        *type, ListOf<Dimensions>(proto.dimensions()), ToLayout(proto.layout()),
        ListOf<std::vector<bool>>(proto.is_dynamic_dimension()));
  }
  std::vector<Shape> elements;
  elements.reserve(proto.tuple_shapes_size());
  for (const wire::Shape& element : proto.tuple_shapes()) {
    XLA_LITE_ASSIGN_OR_RETURN(Shape shape, ToShape(element));
    elements.push_back(std::move(shape));
  }
  return Shape::Tuple(std::move(elements));
}

// Counts without building, so that a hostile shape is refused before it takes
// memory.
absl::Status CheckShapeLimits(absl::string_view bytes, int depth,
                              int64_t& nodes) {
  if (depth > kMaxTupleDepth) {
    return Invalid("tuples nest deeper than the limit of ", kMaxTupleDepth);
  }
  if (++nodes > kMaxShapeNodes) {
    return Invalid("a tuple has more than the limit of ", kMaxShapeNodes,
                   " nested elements");
  }
  for (FieldReader field(bytes); field.Next();) {
    if (field.number() != wire::Shape::kTupleShapesFieldNumber) continue;
    XLA_LITE_RETURN_IF_ERROR(CheckShapeLimits(field.bytes(), depth + 1, nodes));
  }
  return absl::OkStatus();
}

Sharding ToSharding(const wire::Sharding& proto) {
  constexpr int kTuple = 2;
  Sharding sharding{.splits = proto.type() > kTuple};
  for (const wire::Sharding& element : proto.tuple_shardings()) {
    if (!sharding.splits) sharding = ToSharding(element);
  }
  // The last dimensions of the tile may count copies instead of shards.
  int to_split =
      proto.tile_assignment_dimensions_size() -
      (proto.replicate_on_last_tile_dim() ? 1 : proto.last_tile_dims_size());
  for (int64_t size : proto.tile_assignment_dimensions()) {
    sharding.devices = Sharding::Multiply(sharding.devices, size);
    if (to_split-- > 0) sharding.shards = sharding.devices;
  }
  const auto& mesh = proto.named().mesh().axes();
  for (const auto& axis : mesh) {
    sharding.devices = Sharding::Multiply(sharding.devices, axis.size());
  }
  for (const auto& dimension : proto.named().dimensions()) {
    for (const auto& axis : dimension.axes()) {
      sharding.splits = true;
      if (axis.index() < 0 || axis.index() >= mesh.size()) continue;
      const auto& whole = mesh[static_cast<int>(axis.index())];
      sharding.shards = Sharding::Multiply(
          sharding.shards, (axis.has_part() ? axis.part() : whole).size());
    }
  }
  return sharding;
}

}  // namespace

absl::Status Damaged(absl::string_view what) {
  return Invalid("the proto is truncated or damaged: cannot read ", what);
}

absl::StatusOr<Shape> ReadShape(absl::string_view bytes) {
  int64_t nodes = 0;
  XLA_LITE_RETURN_IF_ERROR(CheckShapeLimits(bytes, 0, nodes));
  wire::Shape proto;
  if (!Parse(bytes, proto)) return Damaged("a shape");
  return ToShape(proto);
}

absl::StatusOr<Alias> ReadAlias(absl::string_view bytes) {
  wire::Alias proto;
  if (!Parse(bytes, proto)) return Damaged("an alias");
  return Alias{ListOf<ShapeIndex>(proto.output_index()), proto.input(),
               ListOf<ShapeIndex>(proto.input_index())};
}

absl::Status ReadDonors(absl::string_view bytes, Module& module) {
  for (FieldReader entry(bytes); entry.Next() || !entry.ok();) {
    wire::Donors::Entry proto;
    if (!entry.ok() || !Parse(entry.bytes(), proto))
      return Damaged("buffer_donor");
    module.donors.push_back(
        {proto.parameter(), ListOf<ShapeIndex>(proto.index())});
    if (std::ssize(module.donors) > kMaxShapeNodes) {
      return Invalid("more than the limit of ", kMaxShapeNodes, " donors");
    }
  }
  return absl::OkStatus();
}

absl::Status ReadStackFrames(absl::string_view bytes, Module& module) {
  wire::StackFrameIndex index;
  if (!Parse(bytes, index)) return Damaged("the stack frames");
  const auto store = [&](const auto& names) {
    std::vector<absl::string_view> stored(1);
    for (const std::string& name : names) stored.push_back(module.Store(name));
    return stored;
  };
  const auto files = store(index.file_names());
  const auto functions = store(index.function_names());
  const auto name = [](const std::vector<absl::string_view>& names, int id) {
    return names[id > 0 && id < std::ssize(names) ? id : 0];
  };
  // A stray id costs a source line, which no plan depends on.
  for (const auto& proto : index.frames()) {
    StackFrame frame;
    if (proto.location_id() > 0 &&
        proto.location_id() <= index.locations_size()) {
      const auto& location = index.locations(proto.location_id() - 1);
      frame = {name(files, location.file_name_id()),
               name(functions, location.function_name_id()), location.line(),
               location.column()};
    }
    if (proto.parent_frame_id() > 0 &&
        proto.parent_frame_id() <= std::ssize(module.stack_frames)) {
      frame.parent = proto.parent_frame_id();
    }
    module.stack_frames.push_back(frame);
  }
  return absl::OkStatus();
}

Sharding ReadSharding(absl::string_view bytes) {
  wire::Sharding proto;
  return !bytes.empty() && Parse(bytes, proto) ? ToSharding(proto) : Sharding();
}

bool HasAttribute(absl::string_view attributes, absl::string_view key) {
  for (FieldReader entry(attributes); entry.Next();) {
    for (FieldReader field(entry.bytes()); field.Next();) {
      if (field.number() == wire::Attributes::Entry::kKeyFieldNumber &&
          field.bytes() == key) {
        return true;
      }
    }
  }
  return false;
}

bool IsSplat(absl::string_view literal, const Shape& shape) {
  constexpr int kShapeField = 1;
  if (!shape.IsArray() || shape.element_count() < 2) return false;
  // Every element type has a field of its own, and each is one packed run.
  for (FieldReader field(literal); field.Next();) {
    const absl::string_view data = field.bytes();
    if (field.number() == kShapeField || data.empty()) continue;
    const size_t period =
        std::max<size_t>(data.size() / shape.element_count(), 1);
    return data.substr(period) == data.substr(0, data.size() - period);
  }
  return false;
}

}  // namespace xla_lite

#include "xla_lite/io/write/to_wire.h"

#include <string>

#include "absl/container/flat_hash_map.h"
#include "xla_lite/io/proto/wire_attributes.h"

namespace xla_lite {
namespace {

template <typename From, typename To>
void Assign(const From& from, To* to) {
  to->Add(from.begin(), from.end());
}

void WriteAlias(const Alias& alias, wire::Alias& proto) {
  Assign(alias.output_index, proto.mutable_output_index());
  proto.set_input(alias.input);
  Assign(alias.input_index, proto.mutable_input_index());
}

void WriteOrigin(const Origin& origin, wire::Instruction& proto) {
  wire::Metadata& metadata = *proto.mutable_metadata();
  metadata.set_op_name(std::string(origin.op_name));
  metadata.set_source_file(std::string(origin.source_file));
  metadata.set_source_line(origin.source_line);
  metadata.set_stack_frame_id(origin.stack_frame);
  proto.set_backend_config(std::string(origin.backend_config));
}

}  // namespace

void WriteShape(const Shape& shape, wire::Shape& proto) {
  proto.set_element_type(static_cast<int>(shape.element_type()));
  for (const Shape& element : shape.elements()) {
    WriteShape(element, *proto.add_tuple_shapes());
  }
  if (!shape.IsArray()) return;
  Assign(shape.dimensions(), proto.mutable_dimensions());
  for (int i = 0; i < shape.rank(); ++i) {
    proto.add_is_dynamic_dimension(!shape.dynamic().empty() &&
                                   shape.dynamic()[i]);
  }
  const Layout& layout = shape.layout();
  wire::Layout& layout_proto = *proto.mutable_layout();
  Assign(layout.minor_to_major, layout_proto.mutable_minor_to_major());
  for (const Dimensions& tile : layout.tiles) {
    Assign(tile, layout_proto.add_tiles()->mutable_dimensions());
  }
  for (const Split& split : layout.splits) {
    wire::Layout::Split& split_proto = *layout_proto.add_splits();
    split_proto.set_dimension(split.dimension);
    Assign(split.indices, split_proto.mutable_indices());
  }
  layout_proto.set_element_size_in_bits(layout.element_bits);
  layout_proto.set_memory_space(layout.memory_space);
  layout_proto.set_tail_padding_alignment_in_elements(layout.tail_padding);
}

void WriteAttributes(const Module& module, InstructionId id,
                     wire::Instruction& proto) {
  constexpr const char* kFusionKinds[] = {"kLoop", "kInput", "kOutput",
                                          "kCustom"};
  const Instruction& instruction = module[id];
  proto.set_opcode(std::string(instruction.opcode_name()));
  WriteShape(module.shape(id), *proto.mutable_shape());
  WriteOrigin(module.origin(id), proto);
  if (const auto attributes = module.AttributesOf(id); attributes.ok()) {
    EncodeWireAttributes(instruction.opcode, *attributes, proto);
  }
  if (instruction.opcode == Opcode::kParameter) {
    proto.set_parameter_number(instruction.number);
  } else if (instruction.opcode == Opcode::kGetTupleElement) {
    proto.set_tuple_index(instruction.number);
  } else if (instruction.opcode == Opcode::kFusion) {
    proto.set_fusion_kind(
        kFusionKinds[static_cast<int>(instruction.fusion_kind)]);
  }
  // The IR keeps only that there are slice sizes.
  if (instruction.has_slice_sizes) proto.add_dynamic_slice_sizes(0);
  proto.set_custom_call_target(std::string(instruction.custom_call_target()));
  proto.set_custom_call_has_side_effect(instruction.has_side_effect);
  for (const Alias& alias : instruction.aliases()) {
    WriteAlias(alias, *proto.add_output_operand_aliasing());
  }
  if (instruction.launches_early) {
    auto& attribute = *proto.mutable_frontend_attributes()->add_entries();
    attribute.set_key("xla.pdl_launch");
    attribute.set_value("true");
  }
}

void WriteSignature(const Module& module, ComputationId id,
                    wire::ProgramShape& proto) {
  for (InstructionId parameter : module[id].parameters) {
    WriteShape(module.shape(parameter), *proto.add_parameters());
    proto.add_parameter_names(std::string(module[parameter].name));
  }
  WriteShape(module.shape(module[id].root), *proto.mutable_result());
}

void WriteEntryLayout(const Module& module, wire::ProgramShape& proto) {
  WriteSignature(module, module.entry, proto);
  if (std::ssize(module.entry_layout) != proto.parameters_size() + 1) return;
  for (int i = 0; i <= proto.parameters_size(); ++i) {
    wire::Shape& shape = i < proto.parameters_size()
                             ? *proto.mutable_parameters(i)
                             : *proto.mutable_result();
    shape.Clear();
    WriteShape(module[module.entry_layout[i]], shape);
  }
}

void WriteDonations(const Module& module, wire::Module& proto) {
  constexpr int kMayAlias = 1;
  for (const Alias& alias : module.aliases) {
    wire::Alias& entry = *proto.mutable_input_output_alias()->add_entries();
    WriteAlias(alias, entry);
    entry.set_kind(kMayAlias);
  }
  for (const Donor& donor : module.donors) {
    wire::Donors::Entry& entry = *proto.mutable_buffer_donor()->add_entries();
    entry.set_parameter(donor.parameter);
    Assign(donor.index, entry.mutable_index());
  }
}

void WriteStackFrames(const Module& module, wire::StackFrameIndex& proto) {
  absl::flat_hash_map<absl::string_view, int> files;
  absl::flat_hash_map<absl::string_view, int> functions;
  const auto id_of = [](absl::string_view name, auto& ids, auto* table) {
    const auto [entry, is_new] = ids.try_emplace(name, table->size() + 1);
    if (is_new) table->Add(std::string(name));
    return entry->second;
  };
  for (const StackFrame& frame : module.stack_frames) {
    auto& location = *proto.add_locations();
    location.set_file_name_id(
        id_of(frame.file, files, proto.mutable_file_names()));
    location.set_function_name_id(
        id_of(frame.function, functions, proto.mutable_function_names()));
    location.set_line(frame.line);
    location.set_column(frame.column);
    auto& frame_proto = *proto.add_frames();
    frame_proto.set_location_id(proto.locations_size());
    frame_proto.set_parent_frame_id(frame.parent);
  }
}

}  // namespace xla_lite

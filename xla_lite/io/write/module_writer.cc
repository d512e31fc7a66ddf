// Serialized messages merge by concatenation, so each message here is the
// fields kept from the input followed by those that we set.
#include "xla_lite/io/write/module_writer.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/proto/field_reader.h"
#include "xla_lite/io/proto/wire_conversions.h"
#include "xla_lite/io/write/to_wire.h"

namespace xla_lite {
namespace {

std::string FieldsExcept(absl::string_view message,
                         std::initializer_list<int> numbers) {
  std::string kept;
  kept.reserve(message.size());
  for (FieldReader field(message); field.Next();) {
    if (!absl::c_linear_search(numbers, field.number())) {
      absl::StrAppend(&kept, field.serialized());
    }
  }
  return kept;
}

void AppendField(int number, absl::string_view payload, std::string& message) {
  using Stream = google::protobuf::io::CodedOutputStream;
  constexpr int kLengthDelimited = 2;
  uint8_t header[16];
  uint8_t* end =
      Stream::WriteTagToArray(number << 3 | kLengthDelimited, header);
  end = Stream::WriteVarint64ToArray(payload.size(), end);
  message.append(header, end).append(payload.data(), payload.size());
}

class Writer {
 public:
  Writer(const Program& program, const Module& module)
      : program_(program),
        module_(module),
        ids_(module.instructions().size()),
        computation_ids_(module.computations().size()),
        is_fused_(module.computations().size()) {
    for (const Instruction& instruction : module.instructions()) {
      if (instruction.opcode == Opcode::kFusion) {
        is_fused_[instruction.callees[0]] = true;
      }
    }
  }

  absl::StatusOr<WrittenModule> Run(const Schedule& schedule) && {
    std::string bytes = AdoptFileIds()
                            ? FieldsExcept(program_.module_proto,
                                           {wire::Module::kScheduleFieldNumber})
                            : Rebuild();
    XLA_LITE_RETURN_IF_ERROR(status_);
    UpdateDonations(bytes);
    AppendField(wire::Module::kScheduleFieldNumber, WriteSchedule(schedule),
                bytes);
    return WrittenModule{std::move(bytes), std::move(ids_)};
  }

 private:
  // Fails if the file is not this module, or an assignment could not tell its
  // instructions apart by id.
  bool AdoptFileIds() {
    if (program_.module_proto.empty() || program_.module.get() != &module_) {
      return false;
    }
    std::vector<int64_t> unfused;
    for (ComputationId computation : computation_ids_.ids()) {
      computation_ids_[computation] = module_[computation].file_id;
      for (InstructionId id : module_[computation].instructions) {
        ids_[id] = module_.origin(id).file_id;
        if (!is_fused_[computation]) unfused.push_back(ids_[id]);
      }
    }
    absl::c_sort(unfused);
    return absl::c_adjacent_find(unfused) == unfused.end();
  }

  // Pairing donors, or a trial donation, adds aliases that the input lacks.
  void UpdateDonations(std::string& bytes) const {
    using Field = wire::Module;
    size_t aliases = 0;
    for (FieldReader entry(FieldOf(bytes, Field::kInputOutputAliasFieldNumber));
         entry.Next();) {
      ++aliases;
    }
    if (!program_.module_proto.empty() && aliases == module_.aliases.size())
      return;
    bytes = FieldsExcept(bytes, {Field::kInputOutputAliasFieldNumber,
                                 Field::kBufferDonorFieldNumber});
    wire::Module proto;
    WriteDonations(module_, proto);
    proto.AppendToString(&bytes);
  }

  void Renumber() {
    for (ComputationId computation : computation_ids_.ids()) {
      computation_ids_[computation] = computation.value() + 1;
      int64_t next = computation_ids_[computation] << 32;
      for (InstructionId id : module_[computation].instructions) {
        ids_[id] = next++;
      }
    }
  }

  // The reader numbers computations in the file's order.
  void IndexOriginals() {
    int32_t count = 0;
    for (FieldReader field(program_.module_proto); field.Next();) {
      if (field.number() != wire::Module::kComputationsFieldNumber) continue;
      computations_[(*program_.module)[ComputationId(count++)].file_id] =
          field.bytes();
    }
  }

  // Whether an instruction's message still has its shape. If not, fields that
  // describe each part of the old one cannot be kept.
  bool HasShapeOf(absl::string_view message, InstructionId id) {
    const absl::string_view bytes =
        FieldOf(message, wire::Instruction::kShapeFieldNumber);
    const auto [entry, is_new] = shapes_.try_emplace(bytes);
    if (is_new) entry->second = ReadShape(bytes).value_or(Shape());
    const Shape& shape = module_.shape(id);
    if (shape == entry->second) return true;
    const bool is_relaid = shape.HasStructureOf(entry->second) &&
                           shape.dimensions() == entry->second.dimensions();
    for (int field : {wire::Instruction::kShardingFieldNumber,
                      wire::Instruction::kLiteralFieldNumber}) {
      if (is_relaid || FieldOf(message, field).empty()) continue;
      status_ =
          Invalid("instruction ", module_[id].name,
                  ": its sharding or its literal would not fit its new shape");
    }
    return false;
  }

  std::string Rebuild() {
    using Field = wire::Module;
    Renumber();
    IndexOriginals();
    std::string bytes = FieldsExcept(
        program_.module_proto,
        {Field::kEntryComputationNameFieldNumber,
         Field::kComputationsFieldNumber, Field::kEntryComputationIdFieldNumber,
         Field::kScheduleFieldNumber});
    wire::Module proto;
    proto.set_entry_computation_name(std::string(module_[module_.entry].name));
    proto.set_entry_computation_id(computation_ids_[module_.entry]);
    const bool is_new = program_.module_proto.empty();
    if (is_new) {
      proto.set_name(module_.name);
      WriteEntryLayout(module_, *proto.mutable_host_program_shape());
      WriteStackFrames(module_, *proto.mutable_stack_frame_index());
    }
    bytes.append(proto.SerializeAsString());
    for (ComputationId id : computation_ids_.ids()) {
      AppendField(Field::kComputationsFieldNumber, WriteComputation(id), bytes);
    }
    return bytes;
  }

  std::string WriteComputation(ComputationId id) {
    using Field = wire::Computation;
    const Computation& computation = module_[id];
    wire::Computation proto;
    proto.set_name(std::string(computation.name));
    proto.set_id(computation_ids_[id]);
    proto.set_root_id(ids_[computation.root]);
    const auto original = computations_.find(computation.file_id);
    std::string bytes;
    WriteSignature(module_, id, *proto.mutable_program_shape());
    proto.set_is_fusion_computation(is_fused_[id]);
    if (original != computations_.end()) {
      bytes = FieldsExcept(
          original->second,
          {Field::kNameFieldNumber, Field::kInstructionsFieldNumber,
           Field::kProgramShapeFieldNumber, Field::kIdFieldNumber,
           Field::kRootIdFieldNumber});
    }
    proto.AppendToString(&bytes);
    for (InstructionId member : computation.instructions) {
      AppendField(Field::kInstructionsFieldNumber, WriteInstruction(member),
                  bytes);
    }
    return bytes;
  }

  std::string WriteInstruction(InstructionId id) {
    using Field = wire::Instruction;
    const Instruction& instruction = module_[id];
    instruction_.Clear();
    instruction_.set_name(std::string(instruction.name));
    instruction_.set_id(ids_[id]);
    for (InstructionId operand : instruction.operands) {
      instruction_.add_operand_ids(ids_[operand]);
    }
    for (InstructionId predecessor : instruction.control_predecessors()) {
      instruction_.add_control_predecessor_ids(ids_[predecessor]);
    }
    for (ComputationId callee : instruction.callees) {
      instruction_.add_called_computation_ids(computation_ids_[callee]);
    }
    const absl::string_view original =
        program_.module_proto.empty() ? "" : module_.origin(id).attributes;
    if (original.empty()) WriteAttributes(module_, id, instruction_);
    std::string bytes =
        FieldsExcept(original, {Field::kNameFieldNumber, Field::kIdFieldNumber,
                                Field::kOperandIdsFieldNumber,
                                Field::kControlPredecessorIdsFieldNumber,
                                Field::kCalledComputationIdsFieldNumber});
    if (!original.empty() && !HasShapeOf(original, id)) {
      // The original value names each array of the old shape, for debugging.
      bytes = FieldsExcept(
          bytes, {Field::kShapeFieldNumber, Field::kOriginalValueFieldNumber});
      WriteShape(module_.shape(id), *instruction_.mutable_shape());
    }
    instruction_.AppendToString(&bytes);
    return bytes;
  }

  // XLA wants an order for reducers too.
  absl::Span<const InstructionId> OrderOf(ComputationId id,
                                          const Schedule& schedule) const {
    if (!schedule[id].empty()) return schedule[id];
    if (module_.schedule && !(*module_.schedule)[id].empty()) {
      return (*module_.schedule)[id];
    }
    return module_[id].instructions;
  }

  std::string WriteSchedule(const Schedule& schedule) const {
    wire::Schedule proto;
    for (ComputationId computation : computation_ids_.ids()) {
      if (is_fused_[computation] && schedule[computation].empty()) continue;
      wire::Schedule::Entry& entry = *proto.add_entries();
      entry.set_computation_id(computation_ids_[computation]);
      for (InstructionId id : OrderOf(computation, schedule)) {
        entry.mutable_sequence()->add_instruction_ids(ids_[id]);
      }
    }
    return proto.SerializeAsString();
  }

  const Program& program_;
  const Module& module_;
  IdVector<InstructionId, int64_t> ids_;
  IdVector<ComputationId, int64_t> computation_ids_;
  IdVector<ComputationId, bool> is_fused_;
  // The input's computations by their ids there, and its shapes by their bytes.
  absl::flat_hash_map<int64_t, absl::string_view> computations_;
  absl::flat_hash_map<absl::string_view, Shape> shapes_;
  absl::Status status_;
  wire::Instruction instruction_;  // Reused, to keep its memory.
};

}  // namespace

absl::StatusOr<WrittenModule> WriteModule(const Program& program,
                                          const Module& module,
                                          const Schedule& schedule) {
  return Writer(program, module).Run(schedule);
}

}  // namespace xla_lite

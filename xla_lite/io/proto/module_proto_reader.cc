#include "xla_lite/io/proto/module_proto_reader.h"

#include <limits>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/hlo.pb.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/proto/field_reader.h"
#include "xla_lite/io/proto/wire_attributes.h"
#include "xla_lite/io/proto/wire_conversions.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/ir/validate.h"

namespace xla_lite {
namespace {

using InstructionField = wire::Instruction;

// Releases differ in whether they put the computation in an id's upper half.
uint32_t LocalId(int64_t file_id) { return static_cast<uint32_t>(file_id); }

// A number that validation will find out of range, if it is.
int32_t Narrow(int64_t number) {
  return number >= 0 && number <= std::numeric_limits<int32_t>::max()
             ? static_cast<int32_t>(number)
             : -1;
}

FusionKind ToFusionKind(absl::string_view name) {
  if (name == "kLoop") return FusionKind::kLoop;
  if (name == "kInput") return FusionKind::kInput;
  return name == "kOutput" ? FusionKind::kOutput : FusionKind::kCustom;
}

// An instruction's fields before its ids are resolved.
struct RawInstruction {
  Instruction instruction;
  Origin origin{.file_id = 0};
  InstructionDetails details;
  absl::string_view opcode;
  absl::string_view shape;
  absl::string_view literal;
};

class ModuleReader {
 public:
  absl::StatusOr<Module> Read(absl::string_view bytes,
                              std::shared_ptr<const void> memory) && {
    module_.KeepAlive(std::move(memory));
    module_.decode_attributes = DecodeWireAttributes;
    XLA_LITE_RETURN_IF_ERROR(ReadHeader(bytes));
    if (computations_.empty()) return Invalid("the module has no computations");
    XLA_LITE_RETURN_IF_ERROR(ReserveInstructions());
    if (!sequences_.empty()) module_.schedule.emplace(computations_.size());
    for (absl::string_view computation : computations_) {
      XLA_LITE_RETURN_IF_ERROR(ReadComputation(computation));
    }
    const auto entry = computation_ids_.find(entry_id_);
    if (entry == computation_ids_.end()) {
      return Invalid("the entry computation's id ", entry_id_,
                     " is dangling; is the file cut short?");
    }
    module_.entry = entry->second;
    XLA_LITE_RETURN_IF_ERROR(ReadEntry(bytes));
    XLA_LITE_RETURN_IF_ERROR(Validate(module_));
    return std::move(module_);
  }

 private:
  absl::Status ReadHeader(absl::string_view bytes) {
    FieldReader field(bytes);
    while (field.Next()) {
      switch (field.number()) {
        case wire::Module::kNameFieldNumber:
          module_.name = std::string(field.bytes());
          break;
        case wire::Module::kComputationsFieldNumber:
          computations_.push_back(field.bytes());
          if (std::ssize(computations_) > kMaxInstructions) return TooMany();
          break;
        case wire::Module::kEntryComputationIdFieldNumber:
          entry_id_ = field.integer();
          break;
        case wire::Module::kScheduleFieldNumber:
          XLA_LITE_RETURN_IF_ERROR(IndexSchedule(field.bytes()));
          break;
        case wire::Module::kInputOutputAliasFieldNumber:
          XLA_LITE_RETURN_IF_ERROR(ReadDonations(field.bytes()));
          break;
        case wire::Module::kBufferDonorFieldNumber:
          XLA_LITE_RETURN_IF_ERROR(ReadDonors(field.bytes(), module_));
          break;
        case wire::Module::kSpmdParametersShardingsFieldNumber: {
          const Sharding sharding = ReadSharding(field.bytes());
          module_.devices = std::max(module_.devices, sharding.devices);
          module_.parameter_shards.push_back(sharding.shards);
          break;
        }
        case wire::Module::kPayloadsFieldNumber:
          payloads_.push_back(field.bytes());
          break;
        case wire::Module::kStackFrameIndexFieldNumber:
          XLA_LITE_RETURN_IF_ERROR(ReadStackFrames(field.bytes(), module_));
          break;
        case wire::Module::kFrontendAttributesFieldNumber:
          module_.has_pass_attribute =
              HasAttribute(field.bytes(), Module::kPassAttribute);
          break;
        default:
          break;
      }
    }
    return field.ok() ? absl::OkStatus() : Damaged("the module");
  }

  absl::Status ReadEntry(absl::string_view bytes) {
    // A cut between two computations loses the entry's id, which then reads 0.
    const absl::string_view name =
        FieldOf(bytes, wire::Module::kEntryComputationNameFieldNumber);
    if (entry_id_ == 0 && !name.empty() &&
        name != module_[module_.entry].name) {
      return Damaged("the entry computation");
    }
    const absl::string_view signature =
        FieldOf(bytes, wire::Module::kHostProgramShapeFieldNumber);
    // The parameters come first on the wire, as in `entry_layout`.
    for (FieldReader field(signature); field.Next();) {
      if (field.number() > wire::ProgramShape::kResultFieldNumber ||
          field.bytes().empty()) {
        continue;
      }
      XLA_LITE_ASSIGN_OR_RETURN(module_.entry_layout.emplace_back(),
                                InternShape(field.bytes()));
    }
    return absl::OkStatus();
  }

  absl::Status IndexSchedule(absl::string_view bytes) {
    using Entry = wire::Schedule::Entry;
    FieldReader entry(bytes);
    while (entry.Next()) {
      int64_t computation = 0;
      absl::string_view sequence;
      FieldReader field(entry.bytes());
      while (field.Next()) {
        if (field.number() == Entry::kComputationIdFieldNumber) {
          computation = field.integer();
        } else if (field.number() == Entry::kSequenceFieldNumber) {
          sequence = field.bytes();
        }
      }
      if (!field.ok()) return Damaged("the schedule");
      sequences_[computation] = sequence;
    }
    return entry.ok() ? absl::OkStatus() : Damaged("the schedule");
  }

  absl::Status ReadDonations(absl::string_view bytes) {
    FieldReader entry(bytes);
    while (entry.Next()) {
      XLA_LITE_ASSIGN_OR_RETURN(Alias alias, ReadAlias(entry.bytes()));
      module_.aliases.push_back(std::move(alias));
      if (std::ssize(module_.aliases) > kMaxShapeNodes) {
        return Invalid("more than the limit of ", kMaxShapeNodes, " aliases");
      }
    }
    return entry.ok() ? absl::OkStatus() : Damaged("input_output_alias");
  }

  static absl::Status TooMany() {
    return Invalid("the module has more than the limit of ", kMaxInstructions,
                   " instructions");
  }

  absl::Status ReserveInstructions() {
    int64_t count = 0;
    for (absl::string_view computation : computations_) {
      for (FieldReader field(computation); field.Next();) {
        count += field.number() == wire::Computation::kInstructionsFieldNumber;
        if (count > kMaxInstructions) return TooMany();
      }
    }
    module_.Reserve(count);
    return absl::OkStatus();
  }

  absl::Status ReadComputation(absl::string_view bytes) {
    computation_ = bytes;
    local_ids_.clear();
    members_.clear();
    absl::string_view name;
    int64_t file_id = 0;
    int64_t root_id = 0;
    FieldReader field(bytes);
    while (field.Next()) {
      switch (field.number()) {
        case wire::Computation::kNameFieldNumber:
          name = field.bytes();
          break;
        case wire::Computation::kInstructionsFieldNumber:
          XLA_LITE_RETURN_IF_ERROR(ReadInstruction(field.bytes()));
          break;
        case wire::Computation::kIdFieldNumber:
          file_id = field.integer();
          break;
        case wire::Computation::kRootIdFieldNumber:
          root_id = field.integer();
          break;
        default:
          break;
      }
    }
    if (!field.ok()) return Damaged("a computation");
    const InstructionId root = Resolve(root_id);
    if (!root.valid()) {
      return Invalid("computation ", name, ": its root's id ", root_id,
                     " is dangling");
    }
    XLA_LITE_ASSIGN_OR_RETURN(
        const ComputationId id,
        module_.AddComputation(name, members_, root, file_id));
    if (!computation_ids_.emplace(file_id, id).second) {
      return Invalid("computation ", name, " repeats the id ", file_id);
    }
    const auto sequence = sequences_.find(file_id);
    if (sequence == sequences_.end() || !module_.schedule) {
      return absl::OkStatus();
    }
    return ReadSequence(sequence->second, name, (*module_.schedule)[id]);
  }

  absl::Status ReadSequence(absl::string_view bytes, absl::string_view name,
                            std::vector<InstructionId>& sequence) {
    sequence.reserve(members_.size());
    std::optional<int64_t> dangling;
    FieldReader field(bytes);
    while (field.Next()) {
      field.ForEachInteger([&](int64_t file_id) {
        sequence.push_back(Resolve(file_id));
        if (!sequence.back().valid()) dangling = file_id;
      });
    }
    if (dangling) {
      return Invalid("the schedule of ", name, " has the dangling id ",
                     *dangling);
    }
    return field.ok() ? absl::OkStatus() : Damaged("the schedule");
  }

  absl::Status ReadInstruction(absl::string_view bytes) {
    RawInstruction raw;
    raw.origin.attributes = bytes;
    absl::Status status = ReadFields(bytes, raw);
    if (status.ok()) status = Add(raw);
    if (status.ok()) return status;
    return WithContext(status,
                       absl::StrCat("instruction ", raw.instruction.name));
  }

  absl::Status ReadFields(absl::string_view bytes, RawInstruction& raw) {
    Instruction& instruction = raw.instruction;
    operands_.clear();
    callees_.clear();
    absl::Status status;
    const auto add_edge = [&](std::vector<InstructionId>& edges) {
      return [&](int64_t file_id) {
        edges.push_back(Resolve(file_id));
        if (!edges.back().valid() && status.ok()) status = BadEdge(file_id);
      };
    };
    FieldReader field(bytes);
    while (field.Next() && status.ok()) {
      switch (field.number()) {
        case InstructionField::kNameFieldNumber:
          instruction.name = field.bytes();
          break;
        case InstructionField::kOpcodeFieldNumber:
          raw.opcode = field.bytes();
          break;
        case InstructionField::kShapeFieldNumber:
          raw.shape = field.bytes();
          break;
        case InstructionField::kMetadataFieldNumber:
          ReadMetadata(field.bytes(), raw.origin);
          break;
        case InstructionField::kIdFieldNumber:
          raw.origin.file_id = field.integer();
          break;
        case InstructionField::kOperandIdsFieldNumber:
          field.ForEachInteger(add_edge(operands_));
          break;
        case InstructionField::kControlPredecessorIdsFieldNumber:
          field.ForEachInteger(add_edge(raw.details.control_predecessors));
          break;
        case InstructionField::kCalledComputationIdsFieldNumber:
          field.ForEachInteger(
              [&](int64_t file_id) { status.Update(AddCallee(file_id)); });
          break;
        case InstructionField::kParameterNumberFieldNumber:
        case InstructionField::kTupleIndexFieldNumber:
          instruction.number = Narrow(field.integer());
          break;
        default:
          status = ReadRareField(field, raw);
      }
    }
    return field.ok() ? status : Damaged("its fields");
  }

  absl::Status ReadRareField(const FieldReader& field, RawInstruction& raw) {
    switch (field.number()) {
      case InstructionField::kLiteralFieldNumber:
        raw.literal = field.bytes();
        break;
      case InstructionField::kFusionKindFieldNumber:
        raw.instruction.fusion_kind = ToFusionKind(field.bytes());
        break;
      case InstructionField::kDynamicSliceSizesFieldNumber:
        raw.instruction.has_slice_sizes = true;
        break;
      case InstructionField::kCustomCallTargetFieldNumber:
        raw.details.custom_call_target = field.bytes();
        break;
      case InstructionField::kShardingFieldNumber: {
        const Sharding sharding = ReadSharding(field.bytes());
        module_.NoteSharding(sharding);
        raw.details.shards = sharding.shards;
        break;
      }
      case InstructionField::kBackendConfigFieldNumber:
        raw.origin.backend_config = field.bytes();
        break;
      case InstructionField::kBackendConfigPayloadFieldNumber:
        raw.origin.backend_config = ReadPayload(field.bytes());
        break;
      case InstructionField::kCustomCallHasSideEffectFieldNumber:
        raw.instruction.has_side_effect = field.integer() != 0;
        break;
      case InstructionField::kFrontendAttributesFieldNumber:
        raw.instruction.launches_early =
            HasAttribute(field.bytes(), "xla.pdl_launch");
        break;
      case InstructionField::kOutputOperandAliasingFieldNumber: {
        XLA_LITE_ASSIGN_OR_RETURN(Alias alias, ReadAlias(field.bytes()));
        raw.details.aliases.push_back(std::move(alias));
        break;
      }
      default:
        break;
    }
    return absl::OkStatus();
  }

  absl::string_view ReadPayload(absl::string_view bytes) const {
    FieldReader field(bytes);
    if (!field.Next()) return {};
    if (field.number() == wire::Payload::kValueFieldNumber) {
      return field.bytes();
    }
    const int64_t id = field.integer();
    return id >= 0 && id < std::ssize(payloads_) ? payloads_[id] : "";
  }

  static void ReadMetadata(absl::string_view bytes, Origin& origin) {
    for (FieldReader field(bytes); field.Next();) {
      switch (field.number()) {
        case wire::Metadata::kOpNameFieldNumber:
          origin.op_name = field.bytes();
          break;
        case wire::Metadata::kSourceFileFieldNumber:
          origin.source_file = field.bytes();
          break;
        case wire::Metadata::kSourceLineFieldNumber:
          origin.source_line = std::max(Narrow(field.integer()), 0);
          break;
        case wire::Metadata::kStackFrameIdFieldNumber:
          origin.stack_frame = std::max(Narrow(field.integer()), 0);
          break;
        default:
          break;
      }
    }
  }

  absl::Status Add(RawInstruction& raw) {
    Instruction& instruction = raw.instruction;
    if (raw.opcode.empty()) return Invalid("has no opcode");
    instruction.opcode = OpcodeFromName(raw.opcode);
    XLA_LITE_ASSIGN_OR_RETURN(instruction.shape, InternShape(raw.shape));
    instruction.operands = operands_;
    if (instruction.opcode != Opcode::kAsyncUpdate &&
        instruction.opcode != Opcode::kAsyncDone) {
      instruction.callees = callees_;
    }
    instruction.is_splat = instruction.opcode == Opcode::kConstant &&
                           IsSplat(raw.literal, module_[instruction.shape]);
    instruction.has_slice_sizes &=
        instruction.info().updates == Updates::kSecondIfSliced;
    InstructionDetails& details = raw.details;
    if (instruction.opcode == Opcode::kUnknown) {
      details.unknown_opcode = raw.opcode;
    }
    if (instruction.opcode != Opcode::kParameter) details.shards = 0;
    if (!details.empty()) {
      instruction.details = module_.Store(std::move(details));
    }
    if (raw.origin.stack_frame > std::ssize(module_.stack_frames)) {
      raw.origin.stack_frame = 0;
    }
    members_.push_back(module_.AddInstruction(instruction, raw.origin));
    if (!local_ids_.emplace(LocalId(raw.origin.file_id), members_.back())
             .second) {
      return Invalid("repeats the id ", raw.origin.file_id);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<ShapeId> InternShape(absl::string_view bytes) {
    ShapeId& id = shape_ids_[bytes];
    if (!id.valid()) {
      XLA_LITE_ASSIGN_OR_RETURN(const Shape shape, ReadShape(bytes));
      XLA_LITE_ASSIGN_OR_RETURN(id, module_.Intern(shape));
    }
    return id;
  }

  absl::Status AddCallee(int64_t file_id) {
    const auto callee = computation_ids_.find(file_id);
    if (callee == computation_ids_.end()) {
      return Invalid("calls computation ", file_id,
                     ", which is not defined before it: the id is dangling, "
                     "or the calls form a cycle");
    }
    callees_.push_back(callee->second);
    return absl::OkStatus();
  }

  InstructionId Resolve(int64_t file_id) const {
    const auto found = local_ids_.find(LocalId(file_id));
    return found == local_ids_.end() ? InstructionId() : found->second;
  }

  // Why an id does not name an earlier instruction.
  absl::Status BadEdge(int64_t file_id) const {
    for (FieldReader member(computation_); member.Next();) {
      if (member.number() != wire::Computation::kInstructionsFieldNumber) {
        continue;
      }
      int64_t id = 0;
      absl::string_view name;
      for (FieldReader field(member.bytes()); field.Next();) {
        if (field.number() == InstructionField::kIdFieldNumber) {
          id = field.integer();
        } else if (field.number() == InstructionField::kNameFieldNumber) {
          name = field.bytes();
        }
      }
      if (LocalId(id) == LocalId(file_id)) {
        return Invalid("depends on ", name,
                       ", which does not come before it: the graph has a "
                       "cycle, or is out of dependency order");
      }
    }
    return Invalid("depends on the dangling id ", file_id);
  }

  Module module_;
  int64_t entry_id_ = 0;
  std::vector<absl::string_view> computations_;
  std::vector<absl::string_view> payloads_;
  absl::flat_hash_map<int64_t, absl::string_view> sequences_;
  absl::flat_hash_map<int64_t, ComputationId> computation_ids_;
  // Most instructions repeat a shape byte for byte, so each is parsed once.
  absl::flat_hash_map<absl::string_view, ShapeId> shape_ids_;

  // Of the computation and the instruction being read.
  absl::string_view computation_;
  absl::flat_hash_map<uint32_t, InstructionId> local_ids_;
  std::vector<InstructionId> members_;
  std::vector<InstructionId> operands_;
  std::vector<ComputationId> callees_;
};

}  // namespace

absl::StatusOr<Module> ReadModuleProto(absl::string_view bytes,
                                       std::shared_ptr<const void> memory) {
  return ModuleReader().Read(bytes, std::move(memory));
}

}  // namespace xla_lite

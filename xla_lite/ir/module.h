// An HLO program in flat arrays.
//
// A module is built bottom-up: an instruction after its operands, control
// predecessors and callees, and a computation after its instructions. Ids are
// therefore a topological order, and no module holds a cycle.
#ifndef XLA_LITE_IR_MODULE_H_
#define XLA_LITE_IR_MODULE_H_

#include <deque>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "xla_lite/base/lazy_column.h"
#include "xla_lite/ir/instruction.h"
#include "xla_lite/ir/sharding.h"

namespace xla_lite {

struct Computation {
  absl::string_view name;
  absl::Span<const InstructionId> instructions;  // In the file's order.
  absl::Span<const InstructionId> parameters;    // By number.
  InstructionId root;
  int64_t file_id = -1;  // The id in the proto that it was read from.
  // False only if no instruction has callees or is a step of an async call.
  bool has_calls = true;
};

struct StackFrame {
  absl::string_view file;
  absl::string_view function;
  int32_t line = 0;
  int32_t column = 0;
  // The calling frame, counted from 1 and lower than this one's; 0 is none.
  int32_t parent = 0;
};

// An entry parameter, or a part of one, that XLA may give to any output.
struct Donor {
  bool operator==(const Donor&) const = default;

  int64_t parameter = 0;
  ShapeIndex index;
};

// The order in which each computation runs. Those that do not run as steps,
// such as fusion bodies, may be left empty.
using Schedule = IdVector<ComputationId, std::vector<InstructionId>>;

class Module {
 public:
  Module();
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;

  // A module that has this one's name, shapes, donations and stack frames, and
  // keeps its strings alive, but has no instructions yet.
  Module CloneWithoutCode() const;

  // Equal shapes get equal ids. Fails if the shape's status() does.
  absl::StatusOr<ShapeId> Intern(const Shape& shape);

  // The module holds its strings by reference. A string must be a literal,
  // come from Store(), or lie in memory handed to KeepAlive().
  absl::string_view Store(absl::string_view text);
  const Attributes* Store(Attributes attributes);
  const InstructionDetails* Store(InstructionDetails details);
  void KeepAlive(std::shared_ptr<const void> memory);

  void NoteSharding(const Sharding& sharding) {
    has_shardings |= sharding.splits;
    devices = std::max(devices, sharding.devices);
  }

  void Reserve(size_t instructions);

  // Copies the operand and callee lists, whose ids must exist.
  InstructionId AddInstruction(Instruction instruction,
                               const Origin& origin = {});
  void SetCallee(InstructionId id, ComputationId callee);
  // Adopts `instructions`, in ascending order and `root` among them. Fails
  // unless their parameters are numbered 0, 1, 2...
  absl::StatusOr<ComputationId> AddComputation(
      absl::string_view computation_name,
      absl::Span<const InstructionId> instructions, InstructionId root,
      int64_t file_id = -1);

  // `shape` must differ from the instruction's in nothing but layouts.
  void SetLayout(InstructionId id, ShapeId shape) {
    instructions_[id].shape = shape;
  }

  const Instruction& operator[](InstructionId id) const {
    return instructions_[id];
  }
  const Computation& operator[](ComputationId id) const {
    return computations_[id];
  }
  const Shape& operator[](ShapeId id) const { return shapes_[id]; }
  Origin origin(InstructionId id) const {
    return {op_names_[id],        source_files_[id],
            backend_configs_[id], encoded_attributes_[id],
            source_lines_[id],    stack_frames_[id],
            file_ids_[id]};
  }
  const Shape& shape(InstructionId id) const {
    return shapes_[instructions_[id].shape];
  }
  const Shape& shape(Position position) const {
    return shapes_[shape_id(position)];
  }
  ShapeId shape_id(Position position) const {
    return nodes(instructions_[position.instruction].shape)[position.node];
  }
  // The subshape at each node of a shape.
  absl::Span<const ShapeId> nodes(ShapeId id) const { return nodes_[id]; }

  const IdVector<InstructionId, Instruction>& instructions() const {
    return instructions_;
  }
  const IdVector<ComputationId, Computation>& computations() const {
    return computations_;
  }
  const IdVector<ShapeId, Shape>& shapes() const { return shapes_; }

  // Follows a position back through tuple and get-tuple-element.
  Position BehindTuples(Position position) const;

  // Decoded from the input on each call, since few are ever asked for. Fails if
  // the input spells them wrongly.
  absl::StatusOr<Attributes> AttributesOf(InstructionId id) const;

  // Into how many shards an entry parameter is split, if the input says.
  std::optional<int64_t> ShardsOf(InstructionId parameter) const;

  // "name" for an array, else "name{1,0}".
  std::string NameOf(Position position) const;

  std::string name;
  ComputationId entry;
  std::optional<Schedule> schedule;
  std::vector<Alias> aliases;  // input_output_alias: donated parameters.
  std::vector<Donor> donors;   // buffer_donor: donated, but to no output yet.
  // entry_computation_layout: each parameter as the caller holds it, then the
  // result. Empty if the input gave none.
  std::vector<ShapeId> entry_layout;
  std::vector<StackFrame> stack_frames;
  // Whether some instruction is annotated as split over devices.
  bool has_shardings = false;
  int64_t devices = 1;  // That it is split over.
  // spmd_parameters_shardings: by number, the shards of each entry parameter.
  std::vector<int64_t> parameter_shards;
  // Decodes Origin::attributes.
  absl::StatusOr<Attributes> (*decode_attributes)(absl::string_view) = nullptr;
  // Whether it was compiled under our JAX pass, which sets this attribute.
  static constexpr absl::string_view kPassAttribute = "xla_lite_pass";
  bool has_pass_attribute = false;

 private:
  // Shared with clones, which only read it.
  struct Storage {
    std::pmr::monotonic_buffer_resource arena;
    std::deque<InstructionDetails> details;
    std::deque<Attributes> attributes;
    std::vector<std::shared_ptr<const void>> kept_alive;
  };

  template <typename T>
  absl::Span<T> Allocate(size_t count);
  template <typename T>
  absl::Span<const T> Copy(absl::Span<const T> elements);

  std::shared_ptr<Storage> storage_;
  IdVector<InstructionId, Instruction> instructions_;
  // The members of Origin. Each kind of input fills only some.
  LazyColumn<InstructionId, absl::string_view> op_names_;
  LazyColumn<InstructionId, absl::string_view> source_files_;
  LazyColumn<InstructionId, absl::string_view> backend_configs_;
  LazyColumn<InstructionId, absl::string_view> encoded_attributes_;
  LazyColumn<InstructionId, int32_t> source_lines_;
  LazyColumn<InstructionId, int32_t> stack_frames_;
  LazyColumn<InstructionId, int64_t> file_ids_{-1};
  IdVector<ComputationId, Computation> computations_;
  IdVector<ShapeId, Shape> shapes_;
  IdVector<ShapeId, absl::Span<const ShapeId>> nodes_;
  absl::flat_hash_map<Shape, ShapeId> shape_ids_;
  int64_t interned_nodes_ = 0;
};

}  // namespace xla_lite

#endif  // XLA_LITE_IR_MODULE_H_

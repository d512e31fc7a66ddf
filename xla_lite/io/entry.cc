#include "xla_lite/io/entry.h"

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "xla_lite/base/status.h"

namespace xla_lite {
namespace {

// The new shapes of some of an instruction's nodes.
using Changes = std::map<int32_t, Shape>;

Position ParameterAt(const Module& module, int64_t number,
                     const ShapeIndex& index) {
  const InstructionId id = module[module.entry].parameters[number];
  return {id, module.shape(id).NodeAt(index).value_or(0)};
}

Position OutputAt(const Module& module, const ShapeIndex& index) {
  const InstructionId root = module[module.entry].root;
  return {root, module.shape(root).NodeAt(index).value_or(0)};
}

// The array that the caller holds at a position of a parameter or the root, if
// the header and the code agree on what it is.
const Shape* Declared(const Module& module, Position position, ShapeId whole) {
  if (!module[whole].HasStructureOf(module.shape(position.instruction))) {
    return nullptr;
  }
  const Shape& declared = module[module.nodes(whole)[position.node]];
  const Shape& own = module.shape(position);
  const bool agrees = own.IsArray() &&
                      own.element_type() == declared.element_type() &&
                      own.dimensions() == declared.dimensions();
  return agrees ? &declared : nullptr;
}

// The position that writes an output, if its instruction has the array to
// itself. Loop state and parameters get to the output only by a copy.
std::optional<Position> WriterOf(const Module& module, Position at) {
  while (true) {
    at = module.BehindTuples(at);
    const Instruction& instruction = module[at.instruction];
    const Shape& shape = module.shape(at.instruction);
    switch (instruction.info().flow) {
      case Flow::kForward:
        if (!shape.HasStructureOf(module.shape(instruction.operands[0]))) {
          return std::nullopt;
        }
        at.instruction = instruction.operands[0];
        break;
      case Flow::kShallowCopy:
        if (at.node > 0) return std::nullopt;
        return at;
      case Flow::kDefine:
        if (instruction.opcode == Opcode::kConstant) return std::nullopt;
        return at;
      default:
        return std::nullopt;
    }
  }
}

Shape Changed(const Shape& shape, int32_t node, const Changes& changes) {
  if (!shape.IsTuple()) {
    const auto change = changes.find(node);
    return change == changes.end() ? shape : change->second;
  }
  std::vector<Shape> elements = shape.elements();
  for (int64_t i = 0; i < std::ssize(elements); ++i) {
    elements[i] = Changed(elements[i], node + shape.ElementNode(i), changes);
  }
  return Shape::Tuple(std::move(elements));
}

class EntryLayout {
 public:
  explicit EntryLayout(Module& module)
      : module_(module), entry_(module[module.entry]) {}

  absl::Status Apply(const Assignment* plan) {
    PlaceOutputs();
    PlaceParameters();
    if (plan != nullptr && !changes_.empty()) DropChangesAgainst(*plan);
    for (const auto& [id, changes] : changes_) {
      XLA_LITE_ASSIGN_OR_RETURN(
          const ShapeId shape,
          module_.Intern(Changed(module_.shape(id), 0, changes)));
      module_.SetLayout(id, shape);
    }
    return absl::OkStatus();
  }

 private:
  void PlaceOutputs() {
    for (Position at{entry_.root}; at.node < NodeCount(at); ++at.node) {
      const Shape* declared =
          Declared(module_, at, module_.entry_layout.back());
      const auto writer = declared ? WriterOf(module_, at) : std::nullopt;
      if (!writer) continue;
      // Behind a bitcast, the declared tiles are for other dimensions.
      const bool resizes = module_.shape(*writer) == module_.shape(at);
      Place(*writer, declared->layout(), resizes);
      if (resizes) resized_outputs_.insert(at);
    }
  }

  void PlaceParameters() {
    // Both ends of an alias take their declared size, or neither does.
    std::set<Position> keep_size;
    for (const Alias& alias : module_.aliases) {
      if (!resized_outputs_.contains(OutputAt(module_, alias.output_index))) {
        keep_size.insert(ParameterAt(module_, alias.input, alias.input_index));
      }
    }
    for (size_t i = 0; i < entry_.parameters.size(); ++i) {
      for (Position at{entry_.parameters[i]}; at.node < NodeCount(at);
           ++at.node) {
        const Shape* declared = Declared(module_, at, module_.entry_layout[i]);
        if (declared) Place(at, declared->layout(), !keep_size.contains(at));
      }
    }
  }

  // What the instruction's own layout says stays.
  void Place(Position at, const Layout& declared, bool resizes) {
    const Shape& shape = module_.shape(at);
    const Layout& own = shape.layout();
    const bool takes_size =
        resizes && own.tiles.empty() && own.element_bits == 0 &&
        (!declared.tiles.empty() || declared.element_bits != 0);
    Layout layout = takes_size ? declared : own;
    layout.memory_space =
        own.memory_space != 0 ? own.memory_space : declared.memory_space;
    if (!shape.IsArray() || layout == own) return;
    changes_[at.instruction].emplace(
        at.node, Shape::Array(shape.element_type(), shape.dimensions(),
                              std::move(layout), shape.dynamic()));
  }

  void DropChangesAgainst(const Assignment& plan) {
    for (const auto& [position, slice, color] : plan.placements) {
      const auto changes = changes_.find(position.instruction);
      if (changes == changes_.end()) continue;
      const auto change = changes->second.find(position.node);
      if (change == changes->second.end()) continue;
      const Shape& shape = change->second;
      if (color.value() != shape.layout().memory_space ||
          slice.size < shape.padded_byte_size()) {
        changes->second.erase(change);
      }
    }
  }

  int32_t NodeCount(Position at) const {
    return module_.shape(at.instruction).node_count();
  }

  Module& module_;
  const Computation& entry_;
  std::set<Position> resized_outputs_;
  std::map<InstructionId, Changes> changes_;
};

// Arrays can take each other's place if these are equal.
using Fit = std::tuple<int64_t, int64_t, int64_t>;

// The caller's layout decides, where the header gives one.
Fit FitOf(const Module& module, Position position, size_t place_in_header) {
  const Shape* declared =
      module.entry_layout.empty()
          ? nullptr
          : Declared(module, position, module.entry_layout[place_in_header]);
  const Shape& own = module.shape(position);
  const Shape& held = declared ? *declared : own;
  return {held.layout().memory_space, held.padded_byte_size(), own.byte_size()};
}

}  // namespace

bool EntryLayoutDiffers(const Module& module) {
  const Computation& entry = module[module.entry];
  std::vector<ShapeId> own;
  own.reserve(entry.parameters.size() + 1);
  for (InstructionId id : entry.parameters) own.push_back(module[id].shape);
  own.push_back(module[entry.root].shape);
  return !module.entry_layout.empty() && module.entry_layout != own;
}

absl::Status ApplyEntryLayout(Module& module, const Assignment* plan) {
  if (module.entry_layout.empty()) return absl::OkStatus();
  return EntryLayout(module).Apply(plan);
}

void PairDonors(Module& module) {
  if (module.donors.empty()) return;
  const Computation& entry = module[module.entry];
  std::set<Position> taken_parameters;
  std::set<Position> taken_outputs;
  for (const Alias& alias : module.aliases) {
    taken_parameters.insert(
        ParameterAt(module, alias.input, alias.input_index));
    taken_outputs.insert(OutputAt(module, alias.output_index));
  }
  const Shape& result = module.shape(entry.root);
  std::map<Fit, std::deque<int32_t>> free_outputs;
  for (Position at{entry.root}; at.node < result.node_count(); ++at.node) {
    // XLA pairs nothing if any output is dynamic.
    if (!module.shape(at).dynamic().empty()) return;
    if (module.shape(at).IsArray() && !taken_outputs.contains(at)) {
      free_outputs[FitOf(module, at, entry.parameters.size())].push_back(
          at.node);
    }
  }
  // Among arrays of one size, XLA gives the nth donor to the nth output.
  absl::c_sort(module.donors, [](const Donor& a, const Donor& b) {
    return std::tie(a.parameter, a.index) < std::tie(b.parameter, b.index);
  });
  std::vector<Donor> unpaired;
  for (const Donor& donor : module.donors) {
    const Position at = ParameterAt(module, donor.parameter, donor.index);
    if (!taken_parameters.insert(at).second) continue;
    const Shape& shape = module.shape(at);
    auto& outputs = free_outputs[FitOf(module, at, donor.parameter)];
    if (!shape.IsArray() || !shape.dynamic().empty() || outputs.empty()) {
      unpaired.push_back(donor);
      continue;
    }
    module.aliases.push_back(
        {result.IndexOf(outputs.front()), donor.parameter, donor.index});
    outputs.pop_front();
  }
  module.donors = std::move(unpaired);
}

absl::Status CheckDonors(const Module& module) {
  const auto parameters = module[module.entry].parameters;
  for (const auto& [number, index] : module.donors) {
    if (number < 0 || number >= std::ssize(parameters) ||
        !module.shape(parameters[number]).NodeAt(index)) {
      return Invalid("buffer_donor: the module has no parameter ", number,
                     index.empty() ? "" : ToString(index));
    }
  }
  return absl::OkStatus();
}

}  // namespace xla_lite

#include "xla_lite/io/text/assignment_parser.h"

#include <utility>

#include "absl/strings/match.h"
#include "xla_lite/base/status.h"
#include "xla_lite/io/text/hidden_names.h"
#include "xla_lite/io/text/scanner.h"
#include "xla_lite/io/text/shape_parser.h"
#include "xla_lite/ir/call_graph.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {
namespace text {
namespace {

constexpr char kOtherCompilation[] =
    "; are the two files from the same compilation?";

// A name that two instructions have maps to neither.
InstructionsByName IndexUnfused(const Module& module) {
  InstructionsByName names;
  const CallGraph roles = BuildCallGraph(module);
  for (ComputationId computation : roles.ids()) {
    if (roles[computation].context == Context::kFused) continue;
    for (InstructionId id : module[computation].instructions) {
      const auto [entry, is_new] = names.emplace(module[id].name, id);
      if (!is_new) entry->second = {};
    }
  }
  return names;
}

class AssignmentParser {
 public:
  AssignmentParser(const Module& module, const std::string& text)
      : module_(module),
        text_(text),
        in_(text),
        names_(IndexUnfused(module)),
        spellings_(module.shapes().size()) {}

  absl::StatusOr<Assignment> Run(
      absl::FunctionRef<absl::StatusOr<std::string>()> read_values) && {
    if (in_.AcceptWord("BufferAssignment")) in_.Expect(':');
    while (in_.AcceptWord("allocation")) ParseAllocation();
    const bool is_whole =
        in_.AtEnd() || in_.AcceptWord("Total") || in_.AcceptWord("Used");
    if (!is_whole || assignment_.allocations.empty()) {
      in_.FailExpecting("an allocation");
    }
    if (!in_.ok() && !absl::EndsWith(text_, "\n")) {
      return Invalid(in_.status().message(), "; is the file cut short?");
    }
    XLA_LITE_RETURN_IF_ERROR(in_.status());
    if (!hidden_.empty()) {
      XLA_LITE_ASSIGN_OR_RETURN(const std::string values, read_values());
      ResolveHidden(values.empty() ? in_.Rest() : values);
    }
    XLA_LITE_RETURN_IF_ERROR(in_.status());
    return std::move(assignment_);
  }

 private:
  int64_t InRange(int64_t most) {
    const char* mark = in_.Mark();
    const int64_t value = in_.Integer();
    if (value >= 0 && value <= most) return value;
    in_.Fail(mark, "this number is out of range");
    return 0;
  }

  Color ParseColor() {
    return Color(InRange(std::numeric_limits<int32_t>::max()));
  }

  // "0: size 8, parameter 1, shape |f32[2]| at ShapeIndex {}, maybe-live-out:".
  void ParseAllocation() {
    const char* mark = in_.Mark();
    in_.Integer();
    in_.Expect(':');
    Allocation allocation;
    while (in_.ok() && !in_.Accept(':')) ParseProperty(allocation);
    total_bytes_ += allocation.size;
    // Twice the module's own limit leaves room for alignment.
    if (total_bytes_ > 2 * kMaxBytes) {
      in_.Fail(mark, "the allocations' sizes overflow");
    }
    if (std::ssize(assignment_.allocations) == kMaxInstructions) FailTooMany();
    const AllocationId id = assignment_.allocations.Add(allocation);
    while (in_.AcceptWord("value")) ParseValue(id);
  }

  // Releases differ in what else they print, such as addresses and pages.
  void ParseProperty(Allocation& allocation) {
    if (in_.Accept(',')) return;
    if (in_.Accept('|')) {
      SkipShape(in_);
      return in_.Expect('|');
    }
    const absl::string_view word = in_.Name("a property of the allocation");
    const auto parameters = module_[module_.entry].parameters;
    if (word == "size") {
      allocation.size = InRange(kMaxBytes);
    } else if (word == "color") {
      allocation.color = ParseColor();
    } else if (word == "parameter") {
      allocation.parameter_number =
          static_cast<int32_t>(InRange(std::ssize(parameters) - 1));
    } else if (word == "ShapeIndex" && allocation.is_parameter() && in_.ok()) {
      const char* mark = in_.Mark();
      allocation.parameter_node =
          At(mark, parameters[allocation.parameter_number], in_.Index()).node;
    }
    allocation.is_output |= word == "maybe-live-out";
    allocation.is_constant |= word == "constant";
    allocation.is_thread_local |= word == "thread-local";
  }

  // ": <7 name{1} (phi) @0> (size=8,offset=64): f32[2]{0}".
  void ParseValue(AllocationId allocation) {
    in_.Expect(':');
    in_.Expect('<');
    NamedValue value{.placement = assignment_.placements.size(),
                     .id = in_.Integer(),
                     .name = in_.Name("an instruction")};
    if (in_.Peek() == '{') value.index = in_.Index();
    if (in_.Peek() == '(') in_.SkipBrackets();
    Placement placement;
    if (in_.Accept('@')) placement.color = ParseColor();
    in_.Expect('>');
    placement.slice = ParseSlice(allocation);
    in_.Expect(':');
    const char* shape = in_.Mark();
    SkipShape(in_);
    if (!in_.ok()) return;
    value.shape = in_.Since(shape);
    if (std::ssize(assignment_.placements) == kMaxPositions) FailTooMany();
    assignment_.placements.push_back(placement);
    if (!names_.contains(value.name)) {
      hidden_.push_back(std::move(value));
      if (std::ssize(hidden_) > kMaxShapeNodes) Place(hidden_.front());
    } else {
      Place(value);
    }
  }

  Slice ParseSlice(AllocationId allocation) {
    Slice slice{.allocation = allocation};
    in_.List('(', ')', [&] {
      const absl::string_view key = in_.Name("size or offset");
      in_.Expect('=');
      const int64_t bytes = InRange(kMaxBytes);
      if (key == "size") slice.size = bytes;
      if (key == "offset") slice.offset = bytes;
    });
    return slice;
  }

  void ResolveHidden(absl::string_view used_values) {
    FindHiddenNames(module_, hidden_, assignment_.placements, used_values,
                    names_);
    for (const NamedValue& value : hidden_) Place(value);
  }

  void Place(const NamedValue& value) {
    const auto found = names_.find(value.name);
    if (found == names_.end() || !found->second.valid()) {
      return in_.Fail(value.name.data(),
                      "this is not one unfused instruction of the module",
                      kOtherCompilation);
    }
    Placement& placement = assignment_.placements[value.placement];
    placement.position = At(value.name.data(), found->second, value.index);
    CheckShape(value, module_.shape_id(placement.position));
    Allocation& allocation =
        assignment_.allocations[placement.slice.allocation];
    allocation.is_tuple |=
        !allocation.is_temp() && module_.shape(placement.position).IsTuple();
  }

  // One program compiled for other sizes gives its instructions the same names.
  void CheckShape(const NamedValue& value, ShapeId id) {
    if (!module_[id].IsArray() || absl::StartsWith(value.shape, "b(")) return;
    std::string& spelling = spellings_[id];
    if (spelling.empty()) spelling = module_[id].ToString(false);
    if (absl::StartsWith(value.shape, spelling)) return;
    in_.Fail(value.name.data(), "the module gives this the shape ", spelling,
             kOtherCompilation);
  }

  Position At(const char* mark, InstructionId id, const ShapeIndex& index) {
    const std::optional<int32_t> node = module_.shape(id).NodeAt(index);
    if (!node) {
      in_.Fail(mark, module_[id].name, " has no element ", ToString(index));
    }
    return {id, node.value_or(0)};
  }

  void FailTooMany() {
    in_.Fail(in_.Mark(), "the plan is past the limit for any module");
  }

  const Module& module_;
  absl::string_view text_;
  Scanner in_;
  InstructionsByName names_;
  IdVector<ShapeId, std::string> spellings_;  // Made when first needed.
  Assignment assignment_;
  std::vector<NamedValue> hidden_;
  int64_t total_bytes_ = 0;
};

}  // namespace
}  // namespace text

absl::StatusOr<Assignment> ParseAssignmentText(
    const Module& module, const std::string& text,
    absl::FunctionRef<absl::StatusOr<std::string>()> read_values) {
  return text::AssignmentParser(module, text).Run(read_values);
}

}  // namespace xla_lite

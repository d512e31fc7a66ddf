#include "xla_lite/io/text/async_sugar.h"

#include <algorithm>
#include <utility>

#include "absl/strings/strip.h"
#include "xla_lite/ir/async.h"

namespace xla_lite::text {
namespace {

constexpr size_t kLongestStem = 100;  // Repeated for each operand.

bool MayAlias(Opcode opcode) {
  return opcode == Opcode::kCustomCall || opcode == Opcode::kFusion;
}

// Adds a computation that applies `draft` to parameters of these shapes.
ComputationId AddWrapper(Source& in, const char* mark, absl::string_view name,
                         absl::Span<const ShapeId> parameters, Draft& draft) {
  const absl::string_view stem = name.substr(0, kLongestStem);
  draft.operands.clear();
  for (int32_t i = 0; i < std::ssize(parameters) && in.ok(); ++i) {
    draft.operands.push_back(in.Add(
        mark, {.name = in.module.Store(absl::StrCat(stem, ".operand.", i)),
               .shape = parameters[i],
               .number = i,
               .opcode = Opcode::kParameter}));
  }
  draft.instruction.name = in.module.Store(absl::StrCat(name, ".wrapped"));
  auto members = draft.operands;
  members.push_back(draft.AddTo(in, mark));
  const ComputationId wrapper =
      in.Add(mark, in.module.Store(absl::StrCat(name, ".async")), members,
             members.back());
  in.wrappers.insert(wrapper);
  return wrapper;
}

std::vector<ShapeId> ShapesOf(const Module& module,
                              absl::Span<const InstructionId> instructions) {
  std::vector<ShapeId> shapes;
  for (InstructionId id : instructions) shapes.push_back(module[id].shape);
  return shapes;
}

}  // namespace

SpelledOpcode ReadOpcode(absl::string_view spelling) {
  const Opcode plain = OpcodeFromName(spelling);
  if (plain != Opcode::kUnknown) return {plain};
  const size_t dash = spelling.rfind('-');
  if (dash == absl::string_view::npos) return {};
  const Opcode wrapped = OpcodeFromName(spelling.substr(0, dash));
  if (wrapped == Opcode::kUnknown) return {};
  const absl::string_view step = spelling.substr(dash + 1);
  if (step == "start") return {wrapped, true};
  if (step == "update") return {Opcode::kAsyncUpdate};
  if (step == "done") return {Opcode::kAsyncDone};
  return {};
}

SpelledOpcode Reconsider(const Source& in, SpelledOpcode spelled,
                         const Draft& draft) {
  if (!in.ok() || draft.operands.empty() || spelled.starts_async)
    return spelled;
  const Instruction& first = in.module[draft.operands[0]];
  const OpcodeInfo& info = InfoOf(spelled.opcode);
  if (info.Is(kEndsAsync) && (first.opcode == Opcode::kAsyncStart ||
                              first.opcode == Opcode::kAsyncUpdate)) {
    return {Opcode::kAsyncDone};
  }
  const bool reduces = spelled.opcode == Opcode::kAllReduceStart;
  if ((!reduces && info.flow != Flow::kCollectiveStart) ||
      !draft.instruction.shape.valid()) {
    return spelled;
  }
  const std::vector<Shape>& parts =
      in.module[draft.instruction.shape].elements();
  const bool lists_operands = parts.size() >= 2 && parts[0].IsTuple() &&
                              !in.module[first.shape].IsTuple();
  const bool is_ambiguous = !reduces && draft.operands.size() > 1;
  if (!lists_operands || (is_ambiguous && !in.prefers_shorthand))
    return spelled;
  return {OpcodeFromName(absl::StripSuffix(info.name, "-start")), true};
}

void WrapInAsyncStart(Source& in, const char* mark, Draft& draft) {
  Module& module = in.module;
  const ShapeId shape = draft.instruction.shape;
  if (!shape.valid() || module[shape].elements().size() < 2) {
    return in.Fail(mark, "an asynchronous start needs the shape ",
                   "((operands...), result, ...)");
  }
  const absl::string_view name = draft.instruction.name;
  Draft start;
  start.instruction = {.name = name, .shape = shape};
  start.instruction.opcode = Opcode::kAsyncStart;
  start.origin = draft.origin;
  start.operands = draft.operands;
  std::swap(start.details.control_predecessors,
            draft.details.control_predecessors);

  std::vector<ShapeId> parameters = ShapesOf(module, start.operands);
  draft.instruction.shape = module.nodes(shape)[module[shape].ElementNode(1)];
  // A callee's signature shows what the start leaves to be bound later.
  const Opcode opcode = draft.instruction.opcode;
  if ((opcode == Opcode::kCall || opcode == Opcode::kFusion) &&
      draft.callees.size() == 1) {
    const Computation& callee = module[draft.callees[0]];
    for (InstructionId late : callee.parameters.subspan(
             std::min(parameters.size(), callee.parameters.size()))) {
      parameters.push_back(module[late].shape);
    }
    if (module[draft.instruction.shape] == Shape()) {
      draft.instruction.shape = module[callee.root].shape;
    }
  }
  // Both print their aliases. Those of the start point into its element 1.
  std::vector<Alias>& aliases = draft.details.aliases;
  const auto of_start = std::stable_partition(
      aliases.begin(), aliases.end(), [&](const Alias& alias) {
        return MayAlias(draft.instruction.opcode) &&
               module[draft.instruction.shape].NodeAt(alias.output_index);
      });
  start.details.aliases.assign(of_start, aliases.end());
  aliases.erase(of_start, aliases.end());
  start.callees = {AddWrapper(in, mark, name, parameters, draft)};
  draft = std::move(start);
}

void BindLate(Source& in, const char* mark, InstructionId step) {
  Module& module = in.module;
  const bool is_done = module[step].opcode == Opcode::kAsyncDone;
  const ShapeId shape = module[step].shape;
  const auto operands = module[step].operands;
  const auto has_result = [&](const Shape& chain) {
    return chain.elements().size() > 1 && chain.elements()[1] != Shape();
  };
  if (operands.empty() || (!is_done && module[shape].elements().size() < 2)) {
    return;
  }
  const ShapeId result =
      is_done ? shape : module.nodes(shape)[module[shape].ElementNode(1)];
  const bool binds_result =
      !has_result(module.shape(operands[0])) && module[result] != Shape();
  if (operands.size() == 1 && !binds_result) return;

  InstructionId start = operands[0];
  while (module[start].opcode == Opcode::kAsyncUpdate &&
         !module[start].operands.empty()) {
    start = module[start].operands[0];
  }
  if (module[start].opcode != Opcode::kAsyncStart ||
      module[start].callees.empty() ||
      !in.wrappers.contains(module[start].callees[0])) {
    return;
  }
  const InstructionId wrapped = module[module[start].callees[0]].root;
  if (module[wrapped].opcode == Opcode::kCall ||
      module[wrapped].opcode == Opcode::kFusion) {
    return;
  }
  Draft draft{.instruction = module[wrapped], .origin = module.origin(wrapped)};
  draft.callees.assign(draft.instruction.callees.begin(),
                       draft.instruction.callees.end());
  if (binds_result) draft.instruction.shape = result;
  const ComputationId wrapper =
      AddWrapper(in, mark, module[start].name,
                 ShapesOf(module, ArgumentsOf(module, step)), draft);
  if (in.ok()) module.SetCallee(start, wrapper);
}

}  // namespace xla_lite::text

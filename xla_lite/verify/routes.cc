#include "xla_lite/verify/routes.h"

#include <algorithm>

#include <utility>
#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/verify/elements.h"

namespace xla_lite::verify {
namespace {

bool IsView(Opcode opcode) {
  return opcode == Opcode::kBitcast || opcode == Opcode::kReshape;
}

}  // namespace

const Route& Routes::From(const Instruction& fusion, int parameter) {
  routes_.resize(module_.instructions().size());
  const Computation& body = module_[fusion.callees[0]];
  if (!routes_[body.root].exists) Trace(fusion);
  return routes_[body.parameters[parameter]];
}

void Routes::Trace(const Instruction& fusion) {
  const Computation& body = module_[fusion.callees[0]];
  const bool lists_outputs = module_[body.root].opcode == Opcode::kTuple;
  routes_[body.root] = {.exists = true, .output = 0};
  main_reduce_ = lists_outputs ? MainReduce(fusion) : InstructionId();
  if (lists_outputs) AddOutputs(fusion);
  for (auto id = body.instructions.rbegin(); id != body.instructions.rend();
       ++id) {
    Route onward = routes_[*id];
    if (!onward.exists || (lists_outputs && *id == body.root)) continue;
    if (const InstructionId part = ConcatenatedPart(*id); part.valid()) {
      onward.accesses |= kReinterpret | kOwnOrder;
      Merge(part, onward);
      continue;
    }
    for (size_t i = 0; i < module_[*id].operands.size(); ++i) {
      Merge(module_[*id].operands[i], Through(*id, i, onward));
    }
  }
}

// A kernel around one tiled transpose writes the outputs that follow it in one
// order, and the rest in another. In any other fusion with a transpose, which
// kernel XLA builds is open.
void Routes::AddOutputs(const Instruction& fusion) {
  const Computation& body = module_[fusion.callees[0]];
  absl::flat_hash_set<InstructionId> after_transpose;
  int transposes = 0;
  bool is_tiled = fusion.fusion_kind != FusionKind::kCustom;
  for (InstructionId id : body.instructions) {
    const Instruction& user = module_[id];
    const bool follows = absl::c_any_of(user.operands, [&](InstructionId of) {
      return after_transpose.contains(of);
    });
    if (user.opcode == Opcode::kTranspose ||
        (user.opcode == Opcode::kCopy &&
         ChangesLayout(module_.shape(user.operands[0]), module_.shape(id)))) {
      is_tiled = is_tiled && ++transposes == 1 && IsTiledTranspose(id);
      after_transpose.insert(id);
    } else if (follows &&
               (IsElementwise(module_, user) || IsView(user.opcode) ||
                user.opcode == Opcode::kCopy)) {
      after_transpose.insert(id);
    } else if ((follows && id != body.root) || user.opcode == Opcode::kReduce) {
      is_tiled = false;
    }
  }
  int32_t number = 0;
  for (InstructionId output : module_[body.root].operands) {
    uint16_t order = kBesideTranspose;
    if (after_transpose.contains(output)) {
      order = kOwnOrder | (is_tiled ? kAfterTranspose : 0);
    }
    Merge(output, {.accesses = order, .exists = true, .output = number++});
  }
}

// Only a kernel around a reduce can write outputs that are shorter than others.
// XLA vouches for the first such reduce alone.
InstructionId Routes::MainReduce(const Instruction& fusion) const {
  if (fusion.fusion_kind == FusionKind::kCustom) return {};
  const auto outputs = module_[module_[fusion.callees[0]].root].operands;
  const auto length = [&](InstructionId id) {
    return module_.shape(id).element_count();
  };
  if (outputs.empty()) return {};
  const int64_t loop = length(*std::ranges::max_element(outputs, {}, length));
  for (InstructionId output : outputs) {
    InstructionId id = output;
    while (module_[id].operands.size() == 1 &&
           (IsElementwise(module_, module_[id]) || IsView(module_[id].opcode) ||
            module_[id].opcode == Opcode::kCopy ||
            module_[id].opcode == Opcode::kGetTupleElement)) {
      id = module_[id].operands[0];
    }
    if (module_[id].opcode == Opcode::kReduce &&
        !module_[id].operands.empty() &&
        length(module_[id].operands[0]) == loop && length(output) < loop) {
      return id;
    }
  }
  return {};
}

bool Routes::IsTiledTranspose(InstructionId id) const {
  constexpr int64_t kAlwaysTiledFrom = 16;
  const Shape& result = module_.shape(id);
  const auto attributes = module_.AttributesOf(id);
  if (module_[id].opcode != Opcode::kTranspose || !attributes.ok() ||
      module_[id].operands.empty() || result.rank() == 0 ||
      std::ssize(attributes->dimensions) != result.rank() ||
      module_.shape(module_[id].operands[0]).rank() != result.rank()) {
    return false;
  }
  const Shape& input = module_.shape(module_[id].operands[0]);
  const int64_t input_minor = input.layout().minor_to_major.front();
  const int64_t result_minor = result.layout().minor_to_major.front();
  return attributes->dimensions[result_minor] != input_minor &&
         input.dimensions()[input_minor] >= kAlwaysTiledFrom &&
         result.dimensions()[result_minor] >= kAlwaysTiledFrom;
}

Route Routes::Through(InstructionId id, size_t operand, Route onward) const {
  const Instruction& user = module_[id];
  const Shape& from = module_.shape(user.operands[operand]);
  const Shape& to = module_.shape(id);
  const auto with = [&](uint16_t access) {
    onward.accesses |= access;
    return onward;
  };
  for (const Alias& alias : user.aliases()) {
    if (alias.input == static_cast<int64_t>(operand)) return with(kUnclear);
  }
  switch (user.opcode) {
    case Opcode::kTuple:
    case Opcode::kGetTupleElement:
      return with(user.opcode == Opcode::kTuple ? kUnclear : 0);
    case Opcode::kBitcast:
      return with(kReinterpret);
    case Opcode::kReshape:
      return with(from.IsRowMajor() && to.IsRowMajor() ? kReinterpret
                                                       : kUnclear);
    case Opcode::kCopy:
      return with(ChangesLayout(from, to) ? kRelayout : 0);
    case Opcode::kSlice:
      return with(std::exchange(onward.update_of, {}).valid() ? kUnclear
                                                              : kSliced);
    case Opcode::kConcatenate:
      if (!onward.Has(kSliced)) return with(kArbitrary);
      onward.accesses &= ~kSliced;
      return with(kUnclear);
    case Opcode::kDynamicUpdateSlice:
      if (operand == 1) onward.update_of = id;
      return with(operand < 2 ? kOwnOrder : kArbitrary);
    case Opcode::kDynamicSlice:
      return with(operand > 0 ? uint16_t{kArbitrary}
                              : AccessOfWindow(
                                    user, std::exchange(onward.update_of, {})));
    case Opcode::kReduce:
      if (onward.Has(kArbitrary | kRelayout | kSliced | kWindow)) {
        onward.accesses &= ~(kArbitrary | kRelayout | kSliced | kWindow);
        return with(kSpread);
      }
      // Whatever order its own output is written in, that comes last.
      onward.accesses &= kIndexAccesses;
      return with(id == main_reduce_ ? kReduced : kReduced | kUnclear);
    case Opcode::kSort:
    case Opcode::kScatter: {
      const bool sorts = user.opcode == Opcode::kSort;
      if (!sorts && operand >= user.operands.size() / 2)
        return with(kArbitrary);
      if (id != module_[user.parent].root)
        return with(sorts ? kUnclear : kScattered);
      onward.output = static_cast<int32_t>(operand);
      return with(sorts ? kSorted : kScattered);
    }
    default:
      if (!IsElementwise(module_, user)) return with(kArbitrary);
      // A sort or a scatter works on its operand's memory, as it stands.
      return with((ChangesLayout(from, to) ? kRelayout : 0) |
                  (onward.Has(kSorted | kScattered) ? kUnclear : 0));
  }
}

// Windows can be compared only within one view of an array.
uint16_t Routes::AccessOfWindow(const Instruction& slice,
                                InstructionId update) const {
  if (!update.valid()) return kWindow;
  const auto written = module_[update].operands;
  if (slice.operands[0] != written[0]) return kUnclear;
  const Shape& window = module_[slice.shape];
  const bool is_same =
      window.dimensions() == module_.shape(written[1]).dimensions() &&
      (window.element_count() == 1 ||
       slice.operands.subspan(1) == written.subspan(2));
  return is_same ? 0 : kWindow;
}

// The operand of a concatenate that `slice` cuts back out of it, if it does.
InstructionId Routes::ConcatenatedPart(InstructionId slice) {
  if (module_[slice].opcode != Opcode::kSlice ||
      module_[slice].operands.size() != 1) {
    return {};
  }
  const InstructionId whole = module_[slice].operands[0];
  if (module_[whole].opcode != Opcode::kConcatenate ||
      module_.shape(whole).rank() != 1) {
    return {};
  }
  std::map<int64_t, InstructionId>& parts = parts_[whole];
  if (parts.empty()) {
    int64_t start = 0;
    for (InstructionId part : module_[whole].operands) {
      parts[start] = part;
      start = std::min(start + module_.shape(part).element_count(), kMaxBytes);
    }
  }
  const auto attributes = module_.AttributesOf(slice);
  if (!attributes.ok() || attributes->slice.size() != 1) return {};
  const Range& range = attributes->slice[0];
  const auto part = parts.find(range.start);
  const bool is_exact =
      part != parts.end() && range.stride == 1 &&
      range.limit == range.start + module_.shape(part->second).element_count();
  return is_exact ? part->second : InstructionId();
}

void Routes::Merge(InstructionId id, const Route& route) {
  Route& known = routes_[id];
  if (!known.exists) {
    known = route;
    return;
  }
  known.accesses |= route.accesses;
  if (known.output != route.output) known.accesses |= kSeveralOutputs;
  if (known.update_of != route.update_of) {
    // Only some ways lead into the update, so no window can excuse them.
    known.accesses |= kWindow;
    known.update_of = {};
  }
}

}  // namespace xla_lite::verify

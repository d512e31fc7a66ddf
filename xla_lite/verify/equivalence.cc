#include "xla_lite/verify/equivalence.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "xla_lite/base/status.h"
#include "xla_lite/ir/backend_config.h"

namespace xla_lite {
namespace {

using Number = int64_t;
using Key = std::vector<int64_t>;
constexpr Number kUnnumbered = -1;

// From the least to the most that must be kept.
enum class Purity : uint8_t {
  kPure,
  kRunsOnce,  // Declares no side effect, so XLA too may move it.
  kRunsOnceInOrder,
};

// XLA's library calls that read only their operands and write only their
// results. Attention with dropout keeps a random offset between runs.
bool IsPureLibraryCall(absl::string_view target, absl::string_view config) {
  if (absl::StartsWith(target, "__cudnn$fmha")) {
    return !absl::StrContains(target, "Dropout") &&
           NumberInConfig(config, "dropout_rate").value_or(0) == 0;
  }
  return target == "__cublas$gemm" ||
         absl::StartsWith(target, "__cublas$lt$") ||
         absl::StartsWith(target, "__cudnn$conv") ||
         absl::StartsWith(target, "__onednn$");
}

// Leaves out what the instruction calls.
Purity PurityOf(const Module& module, InstructionId id) {
  if (module[id].has_side_effect) return Purity::kRunsOnceInOrder;
  switch (module[id].opcode) {
    case Opcode::kAllGather:
    case Opcode::kAllGatherDone:
    case Opcode::kAllGatherStart:
    case Opcode::kAllReduce:
    case Opcode::kAllReduceDone:
    case Opcode::kAllReduceStart:
    case Opcode::kAllToAll:
    case Opcode::kCollectiveBroadcast:
    case Opcode::kCollectivePermute:
    case Opcode::kCollectivePermuteDone:
    case Opcode::kCollectivePermuteStart:
    case Opcode::kInfeed:
    case Opcode::kOutfeed:
    case Opcode::kRaggedAllToAll:
    case Opcode::kRecv:
    case Opcode::kRecvDone:
    case Opcode::kReduceScatter:
    case Opcode::kRng:
    case Opcode::kRngGetAndUpdateState:
    case Opcode::kSend:
    case Opcode::kSendDone:
      return Purity::kRunsOnceInOrder;
    case Opcode::kAsyncDone:
    case Opcode::kAsyncStart:
    case Opcode::kAsyncUpdate:
    case Opcode::kCopyDone:
    case Opcode::kCopyStart:
    case Opcode::kUnknown:
      return Purity::kRunsOnce;
    case Opcode::kCustomCall:
      return IsPureLibraryCall(module[id].custom_call_target(),
                               module.origin(id).backend_config)
                 ? Purity::kPure
                 : Purity::kRunsOnce;
    default:
      return Purity::kPure;
  }
}

// Gives equal things equal numbers, counting from 0.
template <typename T>
class Interner {
 public:
  Number operator()(const T& thing) {
    return numbers_.try_emplace(thing, size()).first->second;
  }
  Number size() const { return static_cast<Number>(numbers_.size()); }

 private:
  absl::flat_hash_map<T, Number> numbers_;
};

// What the two modules share.
struct Tables {
  Interner<absl::string_view> strings;
  Interner<Shape> shapes;
  Interner<Key> values;
  Interner<Key> computations;
};

// Each list starts with its length, so that no two keys run together.
template <typename List>
void Append(const List& list, Key& key) {
  key.push_back(std::ssize(list));
  key.insert(key.end(), list.begin(), list.end());
}

Key KeyOf(absl::Span<const Alias> aliases) {
  Key key;
  for (const Alias& alias : aliases) {
    Append(alias.output_index, key);
    key.push_back(alias.input);
    Append(alias.input_index, key);
  }
  return key;
}

Key KeyOf(const Attributes& attributes) {
  // Stops compiling when Attributes gains a member.
  const auto& [dimensions, index, sizes, slice, padding, window, lhs_batch,
               rhs_batch, lhs_contracting, rhs_contracting, offset, collapsed,
               operand_batching, labels, feature_groups, batch_groups, fft_type,
               k] = attributes;
  Key key = {index,
             feature_groups,
             batch_groups,
             k,
             std::ssize(slice),
             std::ssize(padding),
             std::ssize(window)};
  for (const Dimensions* list :
       {&dimensions, &sizes, &lhs_batch, &rhs_batch, &lhs_contracting,
        &rhs_contracting, &offset, &collapsed, &operand_batching}) {
    Append(*list, key);
  }
  Append(labels, key);
  Append(fft_type, key);
  for (const auto& [start, limit, stride] : slice) {
    key.insert(key.end(), {start, limit, stride});
  }
  for (const auto& [low, high, interior] : padding) {
    key.insert(key.end(), {low, high, interior});
  }
  for (const auto& [size, stride, low, high, base, dilation] : window) {
    key.insert(key.end(), {size, stride, low, high, base, dilation});
  }
  return key;
}

template <typename... Parts>
absl::Status Differs(const Parts&... parts) {
  return absl::FailedPreconditionError(absl::StrCat(
      "the rewritten module differs from the original: ", parts...));
}

// Numbers one module. Callees have lower ids, so they come first.
class Numbering {
 public:
  Numbering(const Module& module, Tables& tables)
      : module_(module),
        tables_(tables),
        known_values_(tables.values.size()),
        known_computations_(tables.computations.size()),
        values_(module.instructions().size(), kUnnumbered) {
    for (const Shape& shape : module.shapes()) {
      shapes_.Add(tables.shapes(shape));
    }
  }

  // Returns the number of the entry computation.
  absl::StatusOr<Number> Run() {
    for (ComputationId id : module_.computations().ids()) {
      XLA_LITE_RETURN_IF_ERROR(Visit(id));
    }
    return computations_[module_.entry].number;
  }

  // The first thing that no module numbered earlier has.
  const std::string& first_novelty() const { return first_novelty_; }

 private:
  struct Summary {
    Number number = kUnnumbered;
    Purity purity = Purity::kPure;
  };

  absl::Span<const InstructionId> SequenceOf(ComputationId id) const {
    const bool is_scheduled =
        module_.schedule && !(*module_.schedule)[id].empty();
    return is_scheduled ? absl::MakeConstSpan((*module_.schedule)[id])
                        : module_[id].instructions;
  }

  absl::Status Visit(ComputationId id) {
    const Computation& computation = module_[id];
    if (SequenceOf(id).size() != computation.instructions.size()) {
      return Differs("the schedule of ", computation.name, " is incomplete");
    }
    Purity most = Purity::kPure;
    Key in_order;
    Key in_any_order;
    for (InstructionId member : SequenceOf(id)) {
      XLA_LITE_ASSIGN_OR_RETURN(Key key, Describe(member));
      Purity purity = PurityOf(module_, member);
      for (ComputationId callee : module_[member].callees) {
        purity = std::max(purity, computations_[callee].purity);
      }
      most = std::max(most, purity);
      // Two effects that are spelled alike still give different values.
      if (purity == Purity::kRunsOnceInOrder) {
        key.push_back(std::ssize(in_order));
      }
      const Number number = values_[member] = tables_.values(key);
      if (purity == Purity::kRunsOnceInOrder) in_order.push_back(number);
      if (purity == Purity::kRunsOnce) in_any_order.push_back(number);
      if (number >= known_values_ && first_novelty_.empty()) {
        first_novelty_ = absl::StrCat(
            module_[member].name, " in ", computation.name,
            purity == Purity::kRunsOnceInOrder
                ? " is an effect that the original does not have at this point"
                : " computes what the original does not");
      }
    }
    std::ranges::sort(in_any_order);
    Key key = {values_[computation.root]};
    Append(in_order, key);
    Append(in_any_order, key);
    for (InstructionId parameter : computation.parameters) {
      key.push_back(values_[parameter]);
    }
    computations_.Add({tables_.computations(key), most});
    if (computations_.back().number >= known_computations_ &&
        first_novelty_.empty()) {
      first_novelty_ = absl::StrCat(
          computation.name,
          " has another result, or repeats or drops what must run once");
    }
    return absl::OkStatus();
  }

  // All that decides the instruction's value.
  absl::StatusOr<Key> Describe(InstructionId id) {
    const Instruction& instruction = module_[id];
    if (values_[id] != kUnnumbered) {
      return Differs(instruction.name, " is scheduled twice");
    }
    const Origin origin = module_.origin(id);
    // The index says all that these do, so a rewriter may make new ones.
    const bool is_plumbing = instruction.opcode == Opcode::kTuple ||
                             instruction.opcode == Opcode::kGetTupleElement;
    Key key = {tables_.strings(instruction.opcode_name()),
               shapes_[instruction.shape],
               instruction.number,
               static_cast<int64_t>(instruction.fusion_kind),
               instruction.has_side_effect,
               tables_.strings(instruction.custom_call_target()),
               tables_.strings(instruction.literal()),
               tables_.strings(is_plumbing ? "" : origin.attributes),
               tables_.strings(is_plumbing ? "" : origin.backend_config),
               std::ssize(instruction.operands),
               std::ssize(instruction.callees)};
    for (InstructionId operand : instruction.operands) {
      if (values_[operand] == kUnnumbered) {
        return Differs(instruction.name, " runs before its operand ",
                       module_[operand].name);
      }
      key.push_back(values_[operand]);
    }
    for (ComputationId callee : instruction.callees) {
      key.push_back(computations_[callee].number);
    }
    Append(KeyOf(instruction.aliases()), key);
    const bool is_built =
        !is_plumbing && instruction.details && instruction.details->attributes;
    Append(is_built ? KeyOf(*instruction.details->attributes) : Key(), key);
    return key;
  }

  const Module& module_;
  Tables& tables_;
  const Number known_values_;
  const Number known_computations_;
  IdVector<ShapeId, Number> shapes_;
  IdVector<InstructionId, Number> values_;
  IdVector<ComputationId, Summary> computations_;
  std::string first_novelty_;
};

}  // namespace

absl::Status CheckSameValues(const Module& before, const Module& after) {
  if (KeyOf(before.aliases) != KeyOf(after.aliases) ||
      before.donors != after.donors) {
    return Differs("it donates other parameters");
  }
  Tables tables;
  XLA_LITE_ASSIGN_OR_RETURN(const Number expected,
                            Numbering(before, tables).Run());
  Numbering numbering(after, tables);
  XLA_LITE_ASSIGN_OR_RETURN(const Number found, numbering.Run());
  if (found == expected) return absl::OkStatus();
  return Differs(numbering.first_novelty().empty()
                     ? "its entry is another of the computations"
                     : numbering.first_novelty());
}

}  // namespace xla_lite

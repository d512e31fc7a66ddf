#include "xla_lite/analysis/aliasing.h"

#include <utility>

#include "xla_lite/analysis/in_place.h"
#include "xla_lite/base/disjoint_sets.h"

namespace xla_lite {
namespace {

class AliasFinder {
 public:
  AliasFinder(const Module& module, const Dataflow& dataflow, Backend backend)
      : module_(module),
        dataflow_(dataflow),
        backend_(backend),
        sets_(dataflow.values.size()) {}

  Aliasing Run(const Timeline& timeline) && {
    for (InstructionId id : timeline.instructions) {
      if (module_[id].opcode == Opcode::kWhile) {
        LinkLoopState(id);
      } else if (module_[id].opcode == Opcode::kConditional) {
        for (ComputationId branch : module_[id].callees) {
          LinkAll(module_[branch].root, id, AliasCause::kBranches);
        }
      } else {
        LinkUpdates(id);
      }
    }
    for (const auto& [parameter, output] : DonatedPositions(module_)) {
      Link({parameter, output, output.instruction, AliasCause::kDonation});
    }
    NumberBuffers();
    return std::move(aliasing_);
  }

 private:
  void LinkLoopState(InstructionId id) {
    const Instruction& loop = module_[id];
    LinkAll(loop.operands[0], id, AliasCause::kLoopState);
    LinkAll(module_[loop.callees[0]].root, id, AliasCause::kLoopState);
    for (ComputationId callee : loop.callees) {
      for (int32_t node = 0; node < dataflow_.extents[id].count; ++node) {
        Join({module_[callee].parameters[0], node}, {id, node});
      }
    }
  }

  void LinkUpdates(InstructionId id) {
    updates_.clear();
    FindInPlaceUpdates(module_, id, backend_, updates_);
    for (const InPlaceUpdate& update : updates_) {
      Link({{module_[id].operands[update.operand], update.operand_node},
            {id, update.result_node},
            id,
            AliasCause::kInPlace});
    }
  }

  void LinkAll(InstructionId from, InstructionId to, AliasCause cause) {
    for (int32_t node = 0; node < dataflow_.extents[to].count; ++node) {
      Link({{from, node}, {to, node}, to, cause});
    }
  }

  void Link(const MustAlias& link) {
    if (Join(link.from, link.to)) aliasing_.links.push_back(link);
  }

  // Tokens have no address to agree on.
  bool Join(Position from, Position to) {
    const ValueId a = dataflow_.ValueAt(from);
    const ValueId b = dataflow_.ValueAt(to);
    if (a == b || dataflow_.values[b].shape().IsToken()) return false;
    sets_.Join(a, b);
    return true;
  }

  void NumberBuffers() {
    auto& buffer_of = aliasing_.buffer_of;
    buffer_of.resize(dataflow_.values.size());
    int32_t count = 0;
    for (ValueId value : buffer_of.ids()) {
      const ValueId first = sets_.Find(value);
      buffer_of[value] = first == value ? BufferId(count++) : buffer_of[first];
    }
    aliasing_.values_of = {static_cast<size_t>(count), [&](const auto& add) {
                             for (ValueId value : buffer_of.ids()) {
                               add(buffer_of[value], value);
                             }
                           }};
  }

  const Module& module_;
  const Dataflow& dataflow_;
  const Backend backend_;
  DisjointSets<ValueId> sets_;
  std::vector<InPlaceUpdate> updates_;
  Aliasing aliasing_;
};

}  // namespace

std::vector<Donation> DonatedPositions(const Module& module) {
  const Computation& entry = module[module.entry];
  std::vector<Donation> donations;
  donations.reserve(module.aliases.size());
  for (const Alias& alias : module.aliases) {
    const InstructionId parameter = entry.parameters[alias.input];
    const int32_t from =
        module.shape(parameter).NodeAt(alias.input_index).value_or(0);
    const int32_t to =
        module.shape(entry.root).NodeAt(alias.output_index).value_or(0);
    donations.push_back({{parameter, from}, {entry.root, to}});
  }
  return donations;
}

Aliasing FindAliases(const Module& module, const Timeline& timeline,
                     const Dataflow& dataflow, Backend backend) {
  return AliasFinder(module, dataflow, backend).Run(timeline);
}

}  // namespace xla_lite

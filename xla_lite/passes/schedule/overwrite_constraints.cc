#include <algorithm>
#include <tuple>

#include "xla_lite/analysis/uses.h"
#include "xla_lite/passes/schedule/constraints.h"

namespace xla_lite {
namespace {

// Within one computation a buffer passes through *versions*: its live-in
// one, then one for each instruction that writes it, itself or in a
// callee. Versions form chains of in-place updates; the chain that starts from
// the live-in version comes first.
class OverwriteFinder {
 public:
  OverwriteFinder(const Analysis& analysis, Constraints& result)
      : analysis_(analysis), module_(*analysis.module), result_(result) {}

  void Run() {
    const auto& values_of = analysis_.aliasing.values_of;
    const Readers readers = FindReaders(analysis_);
    for (BufferId buffer : values_of.ids()) {
      if (values_of[buffer].size() < 2) continue;
      accesses_.clear();
      for (ValueId value : values_of[buffer]) {
        for (InstructionId id : readers[value]) {
          accesses_.push_back({module_[id].parent, analysis_.timeline.slots[id],
                               false, WriterIn(module_[id].parent, value)});
        }
        AddWrites(value);
      }
      std::sort(accesses_.begin(), accesses_.end());
      for (auto first = accesses_.begin(); first != accesses_.end();) {
        const auto last = std::find_if(first, accesses_.end(), [&](auto& next) {
          return next.computation != first->computation;
        });
        Order({&*first, static_cast<size_t>(last - first)});
        first = last;
      }
    }
  }

 private:
  struct Access {
    friend auto operator<=>(const Access&, const Access&) = default;

    ComputationId computation;
    Slot slot = kNoSlot;
    bool is_write = false;
    Slot source = kNoSlot;  // The writer of what it reads, unless live-in.
  };

  struct Version {
    Slot writer = kNoSlot;
    int32_t chain = 0;
    Slot next_writer = kNoSlot;
  };

  // The slot of the instruction of `computation` that writes the value.
  Slot WriterIn(ComputationId computation, ValueId value) const {
    InstructionId id = analysis_[value].instruction();
    const Slot slot = analysis_.timeline.slots[id];
    const Timeline::Span& span = analysis_.timeline.spans[computation];
    if (slot < span.begin || slot >= span.end) return kNoSlot;
    while (module_[id].parent != computation) id = CallerOf(id);
    return module_[id].opcode == Opcode::kParameter
               ? kNoSlot
               : analysis_.timeline.slots[id];
  }

  void AddWrites(ValueId value) {
    if (analysis_.DefinerOf(value).opcode == Opcode::kParameter) return;
    for (InstructionId id = analysis_[value].instruction(); id.valid();
         id = CallerOf(id)) {
      accesses_.push_back(
          {module_[id].parent, analysis_.timeline.slots[id], true});
    }
  }

  // `accesses` are one computation's, by slot; reads precede a slot's write.
  void Order(absl::Span<const Access> accesses) {
    versions_.assign(1, {});
    int32_t chains = 1;
    for (size_t i = 0; i < accesses.size(); ++i) {
      const Slot slot = accesses[i].slot;
      if (!accesses[i].is_write || versions_.back().writer == slot) continue;
      const bool updates = i > 0 && accesses[i - 1].slot == slot;
      versions_.push_back(
          {slot, updates ? VersionOf(accesses[i - 1].source).chain : chains++});
    }
    by_chain_.clear();
    for (Version& version : versions_) by_chain_.push_back(&version);
    std::sort(by_chain_.begin(), by_chain_.end(), [](auto* a, auto* b) {
      return std::tie(a->chain, a->writer) < std::tie(b->chain, b->writer);
    });
    for (size_t i = 1; i < by_chain_.size(); ++i) {
      by_chain_[i - 1]->next_writer = by_chain_[i]->writer;
      Add(by_chain_[i - 1]->writer, by_chain_[i]->writer);
    }
    for (size_t i = 0; i < accesses.size(); ++i) {
      // The done of an in-place start holds both versions and needs the later.
      const bool reads_later = i + 1 < accesses.size() &&
                               !accesses[i + 1].is_write &&
                               accesses[i + 1].slot == accesses[i].slot;
      if (accesses[i].is_write || reads_later) continue;
      Add(accesses[i].slot, VersionOf(accesses[i].source).next_writer);
    }
  }

  const Version& VersionOf(Slot writer) const {
    return *std::partition_point(
        versions_.begin(), versions_.end() - 1,
        [&](const Version& version) { return version.writer < writer; });
  }

  void Add(Slot before, Slot after) {
    if (before == kNoSlot || after == kNoSlot || before == after) return;
    const auto& at = analysis_.timeline.instructions;
    result_.Add(at[before], at[after]);
  }

  InstructionId CallerOf(InstructionId id) const {
    return analysis_.calls[module_[id].parent].caller;
  }

  const Analysis& analysis_;
  const Module& module_;
  Constraints& result_;
  std::vector<Access> accesses_;
  std::vector<Version> versions_;  // By writer's slot.
  std::vector<Version*> by_chain_;
};

}  // namespace

void AddOverwriteConstraints(const Analysis& analysis, Constraints& result) {
  OverwriteFinder(analysis, result).Run();
}

}  // namespace xla_lite

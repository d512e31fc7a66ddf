#include "xla_lite/report/findings/stretches.h"

#include <algorithm>
#include <functional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/ir/limits.h"
#include "xla_lite/report/model/plans.h"

namespace xla_lite {
namespace {

class StretchFinder {
 public:
  explicit StretchFinder(const BufferGraph& graph)
      : graph_(graph),
        seed_of_(graph.analysis.aliasing.values_of.size()),
        walked_for_(graph.analysis.timeline.end()) {
    const Module& module = graph.module;
    for (InstructionId id : module[module.entry].parameters) {
      const int64_t elements = module.shape(id).element_count();
      argument_elements_.insert(elements);
      if (elements <= kMaxBytes / module.devices)
        argument_elements_.insert(elements * module.devices);
    }
  }

  // Largest first, so that each buffer and instruction is walked once.
  std::vector<Stretch> Run() {
    std::vector<BufferId> seeds;
    // Thousands of smaller arrays are many layers, not one large result.
    const int64_t large =
        std::max(LargeSize(graph_.plan), graph_.plan.device_bytes() / 4000);
    for (BufferId buffer : graph_.arrays()) {
      if (graph_.SizeOf(buffer) >= large && CanShrink(buffer)) {
        seeds.push_back(buffer);
      }
    }
    std::ranges::stable_sort(seeds, std::greater(),
                             [&](BufferId id) { return ElementsOf(id); });
    std::vector<Stretch> stretches;
    for (BufferId seed : seeds) {
      if (seed_of_[seed].valid()) continue;
      Stretch stretch = Grow(seed);
      if (stretch.elements / kMinStretchRatio >= stretch.boundary) {
        stretches.push_back(std::move(stretch));
      }
    }
    return stretches;
  }

 private:
  int64_t ElementsOf(BufferId buffer) const {
    return graph_.ShapeOf(buffer).element_count();
  }

  bool CanShrink(BufferId buffer) const {
    // A weight's gradient has no axis of the data.
    const bool is_gradient_of_argument =
        graph_.roles.PhaseOf(buffer) == Phase::kBackward &&
        argument_elements_.contains(ElementsOf(buffer));
    return graph_.IsTemp(buffer) && !is_gradient_of_argument &&
           !graph_.roles.StackIn(buffer) &&
           !graph_.roles.GatherBehind(buffer) &&
           !IsWorkspace(graph_.First(buffer));
  }

  // A kernel matrix f32[n,n] belongs with its differences f32[n,n,d].
  bool Belongs(BufferId buffer, BufferId seed) const {
    constexpr int64_t kMaxReduction = 64;
    const Dimensions& sizes = graph_.ShapeOf(buffer).dimensions();
    const Dimensions& of_seed = graph_.ShapeOf(seed).dimensions();
    const bool is_reduction =
        sizes.size() >= 2 && sizes.size() < of_seed.size() &&
        std::equal(sizes.begin(), sizes.end(), of_seed.begin());
    return CanShrink(buffer) && !seed_of_[buffer].valid() &&
           ElementsOf(buffer) >
               ElementsOf(seed) /
                   (is_reduction ? kMaxReduction : kMinStretchRatio);
  }

  Stretch Grow(BufferId seed) {
    Stretch stretch{.members = {seed}, .elements = ElementsOf(seed)};
    seed_of_[seed] = seed;
    const auto meet = [&](ValueId value) {
      const BufferId buffer = graph_.BufferOf(value);
      if (!graph_.analysis[value].IsArray() || seed_of_[buffer] == seed) return;
      if (Belongs(buffer, seed)) {
        seed_of_[buffer] = seed;
        stretch.members.push_back(buffer);
      } else if (IsWorkspace(value)) {
        stretch.workspaces.push_back(buffer);
      } else {
        stretch.boundary = std::max(stretch.boundary, ElementsOf(buffer));
      }
    };
    const auto walk = [&](InstructionId id) {
      const Slot slot = graph_.analysis.timeline.slots[id];
      if (walked_for_[slot].valid()) {
        // It also serves a stretch of larger arrays.
        if (walked_for_[slot] != seed) stretch.boundary = stretch.elements;
        return;
      }
      walked_for_[slot] = seed;
      stretch.instructions.push_back(id);
      ForEachValueRead(graph_.analysis, id, meet);
      absl::c_for_each(graph_.analysis.dataflow.ValuesOf(id), meet);
    };
    for (size_t next = 0; next < stretch.members.size(); ++next) {
      const BufferId member = stretch.members[next];
      graph_.ForEachWriter(member, walk);
      graph_.ForEachReader(member, walk);
    }
    return stretch;
  }

  // Libraries return their scratch memory as bytes.
  bool IsWorkspace(ValueId value) const {
    const Shape& shape = graph_.analysis[value].shape();
    return graph_.analysis.DefinerOf(value).opcode == Opcode::kCustomCall &&
           shape.rank() == 1 && shape.element_bits() == 8;
  }

  const BufferGraph& graph_;
  absl::flat_hash_set<int64_t> argument_elements_;  // Split, and whole.
  IdVector<BufferId, BufferId> seed_of_;
  std::vector<BufferId> walked_for_;  // By slot, a seed.
};

}  // namespace

std::vector<Stretch> FindStretches(const BufferGraph& graph) {
  return StretchFinder(graph).Run();
}

std::vector<int64_t> StatisticsOf(const BufferGraph& graph,
                                  const Stretch& stretch) {
  // A mean takes a few steps to become a scale.
  constexpr int kMaxSteps = 6;
  const absl::flat_hash_set<InstructionId> inside(stretch.instructions.begin(),
                                                  stretch.instructions.end());
  absl::flat_hash_set<BufferId> seen(stretch.members.begin(),
                                     stretch.members.end());
  const auto is_forward = [&](InstructionId id) {
    return graph.roles.PhaseOf(id) != Phase::kBackward;
  };
  std::vector<BufferId> next;
  const auto add_results = [&](InstructionId id) {
    for (ValueId value : graph.analysis.dataflow.ValuesOf(id)) {
      const BufferId buffer = graph.BufferOf(value);
      if (graph.analysis[value].IsArray() && is_forward(id) &&
          seen.insert(buffer).second) {
        next.push_back(buffer);
      }
    }
  };
  absl::c_for_each(stretch.instructions, add_results);
  std::vector<int64_t> statistics;
  for (int step = 0; step < kMaxSteps; ++step) {
    for (BufferId buffer : std::exchange(next, {})) {
      graph.ForEachReader(buffer, [&](InstructionId reader) {
        if (!inside.contains(reader)) {
          add_results(reader);
        } else if (graph.roles.PhaseOf(reader) == graph.roles.PhaseOf(buffer)) {
          statistics.push_back(graph.ShapeOf(buffer).element_count());
        }
      });
    }
  }
  return statistics;
}

}  // namespace xla_lite

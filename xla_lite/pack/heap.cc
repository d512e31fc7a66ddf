#include "xla_lite/pack/heap.h"

#include <algorithm>

#include "xla_lite/pack/floor.h"

namespace xla_lite::pack {
namespace {

// Smaller components are joined, as they cost more to set up than to pack.
constexpr size_t kMinComponentBlocks = 64;

// Keeps the exact search's lists within some tens of megabytes. Longer lists
// than the second limit are freed while other components are worked on.
constexpr int64_t kMaxConflictEntries = 8'000'000;
constexpr int64_t kMaxIdleConflictEntries = 200'000;

std::pair<int64_t, int32_t> Rank(const std::unique_ptr<Component>& component) {
  return {component->height, component->instance.blocks[0].item};
}

// The least height above `height` that a block's top can have.
int64_t NextHeight(const Instance& instance, int64_t height) {
  int64_t next = kUnbounded;
  for (const Block& block : instance.blocks) {
    const int64_t step = std::max(instance.granularity, block.alignment);
    const int64_t offset = std::max<int64_t>(height + 1 - block.size, 0);
    next = std::min(next, RoundUp(offset, step) + block.size);
  }
  return next;
}

void Adopt(std::optional<Offsets> lower, Component& component) {
  if (!lower) return;
  component.offsets = *std::move(lower);
  component.height = Height(component.instance, component.offsets);
}

// Sets up the exact search, unless it is too large for the memory or the
// budget.
bool PrepareSearch(Component& component, uint64_t seed, Budget& budget) {
  if (component.search) return true;
  const Instance& instance = component.instance;
  const int64_t blocks = instance.count();
  const int64_t entries = Conflicts::CountEntries(instance);
  const int64_t setup = 4 * entries + 100 * blocks;
  const int64_t one_run = entries + blocks * (blocks + instance.sections);
  if (entries > kMaxConflictEntries || !budget.Affords(setup + one_run))
    return false;
  budget.Spend(setup);
  component.search.emplace(instance, seed);
  return true;
}

}  // namespace

Heap::Heap(const Instance& instance, absl::Span<const Location> by_block,
           uint64_t seed, Budget& budget)
    : seed_(seed) {
  std::vector<int32_t> members;
  members.reserve(instance.blocks.size());
  const auto add_component = [&] {
    Component& added = *components_.emplace_back(
        std::make_unique<Component>(Condense(instance, members), seed));
    floor_ = std::max(floor_, FindFloor(added.instance, {}).height);
    Adopt(added.greedy.Next(kUnbounded, floor_, budget), added);
    members.clear();
  };
  int32_t end = 0;
  for (int32_t i = 0; i < instance.count(); ++i) {
    if (by_block[i].spare != Location::kHeap) continue;
    const Block& block = instance.blocks[i];
    if (block.begin >= end && members.size() >= kMinComponentBlocks)
      add_component();
    members.push_back(i);
    end = std::max(end, block.end);
  }
  if (!members.empty()) add_component();
  std::ranges::make_heap(components_, {}, Rank);
}

bool Heap::CanImprove(const Goal& goal) const {
  return height() > std::max(goal.height, floor_) &&
         (goal.minimize || floor_ <= goal.height);
}

void Heap::Improve(const Goal& goal, Budget& budget) {
  std::ranges::pop_heap(components_, {}, Rank);
  Component& top = *components_.back();
  const int64_t target = std::max(goal.height, floor_);
  if (top.greedy.tried_all() && PrepareSearch(top, seed_, budget)) {
    SearchResult result =
        top.search->Run({target, goal.minimize}, top.height, budget);
    Adopt(std::move(result.offsets), top);
    if (result.refuted) floor_ = NextHeight(top.instance, result.capacity);
  } else {
    Adopt(top.greedy.Next(top.height, target, budget), top);
  }
  std::ranges::push_heap(components_, {}, Rank);
  if (top.search && components_.front().get() != &top &&
      Conflicts::CountEntries(top.instance) > kMaxIdleConflictEntries) {
    top.search.reset();
  }
}

void Heap::WriteOffsets(absl::Span<Location> by_item) const {
  for (const std::unique_ptr<Component>& component : components_) {
    const std::vector<Block>& blocks = component->instance.blocks;
    for (size_t i = 0; i < blocks.size(); ++i) {
      by_item[blocks[i].item].offset = component->offsets[i];
    }
  }
}

}  // namespace xla_lite::pack

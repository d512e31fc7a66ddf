#include "xla_lite/pack/greedy/skyline.h"

#include "xla_lite/pack/greedy/first_fit.h"

namespace xla_lite::pack {
namespace {

// The blocks still to place, as the leaves of a tournament tree. They are
// ordered by begin, so those that begin in a valley are a range.
class UnplacedBlocks {
 public:
  UnplacedBlocks(const Instance& instance, absl::Span<const double> priorities,
                 const Offsets& offsets)
      : first_(FirstBlocks(instance)),
        leaves_(instance.count()),
        nodes_(2 * instance.blocks.size()) {
    for (int32_t i = 0; i < leaves_; ++i) {
      if (offsets[i] != kNoOffset) continue;
      nodes_[leaves_ + i] = {priorities[i], leaves_ + i,
                             instance.blocks[i].end};
    }
    for (int32_t i = leaves_ - 1; i > 0; --i) nodes_[i] = Join(i);
  }

  bool empty() const { return nodes_[1].winner == 0; }
  int64_t TakeSteps() { return std::exchange(steps_, 0); }

  // The block of highest priority within `valley`, or -1.
  int32_t Best(const Segment& valley) {
    Node best;
    int32_t from = leaves_ + first_[valley.begin];
    int32_t to = leaves_ + first_[valley.end];
    for (; from < to; from /= 2, to /= 2) {
      if (from & 1) Find(from++, valley.end, best);
      if (to & 1) Find(--to, valley.end, best);
      steps_ += kStepsPerNode;
    }
    return best.winner == 0 ? -1 : best.winner - leaves_;
  }

  void Remove(int32_t block) {
    const int32_t leaf = leaves_ + block;
    nodes_[leaf] = {};
    for (int32_t index = leaf / 2; index > 0; index /= 2) {
      const Node node = Join(index);
      steps_ += kStepsPerNode;
      if (node.winner == nodes_[index].winner &&
          node.min_end == nodes_[index].min_end) {
        return;
      }
      nodes_[index] = node;
    }
  }

 private:
  static constexpr int64_t kStepsPerNode = 6;

  struct Node {
    double priority = 0;
    int32_t winner = 0;  // The leaf with that priority.
    int32_t min_end = INT32_MAX;
  };

  Node Join(int32_t parent) const {
    const Node* children = &nodes_[size_t{2} * parent];
    Node node = children[children[1].priority > children[0].priority];
    node.min_end = std::min(children[0].min_end, children[1].min_end);
    return node;
  }

  void Find(int32_t index, int32_t end, Node& best) {
    const Node& node = nodes_[index];
    if (node.min_end > end || node.priority <= best.priority) return;
    if (nodes_[node.winner].min_end <= end) {
      best = node;
      return;
    }
    steps_ += kStepsPerNode;
    // The child without the winner is likelier to end the search at once.
    const int32_t child =
        2 * index + (nodes_[size_t{2} * index].winner == node.winner);
    Find(child, end, best);
    Find(child ^ 1, end, best);
  }

  std::vector<int32_t> first_;
  int32_t leaves_;
  std::vector<Node> nodes_;
  int64_t steps_ = 0;
};

}  // namespace

bool PackOnSkyline(const Instance& instance,
                   absl::Span<const double> priorities, int64_t to_beat,
                   Offsets& offsets, Budget& budget) {
  constexpr int64_t kSetupStepsPerBlock = 40;
  UnplacedBlocks unplaced(instance, priorities, offsets);
  const Occupancy given(instance, offsets);
  Skyline skyline;
  skyline.Reset(0, instance.sections);
  bool low_enough = true;
  while (low_enough && !unplaced.empty()) {
    const Segment& valley = skyline.FindValley();
    const int32_t index = unplaced.Best(valley);
    if (index < 0) {
      skyline.GiveUpValley();
      continue;
    }
    const Block& block = instance.blocks[index];
    int64_t offset = RoundUp(valley.level, block.alignment);
    unplaced.Remove(index);
    if (offset < given.top()) {
      offset = budget.exhausted() ? RoundUp(given.top(), block.alignment)
                                  : given.FirstFit(block, offset, budget);
    }
    offsets[index] = offset;
    skyline.Cover({block.begin, block.end, offset + block.extent});
    low_enough = offset + block.size < to_beat;
  }
  budget.Spend(unplaced.TakeSteps() + kSetupStepsPerBlock * instance.count());
  return low_enough;
}

}  // namespace xla_lite::pack

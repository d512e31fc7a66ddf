#include "xla_lite/pack/reuse/placement.h"

#include <algorithm>
#include <bit>

#include "xla_lite/pack/greedy/first_fit.h"
#include "xla_lite/pack/greedy/skyline.h"

namespace xla_lite::pack {
namespace {

// The blocks still to place, in order, as the leaves of a binary tree. A node
// bounds the sizes and lifetimes below it, so a search can skip its subtree.
class CandidateTree {
 public:
  CandidateTree(const Instance& instance, absl::Span<const int32_t> order)
      : order_(order),
        leaves_(std::bit_ceil(order.size())),
        nodes_(2 * leaves_) {
    for (size_t i = 0; i < order.size(); ++i) {
      const Block& block = instance.blocks[order[i]];
      nodes_[leaves_ + i] = {block.size, block.begin, block.end};
    }
    for (size_t node = leaves_ - 1; node > 0; --node) Update(node);
  }

  // Removes and returns the first block within `valley` that is no larger than
  // `room`, or returns -1.
  int32_t Take(const Segment& valley, int64_t room, Budget& budget) {
    size_t node = 1;
    int64_t visits = 0;
    while (node != 0 && ++visits < kMaxNodeVisits) {
      const Node& bounds = nodes_[node];
      if (bounds.min_size > room || bounds.max_begin < valley.begin ||
          bounds.min_end > valley.end) {
        node >>= std::countr_one(node);  // On to the next subtree.
        node += node != 0;
      } else if (node < leaves_) {
        node *= 2;
      } else {
        break;
      }
    }
    budget.Spend(20 + 2 * visits);
    if (node == 0 || visits == kMaxNodeVisits) return -1;
    nodes_[node] = {};
    for (size_t parent = node / 2; parent > 0; parent /= 2) Update(parent);
    return order_[node - leaves_];
  }

 private:
  // Keeps the rare search that the bounds do not help from being a full scan.
  static constexpr int64_t kMaxNodeVisits = 2000;

  struct Node {
    int64_t min_size = kUnbounded;
    int32_t max_begin = -1;
    int32_t min_end = INT32_MAX;
  };

  void Update(size_t node) {
    const Node& a = nodes_[2 * node];
    const Node& b = nodes_[2 * node + 1];
    nodes_[node] = {std::min(a.min_size, b.min_size),
                    std::max(a.max_begin, b.max_begin),
                    std::min(a.min_end, b.min_end)};
  }

  absl::Span<const int32_t> order_;
  size_t leaves_;
  std::vector<Node> nodes_;
};

struct ReusableAllocation {
  bool IsIdleDuring(const Piece& piece) const {
    const Window* window =
        std::ranges::lower_bound(windows, piece.end, {}, &Window::end);
    return window != windows.end() && window->begin <= piece.begin;
  }
  int64_t size() const { return windows[0].size; }

  absl::Span<const Window> windows;
  Occupancy occupancy;
};

}  // namespace

void ReuseOnSkylines(const Instance& instance, absl::Span<const Window> windows,
                     absl::Span<const int32_t> order,
                     std::vector<Location>& locations, Budget& budget) {
  CandidateTree candidates(instance, order);
  Skyline skyline;
  for (const Window& window : windows) {
    skyline.Reset(window.begin, window.end);
    while (true) {
      const Segment& valley = skyline.FindValley();
      const int32_t index =
          candidates.Take(valley, window.size - valley.level, budget);
      if (index < 0) {
        if (skyline.GiveUpValley()) continue;
        break;
      }
      const Block& block = instance.blocks[index];
      const int64_t offset = RoundUp(valley.level, block.alignment);
      if (offset + block.size > window.size) continue;
      locations[index] = {window.allocation, offset};
      skyline.Cover({block.begin, block.end, offset + block.extent});
    }
  }
}

void ReuseFirstFit(const Instance& instance, absl::Span<const int32_t> order,
                   std::vector<Location>& locations, Budget& budget) {
  std::vector<ReusableAllocation> allocations;  // By size.
  for (absl::Span<const Window> rest = instance.windows; !rest.empty();) {
    size_t n = 1;
    while (n < rest.size() && rest[n].allocation == rest[0].allocation) ++n;
    allocations.push_back({rest.first(n), Occupancy(instance, {})});
    rest.remove_prefix(n);
  }
  for (int32_t index : order) {
    if (budget.exhausted()) return;
    const Block& block = instance.blocks[index];
    auto next = std::ranges::lower_bound(allocations, block.size, {},
                                         &ReusableAllocation::size);
    for (; next != allocations.end(); ++next) {
      budget.Spend(5);
      bool idle = true;
      instance.ForEachPiece(block, [&](const Piece& piece) {
        idle = idle && next->IsIdleDuring(piece);
      });
      if (!idle) continue;
      const int64_t offset = next->occupancy.FirstFit(block, 0, budget);
      if (offset + block.size > next->size()) continue;
      budget.Spend(100);
      next->occupancy.Add(block, offset);
      locations[index] = {next->windows[0].allocation, offset};
      break;
    }
  }
}

}  // namespace xla_lite::pack

// Packs the heap. It splits into independent components where no block is live,
// and each step of work goes to the component that is highest.
#ifndef XLA_LITE_PACK_HEAP_H_
#define XLA_LITE_PACK_HEAP_H_

#include <memory>

#include "xla_lite/pack/exact/search.h"
#include "xla_lite/pack/greedy/greedy.h"

namespace xla_lite::pack {

// The best packing known for one component, and the methods that lower it.
struct Component {
  Component(Instance condensed, uint64_t seed)
      : instance(std::move(condensed)), greedy(instance, seed) {}

  const Instance instance;
  Greedy greedy;
  std::optional<CapacitySearch> search;  // Set up after the greedy passes.
  Offsets offsets;
  int64_t height = kUnbounded;
};

class Heap {
 public:
  // Makes a first packing of the blocks that `by_block` leaves in the heap.
  Heap(const Instance& instance, absl::Span<const Location> by_block,
       uint64_t seed, Budget& budget);

  // Whether more work could bring the height nearer to `goal`.
  bool CanImprove(const Goal& goal) const;
  // Runs one greedy pass, or the exact search up to its next restart.
  void Improve(const Goal& goal, Budget& budget);

  int64_t height() const {
    return components_.empty() ? 0 : components_[0]->height;
  }
  int64_t floor() const { return floor_; }
  void WriteOffsets(absl::Span<Location> by_item) const;

 private:
  // A priority queue with the highest in front.
  std::vector<std::unique_ptr<Component>> components_;
  uint64_t seed_;
  int64_t floor_ = 0;
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_HEAP_H_

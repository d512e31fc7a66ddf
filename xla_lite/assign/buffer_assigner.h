#ifndef XLA_LITE_ASSIGN_BUFFER_ASSIGNER_H_
#define XLA_LITE_ASSIGN_BUFFER_ASSIGNER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "xla_lite/assign/buffers.h"
#include "xla_lite/assign/lifetimes.h"
#include "xla_lite/pack/pack.h"

namespace xla_lite {

// Gives every buffer an address. Parameters, constants, outputs and
// thread-local buffers get an allocation each, in id order. The temporaries of
// each color go into idle outputs or else into that color's temp allocation.
class BufferAssigner {
 public:
  // One color's temporaries, and the outputs that they may borrow.
  struct Heap {
    pack::Problem problem;
    std::vector<BufferId> items;
    std::vector<BufferId> idle_outputs;
    int64_t floor = 0;
    pack::Packing packing;
  };

  // The arguments must outlive the assigner. `target.alignment` must be set.
  BufferAssigner(const Analysis& analysis, const Target& target,
                 const Buffers& buffers)
      : BufferAssigner(analysis, target, buffers, Overwriting::kEverywhere) {}

  absl::Status Pack(pack::Effort effort, const std::stop_token& stop);
  // The first step of Pack(), which no longer reads the analysis. Unless
  // IsNearFloor() afterwards, Pack() would try again.
  absl::Status PackHeaps(pack::Effort effort, const std::stop_token& stop);
  bool IsNearFloor() const;
  // After Pack(): searches hard for a packing with `bytes` less device memory.
  absl::Status Shrink(int64_t bytes, const std::stop_token& stop);
  // After Pack().
  Assignment ToAssignment() const;

  const std::map<Color, Heap>& heaps() const { return heaps_; }
  // Sums over the heaps in device memory.
  int64_t DeviceHeight() const;
  int64_t DeviceFloor() const;

 private:
  // A chain of overwrites is packed as one item, whose lifetime may be too long
  // for an idle output or for the hole in a loop's state. kAtPeaks keeps only
  // the overwrites that lower the peak.
  enum class Overwriting : uint8_t { kEverywhere, kAtPeaks };

  BufferAssigner(const Analysis& analysis, const Target& target,
                 const Buffers& buffers, Overwriting overwriting);

  int64_t Sum(int64_t (*bytes_of)(const Heap&)) const;

  const Analysis& analysis_;
  const Target& target_;
  const Buffers& buffers_;
  IdVector<BufferId, BufferId> representatives_;
  std::map<Color, Heap> heaps_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_ASSIGN_BUFFER_ASSIGNER_H_

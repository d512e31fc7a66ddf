// Static memory packing: lifetimes and sizes in, offsets out. Knows no HLO.
// docs/packing.md has a picture of the packer and a map of its files.
#ifndef XLA_LITE_PACK_PACK_H_
#define XLA_LITE_PACK_PACK_H_

#include <cstdint>
#include <optional>
#include <stop_token>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"

namespace xla_lite::pack {

// The limit on the sum of all sizes and alignments, and on a given offset.
inline constexpr int64_t kMaxBytes = int64_t{1} << 60;

// The moments from `lower` up to, but not including, `upper`.
struct Interval {
  int64_t lower = 0;
  int64_t upper = 0;
};

// Ascending, disjoint intervals.
using Lifetime = absl::InlinedVector<Interval, 1>;

// A time outside an item's lifetime in which its bytes from `low` up to `high`
// stay in use.
struct PartialGap {
  Interval during;
  int64_t low = 0;
  int64_t high = 0;
};

// A buffer to place. One that has a fixed offset or partial gaps, or that is
// never live, always goes in the heap.
struct Item {
  Lifetime lifetime;
  int64_t size = 0;
  int64_t alignment = 1;
  // The heap offset that the item must have.
  std::optional<int64_t> fixed_offset = std::nullopt;
  // A heap offset to try first, such as the one from an earlier plan.
  std::optional<int64_t> hint = std::nullopt;
  std::vector<PartialGap> partial_gaps = {};  // Ascending and disjoint.
};

// A reusable allocation: it exists anyway, and can hold items while `idle`.
struct Spare {
  Lifetime idle;
  int64_t size = 0;
};

struct Problem {
  std::vector<Item> items;
  std::vector<Spare> spares = {};
};

enum class Effort {
  kQuick,     // For a compiler's inner loop.
  kDefault,   // Searches briefly where a gap to the floor is left.
  kThorough,  // Searches for seconds.
};

struct Options {
  // Without a capacity the height is minimized.
  std::optional<int64_t> capacity = std::nullopt;
  Effort effort = Effort::kDefault;
  // Searches for this many seconds, whatever the effort. It is the only option
  // under which two runs can differ.
  std::optional<double> timeout = std::nullopt;
  uint64_t seed = 0;
  // Once any thread requests a stop, packing soon fails as Cancelled.
  std::stop_token stop = {};
};

enum class Outcome {
  kPacked,      // Within the capacity, if there is one.
  kInfeasible,  // Proved: no packing is within the capacity.
  kGaveUp,      // None was found, but one may exist.
};

struct Location {
  static constexpr int32_t kHeap = -1;

  int32_t spare = kHeap;  // An index into Problem::spares, or kHeap.
  int64_t offset = 0;
};

struct Packing {
  Outcome outcome = Outcome::kPacked;
  // One per item. The best packing found, even when it exceeds the capacity.
  std::vector<Location> locations = {};
  int64_t height = 0;  // The end of the highest item in the heap.
  int64_t floor = 0;   // No packing is lower.
  // Two items that overlap at their fixed offsets. Then there is no packing at
  // any capacity, and there are no locations.
  std::optional<std::pair<int32_t, int32_t>> fixed_collision = {};
};

// Fails on a problem that is malformed or exceeds kMaxBytes.
absl::StatusOr<Packing> Pack(const Problem& problem,
                             const Options& options = {});

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_PACK_H_

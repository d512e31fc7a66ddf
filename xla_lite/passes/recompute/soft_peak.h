// The load at each moment, with its maximum and a soft maximum, under changes
// that take logarithmic time and can be taken back.
//
// The soft maximum is softness * log(sum of exp(load / softness)). It falls
// when any of many near peaks does, which the maximum would not show.
#ifndef XLA_LITE_PASSES_RECOMPUTE_SOFT_PEAK_H_
#define XLA_LITE_PASSES_RECOMPUTE_SOFT_PEAK_H_

#include <cstdint>
#include <utility>
#include <vector>

namespace xla_lite::recompute {

class SoftPeak {
 public:
  // Loads above several hundred times `softness` give an infinite soft maximum.
  SoftPeak(int32_t moments, double softness);

  // To the moments from `begin` up to, but not including, `end`.
  void Add(int32_t begin, int32_t end, int64_t bytes) {
    if (bytes == 0 || begin >= end) return;
    pending_.emplace_back(begin, bytes);
    pending_.emplace_back(end, -bytes);
  }
  // Brings the two maxima up to date.
  void Refresh();
  int64_t peak() const { return nodes_[1].peak; }
  double soft_peak() const;

  void Commit() { journal_.clear(); }
  void Rollback();

 private:
  // A run of moments, as if the load before them were zero.
  struct Node {
    int64_t change = 0;
    int64_t peak = 0;
    double factor = 1;  // exp(change / softness).
    double sum = 1;
  };

  void Join(int32_t index);

  double softness_;
  int32_t leaves_;
  std::vector<Node> nodes_;  // A binary heap.
  std::vector<std::pair<int32_t, int64_t>> pending_;
  std::vector<std::pair<int32_t, Node>> journal_;
  std::vector<int32_t> stale_;
};

}  // namespace xla_lite::recompute

#endif  // XLA_LITE_PASSES_RECOMPUTE_SOFT_PEAK_H_

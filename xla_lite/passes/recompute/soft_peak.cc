#include "xla_lite/passes/recompute/soft_peak.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace xla_lite::recompute {

SoftPeak::SoftPeak(int32_t moments, double softness)
    : softness_(softness),
      leaves_(static_cast<int32_t>(std::bit_ceil<uint32_t>(moments + 1))),
      nodes_(size_t{2} * leaves_) {
  for (int32_t index = leaves_; --index > 0;) Join(index);
}

void SoftPeak::Join(int32_t index) {
  const Node& left = nodes_[size_t{2} * index];
  const Node& right = nodes_[size_t{2} * index + 1];
  nodes_[index] = {
      left.change + right.change, std::max(left.peak, left.change + right.peak),
      left.factor * right.factor, left.sum + left.factor * right.sum};
}

void SoftPeak::Refresh() {
  std::sort(pending_.begin(), pending_.end());
  stale_.clear();
  for (size_t i = 0; i < pending_.size();) {
    const int32_t moment = pending_[i].first;
    int64_t bytes = 0;
    while (i < pending_.size() && pending_[i].first == moment)
      bytes += pending_[i++].second;
    if (bytes == 0) continue;
    Node& leaf = nodes_[leaves_ + moment];
    journal_.emplace_back(leaves_ + moment, leaf);
    leaf.peak = leaf.change += bytes;
    leaf.sum = leaf.factor =
        std::exp(static_cast<double>(leaf.change) / softness_);
    stale_.push_back(leaves_ + moment);
  }
  pending_.clear();
  while (!stale_.empty() && stale_[0] > 1) {
    size_t parents = 0;
    for (int32_t index : stale_) {
      const int32_t parent = index / 2;
      if (parents > 0 && stale_[parents - 1] == parent) continue;
      stale_[parents++] = parent;
      journal_.emplace_back(parent, nodes_[parent]);
      Join(parent);
    }
    stale_.resize(parents);
  }
}

double SoftPeak::soft_peak() const {
  return softness_ * std::log(nodes_[1].sum);
}

void SoftPeak::Rollback() {
  pending_.clear();
  for (; !journal_.empty(); journal_.pop_back()) {
    nodes_[journal_.back().first] = journal_.back().second;
  }
}

}  // namespace xla_lite::recompute

#include <algorithm>
#include <bit>
#include <random>

#include "xla_lite/passes/schedule/moves.h"

namespace xla_lite {
namespace {

class LocalSearch {
 public:
  LocalSearch(LoadProfile& profile, uint64_t seed)
      : profile_(profile),
        graph_(profile.graph()),
        random_(seed),
        dragged_in_(graph_.size()) {}

  void Run(int64_t goal, int64_t steps, const std::stop_token& stop) {
    while (steps_ < steps && !stop.stop_requested()) {
      peak_ = profile_.Peak();
      if (peak_ <= goal) break;
      // Varied, so that moves are judged by many steps or only by the highest.
      softness_ = (peak_ - goal) >> Below(5);
      Aim();
      const int64_t load = profile_.loads()[peak_step_];
      const int64_t until = std::min(steps, steps_ + 8 * graph_.size());
      while (steps_ < until && profile_.loads()[peak_step_] == load) Move();
    }
  }

 private:
  // Picks a step at the peak, and lists what could be kept out of memory there.
  void Aim() {
    const auto loads = profile_.loads();
    peak_step_ = Below(graph_.size());
    while (loads[peak_step_] < peak_) {
      if (++peak_step_ == graph_.size()) peak_step_ = 0;
    }
    live_.clear();
    weights_.clear();
    int64_t total = 0;
    for (ItemId item : graph_.items.ids()) {
      const auto& [size, producer] = graph_.items[item];
      if (profile_.LastStepOf(item) < peak_step_ || size == 0 ||
          (producer.valid() && profile_.StepOf(producer) > peak_step_)) {
        continue;
      }
      live_.push_back(item);
      weights_.push_back(total += size);
    }
    steps_ += graph_.size() / 4 + 1;
  }

  // Picks a live item, large ones more often, and makes it after the peak or
  // finishes with it before.
  void Move() {
    steps_ += 8;
    if (live_.empty() || Below(3) == 0) return Nudge();
    const auto pick = static_cast<int64_t>(random_() % weights_.back());
    const ItemId item =
        live_[std::upper_bound(weights_.begin(), weights_.end(), pick) -
              weights_.begin()];
    const Node producer = graph_.items[item].producer;
    if (Below(2) == 0) {
      if (producer.valid()) Drag({producer}, peak_step_ + Distance() - 1, true);
    } else {
      Drag(graph_.users[item], peak_step_ - Distance() + 1, false);
    }
  }

  // Moves any node near the peak, to get on where the aimed moves stall.
  void Nudge() {
    const auto near = [&](int32_t step) {
      return Below(2) == 0 ? step + Distance() : step - Distance();
    };
    const int32_t from =
        Below(2) == 0 ? peak_step_
                      : std::clamp(near(peak_step_), 0, graph_.size() - 1);
    const int32_t to = near(from);
    Drag({profile_.order()[from]}, to, to > from);
  }

  // Moves `nodes` just past the step `target`, with all that must go along.
  void Drag(absl::Span<const Node> nodes, int32_t target, bool later) {
    target = std::clamp(target, 0, graph_.size() - 1);
    const int32_t direction = later ? 1 : -1;
    int32_t start = target;
    ++drags_;
    for (Node node : nodes) {
      dragged_in_[node] = drags_;
      const int32_t step = profile_.StepOf(node);
      start = later ? std::min(start, step) : std::max(start, step);
    }
    window_.clear();
    dragged_.clear();
    for (int32_t step = start; step != target + direction; step += direction) {
      const Node node = profile_.order()[step];
      if (dragged_in_[node] != drags_) {
        window_.push_back(node);
        continue;
      }
      dragged_.push_back(node);
      for (Node next :
           later ? graph_.successors[node] : graph_.predecessors[node]) {
        dragged_in_[next] = drags_;
      }
    }
    steps_ += std::abs(target - start);
    if (window_.empty() || dragged_.empty()) return;
    window_.insert(window_.end(), dragged_.begin(), dragged_.end());
    if (!later) std::reverse(window_.begin(), window_.end());
    const int32_t first = std::min(start, target);
    const auto before = profile_.loads().subspan(first, window_.size());
    if (profile_.Try(first, window_, peak_) &&
        Pressure(profile_.tried_loads(), peak_, softness_) <=
            Pressure(before, peak_, softness_)) {
      profile_.Commit(first, window_);
    }
  }

  int32_t Below(int32_t bound) {
    return static_cast<int32_t>(random_() % bound);
  }
  // A random number of steps, from 1 up. Short distances are the likeliest.
  int32_t Distance() {
    const int bits = std::bit_width(static_cast<uint32_t>(graph_.size()));
    return 1 + Below(1 << std::min(Below(bits), Below(bits)));
  }

  LoadProfile& profile_;
  const MemoryGraph& graph_;
  std::mt19937_64 random_;
  int64_t steps_ = 0;
  int64_t peak_ = 0;
  int64_t softness_ = 0;
  int32_t peak_step_ = 0;
  std::vector<ItemId> live_;
  std::vector<int64_t> weights_;  // Running total of the sizes in `live_`.
  IdVector<Node, uint32_t> dragged_in_;
  uint32_t drags_ = 0;
  Order window_;
  Order dragged_;
};

}  // namespace

void ImproveLocally(LoadProfile& profile, int64_t goal, int64_t steps,
                    uint64_t seed, const std::stop_token& stop) {
  LocalSearch(profile, seed).Run(goal, steps, stop);
}

}  // namespace xla_lite

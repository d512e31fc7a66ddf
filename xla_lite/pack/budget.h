#ifndef XLA_LITE_PACK_BUDGET_H_
#define XLA_LITE_PACK_BUDGET_H_

#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <utility>

namespace xla_lite::pack {

// How long a search may go on. A step is about one visit of a block or a
// section, so a result does not depend on the machine's speed.
class Budget {
 public:
  // It ends with the steps, the seconds or a stop, whichever comes first.
  Budget(int64_t steps, std::optional<double> seconds, std::stop_token stop)
      : limit_(steps),
        seconds_(seconds.value_or(INFINITY)),
        stop_(std::move(stop)) {}

  void Spend(int64_t steps) {
    spent_ += steps;
    if (spent_ < next_poll_) return;
    next_poll_ = spent_ + kStepsBetweenPolls;
    const std::chrono::duration<double> elapsed = Clock::now() - start_;
    if (stop_.stop_requested() || elapsed.count() >= seconds_) limit_ = 0;
  }

  bool exhausted() const { return spent_ >= limit_; }
  bool Affords(int64_t steps) const { return steps <= limit_ - spent_; }
  int64_t spent() const { return spent_; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int64_t kStepsBetweenPolls = 100'000;

  int64_t limit_;
  int64_t spent_ = 0;
  double seconds_;
  std::stop_token stop_;
  Clock::time_point start_ = Clock::now();
  int64_t next_poll_ = 0;
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_BUDGET_H_

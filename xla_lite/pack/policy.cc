#include "xla_lite/pack/policy.h"

namespace xla_lite::pack {

// A step takes about a nanosecond, and a skyline pass about 150 for each block.
Policy::Policy(const Options& options, int64_t blocks)
    : timeout_(options.timeout) {
  if (timeout_) return;
  switch (options.effort) {
    case Effort::kQuick:
      slight_ = {5e-4, 0};
      modest_ = {0.01, 100'000 + 1'000 * blocks};
      most_steps_ = 6 * modest_.steps;
      most_tenancies_ = 8;
      break;
    case Effort::kDefault:
      slight_ = {1e-4, 30'000'000};
      most_steps_ = 300'000'000 + 2'000 * blocks;
      most_tenancies_ = 128;
      break;
    case Effort::kThorough:
      most_steps_ = 3'000'000'000 + 5'000 * blocks;
      break;
  }
}

Budget Policy::MakeBudget(const std::stop_token& stop) const {
  return {timeout_ ? INT64_MAX : most_steps_, timeout_, stop};
}

bool Policy::Settles(int64_t height, int64_t floor, int64_t spent) const {
  const auto within = [&](const Tier& tier) {
    return spent >= tier.steps && static_cast<double>(height - floor) <=
                                      tier.gap * static_cast<double>(floor);
  };
  return within(slight_) || within(modest_);
}

}  // namespace xla_lite::pack

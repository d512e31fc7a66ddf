#include "xla_lite/pack/greedy/greedy.h"

#include <algorithm>
#include <cmath>

#include "xla_lite/pack/given_offsets.h"
#include "xla_lite/pack/greedy/first_fit.h"
#include "xla_lite/pack/greedy/skyline.h"

namespace xla_lite::pack {
namespace {

double BySize(const Block& block) { return block.extent; }
double ByDuration(const Block& block) { return block.duration; }
double ByLengthAndSize(const Block& block) {
  return (block.end - block.begin) * std::sqrt(std::sqrt(block.extent));
}
double ByEndThenLength(const Block& block) {
  return block.end + 1.0 / (block.begin + 2);
}

struct Pass {
  decltype(&PackOnSkyline) pack;
  double (*priority)(const Block&);
  bool keeps_hints = false;
};

constexpr Pass kPasses[] = {
    // These two run only if there are hints, and place the other blocks.
    {PackOnSkyline, BySize, /*keeps_hints=*/true},
    {PackFirstFit, BySize, /*keeps_hints=*/true},
    // The fastest pass, and often at the floor.
    {PackOnSkyline, BySize},
    // For training steps, whose long lifetimes nest.
    {PackOnSkyline, ByLengthAndSize},
    // Uses the gaps in lifetimes, and the holes that a skyline covers.
    {PackFirstFit, BySize},
    // Stacks blocks that are freed in turn, which often saves an exact search.
    {PackOnSkyline, ByEndThenLength},
    // Puts long-lived blocks at the bottom, even if they are small.
    {PackFirstFit, ByDuration},
};

}  // namespace

bool Greedy::tried_all() const { return next_pass_ == std::size(kPasses); }

std::optional<Offsets> Greedy::Next(int64_t to_beat, int64_t target,
                                    Budget& budget) {
  if (tried_all()) {
    Offsets offsets = GivenOffsets(instance_, /*with_hints=*/false);
    PackOnSkyline(instance_, priorities_, kUnbounded, offsets, budget);
    const int64_t too_high = target + (to_beat - target) / 2;
    for (int32_t i = 0; i < instance_.count(); ++i) {
      if (offsets[i] + instance_.blocks[i].size > too_high) {
        priorities_[i] *= 1 + 3 * random_.Fraction();
      }
    }
    if (Height(instance_, offsets) >= to_beat) return std::nullopt;
    return offsets;
  }
  while (kPasses[next_pass_].keeps_hints && !instance_.has_hints) ++next_pass_;
  const Pass& pass = kPasses[next_pass_++];
  std::vector<double> priorities(instance_.blocks.size());
  std::ranges::transform(instance_.blocks, priorities.begin(), pass.priority);
  Offsets offsets = GivenOffsets(instance_, pass.keeps_hints);
  if (!pass.pack(instance_, priorities, to_beat, offsets, budget) ||
      Height(instance_, offsets) >= to_beat) {
    return std::nullopt;
  }
  priorities_ = std::move(priorities);
  return offsets;
}

}  // namespace xla_lite::pack

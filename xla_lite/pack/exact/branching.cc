#include "xla_lite/pack/exact/branching.h"

#include <algorithm>
#include <limits>

namespace xla_lite::pack {

void Brancher::Restart(Random& random, bool guided) {
  style_ = {static_cast<Rule>(random.Below(static_cast<int32_t>(Rule::kCount))),
            random.Below(4)};
  if (guided && random.Fraction() < 0.6) style_ = style_of_guide_;
  wall_bonus_ = 4 << random.Below(3);
  guided_ = guided;
  unplaced_in_guide_ += 4;  // Ages the guide, so that it gets replaced.
  for (int32_t i = 0; i < instance_.count(); ++i) {
    const Block& block = instance_.blocks[i];
    const double length = block.end - block.begin;
    const auto size = static_cast<double>(block.extent);
    const double measures[] = {length, length * length * size, length * size,
                               size};
    priority_[i] = measures[style_.measure] * (1 + 0.4 * random.Fraction());
    if (guided && random.Below(10) == 0) guide_[i] = kNoOffset;
  }
}

void Brancher::NoteProgress() {
  if (state_.unplaced() >= unplaced_in_guide_) return;
  unplaced_in_guide_ = state_.unplaced();
  style_of_guide_ = style_;
  for (int32_t i = 0; i < instance_.count(); ++i) {
    if (state_.level(i) == kUnbounded) guide_[i] = state_.offsets()[i];
  }
}

void Brancher::NoteDeadEnd() {
  failures_[state_.failed_section()] += failure_weight_;
  failure_weight_ *= 1.02;
  if (failure_weight_ < 1e50) return;
  for (double& weight : failures_) weight = weight / failure_weight_ + 1e-100;
  failure_weight_ = 1;
}

int32_t Brancher::MostFailedSection(int32_t begin, int32_t end) const {
  int32_t worst = -1;
  double most = 0;
  for (int32_t section = begin; section < end; ++section) {
    if (failures_[section] > most && !state_.filled(section)) {
      worst = section;
      most = failures_[section];
    }
  }
  return worst;
}

Region Brancher::RegionAround(int32_t section) const {
  int32_t begin = section;
  int32_t end = section + 1;
  while (state_.joined(begin)) --begin;
  while (state_.joined(end)) ++end;
  return {begin, end, first_block_[begin], first_block_[end]};
}

Region Brancher::FirstRegion() const {
  return RegionAround(MostFailedSection(0, instance_.sections));
}

Region Brancher::NextRegion(const Region& region, const Block& placed) const {
  bool whole = !state_.filled(placed.begin);
  for (int32_t s = placed.begin + 1; s < placed.end; ++s) {
    whole &= state_.joined(s);
  }
  if (whole) return region;
  const int32_t section = MostFailedSection(region.begin, region.end);
  return section < 0 ? FirstRegion() : RegionAround(section);
}

int32_t Brancher::Choose(const Region& region) {
  int64_t lowest = kUnbounded;
  for (int32_t block = region.first; block < region.last; ++block) {
    lowest = std::min(lowest, state_.level(block));
  }
  int32_t count = 0;
  for (int32_t block = region.first; block < region.last; ++block) {
    lowest_[count] = block;
    count += state_.level(block) == lowest;
  }
  if (count == 1) return lowest_[0];

  const absl::Span<const int32_t> lowest_blocks(lowest_.data(), count);
  const int32_t section = ChooseSection(lowest_blocks);
  int32_t best = -1;
  double best_score = -1;
  for (int32_t index : lowest_blocks) {
    const Block& block = instance_.blocks[index];
    if (section < block.begin || section >= block.end) continue;
    const double score = Score(index, region);
    if (score > best_score) {
      best = index;
      best_score = score;
    }
  }
  return best;
}

int32_t Brancher::ChooseSection(absl::Span<const int32_t> lowest_blocks) {
  const int64_t level = state_.level(lowest_blocks[0]);
  const int32_t begin = instance_.blocks[lowest_blocks[0]].begin;
  int32_t end = begin;
  for (int32_t index : lowest_blocks) {
    const Block& block = instance_.blocks[index];
    ++changes_[block.begin];
    --changes_[block.end];
    end = std::max(end, block.end);
  }
  int32_t best = begin;
  std::pair<bool, double> best_cost(true, std::numeric_limits<double>::max());
  int32_t choices = 0;
  for (int32_t section = begin; section <= end; ++section) {
    choices += std::exchange(changes_[section], 0);
    if (choices == 0) continue;
    const std::pair<bool, double> cost(
        style_.rule != Rule::kFailing && state_.limit(section) > level,
        style_.rule == Rule::kFewestChoices ? choices
                                            : choices / failures_[section]);
    if (cost < best_cost) {
      best = section;
      best_cost = cost;
    }
  }
  return best;
}

// Favors a block that touches the valley's walls, and more so if its top is
// level with theirs: both leave fewer and wider valleys.
double Brancher::Score(int32_t index, const Region& region) const {
  const Block& block = instance_.blocks[index];
  const int64_t level = state_.level(index);
  double score = priority_[index];
  for (int32_t beside : {block.begin - 1, block.end}) {
    const int64_t wall = beside < region.begin || beside >= region.end
                             ? kUnbounded
                             : state_.surface(beside);
    if (wall > level) score *= wall_bonus_;
    if (wall == level + block.extent) score *= wall_bonus_;
  }
  return guided_ && guide_[index] == level ? score * 1e6 : score;
}

}  // namespace xla_lite::pack

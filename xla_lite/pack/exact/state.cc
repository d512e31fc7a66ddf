// Decisions and what follows from them. Undoing them is in backjump.cc.
#include "xla_lite/pack/exact/state.h"

#include <algorithm>

namespace xla_lite::pack {

SearchState::SearchState(const Instance& instance, const Conflicts& conflicts)
    : instance_(instance),
      conflicts_(conflicts),
      level_(instance.count()),
      highest_(instance.count()),
      support_(instance.count()),
      offset_(instance.count()) {
  nogood_.thresholds.resize(2 * instance.blocks.size());
  for (int32_t section = 0; section < instance.sections; ++section) {
    lowest_.push_back(conflicts.Occupants(section).front());
  }
}

bool SearchState::Reset(int64_t capacity) {
  unplaced_ = instance_.count();
  steps_ += 4 * (unplaced_ + instance_.sections);
  deferred_at_.assign(unplaced_, kNotDeferred);
  load_ = Loads(instance_, [](int32_t) { return true; });
  surface_.assign(instance_.sections, 0);
  crossing_.assign(instance_.sections + 1, 0);
  deferred_.clear();
  decisions_.clear();
  trail_.clear();
  old_surfaces_.clear();
  saved_.clear();
  ceiling_ = 0;
  for (int32_t i = 0; i < unplaced_; ++i) {
    const Block& block = instance_.blocks[i];
    const int64_t room = capacity - block.size;
    level_[i] = block.lowest_offset();
    if (level_[i] > room) return false;
    const int64_t step = std::max(instance_.granularity, block.alignment);
    highest_[i] = block.fixed() ? block.fixed_offset : room - room % step;
    ceiling_ = std::max(ceiling_, highest_[i] + block.extent);
    ++crossing_[block.begin + 1];
    --crossing_[block.end];
  }
  std::partial_sum(crossing_.begin(), crossing_.end(), crossing_.begin());
  return Propagate({0, instance_.sections, 0, unplaced_});
}

void SearchState::Decide(int32_t block, bool deferred, const Region& region) {
  decisions_.push_back({block, deferred, level_[block], region, trail_.size(),
                        old_surfaces_.size(), saved_.size()});
}

bool SearchState::Place(int32_t block, const Region& region) {
  Decide(block, /*deferred=*/false, region);
  const Block& placed = instance_.blocks[block];
  const int64_t offset = offset_[block] = level_[block];
  level_[block] = kUnbounded;
  --unplaced_;
  AddLoad(placed, -1);
  const auto span = surface_.begin() + placed.begin;
  old_surfaces_.insert(old_surfaces_.end(), span,
                       surface_.begin() + placed.end);
  std::fill_n(span, placed.end - placed.begin, offset + placed.extent);

  steps_ += std::ssize(conflicts_.Neighbors(block));
  for (int32_t neighbor : conflicts_.Neighbors(block)) {
    const int64_t above =
        Align(neighbor, offset + conflicts_.Clearance(block, neighbor));
    if (level_[neighbor] > above) continue;
    trail_.push_back(
        {neighbor, /*lifted=*/true, level_[neighbor], deferred_at_[neighbor]});
    level_[neighbor] = above;
    if (deferred_at_[neighbor] != kNotDeferred) {
      SetDeferredAt(neighbor, kNotDeferred);
    }
    if (above > highest_[neighbor]) return CheckTop(neighbor);
  }
  return Propagate(region);
}

bool SearchState::Defer(int32_t block, const Region& region) {
  Decide(block, /*deferred=*/true, region);
  for (int32_t entry : nogood_.entries) {
    const int64_t threshold = std::exchange(nogood_.thresholds[entry], 0);
    if (threshold > 0) saved_.emplace_back(entry, threshold);
  }
  // By symmetry, no other member of its class lies at this level either.
  ForEachSymmetric(
      block, [&](int32_t member) { SetDeferredAt(member, level_[member]); });
  return Propagate(region);
}

void SearchState::SetDeferredAt(int32_t block, int64_t level) {
  deferred_at_[block] = level;
  if (level != kNotDeferred) {
    deferred_.push_back(block);
    support_[block] = -1;
    return;
  }
  *std::find(deferred_.begin(), deferred_.end(), block) = deferred_.back();
  deferred_.pop_back();
}

void SearchState::AddLoad(const Block& block, int sign) {
  instance_.ForEachPiece(block, [&](const Piece& piece) {
    const int64_t bytes = sign * (piece.high - piece.low);
    for (int32_t s = piece.begin; s < piece.end; ++s) load_[s] += bytes;
  });
  for (int32_t s = block.begin + 1, end = block.end; s < end; ++s) {
    crossing_[s] += sign;
  }
  steps_ += block.end - block.begin;
}

bool SearchState::Propagate(const Region& region) {
  for (bool raised = true; raised;) {
    raised = false;
    steps_ += std::ssize(deferred_);
    for (int32_t block : deferred_) {
      if (block < region.first || block >= region.last) continue;
      if (!RestOnNeighbors(block, raised)) return false;
    }
  }
  steps_ += region.end - region.begin;
  for (int32_t section = region.begin; section < region.end; ++section) {
    if (level_[lowest_[section]] > limit(section) && !CheckSection(section)) {
      return false;
    }
  }
  return true;
}

// Raises a deferred block to the lowest top of a neighbor that it can rest on.
bool SearchState::RestOnNeighbors(int32_t block, bool& raised) {
  const auto top_of = [&](int32_t support) {
    const int64_t reach =
        deferred_at_[block] + conflicts_.Clearance(block, support);
    return level_[support] < reach
               ? level_[support] + conflicts_.Clearance(support, block)
               : kUnbounded;
  };
  int32_t support = support_[block];
  if (support >= 0 && top_of(support) <= level_[block]) return true;
  int64_t lowest = highest_[block] + 1;
  steps_ += std::ssize(conflicts_.Neighbors(block));
  for (int32_t neighbor : conflicts_.Neighbors(block)) {
    const int64_t top = top_of(neighbor);
    support = top < lowest ? neighbor : support;
    lowest = std::min(lowest, top);
  }
  support_[block] = support;
  if (lowest <= level_[block]) return true;
  trail_.push_back(
      {block, /*lifted=*/false, level_[block], deferred_at_[block]});
  level_[block] = Align(block, lowest);
  raised = true;
  return CheckTop(block);
}

bool SearchState::CheckTop(int32_t block) {
  if (level_[block] <= highest_[block]) return true;
  nogood_.Clear();
  nogood_.Require(block, highest_[block] + 1);
  failed_section_ = instance_.blocks[block].begin;
  return false;
}

// What is left of a section's load has to fit above its lowest occupant.
bool SearchState::CheckSection(int32_t section) {
  if (filled(section)) return true;
  int64_t lowest = kUnbounded;
  int32_t lowest_occupant = 0;
  steps_ += std::ssize(conflicts_.Occupants(section));
  for (int32_t occupant : conflicts_.Occupants(section)) {
    lowest_occupant = level_[occupant] <= lowest ? occupant : lowest_occupant;
    lowest = std::min(lowest, level_[occupant]);
  }
  lowest_[section] = lowest_occupant;
  if (lowest <= limit(section)) return true;
  nogood_.Clear();
  for (int32_t occupant : conflicts_.Occupants(section)) {
    if (level_[occupant] == kUnbounded) continue;
    nogood_.Require(occupant, limit(section) + 1);
  }
  failed_section_ = section;
  return false;
}

}  // namespace xla_lite::pack

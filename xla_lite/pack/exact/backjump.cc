// Undoes decisions, rewriting the nogood to hold before each of them.
#include <algorithm>

#include "xla_lite/pack/exact/state.h"

namespace xla_lite::pack {

void SearchState::Nogood::Require(int32_t entry, int64_t threshold) {
  if (threshold <= thresholds[entry]) return;
  if (thresholds[entry] == 0) entries.push_back(entry);
  thresholds[entry] = threshold;
}

void SearchState::Nogood::Clear() {
  for (int32_t entry : entries) thresholds[entry] = 0;
  entries.clear();
}

int32_t SearchState::Backjump(Region& region) {
  while (!decisions_.empty()) {
    const Decision decision = decisions_.back();
    decisions_.pop_back();
    UndoSupports(decision);
    if (decision.deferred) {
      UndoDeferral(decision);
    } else if (UndoPlacement(decision)) {
      region = decision.region;
      return decision.block;
    }
  }
  return -1;
}

// Undoes what RestOnNeighbors raised. A threshold on a raised block is replaced
// by its cause: each neighbor has its top that high, or is too high to rest on.
void SearchState::UndoSupports(const Decision& decision) {
  while (trail_.size() > decision.trail && !trail_.back().lifted) {
    const Change change = trail_.back();
    trail_.pop_back();
    const int32_t block = change.block;
    level_[block] = change.level;
    support_[block] = -1;
    if (nogood_.thresholds[block] <= change.level) continue;
    // The least top that alignment rounds up to the threshold.
    const int64_t alignment = instance_.blocks[block].alignment;
    const int64_t top =
        RoundUp(std::exchange(nogood_.thresholds[block], 0), alignment) -
        alignment + 1;
    nogood_.Require(instance_.count() + block, 1);
    steps_ += std::ssize(conflicts_.Neighbors(block));
    for (int32_t neighbor : conflicts_.Neighbors(block)) {
      if (level_[neighbor] == kUnbounded) continue;
      nogood_.Require(
          neighbor,
          std::min(top - conflicts_.Clearance(neighbor, block),
                   change.deferred_at + conflicts_.Clearance(block, neighbor)));
    }
  }
}

// Returns whether the nogood rests on the placement.
bool SearchState::UndoPlacement(const Decision& decision) {
  bool to_blame = false;
  steps_ += static_cast<int64_t>(trail_.size() - decision.trail);
  for (; trail_.size() > decision.trail; trail_.pop_back()) {
    const Change& change = trail_.back();
    level_[change.block] = change.level;
    if (change.deferred_at != kNotDeferred) {
      SetDeferredAt(change.block, change.deferred_at);
    }
    if (nogood_.thresholds[change.block] <= change.level) continue;
    // It was lifted because it was too high to lie below the placed block.
    to_blame = true;
    nogood_.thresholds[change.block] = 0;
    nogood_.Require(change.block,
                    decision.level + 1 -
                        conflicts_.Clearance(change.block, decision.block));
  }
  const Block& block = instance_.blocks[decision.block];
  level_[decision.block] = decision.level;
  ++unplaced_;
  AddLoad(block, 1);
  std::copy_n(&old_surfaces_[decision.surfaces], block.end - block.begin,
              &surface_[block.begin]);
  old_surfaces_.resize(decision.surfaces);
  return to_blame;
}

// If the nogood assumes the deferral, both choices have now failed.
void SearchState::UndoDeferral(const Decision& decision) {
  bool assumed = false;
  ForEachSymmetric(decision.block, [&](int32_t member) {
    SetDeferredAt(member, kNotDeferred);
    assumed |=
        std::exchange(nogood_.thresholds[instance_.count() + member], 0) > 0;
  });
  if (assumed) {
    for (size_t i = decision.saved; i < saved_.size(); ++i) {
      nogood_.Require(saved_[i].first, saved_[i].second);
    }
    ForEachSymmetric(decision.block, [&](int32_t member) {
      nogood_.Require(member, decision.level);
    });
  }
  saved_.resize(decision.saved);
}

}  // namespace xla_lite::pack

// The branching heuristic picks the block to decide next. Any block at the
// lowest level is correct; a good pick finds a packing or a dead end sooner.
#ifndef XLA_LITE_PACK_EXACT_BRANCHING_H_
#define XLA_LITE_PACK_EXACT_BRANCHING_H_

#include "xla_lite/pack/exact/state.h"
#include "xla_lite/pack/random.h"

namespace xla_lite::pack {

class Brancher {
 public:
  Brancher(const Instance& instance, const SearchState& state)
      : instance_(instance), state_(state) {}

  // Draws new priorities and a new rule, and keeps the weights of dead ends. A
  // `guided` run favors the offsets and the style of the guide, which is the
  // fullest partial packing of recent runs.
  void Restart(Random& random, bool guided);

  void NoteDeadEnd();
  void NoteProgress();  // Makes the present packing the guide if it is fuller.

  // The region to work on after `placed` was placed in `region`.
  Region NextRegion(const Region& region, const Block& placed) const;
  Region FirstRegion() const;

  int32_t Choose(const Region& region);

 private:
  // Which section to cover next. The first two rules prefer tight sections,
  // which have no byte to waste. The last two prefer those with many dead ends.
  enum class Rule { kFewestChoices, kTightAndFailing, kFailing, kCount };

  struct Style {
    Rule rule = Rule::kFewestChoices;
    int32_t measure = 0;  // Ranks blocks: by length, size or a product of both.
  };

  int32_t MostFailedSection(int32_t begin, int32_t end) const;
  Region RegionAround(int32_t section) const;
  int32_t ChooseSection(absl::Span<const int32_t> lowest_blocks);
  double Score(int32_t block, const Region& region) const;

  const Instance& instance_;
  const SearchState& state_;
  std::vector<int32_t> first_block_ = FirstBlocks(instance_);
  // Dead ends by section. Recent ones weigh more.
  std::vector<double> failures_ = std::vector<double>(instance_.sections, 1);
  double failure_weight_ = 1;
  std::vector<double> priority_ = std::vector<double>(instance_.count());
  double wall_bonus_ = 1;
  Style style_;
  Offsets guide_ = Offsets(instance_.count(), kNoOffset);
  Style style_of_guide_;
  int32_t unplaced_in_guide_ = instance_.count();
  bool guided_ = false;
  // Scratch space. The second is all zero between calls.
  std::vector<int32_t> lowest_ = std::vector<int32_t>(instance_.count() + 1);
  std::vector<int32_t> changes_ = std::vector<int32_t>(instance_.sections + 1);
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_EXACT_BRANCHING_H_

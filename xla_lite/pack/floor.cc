#include "xla_lite/pack/floor.h"

#include <algorithm>
#include <array>

namespace xla_lite::pack {
namespace {

struct SectionLoad {
  int64_t bytes = 0;        // With padding.
  int64_t max_padding = 0;  // The top block's padding adds no height.
};

SectionLoad LoadAt(const Instance& instance, int32_t section) {
  SectionLoad load;
  for (const Block& block : instance.blocks) {
    if (block.begin > section) break;
    instance.ForEachPiece(block, [&](const Piece& piece) {
      if (section < piece.begin || section >= piece.end) return;
      load.bytes += piece.high - piece.low;
      load.max_padding = std::max(load.max_padding, block.extent - block.size);
    });
  }
  return load;
}

Floor PeakLoad(const Instance& instance, absl::Span<const int32_t> candidates,
               bool padded) {
  enum Kind { kBlocks, kCandidates, kWindows };
  std::vector<std::array<int64_t, 3>> changes(instance.sections + 1);
  const auto add = [&](Kind kind, int32_t begin, int32_t end, int64_t bytes) {
    changes[begin][kind] += bytes;
    changes[end][kind] -= bytes;
  };
  const auto add_block = [&](Kind kind, const Block& block) {
    instance.ForEachPiece(block, [&](const Piece& piece) {
      const int64_t top =
          padded ? piece.high : std::min(piece.high, block.size);
      add(kind, piece.begin, piece.end, top - piece.low);
    });
  };
  for (const Block& block : instance.blocks) add_block(kBlocks, block);
  for (int32_t i : candidates) add_block(kCandidates, instance.blocks[i]);
  for (const Window& window : instance.windows) {
    add(kWindows, window.begin, window.end, padded ? window.room : window.size);
  }
  Floor peak;
  std::array<int64_t, 3> live = {};
  for (int32_t section = 0; section < instance.sections; ++section) {
    for (Kind kind : {kBlocks, kCandidates, kWindows})
      live[kind] += changes[section][kind];
    const int64_t load =
        live[kBlocks] - std::min(live[kCandidates], live[kWindows]);
    if (load > peak.height) peak = {load, section};
  }
  return peak;
}

// A rank and some bytes: positive for a candidate and negative for a window.
// A window can hold only the candidates of its own rank or a later one.
using Ranking = std::vector<std::pair<int64_t, int64_t>>;

// The most by which the candidates up to some rank exceed their windows.
// Counting in whole `unit`s leaves out the room that is too small to use.
int64_t Shortfall(const Ranking& ranking, int64_t unit) {
  int64_t balance = 0;
  int64_t shortfall = 0;
  for (const auto& [rank, bytes] : ranking) {
    balance += bytes / unit;
    shortfall = std::max(shortfall, balance);
  }
  return shortfall * unit;
}

// The candidates' extent that accounts for the most bytes.
int64_t DominantExtent(const Ranking& by_size) {
  std::pair<int64_t, int64_t> best = {0, 1};  // Total and extent.
  std::pair<int64_t, int64_t> run = best;
  for (const auto& [rank, bytes] : by_size) {
    if (bytes <= 0) continue;
    run = {(bytes == run.second ? run.first : 0) + bytes, bytes};
    best = std::max(best, run);
  }
  return best.second;
}

}  // namespace

Floor FindFloor(const Instance& instance,
                absl::Span<const int32_t> candidates) {
  Floor floor = PeakLoad(instance, candidates, /*padded=*/true);
  if (instance.max_padding == 0) return floor;
  floor.height -= LoadAt(instance, floor.section).max_padding;
  const Floor bare = PeakLoad(instance, candidates, /*padded=*/false);
  return {std::max(floor.height, bare.height), floor.section};
}

int64_t FloorAt(const Instance& instance, absl::Span<const int32_t> candidates,
                int32_t section) {
  const SectionLoad load = LoadAt(instance, section);
  int64_t heap_only = load.bytes;
  std::array<Ranking, 3> rankings;
  const auto add = [&](int64_t size, int32_t begin, int32_t end,
                       int64_t bytes) {
    if (section < begin || section >= end) return;
    rankings[0].emplace_back(-size, bytes);
    rankings[1].emplace_back(begin, bytes);
    rankings[2].emplace_back(-end, bytes);
    heap_only -= std::max<int64_t>(bytes, 0);
  };
  for (int32_t candidate : candidates) {
    const Block& block = instance.blocks[candidate];
    instance.ForEachPiece(block, [&](const Piece& piece) {
      add(block.size, piece.begin, piece.end, block.extent);
    });
  }
  for (const Window& window : instance.windows) {
    add(window.size, window.begin, window.end, -window.room);
  }
  for (Ranking& ranking : rankings) std::ranges::sort(ranking);
  const int64_t unit = DominantExtent(rankings[0]);
  int64_t shortfall = 0;
  for (const Ranking& ranking : rankings) {
    shortfall =
        std::max({shortfall, Shortfall(ranking, 1), Shortfall(ranking, unit)});
  }
  return heap_only + shortfall - load.max_padding;
}

}  // namespace xla_lite::pack

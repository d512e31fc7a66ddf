#include "xla_lite/io/text/sharding_parser.h"

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace xla_lite {
namespace {

using Text = absl::string_view;

// What follows the first `open`, up to `close`. Empty if there is no `open`.
Text Between(Text text, Text open, char close) {
  const size_t start = text.find(open);
  if (start == Text::npos) return {};
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find(close));
}

int64_t SizeIn(Text text) {
  int64_t size = 1;
  return absl::SimpleAtoi(text, &size) ? size : 1;
}

// The last dimensions of the tile may count copies instead of shards.
void ParseTile(Text text, Sharding& sharding) {
  const std::vector<Text> sizes =
      absl::StrSplit(Between(text, "devices=[", ']'), ',');
  const std::vector<Text> kinds = absl::StrSplit(
      Between(text, "last_tile_dims={", '}'), ',', absl::SkipEmpty());
  const size_t not_split =
      absl::StrContains(text, "last_tile_dim_replicate") ? 1 : kinds.size();
  for (size_t i = 0; i < sizes.size(); ++i) {
    sharding.devices = Sharding::Multiply(sharding.devices, SizeIn(sizes[i]));
    if (i + not_split < sizes.size()) sharding.shards = sharding.devices;
  }
}

void ParseMesh(Text text, Sharding& sharding) {
  const Text mesh = Between(text, "mesh[", ']');
  absl::flat_hash_map<Text, int64_t> sizes;
  for (Text axis : absl::StrSplit(mesh, ',')) {
    const int64_t size = SizeIn(axis.substr(axis.rfind('=') + 1));
    sizes[Between(axis, "'", '\'')] = size;
    sharding.devices = Sharding::Multiply(sharding.devices, size);
  }
  text.remove_prefix(text.find("mesh[") + mesh.size());
  // An axis is 'x', or 'x':(1)2 for a part of size 2.
  for (Text axis : absl::StrSplit(Between(text, "[{", ']'),
                                  absl::ByAnyChar(",{}"), absl::SkipEmpty())) {
    const Text part = Between(axis, ")", ' ');
    sharding.shards = Sharding::Multiply(
        sharding.shards,
        part.empty() ? sizes[Between(axis, "'", '\'')] : SizeIn(part));
  }
}

}  // namespace

Sharding ParseSharding(Text text) {
  Sharding sharding;
  if (absl::StrContains(text, "devices=")) {
    sharding.splits = true;
    ParseTile(text, sharding);
  } else if (absl::StrContains(text, "mesh[")) {
    ParseMesh(text, sharding);
  }
  sharding.splits |=
      absl::StrContains(text, "manual") || absl::StrContains(text, "{'");
  return sharding;
}

}  // namespace xla_lite

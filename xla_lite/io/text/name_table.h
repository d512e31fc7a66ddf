#ifndef XLA_LITE_IO_TEXT_NAME_TABLE_H_
#define XLA_LITE_IO_TEXT_NAME_TABLE_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "xla_lite/ir/module.h"

namespace xla_lite::text {

// Instructions by name. Cache misses here decide how fast a long computation is
// read, so an entry holds only a hash and an id, and the top bits of the hash
// choose its place: growing then moves through memory in order.
class NameTable {
 public:
  explicit NameTable(const Module& module) : module_(module) {}

  // Invalid if no instruction has the name.
  InstructionId Find(absl::string_view name) const {
    return entries_[PlaceOf(name, Hash(name))].id;
  }

  // Starts to load what Add() will need for an instruction of this name.
  void Prefetch(absl::string_view name) const {
    __builtin_prefetch(&entries_[Hash(name) >> shift_]);
  }

  // Returns false if the instruction's name is taken.
  bool Add(InstructionId id) {
    if (2 * ++count_ > entries_.size()) Grow();
    const uint32_t hash = Hash(module_[id].name);
    Entry& entry = entries_[PlaceOf(module_[id].name, hash)];
    if (entry.id.valid()) return false;
    entry = {hash, id};
    return true;
  }

 private:
  struct Entry {
    uint32_t hash = 0;
    InstructionId id;
  };

  static uint32_t Hash(absl::string_view name) {
    return static_cast<uint32_t>(absl::Hash<absl::string_view>()(name));
  }

  size_t Next(size_t place) const {
    return (place + 1) & (entries_.size() - 1);
  }

  // Of the name's entry, or of the empty one that it would take.
  size_t PlaceOf(absl::string_view name, uint32_t hash) const {
    for (size_t place = hash >> shift_;; place = Next(place)) {
      const auto [other, id] = entries_[place];
      if (!id.valid() || (other == hash && module_[id].name == name)) {
        return place;
      }
    }
  }

  void Grow() {
    --shift_;
    for (const Entry& entry :
         std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
      if (!entry.id.valid()) continue;
      size_t place = entry.hash >> shift_;
      while (entries_[place].id.valid()) place = Next(place);
      entries_[place] = entry;
    }
  }

  const Module& module_;
  int shift_ = 27;  // There are 2^(32 - shift_) entries.
  std::vector<Entry> entries_{size_t{1} << (32 - shift_)};
  size_t count_ = 0;
};

}  // namespace xla_lite::text

#endif  // XLA_LITE_IO_TEXT_NAME_TABLE_H_

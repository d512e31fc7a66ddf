// Seeded problems whose times are from 0 to 63.
#ifndef TESTS_PACK_GENERATE_H_
#define TESTS_PACK_GENERATE_H_

#include <cstdint>

#include "xla_lite/pack/pack.h"

namespace xla_lite::pack {

struct Recipe {
  int items = 6;
  int64_t times = 6;
  int64_t largest = 4;
  int spares = 0;
  // Each of these is in some problems and not in others.
  bool partial_gaps = false;
  bool fixed_offsets = false;
  bool hints = false;
};

// With gaps, and with no alignment, one for all, or one each.
Problem RandomProblem(const Recipe& recipe, uint32_t seed);

// Items that fill `height` bytes at all times, leaving no byte free.
Problem RandomTiling(int64_t height, uint32_t seed);

}  // namespace xla_lite::pack

#endif  // TESTS_PACK_GENERATE_H_

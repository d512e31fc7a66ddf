// Slow and plain judges of packings, for problems with times from 0 to 63.
#ifndef TESTS_PACK_ORACLE_H_
#define TESTS_PACK_ORACLE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "xla_lite/pack/pack.h"

namespace xla_lite::pack {

// What is wrong with the locations or the height; empty if nothing is.
std::string FindFault(const Problem& problem, const Packing& packing);

// The least height, found by trying every location for every item. There is
// none if fixed offsets collide.
std::optional<int64_t> LeastHeight(const Problem& problem);

}  // namespace xla_lite::pack

#endif  // TESTS_PACK_ORACLE_H_

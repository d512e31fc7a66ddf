// Offsets that come with the problem: fixed ones and hints.
#ifndef XLA_LITE_PACK_GIVEN_OFFSETS_H_
#define XLA_LITE_PACK_GIVEN_OFFSETS_H_

#include <optional>
#include <utility>

#include "xla_lite/pack/instance.h"

namespace xla_lite::pack {

// The fixed offsets, which must not collide, and kNoOffset for other blocks.
// `with_hints` adds the hints that overlap nothing given before them.
Offsets GivenOffsets(const Instance& instance, bool with_hints);

// The items of two blocks that overlap at their fixed offsets, if any do.
std::optional<std::pair<int32_t, int32_t>> FindFixedCollision(
    const Instance& instance);

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_GIVEN_OFFSETS_H_

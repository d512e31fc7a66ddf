#ifndef XLA_LITE_TARGET_SHARING_H_
#define XLA_LITE_TARGET_SHARING_H_

#include <cstdint>

namespace xla_lite {

// Whether a result lies where an operand did, or the reason that it does not.
enum class Sharing : uint8_t {
  kMustAlias,         // The instruction updates the operand in place.
  kShared,            // It may overwrite the operand, and does.
  kReadOnly,          // The operand is a constant, or a parameter not donated.
  kStillLive,         // Something needs the operand afterwards.
  kCopy,              // A copy exists to lie elsewhere.
  kColorDiffers,      // They are in different memory spaces.
  kShapeDiffers,      // Their elements do not line up byte for byte.
  kNotElementwise,    // It may read an element after writing that address.
  kEmitterDependent,  // Safe only under some GPU emitters, so never planned.
  kCallerRefused,     // Target::may_overwrite said no.
  kPlacedApart,       // Allowed, but one of them is tied to another place.
};

// Whether XLA might overwrite the operand. A floor counts on that, so that it
// holds for XLA's plans too.
inline bool IsPossible(Sharing sharing) {
  return sharing == Sharing::kShared || sharing == Sharing::kEmitterDependent;
}

}  // namespace xla_lite

#endif  // XLA_LITE_TARGET_SHARING_H_

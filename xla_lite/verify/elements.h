// Which element of an operand goes where.
#ifndef XLA_LITE_VERIFY_ELEMENTS_H_
#define XLA_LITE_VERIFY_ELEMENTS_H_

#include "xla_lite/ir/module.h"

namespace xla_lite::verify {

// Whether result element i depends on element i of each operand alone. A copy
// is left out, since it may change the layout.
bool IsElementwise(const Module& module, const Instruction& user);

bool ChangesLayout(const Shape& from, const Shape& to);

bool HaveSameElementSlots(const Shape& a, const Shape& b);

// Whether each index has the same address in both.
bool LineUp(const Shape& a, const Shape& b);

}  // namespace xla_lite::verify

#endif  // XLA_LITE_VERIFY_ELEMENTS_H_

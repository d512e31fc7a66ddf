#include "xla_lite/verify/elements.h"

#include <array>

namespace xla_lite::verify {
namespace {

constexpr Opcode kElementwiseOpcodes[] = {
    // clang-format off
    Opcode::kAbs, Opcode::kAcos, Opcode::kAcosh, Opcode::kAdd, Opcode::kAnd,
    Opcode::kAsin, Opcode::kAsinh, Opcode::kAtan2, Opcode::kAtanh,
    Opcode::kCbrt, Opcode::kCeil, Opcode::kClamp, Opcode::kCompare,
    Opcode::kComplex, Opcode::kConvert, Opcode::kCosine, Opcode::kCosh,
    Opcode::kCountLeadingZeros, Opcode::kDivide, Opcode::kErf,
    Opcode::kExponential, Opcode::kExponentialMinusOne, Opcode::kFloor,
    Opcode::kFma,
    Opcode::kImag, Opcode::kIsFinite, Opcode::kLog, Opcode::kLogPlusOne,
    Opcode::kLogistic, Opcode::kMap, Opcode::kMaximum, Opcode::kMinimum,
    Opcode::kMulhi, Opcode::kMultiply, Opcode::kNegate, Opcode::kNot,
    Opcode::kOr, Opcode::kPopcnt, Opcode::kPower, Opcode::kReal,
    Opcode::kReducePrecision, Opcode::kRemainder, Opcode::kRng,
    Opcode::kRoundNearestAfz, Opcode::kRoundNearestEven, Opcode::kRsqrt,
    Opcode::kSelect, Opcode::kShiftLeft, Opcode::kShiftRightArithmetic,
    Opcode::kShiftRightLogical, Opcode::kSign, Opcode::kSine, Opcode::kSinh,
    Opcode::kSqrt, Opcode::kStochasticConvert, Opcode::kSubtract, Opcode::kTan,
    Opcode::kTanh, Opcode::kXor,
    // clang-format on
};

constexpr auto kIsElementwise = [] {
  std::array<bool, static_cast<size_t>(Opcode::kUnknown) + 1> table{};
  for (Opcode opcode : kElementwiseOpcodes) {
    table[static_cast<size_t>(opcode)] = true;
  }
  return table;
}();

}  // namespace

bool IsElementwise(const Module& module, const Instruction& user) {
  if (user.opcode == Opcode::kBitcastConvert && user.operands.size() == 1) {
    return module[user.shape].rank() == module.shape(user.operands[0]).rank();
  }
  return kIsElementwise[static_cast<size_t>(user.opcode)];
}

bool ChangesLayout(const Shape& from, const Shape& to) {
  return from.rank() == to.rank() &&
         from.layout().minor_to_major != to.layout().minor_to_major;
}

bool HaveSameElementSlots(const Shape& a, const Shape& b) {
  return a.IsArray() && b.IsArray() && a.element_count() == b.element_count() &&
         a.element_bits() == b.element_bits();
}

bool LineUp(const Shape& a, const Shape& b) {
  return HaveSameElementSlots(a, b) && a.dimensions() == b.dimensions() &&
         a.layout().minor_to_major == b.layout().minor_to_major &&
         a.layout().tiles == b.layout().tiles;
}

}  // namespace xla_lite::verify

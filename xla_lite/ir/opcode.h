// The opcode table: all that the analysis knows about each kind of
// instruction. The verifier keeps its own rules, so that one wrong row here
// cannot fool both.
#ifndef XLA_LITE_IR_OPCODE_H_
#define XLA_LITE_IR_OPCODE_H_

#include <cstdint>

#include "absl/strings/string_view.h"

namespace xla_lite {

// In the order of their names.
enum class Opcode : uint8_t {
  kAbs,
  kAcos,
  kAcosh,
  kAdd,
  kAddDependency,
  kAfterAll,
  kAllGather,
  kAllGatherDone,
  kAllGatherStart,
  kAllReduce,
  kAllReduceDone,
  kAllReduceStart,
  kAllToAll,
  kAnd,
  kAsin,
  kAsinh,
  kAsyncDone,
  kAsyncStart,
  kAsyncUpdate,
  kAtan2,
  kAtanh,
  kBatchNormGrad,
  kBatchNormInference,
  kBatchNormTraining,
  kBitcast,
  kBitcastConvert,
  kBroadcast,
  kCall,
  kCbrt,
  kCeil,
  kCholesky,
  kClamp,
  kCollectiveBroadcast,
  kCollectivePermute,
  kCollectivePermuteDone,
  kCollectivePermuteStart,
  kCompare,
  kComplex,
  kConcatenate,
  kConditional,
  kConstant,
  kConvert,
  kConvolution,
  kCopy,
  kCopyDone,
  kCopyStart,
  kCosine,
  kCosh,
  kCountLeadingZeros,
  kCustomCall,
  kDivide,
  kDomain,
  kDot,
  kDynamicReshape,
  kDynamicSlice,
  kDynamicUpdateSlice,
  kErf,
  kExponential,
  kExponentialMinusOne,
  kFft,
  kFloor,
  kFma,
  kFusion,
  kGather,
  kGetDimensionSize,
  kGetTupleElement,
  kImag,
  kInfeed,
  kIota,
  kIsFinite,
  kLog,
  kLogPlusOne,
  kLogistic,
  kMap,
  kMaximum,
  kMinimum,
  kMulhi,
  kMultiply,
  kNegate,
  kNot,
  kOptBarrier,
  kOr,
  kOutfeed,
  kPad,
  kParameter,
  kPartitionId,
  kPopcnt,
  kPower,
  kRaggedAllToAll,
  kRaggedDot,
  kReal,
  kRecv,
  kRecvDone,
  kReduce,
  kReducePrecision,
  kReduceScatter,
  kReduceWindow,
  kRemainder,
  kReplicaId,
  kReshape,
  kReverse,
  kRng,
  kRngBitGenerator,
  kRngGetAndUpdateState,
  kRoundNearestAfz,
  kRoundNearestEven,
  kRsqrt,
  kScaledDot,
  kScan,
  kScatter,
  kSelect,
  kSelectAndScatter,
  kSend,
  kSendDone,
  kSetDimensionSize,
  kShiftLeft,
  kShiftRightArithmetic,
  kShiftRightLogical,
  kSign,
  kSine,
  kSinh,
  kSlice,
  kSort,
  kSqrt,
  kStochasticConvert,
  kSubtract,
  kTan,
  kTanh,
  kTopk,
  kTranspose,
  kTriangularSolve,
  kTuple,
  kWhile,
  kXor,
  kUnknown,  // From a newer XLA: defines fresh outputs and shares nothing.
};

// Which of an instruction's positions hold new values, and where the others
// take theirs from.
enum class Flow : uint8_t {
  kDefine,           // Every position is new.
  kForward,          // All of operand 0.
  kShallowCopy,      // A new top; nested positions come from operand 0.
  kTuple,            // A new table of the operands.
  kTupleElement,     // One subtree of operand 0.
  kParameter,        // The caller's operand; new if nothing passes one.
  kCall,             // The callee's root.
  kWhile,            // The initial state merged with the body's root.
  kConditional,      // The branch roots merged.
  kCopyStart,        // (new, operand 0, new).
  kCopyDone,         // Element 0 of operand 0.
  kSend,             // (operand 0, new...).
  kRecvDone,         // (element 0 of operand 0, new).
  kCollectiveStart,  // (the operands, new...).
  kCollectiveDone,   // The leaves of element 1 of operand 0.
  kAsyncStart,       // ((the operands), the callee root's leaves, new...).
  kAsyncUpdate,      // The leaves of operand 0, and what it binds.
  kAsyncDone,        // The leaves of element 1 of operand 0.
};

// The operands that must lie at the address of a result.
enum class Updates : uint8_t {
  kNothing,
  kFirst,
  kSecond,
  kSecondIfSliced,  // Only in the form with four operands.
  kScattered,       // The first (operands - 1) / 2, each with its result.
  kEach,
};

// The operands that a result of equal shape may overwrite as they die.
enum class Overwrites : uint8_t {
  kNothing,
  kAny,
  kSecond,
  kMatching,  // Operand i, by result i.
  kMatchingOnGpu,
  kByLibrary,  // The custom call's target decides.
  kByBody,     // The fused instructions decide.
};

enum OpcodeTrait : uint8_t {
  kElementwise = 1,
  kOrdered = 2,  // A collective or a side effect.
  kStartsAsync = 4,
  kEndsAsync = 8,
};

struct OpcodeInfo {
  bool Is(OpcodeTrait trait) const { return (traits & trait) != 0; }

  absl::string_view name;
  Flow flow = Flow::kDefine;
  Updates updates = Updates::kNothing;
  Overwrites overwrites = Overwrites::kNothing;
  uint8_t traits = 0;
};

extern const OpcodeInfo kOpcodeTable[];

inline const OpcodeInfo& InfoOf(Opcode opcode) {
  return kOpcodeTable[static_cast<int>(opcode)];
}

// kUnknown for a name that is not in the table.
Opcode OpcodeFromName(absl::string_view name);

inline bool IsAsyncStep(Opcode opcode) {
  return opcode == Opcode::kAsyncStart || opcode == Opcode::kAsyncUpdate ||
         opcode == Opcode::kAsyncDone;
}

// Whether the opcode's callees run as steps of the caller, sharing its values.
// Callees of any other opcode are embedded in it.
inline bool IsControlFlow(Opcode opcode) {
  return opcode == Opcode::kCall || opcode == Opcode::kWhile ||
         opcode == Opcode::kConditional || IsAsyncStep(opcode);
}

}  // namespace xla_lite

#endif  // XLA_LITE_IR_OPCODE_H_

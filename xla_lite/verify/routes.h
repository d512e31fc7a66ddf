// How each parameter of a fusion is read on the way to its outputs.
#ifndef XLA_LITE_VERIFY_ROUTES_H_
#define XLA_LITE_VERIFY_ROUTES_H_

#include <cstdint>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "xla_lite/ir/module.h"

namespace xla_lite::verify {

// What happens to an element on its way to a fusion's outputs, other than being
// passed on at its own index.
enum Access : uint16_t {
  kArbitrary = 1 << 0,    // It feeds elements at other indices.
  kRelayout = 1 << 1,     // It keeps its index, but not its address.
  kReinterpret = 1 << 2,  // It keeps its address, but not its index.
  kUnclear = 1 << 3,      // The emitter decides.
  kReduced = 1 << 4,      // By the reduce that a GPU kernel is built around.
  kSpread = 1 << 5,       // Reduced, and the result spread over other elements.
  kSliced = 1 << 6,       // Only while a concatenate may yet undo that.
  kWindow = 1 << 7,       // Read in a window that may not be the one written.
  kSorted = 1 << 8,
  kScattered = 1 << 9,
  // The rest describe the outputs that it reaches.
  kSeveralOutputs = 1 << 10,
  kOwnOrder = 1 << 11,  // One that may be written apart from the others.
  kAfterTranspose = 1 << 12,
  kBesideTranspose = 1 << 13,
};
inline constexpr uint16_t kIndexAccesses = kSeveralOutputs - 1;

// All the ways from one fused instruction to the outputs.
struct Route {
  bool Has(uint16_t any) const { return (accesses & any) != 0; }

  uint16_t accesses = 0;
  bool exists = false;
  int32_t output = -1;  // The number of one output that it reaches.
  // The dynamic-update-slice that every way enters as the update, if any.
  InstructionId update_of;
};

class Routes {
 public:
  explicit Routes(const Module& module) : module_(module) {}

  const Route& From(const Instruction& fusion, int parameter);

 private:
  void Trace(const Instruction& fusion);
  void AddOutputs(const Instruction& fusion);
  InstructionId MainReduce(const Instruction& fusion) const;
  bool IsTiledTranspose(InstructionId id) const;
  Route Through(InstructionId id, size_t operand, Route onward) const;
  uint16_t AccessOfWindow(const Instruction& slice, InstructionId update) const;
  InstructionId ConcatenatedPart(InstructionId slice);
  void Merge(InstructionId id, const Route& route);

  const Module& module_;
  // Sized when the first fusion is traced. A root's exists once its body is.
  IdVector<InstructionId, Route> routes_;
  InstructionId main_reduce_;
  // The operands of concatenates, by their first element.
  absl::flat_hash_map<InstructionId, std::map<int64_t, InstructionId>> parts_;
};

}  // namespace xla_lite::verify

#endif  // XLA_LITE_VERIFY_ROUTES_H_

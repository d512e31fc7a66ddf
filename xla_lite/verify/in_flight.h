#ifndef XLA_LITE_VERIFY_IN_FLIGHT_H_
#define XLA_LITE_VERIFY_IN_FLIGHT_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "xla_lite/verify/memory.h"

namespace xla_lite::verify {

// The bytes that async callees may use between their start and their done. An
// operation is known by the address of its tuple's table, which stays the same
// when a loop or a branch passes the tuple on.
class InFlight {
 public:
  InFlight(const Module& module, Memory& memory)
      : module_(module), memory_(memory) {}

  // Reserves `stamps` for the callee that `owner` runs, if a done can follow.
  void Start(InstructionId owner, StampId table, std::vector<StampId> stamps);
  void Move(StampId old_table, StampId new_table);
  void Finish(StampId table);

  // Call once a loop's body has returned `state`, having written the stamps
  // from `inside` on. Returns a stamp that the next iteration would write over
  // an operation of this one, or else an invalid id.
  StampId CarryOver(absl::Span<const StampId> state, StampId inside);

 private:
  struct Operation {
    InstructionId owner;
    std::vector<StampId> stamps;
    std::vector<int64_t> keys;  // From Memory::Reserve().
  };
  struct Table {
    std::vector<Operation> running;
    std::vector<Operation> finished;  // By the last done.
    StampId finished_before;
  };

  int64_t AddressOf(StampId table) const {
    return table.valid() ? memory_[table].begin : -1;
  }
  bool IsAwaited(InstructionId step);

  const Module& module_;
  Memory& memory_;
  absl::flat_hash_map<int64_t, Table> tables_;
  IdVector<InstructionId, bool> is_awaited_;
  bool has_indirect_done_ = false;
};

}  // namespace xla_lite::verify

#endif  // XLA_LITE_VERIFY_IN_FLIGHT_H_

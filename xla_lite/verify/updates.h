// Which results must lie at the address of an operand.
#ifndef XLA_LITE_VERIFY_UPDATES_H_
#define XLA_LITE_VERIFY_UPDATES_H_

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "xla_lite/ir/backend.h"
#include "xla_lite/ir/module.h"

namespace xla_lite::verify {

struct Update {
  friend auto operator<=>(const Update&, const Update&) = default;

  int32_t result_node = 0;
  int32_t operand = 0;
  int32_t operand_node = 0;
};

class UpdateFinder {
 public:
  UpdateFinder(const Module& module, Backend backend)
      : module_(module), backend_(backend) {}

  // Replaces `updates` with those of an instruction, sorted.
  void Find(InstructionId id, std::vector<Update>& updates);

 private:
  void AddFused(const Instruction& fusion, std::vector<Update>& updates);
  // Where a fused value really comes from, behind tuples and bitcasts.
  Position SourceOf(Position position) const;
  // The source of the operand that a fused position updates, if any.
  std::optional<Position> UpdatedBy(Position position);

  const Module& module_;
  const Backend backend_;
  // Those of fused instructions, which many outputs may lead to.
  std::map<InstructionId, std::vector<Update>> fused_updates_;
};

}  // namespace xla_lite::verify

#endif  // XLA_LITE_VERIFY_UPDATES_H_

#include "xla_lite/verify/in_flight.h"

#include <utility>

namespace xla_lite::verify {

void InFlight::Start(InstructionId owner, StampId table,
                     std::vector<StampId> stamps) {
  if (!IsAwaited(owner)) return;
  std::vector<int64_t> keys = memory_.Reserve(stamps, owner);
  tables_[AddressOf(table)].running.push_back(
      {owner, std::move(stamps), std::move(keys)});
}

void InFlight::Move(StampId old_table, StampId new_table) {
  if (auto entry = tables_.extract(AddressOf(old_table))) {
    tables_[AddressOf(new_table)] = std::move(entry.mapped());
  }
}

void InFlight::Finish(StampId table) {
  const auto found = tables_.find(AddressOf(table));
  if (found == tables_.end()) return;
  Table& entry = found->second;
  for (const Operation& operation : entry.running) {
    memory_.Release(operation.keys);
  }
  entry.finished = std::exchange(entry.running, {});
  entry.finished_before = memory_.mark().next_stamp;
}

StampId InFlight::CarryOver(absl::Span<const StampId> state, StampId inside) {
  if (!has_indirect_done_) return {};
  for (StampId table : state) {
    const auto found = tables_.find(AddressOf(table));
    if (found == tables_.end()) continue;
    Table& entry = found->second;
    if (entry.running.empty() || entry.finished_before < inside) continue;
    // The next iteration repeats these writes before it reaches the done.
    for (int32_t i = inside.value(); i < entry.finished_before.value(); ++i) {
      const auto* reservation = memory_.ReservationUnder(StampId(i));
      if (reservation && reservation->owner == entry.running.back().owner) {
        return StampId(i);
      }
    }
    // If the body never runs, what it finished is still running.
    for (Operation& operation : std::exchange(entry.finished, {})) {
      operation.keys = memory_.Reserve(operation.stamps, operation.owner);
      entry.running.insert(entry.running.begin(), std::move(operation));
    }
  }
  return {};
}

bool InFlight::IsAwaited(InstructionId step) {
  if (is_awaited_.empty()) {
    is_awaited_.resize(module_.instructions().size());
    for (size_t i = is_awaited_.size(); i-- > 0;) {
      const Instruction& user = module_[InstructionId(i)];
      if (user.opcode == Opcode::kAsyncDone ||
          (user.opcode == Opcode::kAsyncUpdate &&
           is_awaited_[InstructionId(i)])) {
        is_awaited_[user.operands[0]] = true;
        has_indirect_done_ |= !IsAsyncStep(module_[user.operands[0]].opcode);
      }
    }
  }
  return is_awaited_[step] || has_indirect_done_;
}

}  // namespace xla_lite::verify

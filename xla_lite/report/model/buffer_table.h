// A plan's values as arrays: what each is, and when it holds its memory.
#ifndef XLA_LITE_REPORT_MODEL_BUFFER_TABLE_H_
#define XLA_LITE_REPORT_MODEL_BUFFER_TABLE_H_

#include <vector>

#include "xla_lite/analysis/memory_profile.h"
#include "xla_lite/report/model/report.h"
#include "xla_lite/report/model/roles.h"

namespace xla_lite {

class BufferTable {
 public:
  explicit BufferTable(const Plan& plan);

  const Plan& plan() const { return plan_; }
  const MemoryProfile& profile() const { return profile_; }
  const Roles& roles() const { return roles_; }

  ArrayKind KindOf(ValueId value) const;
  Array Describe(ValueId value) const;

  std::vector<Space> Spaces() const;
  std::vector<Array> Fixed() const;
  std::vector<Array> All() const;

 private:
  void FindOwners();
  Space DescribeSpace(Color color, const Bytes& bytes) const;
  const Allocation& AllocationOf(ValueId value) const {
    return plan_.allocations()[plan_.slice(value).allocation];
  }

  const Plan& plan_;
  const Analysis& analysis_;
  // The parameter, output or constant that an allocation is for.
  IdVector<AllocationId, ValueId> owners_;
  MemoryProfile profile_;
  Roles roles_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_BUFFER_TABLE_H_

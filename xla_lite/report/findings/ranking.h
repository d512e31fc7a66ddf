// Orders findings by the fall in device memory, and finds the steps to a
// budget.
#ifndef XLA_LITE_REPORT_FINDINGS_RANKING_H_
#define XLA_LITE_REPORT_FINDINGS_RANKING_H_

#include <vector>

#include "xla_lite/report/findings/remedy.h"

namespace xla_lite {

class Ranking {
 public:
  // Finds the remedies for the plan of `table`.
  explicit Ranking(const BufferTable& table);

  // Adds the remedies that save enough to the report's findings, and sorts them
  // all. If the report is over its budget, it also gets steps.
  void Complete(Report& report) const;

 private:
  struct Candidate {
    Remedy remedy;
    int64_t saving = 0;  // On its own.
  };

  int64_t SavingOf(const std::vector<const Candidate*>& candidates) const;
  bool IsCovered(const Candidate& candidate, const Candidate& by) const;
  std::vector<BudgetStep> StepsTo(int64_t budget, const Report& report) const;

  const BufferGraph graph_;
  const Forecast forecast_;
  std::vector<Candidate> candidates_;  // Largest saving first.
};

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_FINDINGS_RANKING_H_

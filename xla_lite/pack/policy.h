#ifndef XLA_LITE_PACK_POLICY_H_
#define XLA_LITE_PACK_POLICY_H_

#include <cstdint>
#include <optional>

#include "xla_lite/pack/budget.h"
#include "xla_lite/pack/pack.h"

namespace xla_lite::pack {

// What an effort means in steps. The wider the gap to the floor, the more work
// it is worth.
class Policy {
 public:
  Policy(const Options& options, int64_t blocks);

  Budget MakeBudget(const std::stop_token& stop) const;

  // Whether `height` will do, with `spent` steps gone.
  bool Settles(int64_t height, int64_t floor, int64_t spent) const;

  // How often to decide anew which blocks go in spares.
  int most_tenancies() const { return most_tenancies_; }

 private:
  // A gap up to this fraction of the floor is worth so many steps.
  struct Tier {
    double gap = 0;
    int64_t steps = 0;
  };

  Tier slight_;
  Tier modest_;
  int64_t most_steps_ = 0;
  int most_tenancies_ = 4096;
  std::optional<double> timeout_;
};

}  // namespace xla_lite::pack

#endif  // XLA_LITE_PACK_POLICY_H_

// Stretches of the graph whose arrays are far larger than what goes in and what
// comes out:
//
//   x, w --> logits --> exp --> gradient of logits --> gradients of x and w
//            `------------- members -------------'
#ifndef XLA_LITE_REPORT_FINDINGS_STRETCHES_H_
#define XLA_LITE_REPORT_FINDINGS_STRETCHES_H_

#include <cstdint>
#include <vector>

#include "xla_lite/report/findings/buffer_graph.h"

namespace xla_lite {

// How many times larger. A transformer's MLP has this ratio.
inline constexpr int64_t kMinStretchRatio = 4;

struct Stretch {
  std::vector<BufferId> members;
  std::vector<BufferId> workspaces;         // Of the libraries that it calls.
  std::vector<InstructionId> instructions;  // That read or write them.
  int64_t elements = 0;                     // Of the largest member.
  int64_t boundary = 1;  // Elements of the largest input or output.
};

// Largest first.
std::vector<Stretch> FindStretches(const BufferGraph& graph);

// The elements of each small array that the forward pass reduces from members,
// and then combines with members again: a softmax's row sums, or a batch norm's
// means. The stretch can be split only along axes that these keep.
std::vector<int64_t> StatisticsOf(const BufferGraph& graph,
                                  const Stretch& stretch);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_FINDINGS_STRETCHES_H_

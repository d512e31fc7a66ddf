// Arrays far larger than what goes into and comes out of their stretch of the
// graph, which can be computed in chunks.
#include <algorithm>
#include <bit>
#include <functional>
#include <map>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "xla_lite/report/findings/remedy.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// How many times more elements than its inputs and outputs a stretch must hold
// to be worth chunking. A transformer's MLP has this ratio.
constexpr int64_t kMinRatio = 4;
// More chunks gain under 2% more.
constexpr int64_t kMaxChunks = 64;

// Large arrays that are connected, between small ones:
//
//   x, w --> logits --> exp --> gradient of logits --> gradients of x and w
//            `------------- members -------------'
struct Stretch {
  std::vector<BufferId> members;
  std::vector<InstructionId> instructions;  // That read or write them.
  int64_t elements = 0;                     // Of the largest member.
  int64_t boundary = 1;  // Elements of the largest input or output.
};

class StretchFinder {
 public:
  explicit StretchFinder(const BufferGraph& graph)
      : graph_(graph),
        seed_of_(graph.analysis.aliasing.values_of.size()),
        walked_for_(graph.analysis.timeline.end()) {}

  // Largest first, so that each buffer and instruction is walked once.
  std::vector<Stretch> Run() {
    std::vector<BufferId> seeds;
    const int64_t large = LargeSize(graph_.plan);
    for (BufferId buffer : graph_.arrays()) {
      if (graph_.SizeOf(buffer) >= large && CanShrink(buffer)) {
        seeds.push_back(buffer);
      }
    }
    std::ranges::stable_sort(seeds, std::greater(),
                             [&](BufferId id) { return ElementsOf(id); });
    std::vector<Stretch> stretches;
    for (BufferId seed : seeds) {
      if (seed_of_[seed].valid()) continue;
      Stretch stretch = Grow(seed);
      if (stretch.elements / kMinRatio >= stretch.boundary) {
        stretches.push_back(std::move(stretch));
      }
    }
    return stretches;
  }

 private:
  int64_t ElementsOf(BufferId buffer) const {
    return graph_.ShapeOf(buffer).element_count();
  }

  bool CanShrink(BufferId buffer) const {
    return graph_.IsTemp(buffer) && !graph_.roles.StackIn(buffer) &&
           !graph_.roles.GatherBehind(buffer);
  }

  // A kernel matrix f32[n,n] belongs with its differences f32[n,n,d].
  bool Belongs(BufferId buffer, BufferId seed) const {
    const Dimensions& sizes = graph_.ShapeOf(buffer).dimensions();
    const Dimensions& of_seed = graph_.ShapeOf(seed).dimensions();
    const bool is_reduction =
        sizes.size() >= 2 && sizes.size() < of_seed.size() &&
        std::equal(sizes.begin(), sizes.end(), of_seed.begin());
    return CanShrink(buffer) && !seed_of_[buffer].valid() &&
           ElementsOf(buffer) >
               ElementsOf(seed) / (is_reduction ? kMaxChunks : kMinRatio);
  }

  Stretch Grow(BufferId seed) {
    Stretch stretch{.members = {seed}, .elements = ElementsOf(seed)};
    seed_of_[seed] = seed;
    const auto meet = [&](ValueId value) {
      const BufferId buffer = graph_.BufferOf(value);
      if (!graph_.analysis[value].IsArray() || seed_of_[buffer] == seed) return;
      if (Belongs(buffer, seed)) {
        seed_of_[buffer] = seed;
        stretch.members.push_back(buffer);
      } else if (!IsWorkspace(value)) {
        stretch.boundary = std::max(stretch.boundary, ElementsOf(buffer));
      }
    };
    const auto walk = [&](InstructionId id) {
      const Slot slot = graph_.analysis.timeline.slots[id];
      if (walked_for_[slot].valid()) {
        // It also serves a stretch of larger arrays.
        if (walked_for_[slot] != seed) stretch.boundary = stretch.elements;
        return;
      }
      walked_for_[slot] = seed;
      stretch.instructions.push_back(id);
      ForEachValueRead(graph_.analysis, id, meet);
      absl::c_for_each(graph_.analysis.dataflow.ValuesOf(id), meet);
    };
    for (size_t next = 0; next < stretch.members.size(); ++next) {
      const BufferId member = stretch.members[next];
      graph_.ForEachWriter(member, walk);
      graph_.ForEachReader(member, walk);
    }
    return stretch;
  }

  // Libraries return their scratch memory as bytes.
  bool IsWorkspace(ValueId value) const {
    const Shape& shape = graph_.analysis[value].shape();
    return graph_.analysis.DefinerOf(value).opcode == Opcode::kCustomCall &&
           shape.rank() == 1 && shape.element_bits() == 8;
  }

  const BufferGraph& graph_;
  IdVector<BufferId, BufferId> seed_of_;
  std::vector<BufferId> walked_for_;  // By slot, a seed.
};

bool Mentions(const BufferGraph& graph, const Stretch& stretch,
              absl::string_view word) {
  return absl::c_any_of(stretch.instructions, [&](InstructionId id) {
    return absl::StrContains(OpNameOf(graph.module, id), word);
  });
}

// XLA may have merged axes in some members, so the one with most speaks for
// all.
const Shape& ShapeOf(const BufferGraph& graph, const Stretch& stretch) {
  return graph.ShapeOf(
      *std::ranges::max_element(stretch.members, {}, [&](BufferId id) {
        return std::pair(graph.ShapeOf(id).element_count(),
                         graph.ShapeOf(id).rank());
      }));
}

// Square matrices that a product makes and a softmax works on.
bool IsAttention(const BufferGraph& graph, const Stretch& stretch) {
  const Dimensions& sizes = ShapeOf(graph, stretch).dimensions();
  if (sizes.size() < 3 || sizes.back() != sizes[sizes.size() - 2]) return false;
  const auto has = [&](const Instruction& instruction, Opcode opcode) {
    if (instruction.opcode != Opcode::kFusion)
      return instruction.opcode == opcode;
    return absl::c_any_of(
        graph.module[instruction.callees[0]].instructions,
        [&](InstructionId id) { return graph.module[id].opcode == opcode; });
  };
  return Mentions(graph, stretch, "dot_general") &&
         absl::c_any_of(stretch.instructions,
                        [&](InstructionId id) {
                          return has(graph.module[id], Opcode::kExponential);
                        }) &&
         Mentions(graph, stretch, "reduce_max");
}

struct Chunking {
  int64_t length = 1;  // Of the axis.
  int64_t chunk = 1;
};

// The last axis is the one that is summed over, as a rule, and vmap adds the
// first. So this takes the first axis that is long enough, but not the last.
Chunking ChooseChunks(const Shape& shape, int64_t chunks, bool is_mapped) {
  absl::Span<const int64_t> sizes = shape.dimensions();
  if (sizes.size() > 1) sizes.remove_suffix(1);
  auto axis = absl::c_find_if(sizes, [&](int64_t size) {
    return size >= (is_mapped ? kMinRatio : chunks);
  });
  if (axis == sizes.end()) axis = absl::c_max_element(sizes);
  return {*axis, DivisorNear(*axis, *axis / chunks)};
}

bool IsAxisOfArgument(const BufferGraph& graph, int64_t length) {
  return absl::c_any_of(graph.module[graph.module.entry].parameters,
                        [&](InstructionId id) {
                          return absl::c_linear_search(
                              graph.module.shape(id).dimensions(), length);
                        });
}

// Under jacrev, vmap runs the backward pass once for each output, and the
// forward pass only once.
bool IsTallJacobian(const BufferGraph& graph, const Stretch& stretch,
                    int64_t rows) {
  return Mentions(graph, stretch, "vmap(transpose(") &&
         !Mentions(graph, stretch, "jvp(vmap(") &&
         !IsAxisOfArgument(graph, rows) &&
         stretch.boundary / rows * kMinRatio <= rows;
}

// `stretch` stands for all those that `buffers` belong to.
Remedy Chunk(const BufferGraph& graph, const Stretch& stretch,
             const std::vector<BufferId>& buffers) {
  const int64_t ratio = stretch.elements / stretch.boundary;
  const auto chunks = static_cast<int64_t>(
      std::bit_ceil<uint64_t>(std::min(2 * ratio, kMaxChunks)));
  const bool is_attention = IsAttention(graph, stretch);
  const bool is_mapped = !is_attention && Mentions(graph, stretch, "vmap(");
  const auto [length, chunk] =
      ChooseChunks(ShapeOf(graph, stretch), chunks, is_mapped);
  Remedy remedy =
      RemedyFor(graph, FindingKind::kIntermediate, buffers,
                static_cast<double>(chunk) / static_cast<double>(length));
  remedy.is_alternative = is_attention;
  Finding& finding = remedy.finding;
  finding.message = absl::StrCat(
      is_attention ? "Attention scores take " : "Intermediate results take ",
      FormatBytes(PeakOf(graph, buffers)), ": ", DescribeArrays(graph, buffers),
      ". What goes in and comes out is ", Count(ratio, "time"), " smaller.");

  // Without a checkpoint, lax.map would stack each chunk for the backward pass.
  const bool is_differentiated =
      absl::c_any_of(buffers,
                     [&](BufferId id) {
                       return graph.roles.PhaseOf(id) != Phase::kOutside;
                     }) &&
      !Mentions(graph, stretch, "vmap(transpose(");
  const std::string in_chunks = absl::StrCat(
      "the axis of length ", length, " in chunks: lax.map(",
      is_differentiated ? "jax.checkpoint(f)" : "f", ", xs, batch_size=", chunk,
      "), where f ends with the step that makes them small");
  if (IsTallJacobian(graph, stretch, length)) {
    finding.advice = absl::StrCat(
        "They hold a backward pass for each of ", Count(length, "output"),
        ". With so few inputs, use jax.jacfwd in place of jax.jacrev.");
  } else if (is_attention && graph.plan.backend() == Backend::kGpu) {
    finding.advice = absl::StrCat(
        "Use jax.nn.dot_product_attention(implementation=\"cudnn\") on 16-bit "
        "inputs, which stores none. Or go over the axis of length ",
        length, " in chunks of ", chunk, ", with lax.map",
        is_differentiated ? " and jax.checkpoint." : ".");
  } else {
    finding.advice = absl::StrCat(
        is_mapped ? "In place of vmap, go over " : "Go over ", in_chunks, ".");
  }
  return remedy;
}

}  // namespace

Remedies ChunkIntermediates(const BufferGraph& graph) {
  struct Alike {
    const Stretch* largest = nullptr;
    std::vector<BufferId> buffers;
    bool is_repeated = false;
  };
  // One change serves every layer, or all that one vmap computes.
  const std::vector<Stretch> stretches = StretchFinder(graph).Run();
  std::map<std::pair<bool, int64_t>, Alike> groups;
  for (const Stretch& stretch : stretches) {
    const Shape& shape = ShapeOf(graph, stretch);
    const bool is_mapped = Mentions(graph, stretch, "vmap(");
    Alike& alike = groups[{
        is_mapped, is_mapped ? shape.dimensions()[0] : stretch.elements}];
    alike.is_repeated = alike.largest != nullptr;
    if (alike.largest == nullptr) alike.largest = &stretch;
    alike.buffers.insert(alike.buffers.end(), stretch.members.begin(),
                         stretch.members.end());
  }
  Remedies remedies;
  for (auto& [key, alike] : groups) {
    // Where every layer keeps them for the backward pass, that is the cause.
    const bool is_cause = !alike.is_repeated ||
                          IsAttention(graph, *alike.largest) ||
                          Mentions(graph, *alike.largest, "vmap(transpose(");
    if (!is_cause) {
      std::erase_if(alike.buffers, [&](BufferId id) {
        return graph.roles.IsResidual(id) &&
               graph.roles.PhaseOf(id) == Phase::kForward;
      });
    }
    if (!alike.buffers.empty()) {
      remedies.push_back(Chunk(graph, *alike.largest, alike.buffers));
    }
  }
  return remedies;
}

}  // namespace xla_lite

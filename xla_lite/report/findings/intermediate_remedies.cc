// Arrays far larger than what goes into and comes out of their stretch of the
// graph, which can be computed in chunks.
#include <algorithm>
#include <bit>
#include <map>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "xla_lite/report/findings/remedy.h"
#include "xla_lite/report/findings/stretches.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// More chunks gain under 2% more.
constexpr int64_t kMaxChunks = 64;

// Whether `matches` holds for an instruction of the stretch, or in its fusions.
template <typename Predicate>
bool Has(const BufferGraph& graph, const Stretch& stretch,
         const Predicate& matches) {
  return absl::c_any_of(stretch.instructions, [&](InstructionId id) {
    const Instruction& instruction = graph.module[id];
    return matches(id) ||
           (instruction.opcode == Opcode::kFusion &&
            absl::c_any_of(graph.module[instruction.callees[0]].instructions,
                           matches));
  });
}

bool Mentions(const BufferGraph& graph, const Stretch& stretch,
              absl::string_view word) {
  return Has(graph, stretch, [&](InstructionId id) {
    return absl::StrContains(graph.module.origin(id).op_name, word);
  });
}

bool HasConvolution(const BufferGraph& graph, const Stretch& stretch) {
  return Has(graph, stretch, [&](InstructionId id) {
    return graph.module[id].opcode == Opcode::kConvolution ||
           absl::StrContains(graph.module[id].custom_call_target(), "$conv");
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
  return Mentions(graph, stretch, "dot_general") &&
         (Mentions(graph, stretch, "ttention") ||
          (Mentions(graph, stretch, "/exp") &&
           Mentions(graph, stretch, "reduce_max")));
}

// Whether some op name has `transform` outside any other of JAX's.
bool IsUnder(const BufferGraph& graph, const Stretch& stretch,
             absl::string_view transform) {
  return Has(graph, stretch, [&](InstructionId id) {
    const absl::string_view name = graph.module.origin(id).op_name;
    const size_t outermost = std::min(
        {name.find("vmap("), name.find("jvp("), name.find("transpose(")});
    return outermost < name.size() &&
           absl::StartsWith(name.substr(outermost), transform);
  });
}

// As under jacrev, or for the gradient of each example.
bool MapsAGradient(const BufferGraph& graph, const Stretch& stretch) {
  return IsUnder(graph, stretch, "vmap(transpose(");
}

struct Chunking {
  int64_t length = 1;  // Of the axis.
  int64_t chunk = 1;
};

// Takes the first axis that is long enough, since vmap adds the first, and the
// last is as a rule the one that is summed over.
std::optional<Chunking> ChooseChunks(const BufferGraph& graph,
                                     const Stretch& stretch, bool is_mapped) {
  const auto chunks = static_cast<int64_t>(std::bit_ceil<uint64_t>(
      std::min(2 * (stretch.elements / stretch.boundary), kMaxChunks)));
  const std::vector<int64_t> statistics = StatisticsOf(graph, stretch);
  absl::Span<const int64_t> sizes = ShapeOf(graph, stretch).dimensions();
  if (sizes.size() > 1) sizes.remove_suffix(1);
  // A convolution mixes all axes but the batch, which a batch norm mixes.
  if (HasConvolution(graph, stretch)) {
    if (!statistics.empty() && !is_mapped) return std::nullopt;
    sizes = sizes.first(1);
  }
  int64_t longest = 1;
  for (int64_t size : sizes) {
    if (absl::c_all_of(statistics, [&](int64_t n) { return n % size == 0; })) {
      longest = std::max(longest, size);
    }
    if (longest >= (is_mapped ? kMinStretchRatio : chunks)) break;
  }
  if (longest == 1) return std::nullopt;
  return Chunking{longest, DivisorNear(longest, longest / chunks)};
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
  return MapsAGradient(graph, stretch) &&
         !Mentions(graph, stretch, "jvp(vmap(") &&
         !IsAxisOfArgument(graph, rows) &&
         stretch.boundary / rows * kMinStretchRatio <= rows;
}

// " from a.py:3 to a.py:5": the lines where the forward pass enters and leaves.
std::string LinesOf(const BufferGraph& graph, const Stretch& stretch) {
  std::vector<InstructionId> forward;
  for (InstructionId id : stretch.instructions) {
    if (!IsInBackwardPass(graph.roles.PhaseOf(id)) &&
        !SiteOf(graph.module, id).source.empty()) {
      forward.push_back(id);
    }
  }
  if (forward.empty()) return "";
  const auto [first, last] = std::ranges::minmax(
      forward, {},
      [&](InstructionId id) { return graph.analysis.timeline.slots[id]; });
  const std::string from = ShortSource(SiteOf(graph.module, first));
  const std::string to = ShortSource(SiteOf(graph.module, last));
  return from == to ? "" : absl::StrCat(" (from ", from, " to ", to, ")");
}

std::string Advise(const BufferGraph& graph, const Stretch& stretch,
                   Chunking chunking, bool is_attention, bool is_mapped) {
  const auto [length, chunk] = chunking;
  if (IsTallJacobian(graph, stretch, length)) {
    return absl::StrCat(
        "They hold a backward pass for each of ", Count(length, "output"),
        ". With so few inputs, use jax.jacfwd in place of jax.jacrev.");
  }
  if (!graph.roles.has_gradient() && IsUnder(graph, stretch, "vmap(jvp(") &&
      !IsUnder(graph, stretch, "vmap(vmap(")) {
    return absl::StrCat(
        "jax.jacfwd and jax.hessian push all n inputs through at once. Take "
        "them in chunks: lax.map(lambda v: jax.jvp(f, (x,), (v,))[1], "
        "jnp.eye(n), batch_size=n // ",
        length / chunk, ").");
  }
  // Without a checkpoint, a loop would stack each chunk for the backward pass.
  const bool is_differentiated =
      graph.roles.has_gradient() && (IsUnder(graph, stretch, "jvp(") ||
                                     IsUnder(graph, stretch, "transpose("));
  const std::string axis = absl::StrCat(
      absl::c_count(ShapeOf(graph, stretch).dimensions(), length) > 1
          ? "the first"
          : "the",
      " axis of length ", length);
  if (is_attention && graph.plan.backend() == Backend::kGpu) {
    return absl::StrCat(
        "Use jax.nn.dot_product_attention(implementation=\"cudnn\") on 16-bit "
        "inputs, which stores none. Or go over ",
        axis, " in chunks of ", chunk, ", with lax.map",
        is_differentiated ? " and jax.checkpoint." : ".");
  }
  // lax.map would keep a result for each element, only to sum them afterwards.
  const bool is_summed = MapsAGradient(graph, stretch) ||
                         Has(graph, stretch, [&](InstructionId id) {
                           const absl::string_view name =
                               graph.module.origin(id).op_name;
                           return absl::EndsWith(name, "/scatter-add") &&
                                  !absl::StrContains(name, "transpose(") &&
                                  !absl::StrContains(name, "vmap(");
                         });
  if (is_summed) {
    return absl::StrCat(
        "Reshape ", axis, " into chunks of ", chunk,
        ", and go over them with lax.scan",
        is_differentiated ? " and jax.checkpoint" : "",
        ". Add anything that is summed over that axis to its carry, and "
        "return the rest.");
  }
  const bool is_in_loop =
      graph.module[stretch.instructions[0]].parent != graph.module.entry;
  return absl::StrCat(
      is_mapped ? "In place of vmap, go over " : "Go over ", axis,
      " in chunks: lax.map(", is_differentiated ? "jax.checkpoint(f)" : "f",
      ", xs, batch_size=", chunk, "), where f both makes and reduces them",
      LinesOf(graph, stretch), ".",
      is_mapped && is_in_loop ? " If it is a lax.map already, lower batch_size."
                              : "");
}

// `stretch` stands for all those that `buffers` belong to.
std::optional<Remedy> Chunk(const BufferGraph& graph, const Stretch& stretch,
                            const std::vector<BufferId>& buffers) {
  const int64_t ratio = stretch.elements / stretch.boundary;
  const bool is_attention = IsAttention(graph, stretch);
  const bool is_mapped = !is_attention && Mentions(graph, stretch, "vmap(");
  const std::optional<Chunking> chunking =
      ChooseChunks(graph, stretch, is_mapped);
  if (!chunking) return std::nullopt;
  const auto [length, chunk] = *chunking;
  Remedy remedy =
      RemedyFor(graph, FindingKind::kIntermediate, buffers,
                static_cast<double>(chunk) / static_cast<double>(length));
  for (BufferId workspace : stretch.workspaces) {
    if (graph.SizeOf(workspace) >= graph.SizeOf(stretch.members[0])) {
      remedy.shrinks.push_back({workspace, remedy.shrinks[0].share});
    }
  }
  remedy.is_alternative = is_attention;
  Finding& finding = remedy.finding;
  finding.message = absl::StrCat(
      is_attention ? "Attention scores take " : "Intermediate results take ",
      FormatBytes(PeakOf(graph, buffers)), ": ", DescribeArrays(graph, buffers),
      ". What goes in and comes out is ", Count(ratio, "time"), " smaller.");

  finding.advice = Advise(graph, stretch, *chunking, is_attention, is_mapped);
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
  const std::vector<Stretch> stretches = FindStretches(graph);
  std::map<std::vector<int64_t>, Alike> groups;
  for (const Stretch& stretch : stretches) {
    const Dimensions& sizes = ShapeOf(graph, stretch).dimensions();
    const bool is_mapped = Mentions(graph, stretch, "vmap(");
    Alike& alike =
        groups[is_mapped ? std::vector{sizes[0]}
                         : std::vector{stretch.elements, sizes.back()}];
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
                          MapsAGradient(graph, *alike.largest);
    if (!is_cause) {
      std::erase_if(alike.buffers, [&](BufferId id) {
        return graph.roles.IsResidual(id) &&
               graph.roles.PhaseOf(id) == Phase::kForward;
      });
    }
    if (graph.SizeOf(alike.buffers) < MinSaving(graph.plan)) continue;
    if (auto remedy = Chunk(graph, *alike.largest, alike.buffers)) {
      remedies.push_back(*std::move(remedy));
    }
  }
  return remedies;
}

}  // namespace xla_lite

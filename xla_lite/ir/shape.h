#ifndef XLA_LITE_IR_SHAPE_H_
#define XLA_LITE_IR_SHAPE_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "xla_lite/ir/element_type.h"

namespace xla_lite {

// A path through nested tuples: {} is the top, {1,0} is element 0 of element 1.
using ShapeIndex = absl::InlinedVector<int64_t, 2>;
std::string ToString(const ShapeIndex& index);

using Dimensions = absl::InlinedVector<int64_t, 4>;

// The dimension `?`.
inline constexpr int64_t kUnbounded = std::numeric_limits<int64_t>::min();
// The tile dimension `*`, which merges its dimension into the next.
inline constexpr int64_t kCombined = std::numeric_limits<int64_t>::min();

inline constexpr int32_t kHostMemorySpace = 5;
inline constexpr int32_t kUnpinnedHostMemorySpace = 6;

// Cuts an array into pieces that lie in separate memories, one per core.
struct Split {
  bool operator==(const Split&) const = default;

  int64_t dimension = 0;  // Counted from the most major.
  Dimensions indices;     // Where each piece after the first starts.
};

struct Layout {
  bool operator==(const Layout&) const = default;

  Dimensions minor_to_major;  // Left empty, it means row-major.
  std::vector<Dimensions> tiles;
  int64_t element_bits = 0;  // 0 unless elements are packed.
  int64_t tail_padding = 1;  // In elements.
  int64_t memory_space = 0;
  std::vector<Split> splits;
};

// An immutable array, tuple or token type. Copies share their contents.
class Shape {
 public:
  Shape();  // The empty tuple.

  // `dynamic` has a flag per dimension, or is empty. A dynamic dimension holds
  // its bound.
  static Shape Array(ElementType type, Dimensions dimensions,
                     Layout layout = {}, std::vector<bool> dynamic = {});
  static Shape Tuple(std::vector<Shape> elements);
  static Shape Token() { return Array(ElementType::kToken, {}); }

  ElementType element_type() const { return rep_->type; }
  bool IsTuple() const { return rep_->type == ElementType::kTuple; }
  bool IsToken() const { return rep_->type == ElementType::kToken; }
  bool IsArray() const {
    return !IsTuple() && !IsToken() && rep_->type != ElementType::kOpaque;
  }

  const Dimensions& dimensions() const { return rep_->dimensions; }
  int rank() const { return static_cast<int>(rep_->dimensions.size()); }
  // Empty if no dimension is dynamic.
  const std::vector<bool>& dynamic() const { return rep_->dynamic; }
  const Layout& layout() const { return rep_->layout; }
  const std::vector<Shape>& elements() const { return rep_->elements; }

  // Whether the shape is well formed and within the limits. The counts and
  // sizes below are meaningful only if it is.
  const absl::Status& status() const { return rep_->status; }
  // Whether it has a `?` dimension at any depth, which counts as 0 in sizes.
  bool IsUnbounded() const { return rep_->unbounded; }
  // Whether an array's bytes are just its elements, the last dimension fastest.
  bool IsRowMajor() const;

  // What one element of an array takes, packed or not.
  int64_t element_bits() const {
    return layout().element_bits != 0 ? layout().element_bits
                                      : int64_t{8} * ByteWidth(element_type());
  }
  int64_t element_count() const { return rep_->element_count; }
  // An array's elements and dynamic sizes, or a tuple's table of pointers. Of a
  // tiled array that is split, one memory holds only the largest piece.
  int64_t byte_size() const { return rep_->byte_size; }
  // The same with dimensions rounded up to the first tile, and tail padding.
  int64_t padded_byte_size() const { return rep_->padded_byte_size; }
  Dimensions PaddedDimensions() const;

  // The shape and all that it nests are its *nodes*, numbered in pre-order: a
  // node number is a flat form of a ShapeIndex, and 0 is the top.
  int32_t node_count() const { return rep_->node_count; }
  int32_t ElementNode(int64_t element) const {
    return rep_->element_nodes[element];
  }
  // The element that holds `node`, which is not the top.
  int64_t ElementHolding(int32_t node) const;
  std::optional<int32_t> NodeAt(absl::Span<const int64_t> index) const;
  ShapeIndex IndexOf(int32_t node) const;
  const Shape& Subshape(int32_t node) const;

  // Whether both nest their tuples alike, so that node numbers agree, and have
  // tokens, which take no address, at the same nodes.
  bool HasStructureOf(const Shape& other) const;

  // As in HLO text: "f32[2,3]{1,0}", or "f32[2,3]" without the layout.
  std::string ToString(bool with_layout = true) const;
  // For messages: without the layout, and a large tuple by its length alone.
  std::string Brief() const;

  friend bool operator==(const Shape& a, const Shape& b);

  template <typename H>
  friend H AbslHashValue(H state, const Shape& shape) {
    return H::combine(std::move(state), shape.rep_->hash);
  }

 private:
  struct Rep {
    ElementType type = ElementType::kTuple;
    bool unbounded = false;
    int32_t node_count = 1;
    int32_t depth = 0;
    int64_t element_count = 0;
    int64_t byte_size = 0;
    int64_t padded_byte_size = 0;
    size_t hash = 0;
    std::vector<Shape> elements;
    std::vector<int32_t> element_nodes;
    Dimensions dimensions;
    std::vector<bool> dynamic;
    Layout layout;
    absl::Status status;
  };

  explicit Shape(std::shared_ptr<const Rep> rep) : rep_(std::move(rep)) {}

  // The dimensions of the largest piece.
  Dimensions SplitDimensions() const;
  // Fills in an array's counts and sizes.
  absl::Status Measure(Rep& rep) const;

  std::shared_ptr<const Rep> rep_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_IR_SHAPE_H_

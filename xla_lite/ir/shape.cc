#include "xla_lite/ir/shape.h"

#include <algorithm>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_join.h"
#include "xla_lite/base/status.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {
namespace {

constexpr int64_t kPointerBytes = 8;
constexpr int64_t kDynamicSizeBytes = 4;
constexpr int64_t kTooLarge = kMaxBytes + 1;

int64_t Saturate(__int128 count) {
  return static_cast<int64_t>(std::min<__int128>(count, kTooLarge));
}

int64_t RoundUp(int64_t count, int64_t multiple) {
  return Saturate((__int128{count} + multiple - 1) / multiple * multiple);
}

int64_t Product(const Dimensions& dimensions) {
  int64_t count = 1;
  for (int64_t dimension : dimensions) {
    count = Saturate(__int128{count} * std::max<int64_t>(dimension, 0));
  }
  return count;
}

// The dimension of the shape that a split cuts.
int64_t DimensionOf(const Split& split, const Layout& layout) {
  return layout.minor_to_major.rbegin()[split.dimension];
}

absl::Status CheckLayout(const Layout& layout, const Dimensions& dimensions) {
  const size_t rank = dimensions.size();
  Dimensions sorted = layout.minor_to_major;
  absl::c_sort(sorted);
  bool permutes = sorted.size() == rank;
  for (size_t i = 0; permutes && i < rank; ++i) {
    permutes = sorted[i] == static_cast<int64_t>(i);
  }
  if (!permutes) return Invalid("does not list each dimension in its layout");
  for (const Dimensions& tile : layout.tiles) {
    for (int64_t extent : tile) {
      if (extent <= 0 && extent != kCombined) {
        return Invalid("has an empty tile");
      }
    }
  }
  for (const Split& split : layout.splits) {
    if (split.dimension < 0 || split.dimension >= std::ssize(dimensions)) {
      return Invalid("splits a dimension that it does not have");
    }
    if (!absl::c_is_sorted(split.indices) ||
        (!split.indices.empty() && split.indices.front() < 0)) {
      return Invalid("has split indices that are negative or out of order");
    }
  }
  if (layout.element_bits < 0 || layout.tail_padding < 1 ||
      layout.memory_space < 0 ||
      layout.memory_space > std::numeric_limits<int32_t>::max()) {
    return Invalid("has a layout attribute out of range");
  }
  return absl::OkStatus();
}

std::string LayoutText(const Layout& layout) {
  std::string extras = layout.tiles.empty() ? "" : "T";
  for (const Dimensions& tile : layout.tiles) {
    const auto extent_text = [](std::string* out, int64_t extent) {
      absl::StrAppend(out, extent == kCombined ? "*" : absl::StrCat(extent));
    };
    absl::StrAppend(&extras, "(", absl::StrJoin(tile, ",", extent_text), ")");
  }
  const auto add = [&](const char* letter, int64_t value, int64_t usual) {
    if (value != usual) absl::StrAppend(&extras, letter, "(", value, ")");
  };
  add("L", layout.tail_padding, 1);
  add("E", layout.element_bits, 0);
  add("S", layout.memory_space, 0);
  if (!layout.splits.empty()) extras += "SC";
  for (const Split& split : layout.splits) {
    absl::StrAppend(&extras, "(", split.dimension, ":",
                    absl::StrJoin(split.indices, ","), ")");
  }
  if (layout.minor_to_major.empty() && extras.empty()) return "";
  return absl::StrCat("{", absl::StrJoin(layout.minor_to_major, ","),
                      extras.empty() ? "" : ":", extras, "}");
}

}  // namespace

std::string ToString(const ShapeIndex& index) {
  return absl::StrCat("{", absl::StrJoin(index, ","), "}");
}

Shape::Shape() {
  static const auto* const empty = new Shape(Tuple({}));
  rep_ = empty->rep_;
}

Shape Shape::Array(ElementType type, Dimensions dimensions, Layout layout,
                   std::vector<bool> dynamic) {
  XLA_LITE_CHECK(type != ElementType::kTuple, "use Shape::Tuple");
  auto rep = std::make_shared<Rep>();
  if (layout.minor_to_major.empty()) {
    for (auto i = static_cast<int64_t>(dimensions.size()); i-- > 0;) {
      layout.minor_to_major.push_back(i);
    }
  }
  if (absl::c_linear_search(dynamic, true)) {
    dynamic.resize(dimensions.size());
    rep->dynamic = std::move(dynamic);
  }
  rep->type = type;
  rep->hash = absl::HashOf(type, dimensions, layout.minor_to_major,
                           layout.tiles, layout.memory_space,
                           layout.element_bits, layout.tail_padding);
  for (const Split& split : layout.splits) {
    rep->hash = absl::HashOf(rep->hash, split.dimension, split.indices);
  }
  rep->dimensions = std::move(dimensions);
  rep->layout = std::move(layout);
  Shape shape(rep);
  if (absl::Status status = shape.Measure(*rep); !status.ok()) {
    rep->status = Invalid("shape ", shape.ToString(), " ", status.message());
  }
  return shape;
}

absl::Status Shape::Measure(Rep& rep) const {
  XLA_LITE_RETURN_IF_ERROR(CheckLayout(rep.layout, rep.dimensions));
  for (int64_t dimension : rep.dimensions) {
    if (dimension == kUnbounded) {
      rep.unbounded = true;
    } else if (dimension < 0) {
      return Invalid("has a negative dimension");
    }
  }
  const int64_t bits = element_bits();
  const int64_t metadata = rep.dynamic.empty() ? 0 : kDynamicSizeBytes * rank();
  const auto bytes = [&](int64_t count) {
    return count == kTooLarge
               ? kTooLarge
               : Saturate((__int128{count} * bits + 7) / 8 + metadata);
  };
  rep.element_count = Product(rep.dimensions);
  rep.byte_size = bytes(Product(SplitDimensions()));
  rep.padded_byte_size = rep.layout.tiles.empty()
                             ? rep.byte_size
                             : bytes(RoundUp(Product(PaddedDimensions()),
                                             rep.layout.tail_padding));
  if (std::max(rep.byte_size, rep.padded_byte_size) > kMaxBytes) {
    return Invalid("is too large: its size overflows the limit of 2^60 bytes");
  }
  return absl::OkStatus();
}

bool Shape::IsRowMajor() const {
  return layout().tiles.empty() && layout().element_bits == 0 &&
         dynamic().empty() &&
         (element_count() <= 1 ||
          absl::c_is_sorted(layout().minor_to_major, std::greater<>()));
}

Dimensions Shape::SplitDimensions() const {
  Dimensions largest = dimensions();
  // XLA sizes an array without tiles by all of its elements.
  if (layout().tiles.empty()) return largest;
  for (const Split& split : layout().splits) {
    const int64_t dimension = DimensionOf(split, layout());
    const int64_t extent = std::max<int64_t>(dimensions()[dimension], 0);
    int64_t start = 0;
    int64_t longest = 0;
    for (int64_t index : split.indices) {
      const int64_t end = std::min(index, extent);
      longest = std::max(longest, end - start);
      start = end;
    }
    largest[dimension] = std::max(longest, extent - start);
  }
  return largest;
}

Dimensions Shape::PaddedDimensions() const {
  Dimensions padded = SplitDimensions();
  if (layout().tiles.empty()) return padded;
  const Dimensions& tile = layout().tiles.front();
  for (size_t i = 0; i < tile.size(); ++i) {
    const int64_t extent = std::max<int64_t>(tile[tile.size() - 1 - i], 1);
    if (i < dimensions().size()) {
      int64_t& dimension = padded[layout().minor_to_major[i]];
      dimension = RoundUp(std::max<int64_t>(dimension, 0), extent);
    } else {
      // A tile of higher rank pads dimensions of 1, appended here.
      padded.push_back(extent);
    }
  }
  return padded;
}

Shape Shape::Tuple(std::vector<Shape> elements) {
  auto rep = std::make_shared<Rep>();
  int64_t nodes = 1;
  rep->element_nodes.reserve(elements.size());
  for (const Shape& element : elements) {
    rep->element_nodes.push_back(static_cast<int32_t>(nodes));
    nodes += element.node_count();
    rep->depth = std::max(rep->depth, element.rep_->depth + 1);
    rep->unbounded |= element.IsUnbounded();
    rep->status.Update(element.status());
    if (nodes > kMaxShapeNodes) {
      rep->status.Update(Invalid("a tuple has more than the limit of ",
                                 kMaxShapeNodes, " nested elements"));
      break;
    }
  }
  if (rep->depth > kMaxTupleDepth) {
    rep->status.Update(
        Invalid("tuples nest deeper than the limit of ", kMaxTupleDepth));
  }
  // A bad tuple stays empty, so that no walk over it is unbounded.
  if (!rep->status.ok()) return Shape(rep);
  rep->node_count = static_cast<int32_t>(nodes);
  rep->byte_size = rep->padded_byte_size =
      kPointerBytes * static_cast<int64_t>(elements.size());
  rep->hash = absl::HashOf(elements);
  rep->elements = std::move(elements);
  return Shape(rep);
}

std::optional<int32_t> Shape::NodeAt(absl::Span<const int64_t> index) const {
  const Shape* shape = this;
  int32_t node = 0;
  for (int64_t element : index) {
    if (element < 0 || element >= std::ssize(shape->elements())) {
      return std::nullopt;
    }
    node += shape->ElementNode(element);
    shape = &shape->elements()[element];
  }
  return node;
}

int64_t Shape::ElementHolding(int32_t node) const {
  return absl::c_upper_bound(rep_->element_nodes, node) -
         rep_->element_nodes.begin() - 1;
}

ShapeIndex Shape::IndexOf(int32_t node) const {
  ShapeIndex index;
  for (const Shape* shape = this; node > 0;) {
    index.push_back(shape->ElementHolding(node));
    node -= shape->ElementNode(index.back());
    shape = &shape->elements()[index.back()];
  }
  return index;
}

const Shape& Shape::Subshape(int32_t node) const {
  const Shape* shape = this;
  while (node > 0) {
    const int64_t element = shape->ElementHolding(node);
    node -= shape->ElementNode(element);
    shape = &shape->elements()[element];
  }
  return *shape;
}

bool Shape::HasStructureOf(const Shape& other) const {
  if (rep_ == other.rep_) return true;
  return IsTuple() == other.IsTuple() && IsToken() == other.IsToken() &&
         absl::c_equal(elements(), other.elements(),
                       [](const Shape& a, const Shape& b) {
                         return a.HasStructureOf(b);
                       });
}

std::string Shape::ToString(bool with_layout) const {
  if (IsTuple()) {
    const auto element_text = [&](std::string* out, const Shape& element) {
      out->append(element.ToString(with_layout));
    };
    return absl::StrCat("(", absl::StrJoin(elements(), ", ", element_text),
                        ")");
  }
  std::string text = absl::StrCat(ElementTypeName(element_type()), "[");
  for (int i = 0; i < rank(); ++i) {
    if (i > 0) text += ',';
    if (dimensions()[i] == kUnbounded) {
      text += '?';
    } else {
      absl::StrAppend(&text, !dynamic().empty() && dynamic()[i] ? "<=" : "",
                      dimensions()[i]);
    }
  }
  return absl::StrCat(text, "]", with_layout ? LayoutText(layout()) : "");
}

std::string Shape::Brief() const {
  constexpr int kMostNodes = 12;
  if (node_count() <= kMostNodes) return ToString(false);
  return absl::StrCat("(a tuple of ", elements().size(), ")");
}

bool operator==(const Shape& a, const Shape& b) {
  const auto fields = [](const Shape::Rep& rep) {
    return std::tie(rep.hash, rep.type, rep.dimensions, rep.dynamic, rep.layout,
                    rep.elements);
  };
  return a.rep_ == b.rep_ || fields(*a.rep_) == fields(*b.rep_);
}

}  // namespace xla_lite

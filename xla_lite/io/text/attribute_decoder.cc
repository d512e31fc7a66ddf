#include "xla_lite/io/text/attribute_decoder.h"

#include <algorithm>

#include "xla_lite/io/text/scanner.h"
#include "xla_lite/io/text/shape_parser.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite::text {
namespace {

// Calls `element` for each part of a value such as "2x3", with its number.
template <typename Element>
void Crossed(Scanner& in, const Element& element) {
  size_t count = 0;
  do {
    if (count == kMaxRank) return in.FailExpecting("fewer dimensions");
    element(count++);
  } while (in.ok() && in.Rest().substr(0, 1) == "x" && in.Accept('x'));
}

// "low_high" or "low_high_interior".
Padding ParsePadding(Scanner& in) {
  Padding padding;
  padding.low = in.Integer();
  in.Expect('_');
  padding.high = in.Integer();
  if (in.Rest().substr(0, 1) == "_" && in.Accept('_')) {
    padding.interior = in.Integer();
  }
  return padding;
}

// "[start:limit]" or "[start:limit:stride]".
Range ParseRange(Scanner& in) {
  Range range;
  in.Expect('[');
  range.start = in.Integer();
  in.Expect(':');
  range.limit = in.Integer();
  if (in.Accept(':')) range.stride = in.Integer();
  in.Expect(']');
  return range;
}

void ParseWindow(Scanner& in, std::vector<WindowDimension>& window) {
  in.Record([&](absl::string_view key) {
    Crossed(in, [&](size_t i) {
      window.resize(std::max(window.size(), i + 1));
      if (key == "pad") {
        const Padding padding = ParsePadding(in);
        window[i].pad_low = padding.low;
        window[i].pad_high = padding.high;
        return;
      }
      const int64_t value = in.Integer();
      if (key == "size") window[i].size = value;
      if (key == "stride") window[i].stride = value;
      if (key == "lhs_dilate") window[i].base_dilation = value;
      if (key == "rhs_dilate") window[i].window_dilation = value;
    });
  });
}

Dimensions* ListNamed(absl::string_view key, Attributes& all) {
  if (key == "dimensions") return &all.dimensions;
  if (key == "lhs_batch_dims") return &all.lhs_batch_dims;
  if (key == "rhs_batch_dims") return &all.rhs_batch_dims;
  if (key == "lhs_contracting_dims") return &all.lhs_contracting_dims;
  if (key == "rhs_contracting_dims") return &all.rhs_contracting_dims;
  if (key == "offset_dims") return &all.offset_dims;
  if (key == "collapsed_slice_dims") return &all.collapsed_slice_dims;
  if (key == "operand_batching_dims") return &all.operand_batching_dims;
  if (key == "slice_sizes" || key == "dynamic_slice_sizes" ||
      key == "fft_length") {
    return &all.sizes;
  }
  return nullptr;
}

int64_t* NumberNamed(absl::string_view key, Attributes& all) {
  if (key == "index" || key == "feature_index" || key == "index_vector_dim") {
    return &all.index;
  }
  if (key == "k") return &all.k;
  if (key == "feature_group_count") return &all.feature_group_count;
  if (key == "batch_group_count") return &all.batch_group_count;
  return nullptr;
}

void ParseValue(Scanner& in, absl::string_view key, Attributes& all) {
  if (Dimensions* list = ListNamed(key, all)) {
    *list = in.Integers();
  } else if (int64_t* number = NumberNamed(key, all)) {
    *number = in.Integer();
  } else if (key == "slice") {
    in.List('{', '}', [&] {
      if (all.slice.size() == kMaxRank) in.FailExpecting("fewer dimensions");
      all.slice.push_back(ParseRange(in));
    });
  } else if (key == "padding") {
    all.padding.clear();
    Crossed(in, [&](size_t) { all.padding.push_back(ParsePadding(in)); });
  } else if (key == "window") {
    ParseWindow(in, all.window);
  } else if (key == "dim_labels") {
    all.dim_labels = std::string(in.SkipValue());
  } else if (key == "fft_type") {
    all.fft_type = std::string(in.SkipValue());
  } else {
    if (key == "literal" && in.Peek() != '(') SkipShape(in);
    in.SkipValue();
  }
}

}  // namespace

void ParseAttributeValues(Scanner& in, const char* end, Attributes& all) {
  while (in.Mark() < end && in.Accept(',')) {
    const absl::string_view key = in.Word();
    in.Expect('=');
    ParseValue(in, key, all);
  }
}

absl::StatusOr<Attributes> DecodeAttributes(absl::string_view text) {
  const std::string terminated(text);
  Scanner in(terminated);
  Attributes all;
  ParseAttributeValues(in, terminated.data() + terminated.size(), all);
  if (!in.ok()) return in.status();
  return all;
}

}  // namespace xla_lite::text

#include "xla_lite/io/proto/wire_attributes.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "xla_lite/io/proto/wire_conversions.h"

namespace xla_lite {
namespace {

using Numbers = google::protobuf::RepeatedField<int64_t>;

constexpr absl::string_view kFftTypes[] = {"FFT", "IFFT", "RFFT", "IRFFT"};

void Append(const Numbers& from, Dimensions& to) {
  to.insert(to.end(), from.begin(), from.end());
}

void Append(const Dimensions& from, Numbers* to) {
  to->Add(from.begin(), from.end());
}

// One array's part of `dim_labels`: two letters, and a digit for each spatial
// dimension. Dimensions that are out of range leave a '?'.
std::string ToLabels(absl::string_view letters, int64_t first, int64_t second,
                     const Numbers& spatial) {
  std::string labels(spatial.size() + 2, '?');
  const auto put = [&](int64_t dimension, int label) {
    if (dimension >= 0 && dimension < std::ssize(labels)) {
      labels[dimension] = static_cast<char>(label);
    }
  };
  put(first, letters[0]);
  put(second, letters[1]);
  for (int i = 0; i < spatial.size(); ++i) put(spatial[i], '0' + i);
  return labels;
}

std::string ToLabels(const wire::ConvolutionDimensions& c) {
  return absl::StrCat(
      ToLabels("bf", c.input_batch(), c.input_feature(), c.input_spatial()),
      "_",
      ToLabels("io", c.kernel_input_feature(), c.kernel_output_feature(),
               c.kernel_spatial()),
      "->",
      ToLabels("bf", c.output_batch(), c.output_feature(), c.output_spatial()));
}

void FromLabels(absl::string_view labels, wire::ConvolutionDimensions& c) {
  std::vector<absl::string_view> parts =
      absl::StrSplit(labels, absl::ByAnyChar("_->"), absl::SkipEmpty());
  parts.resize(3);
  const auto find = [&](int part, int label) {
    return static_cast<int64_t>(parts[part].find(static_cast<char>(label)));
  };
  c.set_input_batch(find(0, 'b'));
  c.set_input_feature(find(0, 'f'));
  c.set_kernel_input_feature(find(1, 'i'));
  c.set_kernel_output_feature(find(1, 'o'));
  c.set_output_batch(find(2, 'b'));
  c.set_output_feature(find(2, 'f'));
  for (int digit = '0'; digit <= '9' && find(0, digit) >= 0; ++digit) {
    c.add_input_spatial(find(0, digit));
    c.add_kernel_spatial(find(1, digit));
    c.add_output_spatial(find(2, digit));
  }
}

}  // namespace

absl::StatusOr<Attributes> DecodeWireAttributes(absl::string_view instruction) {
  wire::Instruction proto;
  if (!proto.ParseFromArray(instruction.data(),
                            static_cast<int>(instruction.size()))) {
    return Damaged("an instruction");
  }
  Attributes all;
  Append(proto.dimensions(), all.dimensions);
  // An instruction has at most one of each three.
  all.index = proto.tuple_index() | proto.feature_index() |
              proto.gather().index_vector();
  Append(proto.dynamic_slice_sizes(), all.sizes);
  Append(proto.gather_slice_sizes(), all.sizes);
  Append(proto.fft_length(), all.sizes);
  for (const auto& range : proto.slice()) {
    all.slice.push_back({range.start(), range.limit(), range.stride()});
  }
  for (const auto& pad : proto.padding().dimensions()) {
    all.padding.push_back({pad.low(), pad.high(), pad.interior()});
  }
  for (const auto& w : proto.window().dimensions()) {
    all.window.push_back({w.size(), w.stride(), w.pad_low(), w.pad_high(),
                          w.base_dilation(), w.window_dilation()});
  }
  Append(proto.dot().lhs_batch(), all.lhs_batch_dims);
  Append(proto.dot().rhs_batch(), all.rhs_batch_dims);
  Append(proto.dot().lhs_contracting(), all.lhs_contracting_dims);
  Append(proto.dot().rhs_contracting(), all.rhs_contracting_dims);
  Append(proto.gather().offset(), all.offset_dims);
  Append(proto.gather().collapsed_slice(), all.collapsed_slice_dims);
  Append(proto.gather().operand_batching(), all.operand_batching_dims);
  if (proto.has_convolution()) all.dim_labels = ToLabels(proto.convolution());
  all.feature_group_count = std::max<int64_t>(proto.feature_group_count(), 1);
  all.batch_group_count = std::max<int64_t>(proto.batch_group_count(), 1);
  if (!proto.fft_length().empty() && proto.fft_type() >= 0 &&
      proto.fft_type() < std::ssize(kFftTypes)) {
    all.fft_type = std::string(kFftTypes[proto.fft_type()]);
  }
  all.k = proto.k();
  return all;
}

void EncodeWireAttributes(Opcode opcode, const Attributes& all,
                          wire::Instruction& proto) {
  Append(all.dimensions, proto.mutable_dimensions());
  for (const Range& range : all.slice) {
    wire::Range& to = *proto.add_slice();
    to.set_start(range.start);
    to.set_limit(range.limit);
    to.set_stride(range.stride);
  }
  for (const Padding& padding : all.padding) {
    auto& to = *proto.mutable_padding()->add_dimensions();
    to.set_low(padding.low);
    to.set_high(padding.high);
    to.set_interior(padding.interior);
  }
  for (const WindowDimension& window : all.window) {
    auto& to = *proto.mutable_window()->add_dimensions();
    to.set_size(window.size);
    to.set_stride(window.stride);
    to.set_pad_low(window.pad_low);
    to.set_pad_high(window.pad_high);
    to.set_base_dilation(window.base_dilation);
    to.set_window_dilation(window.window_dilation);
  }
  if (!all.dim_labels.empty()) {
    FromLabels(all.dim_labels, *proto.mutable_convolution());
    proto.set_feature_group_count(all.feature_group_count);
    proto.set_batch_group_count(all.batch_group_count);
  }
  proto.set_k(all.k);
  switch (opcode) {
    case Opcode::kDot:
    case Opcode::kScaledDot: {
      wire::DotDimensions& dot = *proto.mutable_dot();
      Append(all.lhs_batch_dims, dot.mutable_lhs_batch());
      Append(all.rhs_batch_dims, dot.mutable_rhs_batch());
      Append(all.lhs_contracting_dims, dot.mutable_lhs_contracting());
      Append(all.rhs_contracting_dims, dot.mutable_rhs_contracting());
      break;
    }
    case Opcode::kGather: {
      wire::GatherDimensions& gather = *proto.mutable_gather();
      Append(all.offset_dims, gather.mutable_offset());
      Append(all.collapsed_slice_dims, gather.mutable_collapsed_slice());
      Append(all.operand_batching_dims, gather.mutable_operand_batching());
      gather.set_index_vector(all.index);
      Append(all.sizes, proto.mutable_gather_slice_sizes());
      break;
    }
    case Opcode::kFft:
      Append(all.sizes, proto.mutable_fft_length());
      proto.set_fft_type(
          static_cast<int>(absl::c_find(kFftTypes, all.fft_type) - kFftTypes));
      break;
    case Opcode::kDynamicSlice:
      Append(all.sizes, proto.mutable_dynamic_slice_sizes());
      break;
    case Opcode::kBatchNormGrad:
    case Opcode::kBatchNormInference:
    case Opcode::kBatchNormTraining:
      proto.set_feature_index(all.index);
      break;
    default:
      break;
  }
}

}  // namespace xla_lite

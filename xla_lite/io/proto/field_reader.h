#ifndef XLA_LITE_IO_PROTO_FIELD_READER_H_
#define XLA_LITE_IO_PROTO_FIELD_READER_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "google/protobuf/io/coded_stream.h"

namespace xla_lite {

// Steps through the fields of a serialized message without copying any.
// Generated classes would allocate several strings per instruction.
class FieldReader {
 public:
  explicit FieldReader(absl::string_view message)
      : message_(message),
        stream_(reinterpret_cast<const uint8_t*>(message.data()),
                static_cast<int>(message.size())) {}

  // False at the end, or at damage: then ok() is false too.
  bool Next() {
    start_ = Offset();
    if (start_ == message_.size() || !ok_) return false;
    tag_ = stream_.ReadTag();
    integer_ = 0;
    bytes_ = {};
    ok_ = number() > 0 && ReadPayload();
    return ok_;
  }

  bool ok() const { return ok_; }
  int number() const { return static_cast<int>(tag_ >> 3); }
  bool has_bytes() const { return (tag_ & 7) == kLengthDelimited; }
  int64_t integer() const { return static_cast<int64_t>(integer_); }
  absl::string_view bytes() const { return bytes_; }
  // The whole field as it was serialized, tag included.
  absl::string_view serialized() const {
    return message_.substr(start_, Offset() - start_);
  }

  // Visits the numbers of a repeated field, packed or not.
  template <typename Visit>
  void ForEachInteger(const Visit& visit) {
    if (!has_bytes()) return visit(integer());
    FieldReader packed(bytes_);
    while (ok_ && packed.Offset() < bytes_.size()) {
      ok_ = packed.stream_.ReadVarint64(&packed.integer_);
      if (ok_) visit(packed.integer());
    }
  }

 private:
  enum WireType { kVarint, kFixed64, kLengthDelimited, kFixed32 = 5 };

  size_t Offset() const { return stream_.CurrentPosition(); }

  bool ReadPayload() {
    switch (tag_ & 7) {
      case kVarint:
        return stream_.ReadVarint64(&integer_);
      case kFixed64:
        return stream_.Skip(8);
      case kFixed32:
        return stream_.Skip(4);
      case kLengthDelimited: {
        int length = 0;
        if (!stream_.ReadVarintSizeAsInt(&length)) return false;
        bytes_ = message_.substr(Offset(), length);
        return stream_.Skip(length);
      }
      default:
        return false;
    }
  }

  absl::string_view message_;
  google::protobuf::io::CodedInputStream stream_;
  size_t start_ = 0;
  uint32_t tag_ = 0;
  uint64_t integer_ = 0;
  absl::string_view bytes_;
  bool ok_ = true;
};

// The first field with this number, or nothing.
inline absl::string_view FieldOf(absl::string_view message, int number) {
  for (FieldReader field(message); field.Next();) {
    if (field.number() == number) return field.bytes();
  }
  return {};
}

}  // namespace xla_lite

#endif  // XLA_LITE_IO_PROTO_FIELD_READER_H_

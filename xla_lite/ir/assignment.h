// A memory plan as plain data, whoever made it: what a dump stores, what the
// assigner yields and all that the verifier sees.
#ifndef XLA_LITE_IR_ASSIGNMENT_H_
#define XLA_LITE_IR_ASSIGNMENT_H_

#include <cstdint>
#include <vector>

#include "xla_lite/base/id.h"
#include "xla_lite/ir/instruction.h"

namespace xla_lite {

// A kind of memory. Values of different colors never share an allocation.
using Color = DenseId<struct ColorTag>;
using AllocationId = DenseId<struct AllocationTag>;

// One block of memory. A donated parameter is an output too.
struct Allocation {
  bool is_parameter() const { return parameter_number >= 0; }
  bool is_read_only() const {
    return is_constant || (is_parameter() && !is_output);
  }
  bool is_temp() const {
    return !is_parameter() && !is_output && !is_constant && !is_thread_local;
  }

  int64_t size = 0;
  Color color = Color(0);
  int32_t parameter_number = -1;  // Of the entry computation.
  int32_t parameter_node = 0;     // Within that parameter's shape.
  bool is_output = false;
  bool is_constant = false;
  bool is_thread_local = false;
  bool is_tuple = false;
};

// A range of bytes.
struct Slice {
  bool operator==(const Slice&) const = default;
  bool Overlaps(const Slice& other) const {
    return allocation == other.allocation && size > 0 && other.size > 0 &&
           offset < other.offset + other.size && other.offset < offset + size;
  }

  AllocationId allocation;
  int64_t offset = 0;
  int64_t size = 0;
};

// Where the value defined at a position lies.
struct Placement {
  Position position;
  Slice slice;
  Color color = Color(0);
};

struct Assignment {
  IdVector<AllocationId, Allocation> allocations;
  std::vector<Placement> placements;
};

// Allocation sizes summed by kind. Thread-local ones live on a stack and are
// left out.
struct Bytes {
  bool operator==(const Bytes&) const = default;
  int64_t total() const {
    return parameters + outputs - aliased + constants + temp;
  }

  void Add(const Allocation& allocation) {
    if (allocation.is_parameter()) parameters += allocation.size;
    if (allocation.is_output) outputs += allocation.size;
    if (allocation.is_parameter() && allocation.is_output) {
      aliased += allocation.size;
    }
    if (allocation.is_constant && !allocation.is_output) {
      constants += allocation.size;
    }
    if (allocation.is_temp()) temp += allocation.size;
  }

  Bytes& operator+=(const Bytes& other) {
    parameters += other.parameters;
    outputs += other.outputs;
    aliased += other.aliased;
    constants += other.constants;
    temp += other.temp;
    return *this;
  }

  int64_t parameters = 0;
  int64_t outputs = 0;
  int64_t aliased = 0;  // Counted among both parameters and outputs.
  int64_t constants = 0;
  int64_t temp = 0;
};

}  // namespace xla_lite

#endif  // XLA_LITE_IR_ASSIGNMENT_H_

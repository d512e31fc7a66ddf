#ifndef XLA_LITE_REPORT_MODEL_GROUPING_H_
#define XLA_LITE_REPORT_MODEL_GROUPING_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "xla_lite/report/model/report.h"

namespace xla_lite {

enum class GroupBy : uint8_t { kSource, kScope, kShape };

struct Group {
  std::string key;
  int64_t bytes = 0;
  int64_t count = 0;
  const Array* largest = nullptr;
};

// A parameter has no line or scope, and goes under its argument. An array
// without a line goes under its scope, or else its shape.
std::string KeyOf(const Array& array, GroupBy by);

class Grouper {
 public:
  explicit Grouper(GroupBy by) : by_(by) {}

  // The arrays must outlive the groups.
  void Add(const std::vector<Array>& arrays);
  std::vector<Group> Finish() &&;  // Largest first.

 private:
  GroupBy by_;
  std::vector<Group> groups_;
  absl::flat_hash_map<std::string, size_t> index_;
};

std::vector<Group> GroupArrays(const std::vector<Array>& arrays, GroupBy by);

// Where an array comes from, for a reader: "model.py:12 in loss".
std::string SourceLabel(const Array& array);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_GROUPING_H_

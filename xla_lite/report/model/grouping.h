// The arrays at a peak, added up by what a user knows them by.
#ifndef XLA_LITE_REPORT_MODEL_GROUPING_H_
#define XLA_LITE_REPORT_MODEL_GROUPING_H_

#include <cstdint>
#include <string>
#include <vector>

#include "xla_lite/report/model/report.h"

namespace xla_lite {

enum class GroupBy : uint8_t {
  kSource,
  kScope,
  kLayer,  // As kScope, but scopes that differ only in numbers are one.
  kShape,
  kRole,
};

using ArrayList = std::vector<const Array*>;

struct Group {
  std::string key;
  int64_t bytes = 0;
  ArrayList arrays;
  const Array* largest = nullptr;
};

inline constexpr char kClosedOver[] = "closed-over arrays";

class Grouping {
 public:
  // `fixed` is as in a report. It tells arguments from closed-over arrays.
  explicit Grouping(const std::vector<Array>& fixed);
  // The arguments are also at the peak, if the report lists no fixed arrays.
  static Grouping Of(const Report& report) {
    return Grouping(report.fixed.empty() && !report.spaces.empty()
                        ? report.spaces[0].peak
                        : report.fixed);
  }

  // Whether the jitted function took the array from the code around it.
  bool IsClosedOver(const Array& array) const;

  // A parameter has no line or scope, and goes under its argument. An array
  // without a line goes under its scope, or else its shape.
  std::string KeyOf(const Array& array, GroupBy by) const;

  // Where an array comes from, for a reader: "model.py:12 in loss".
  std::string SourceLabel(const Array& array) const;

  // Largest first. The arrays must outlive the groups.
  std::vector<Group> Groups(const ArrayList& arrays, GroupBy by) const;

 private:
  // JAX names every argument, and no closed-over array. Early releases name
  // nothing, and compile what is closed over as constants.
  bool names_arguments_;
};

// For arrays that are all made by the program, so that none is closed over.
std::vector<Group> GroupArrays(const std::vector<Array>& arrays, GroupBy by);

ArrayList PeakOf(const Space& space);
// The peaks of all spaces of device memory, largest array first. Each space is
// reserved for the whole run, so they add up even if their moments differ.
ArrayList DevicePeak(const Report& report);

// "saved for the backward pass" and so on.
absl::string_view RoleLabel(ArrayRole role);

}  // namespace xla_lite

#endif  // XLA_LITE_REPORT_MODEL_GROUPING_H_

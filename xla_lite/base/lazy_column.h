#ifndef XLA_LITE_BASE_LAZY_COLUMN_H_
#define XLA_LITE_BASE_LAZY_COLUMN_H_

#include <cstddef>
#include <vector>

namespace xla_lite {

// A value per dense id, which takes no memory past the last that is not blank.
template <typename Id, typename T>
class LazyColumn {
 public:
  explicit LazyColumn(T blank = {}) : blank_(blank) {}

  T operator[](Id id) const {
    return static_cast<size_t>(id.value()) < values_.size()
               ? values_[id.value()]
               : blank_;
  }

  // Ids must be set in ascending order. `capacity` is how many to expect.
  void Set(Id id, T value, size_t capacity) {
    if (value == blank_) return;
    if (values_.empty()) values_.reserve(capacity);
    values_.resize(id.value(), blank_);
    values_.push_back(value);
  }

 private:
  T blank_;
  std::vector<T> values_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_BASE_LAZY_COLUMN_H_

// Dense, strongly typed indices and the arrays that they index.
#ifndef XLA_LITE_BASE_ID_H_
#define XLA_LITE_BASE_ID_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace xla_lite {

// A default-constructed id is invalid and stands for "none".
template <typename Tag>
class DenseId {
 public:
  constexpr DenseId() = default;
  constexpr explicit DenseId(int64_t value)
      : value_(static_cast<int32_t>(value)) {}

  constexpr int32_t value() const { return value_; }
  constexpr bool valid() const { return value_ >= 0; }

  friend constexpr auto operator<=>(DenseId, DenseId) = default;

  template <typename H>
  friend H AbslHashValue(H state, DenseId id) {
    return H::combine(std::move(state), id.value_);
  }

 private:
  int32_t value_ = -1;
};

// The ids from 0 up to a count, for range-based loops.
template <typename Id>
class IdRange {
 public:
  struct Iterator {
    Id operator*() const { return Id(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;

    int32_t index;
  };

  explicit IdRange(size_t count) : count_(static_cast<int32_t>(count)) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

 private:
  int32_t count_;
};

// A vector that only `Id` indexes.
template <typename Id, typename T>
class IdVector : private std::vector<T> {
  using Base = std::vector<T>;

 public:
  using Base::assign;
  using Base::back;
  using Base::Base;
  using Base::begin;
  using Base::capacity;
  using Base::clear;
  using Base::data;
  using Base::empty;
  using Base::end;
  using Base::reserve;
  using Base::resize;
  using Base::size;
  using typename Base::const_iterator;
  using typename Base::value_type;

  decltype(auto) operator[](Id id) { return Base::operator[](id.value()); }
  decltype(auto) operator[](Id id) const {
    return Base::operator[](id.value());
  }

  Id Add(T element) {
    Base::push_back(std::move(element));
    return Id(size() - 1);
  }

  IdRange<Id> ids() const { return IdRange<Id>(size()); }

  friend bool operator==(const IdVector& a, const IdVector& b) {
    return static_cast<const Base&>(a) == static_cast<const Base&>(b);
  }
};

}  // namespace xla_lite

#endif  // XLA_LITE_BASE_ID_H_

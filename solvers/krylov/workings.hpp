#pragma once

#include <string>
#include <type_traits>

#include "base/errors.hpp"
#include "parallel/backend.hpp"
#include "solvers/krylov/vectors.hpp"

namespace karpos::solvers {

/// Copies what a solve under way needs to go on to the last bit, into bytes or back. Each class lists its
/// members once, for both directions. Only the program that wrote the bytes can read them.
class Workings {
 public:
  /// Only counts the bytes.
  Workings() = default;
  explicit Workings(char* to) : to_(to) {}
  explicit Workings(std::string_view from) : from_(from.data()), size_(from.size()) {}

  bool is_reading() const { return from_ != nullptr; }
  std::size_t bytes() const { return bytes_; }

  /// The values may lie on the device.
  template <class Value>
  void keep(Value* values, std::size_t count) {
    require(count, sizeof(Value));
    if (is_reading()) copy_bytes(values, from_ + bytes_, count * sizeof(Value));
    if (to_ != nullptr) copy_bytes(to_ + bytes_, values, count * sizeof(Value));
    bytes_ += count * sizeof(Value);
  }

  template <class Number>
  void keep(const Vectors<Number>& vectors, int rows) {
    for (int column = 0; column < vectors.columns; ++column) keep(vectors.column(column), padded(rows));
  }

  template <class... Values>
  void keep_plain(Values&... values) {
    static_assert((std::is_trivially_copyable_v<Values> && ...));
    (keep(&values, 1), ...);
  }

  template <class List>
  void keep_list(List& list) {
    std::size_t count = list.size();
    keep_plain(count);
    require(count, sizeof(typename List::value_type));
    list.resize(count);
    keep(list.data(), count);
  }

 private:
  void require(std::size_t count, std::size_t bytes_each) const {
    if (is_reading() && count > (size_ - bytes_) / bytes_each)
      throw input_error("the solver's workings are cut short");
  }

  char* to_ = nullptr;
  const char* from_ = nullptr;
  std::size_t size_ = 0, bytes_ = 0;
};

}  // namespace karpos::solvers

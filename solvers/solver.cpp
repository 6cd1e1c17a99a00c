#include "solvers/solver.hpp"

#include "solvers/engine.hpp"

namespace karpos::solvers {
namespace {

template <class Value>
using OnDevice = std::conditional_t<std::is_same_v<Value, double>, double, Complex<double>>;

/// The two complex types have one layout, and such spans are only ever copied as bytes.
template <class Value>
auto converted(std::span<Value> values) {
  using Own = OnDevice<std::remove_const_t<Value>>;
  return std::span(
      reinterpret_cast<std::conditional_t<std::is_const_v<Value>, const Own, Own>*>(values.data()),
      values.size());
}

}  // namespace

template <class Value>
struct Solver<Value>::Inside : Engine<OnDevice<Value>> {
  using Engine<OnDevice<Value>>::Engine;
};

template <class Value>
Solver<Value>::Solver(const Communicator& ranks, const CsrView<Value>& rows, const Options& options) {
  if (!Kokkos::is_initialized()) throw input_error("Kokkos must be initialised before a solver is made");
  inside_ = std::make_unique<Inside>(
      ranks, CsrView<OnDevice<Value>>{rows.offsets, rows.columns, converted(rows.values)}, options);
}

template <class Value>
Solver<Value>::Solver(Solver&&) noexcept = default;

template <class Value>
Solver<Value>& Solver<Value>::operator=(Solver&&) noexcept = default;

template <class Value>
Solver<Value>::~Solver() = default;

template <class Value>
void Solver<Value>::update_values(std::span<const Value> values) {
  inside_->update_values(converted(values));
}

template <class Value>
Result Solver<Value>::solve(std::span<const Value> b, std::span<Value> x, int right_hand_sides) {
  begin(b, x, right_hand_sides);
  while (result().outcome == Outcome::running) advance();
  copy_solution(x);
  return result();
}

template <class Value>
void Solver<Value>::begin(std::span<const Value> b, std::span<const Value> x, int right_hand_sides,
                          std::string_view workings) {
  inside_->begin(converted(b), converted(x), right_hand_sides, workings);
}

template <class Value>
void Solver<Value>::append_workings(std::string& bytes) {
  const std::size_t before = bytes.size();
  bytes.resize(before + workings_bytes());
  inside_->keep_all(Workings(bytes.data() + before));
}

template <class Value>
std::size_t Solver<Value>::workings_bytes() {
  return inside_->keep_all({});
}

template <class Value>
void Solver<Value>::advance() {
  inside_->advance();
}

template <class Value>
const Result& Solver<Value>::result() const {
  return inside_->result();
}

template <class Value>
void Solver<Value>::copy_solution(std::span<Value> x) {
  inside_->copy_solution(converted(x));
}

template class Solver<double>;
template class Solver<std::complex<double>>;

}  // namespace karpos::solvers

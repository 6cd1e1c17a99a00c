#pragma once

#include "base/text.hpp"
#include "parallel/halo.hpp"
#include "solvers/krylov/iteration.hpp"

namespace karpos::solvers {
namespace detail {

/// Sets a vector, x fastest, to `value(field, i, j, k)` at each point of a block.
template <class Value>
struct ToVector {
  Value value;
  Field<double> field;
  Block block;
  double* vector;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    vector[(k * block.y.count + j) * block.x.count + i] = value(field, i, j, k);
  }
};

struct ValueAt {
  KARPOS_INLINE double operator()(const Field<double>& field, int i, int j, int k) const {
    return *field.at(i, j, k);
  }
};

struct ToField {
  const double* vector;
  Block block;
  Field<double> field;

  KARPOS_INLINE void operator()(int i, int j, int k) const {
    *field.at(i, j, k) = vector[(k * block.y.count + j) * block.x.count + i];
  }
};

}  // namespace detail

/// Conjugate gradients for a scalar field. `stencil(x, i, j, k)` gives A x at a point, and may read the
/// points next to it, diagonal ones included. A must be symmetric and positive definite.
template <class Stencil>
class GridCg final : Operator<double> {
 public:
  GridCg(const Block& block, const Communicator& ranks)
      : block_(block),
        operand_("grid_cg::operand", Layout::of<double>(block.extent(), 1, {1, 1, 1})),
        halo_(block, operand_, ranks),
        space_(ranks, rows_of(block), 0),
        b_(space_.vectors<double>("grid_cg::b", 1)),
        x_(space_.vectors<double>("grid_cg::x", 1)),
        iteration_(space_, *this, make_cg<double>({&space_, this, nullptr, 1}), 1) {}

  /// x holds the first guess, and may be b. Returns the number of iterations, or throws `numerical_error`.
  int solve(const Stencil& stencil, const Field<double>& b, const Field<double>& x,
            const Limits& limits = {}) {
    stencil_ = &stencil;
    to_vector("grid_cg::from_field", detail::ValueAt(), b, b_);
    to_vector("grid_cg::from_field", detail::ValueAt(), x, x_);
    for (iteration_.start(b_, x_, limits); iteration_.is_running();) iteration_.advance();
    const auto& end = iteration_.standings().front();
    if (end.outcome != Outcome::converged) {
      throw numerical_error(text("CG ended as '", name_of(end.outcome), "' with a relative residual of ",
                                 end.relative_residual()));
    }
    to_field(x_, x);
    return end.iterations;
  }

 private:
  static int rows_of(const Block& block) {
    constexpr int most_rows = 2'000'000'000;
    if (volume(block.extent()) > most_rows)
      throw resource_error(
          text("a block has more points than CG's limit of ", most_rows, "; use more ranks"));
    return static_cast<int>(volume(block.extent()));
  }

  void apply(const Vectors<double>& x, const Vectors<double>& y) override {
    to_field(x, operand_);
    halo_.exchange(operand_);
    to_vector("grid_cg::stencil", *stencil_, operand_, y);
  }

  template <class Value>
  void to_vector(const char* label, const Value& value, const Field<double>& from,
                 const Vectors<double>& to) const {
    for_each_point(label, block_.extent(), detail::ToVector<Value>{value, from, block_, to.data});
  }

  void to_field(const Vectors<double>& from, const Field<double>& to) const {
    for_each_point("grid_cg::to_field", block_.extent(), detail::ToField{from.data, block_, to});
  }

  Block block_;
  Field<double> operand_;
  Halo<double> halo_;
  Space space_;
  OwnedVectors<double> b_, x_;
  Iteration<double> iteration_;
  const Stencil* stencil_ = nullptr;
};

}  // namespace karpos::solvers

#include "solvers/module/input.hpp"

#include <complex>

#include "solvers/market/read.hpp"
#include "solvers/module/poisson.hpp"

namespace karpos::linear_system {
namespace {

namespace market = solvers::market;

[[noreturn]] void refuse_size(const Node& file, const market::Header& header, const std::string& wanted) {
  throw LineReader(file.file())
      .error_at(header.size_line, text("this is ", header.rows, " x ", header.columns, ", but ", wanted));
}

/// Memory goes by the sizes, so a size that the entries do not bear out is refused. Some may well be empty.
void require_entries(const Node& file, const market::Header& header, int size, const char* of_what) {
  if (size > 1000 + 10 * header.stored_entries()) {
    refuse_size(
        file, header,
        text("its entries number ", header.entries, ", so over nine ", of_what, " in ten would be empty"));
  }
}

template <class Choice, class Names>
Choice chosen(const Node& name, const Names& names) {
  return static_cast<Choice>(std::ranges::find(names, name.text) - names.begin());
}

}  // namespace

Sizes sizes_of(const Node& input) {
  Sizes sizes;
  if (const Node* file = input.find("matrix.file")) {
    const auto header = market::read_header(file->file());
    if (header.rows != header.columns || header.rows == 0)
      refuse_size(*file, header, "the matrix must be square, and not empty");
    require_entries(*file, header, header.rows, "rows");
    sizes = {header.rows, header.stored_entries(), 1, header.field == market::Field::complex};
  } else {
    double rows = 1;
    const auto& axes = input["matrix.poisson"].children;
    for (const Node& points : axes) rows *= static_cast<double>(points.integer());
    if (rows > solvers::Partition::most_rows) {
      refuse(input["matrix.poisson"].location,
             text("the grid has more points than the limit of ", solvers::Partition::most_rows));
    }
    sizes = {static_cast<std::int64_t>(rows), rows * static_cast<double>(2 * axes.size() + 1)};
  }
  const auto columns_of = [&](const std::string& key, int fewest, int most, const std::string& wanted) {
    const auto header = market::read_header(input[key].file());
    if (header.rows != sizes.rows || header.columns < fewest || header.columns > most) {
      refuse_size(input[key], header, text(wanted, " and ", sizes.rows, " rows, as the matrix has"));
    }
    require_entries(input[key], header, header.columns, "columns");
    if (header.field == market::Field::complex && key.starts_with("solver"))
      refuse(input[key].location, "near-null vectors must be real");
    sizes.is_complex |= header.field == market::Field::complex;
    return header.columns;
  };
  if (input.has("rhs.file"))
    sizes.right_hand_sides = columns_of("rhs.file", 1, INT_MAX, "a right-hand side needs a column");
  const int systems = sizes.right_hand_sides, most_modes = solvers::AmgOptions::most_modes;
  if (input.has("guess"))
    columns_of("guess", systems, systems, "the guess needs " + counted(systems, "column"));
  if (input.has("solver.amg.near_null")) {
    columns_of("solver.amg.near_null", 1, most_modes,
               text("near-null vectors need 1 to ", most_modes, " columns"));
  }
  return sizes;
}

solvers::Options options_of(const Node& input, const solvers::Partition& rows) {
  const Node& solver = input["solver"];
  const auto whole = [&](const char* key) { return static_cast<int>(solver[key].integer()); };
  solvers::Options options{
      .method = chosen<solvers::Method>(solver["method"], solvers::method_names),
      .preconditioner =
          chosen<solvers::Preconditioner>(solver["preconditioner"], solvers::preconditioner_names),
      .limits = {solver["rtol"].real(), solver["atol"].real(), whole("max_iterations")},
      .restart = whole("restart"),
      .single_precision = input["precision"].text == "single",
      .chebyshev_degree = whole("chebyshev.degree"),
      .ilu = {whole("ilu.levels"), solver["ilu.shift"].flag(), solver["ilu.permute"].flag()},
      .amg = {solver["amg.threshold"].real(), whole("amg.block_size")}};
  if (const Node* modes = solver.find("amg.near_null")) {
    options.amg.modes = market::read_header(modes->file()).columns;
    options.amg.near_null = market::read_columns<double>(modes->file(), rows);
  }
  return options;
}

template <class Value>
solvers::Csr<Value> matrix_of(const Node& input, const solvers::Partition& rows) {
  if (const Node* file = input.find("matrix.file")) return market::read_matrix<Value>(file->file(), rows);
  solvers::Csr<double> real;
  rows.ranks.together([&] { real = poisson(input["matrix"], input["seed"].integer(), rows); });
  if constexpr (std::is_same_v<Value, double>) {
    return real;
  } else {
    return {real.offsets, real.columns, {real.values.begin(), real.values.end()}};
  }
}

template <class Value>
std::vector<Value> right_hand_sides_of(const Node& input, const solvers::Csr<Value>& matrix,
                                       const solvers::Partition& rows) {
  if (const Node* file = input.find("rhs.file")) return market::read_columns<Value>(file->file(), rows);
  std::vector<Value> b(matrix.rows(), 1);
  if (input["rhs"].text == "ones") return b;
  for (int row = 0; row < matrix.rows(); ++row) {
    b[row] = std::accumulate(matrix.values.begin() + matrix.offsets[row],
                             matrix.values.begin() + matrix.offsets[row + 1], Value(0));
  }
  return b;
}

using Complex = std::complex<double>;
template solvers::Csr<double> matrix_of(const Node&, const solvers::Partition&);
template solvers::Csr<Complex> matrix_of(const Node&, const solvers::Partition&);
template std::vector<double> right_hand_sides_of(const Node&, const solvers::Csr<double>&,
                                                 const solvers::Partition&);
template std::vector<Complex> right_hand_sides_of(const Node&, const solvers::Csr<Complex>&,
                                                  const solvers::Partition&);

}  // namespace karpos::linear_system

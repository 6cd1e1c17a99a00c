#include "solvers/module/simulation.hpp"

#include <cstring>

#include "base/stopwatch.hpp"
#include "io/log.hpp"
#include "parallel/memory_limit.hpp"
#include "solvers/market/read.hpp"
#include "solvers/market/write.hpp"
#include "solvers/module/input.hpp"
#include "solvers/solver.hpp"

namespace karpos::linear_system {
namespace {

using solvers::Outcome;

template <class Value>
Picture sparsity(const solvers::Csr<Value>& matrix, const solvers::Partition& rows) {
  const std::int64_t side = std::min(rows.total(), 400);
  const double cells_per_row = static_cast<double>(side) / rows.total();
  std::vector<double> counts(side * side);
  for (int row = 0; row < matrix.rows(); ++row) {
    double* const line = &counts[(side - 1 - (rows.first() + row) * side / rows.total()) * side];
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      ++line[static_cast<int>((matrix.columns[entry] + 0.5) * cells_per_row)];
    }
  }
  rows.ranks.sum(counts);
  for (double& count : counts) count = count > 0 ? 1 + std::log10(count) : 0;
  return {.title = "Sparsity of A: 1 + log10 of the entries in each square, or 0",
          .width = static_cast<int>(side),
          .height = static_cast<int>(side),
          .values = counts,
          .highest = std::max(1.0, std::ranges::max(counts))};
}

/// How far the series has followed the solver, which may be some iterations ahead.
struct Place {
  solvers::Limits limits;
  std::int64_t earlier_iterations = 0;  ///< Before the method last started afresh.
  std::size_t counted = 0;
  double residual = 1;
};

/// Without its workings, or with other limits, a resumed solve starts its method afresh from x.
template <class Value>
class Solve final : public Simulation {
 public:
  Solve(const Node& input, const Sizes& sizes, const Communicator& ranks)
      : input_(input),
        rows_(solvers::Partition::even(ranks, static_cast<int>(sizes.rows),
                                       static_cast<int>(input["solver.amg.block_size"].integer()))),
        systems_(sizes.right_hand_sides) {
    Stopwatch watch;
    const auto matrix = matrix_of<Value>(input, rows_);
    b_ = right_hand_sides_of(input, matrix, rows_);
    const auto options = options_of(input, rows_);
    place_.limits = options.limits;
    read_seconds_ = watch.lap();
    solver_.emplace(ranks, matrix.view(), options);
    x_.resize(b_.size());
    picture_ = sparsity(matrix, rows_);
    entries_[0] = std::ssize(matrix.values);
    ranks.sum(entries_);
  }

  std::vector<std::string> describe() const override {
    return {text(rows_.total(), " rows and ", entries_[0],
                 std::is_same_v<Value, double> ? " real" : " complex", " entries; ",
                 counted(systems_, "right-hand side"))};
  }

  void initialise() override {
    if (const Node* guess = input_.find("guess"))
      x_ = solvers::market::read_columns<Value>(guess->file(), rows_);
  }

  State state() override {
    const bool keeps_workings = !has_begun_ || has_room_for_workings();
    if (has_begun_) solver_->copy_solution(x_);
    if (has_begun_ && keeps_workings) {
      workings_.assign(reinterpret_cast<const char*>(&place_), sizeof place_);
      solver_->append_workings(workings_);
    }
    constexpr std::int64_t parts = std::is_same_v<Value, double> ? 1 : 2;
    // A piece is a run of consecutive values of the share.
    const auto start = [this](const Box& piece) {
      return reinterpret_cast<double*>(x_.data()) + piece.first[0] * rows_.own() * parts + piece.first[1] -
             rows_.first() * parts;
    };
    return {
        .arrays = {{.name = "x",
                    .shape = {systems_, rows_.total() * parts},
                    .owned = {{0, rows_.first() * parts}, {systems_, rows_.own() * parts}},
                    .get =
                        [=](const Box& piece, std::span<double> values) {
                          std::copy_n(start(piece), values.size(), values.begin());
                        },
                    .set = [=](const Box& piece,
                               std::span<const double> values) { std::ranges::copy(values, start(piece)); }}},
        .workings = keeps_workings ? &workings_ : nullptr};
  }

  void begin_stage(const Node& /*stage*/, const Clock& clock) override {
    const std::string workings = std::exchange(workings_, {});
    Place earlier;
    if (!workings.empty()) std::memcpy(&earlier, workings.data(), sizeof earlier);
    if (!workings.empty() && earlier.limits == place_.limits) {
      solver_->begin(b_, x_, systems_, std::string_view(workings).substr(sizeof earlier));
      place_ = earlier;
    } else {
      solver_->begin(b_, x_, systems_);
      if (clock.step > 0) log::info("the method starts afresh from the checkpoint's x");
      place_.earlier_iterations = clock.step;
      place_.residual = result().relative_residual;
    }
    has_begun_ = true;
  }

  void advance(Leg& leg) override {
    std::string().swap(workings_);
    tell();
    while (leg.is_open()) {
      if (place_.counted < result().history.size()) {
        place_.residual = result().history[place_.counted++];
        if (place_.counted == result().history.size() && result().outcome != Outcome::running)
          place_.residual = result().relative_residual;
        if (leg.count_step(0)) leg.record(measure());
      } else if (result().outcome == Outcome::running) {
        solver_->advance();
        tell();
      } else {
        leg.end_stage();
      }
    }
  }

  std::vector<Column> columns() const override { return {{"residual", "relative residual", true}}; }
  std::vector<double> measure() override { return {place_.residual}; }
  double work_per_step() const override {
    return 1.0 * rows_.total() * std::min(systems_, solvers::Options::widest_batch);
  }

  std::string shortfall() const override {
    return result().reason.empty() ? "" : text("no solution was found: ", result().reason);
  }

  Results results() override {
    solver_->copy_solution(x_);
    const solvers::Result& found = result();
    const bool is_cut_short = found.outcome == Outcome::running;
    return {{"converged", found.converged()},
            {"outcome", std::string(name_of(found.outcome))},
            {"method", found.method},
            {"preconditioner", found.preconditioner},
            {"iterations", place_.earlier_iterations +
                               (is_cut_short ? static_cast<std::int64_t>(place_.counted) : found.iterations)},
            {"operator_applications", found.operator_applications},
            {"relative_residual", is_cut_short ? place_.residual : found.relative_residual},
            {"solution_norm", solution_norm()},
            {"rows", std::int64_t{rows_.total()}},
            {"nonzeros", entries_[0]},
            {"seconds.read", read_seconds_, "s"},
            {"seconds.setup", found.setup_seconds, "s"},
            {"seconds.solve", found.solve_seconds, "s"}};
  }

  Figures figures() override { return {.pictures = {picture_}}; }

  void write_files(const std::filesystem::path& folder) override {
    const bool is_solved = result().converged();
    solver_->copy_solution(x_);
    rows_.ranks.on_root([&] { std::filesystem::remove(folder / best_try_name); });
    if (is_solved || result().relative_residual < 1)
      solvers::market::write_columns<Value>(folder / (is_solved ? solution_name : best_try_name), x_,
                                            systems_, rows_);
  }

 private:
  /// A checkpoint takes a copy of them. Without it a solve still resumes, from x alone.
  bool has_room_for_workings() {
    std::string().swap(workings_);
    std::array spare{free_host_memory() -
                     static_cast<double>(solver_->workings_bytes()) * rows_.ranks.local_size()};
    rows_.ranks.minimum(spare);
    return spare[0] > 0;
  }

  const solvers::Result& result() const { return solver_->result(); }

  void tell() {
    const auto& [notes, warnings] = result().remarks;
    for (; notes_told_ < notes.size(); ++notes_told_) log::info(notes[notes_told_]);
    for (; warnings_told_ < warnings.size(); ++warnings_told_) log::warning(warnings[warnings_told_]);
  }

  double solution_norm() const {
    std::array largest{0.0}, squares{0.0};
    for (const Value& value : x_) largest[0] = std::max(largest[0], std::abs(value));
    rows_.ranks.maximum(largest);
    if (largest[0] == 0) return 0;
    for (const Value& value : x_) squares[0] += std::norm(value / largest[0]);
    rows_.ranks.sum(squares);
    return largest[0] * std::sqrt(squares[0]);
  }

  Node input_;
  solvers::Partition rows_;
  int systems_;
  std::array<std::int64_t, 1> entries_{};
  std::vector<Value> b_, x_;
  std::optional<solvers::Solver<Value>> solver_;
  Picture picture_;
  double read_seconds_ = 0;
  bool has_begun_ = false;
  Place place_;
  std::string workings_;
  std::size_t notes_told_ = 0, warnings_told_ = 0;
};

}  // namespace

std::unique_ptr<Simulation> create_simulation(const Node& input, const Communicator& ranks) {
  const Sizes sizes = sizes_of(input);
  if (sizes.is_complex) return std::make_unique<Solve<std::complex<double>>>(input, sizes, ranks);
  return std::make_unique<Solve<double>>(input, sizes, ranks);
}

}  // namespace karpos::linear_system

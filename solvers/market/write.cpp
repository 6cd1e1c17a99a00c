#include "solvers/market/write.hpp"

#include <charconv>
#include <complex>

#include "parallel/backend.hpp"

namespace karpos::solvers::market {
namespace {

std::string lines_of(std::span<const double> parts, std::size_t each) {
  constexpr std::size_t widest = 25;
  std::string lines(widest * parts.size(), '\0');
  char* end = lines.data();
  for (std::size_t index = 0; index < parts.size(); ++index) {
    end = std::to_chars(end, end + widest, parts[index], std::chars_format::scientific, 16).ptr;
    *end++ = index % each == each - 1 ? '\n' : ' ';
  }
  lines.resize(end - lines.data());
  return lines;
}

}  // namespace

template <class Value>
void write_columns(const Path& file, std::span<const Value> values, int columns, const Partition& rows) {
  constexpr std::size_t each = std::is_same_v<Value, double> ? 1 : 2, task_rows = 1 << 15;
  const Communicator& ranks = rows.ranks;
  const Path partial = unfinished_name(file);
  ranks.on_root([&] {
    std::filesystem::remove(partial);
    append_to_file(partial, text("%%MatrixMarket matrix array ", each == 1 ? "real" : "complex", " general\n",
                                 rows.total(), ' ', columns, '\n'));
  });
  const std::size_t own = rows.own();
  for (std::size_t column = 0; column < std::size_t{1} * columns; ++column) {
    std::vector<std::string> texts((own + task_rows - 1) / task_rows);
    for_each_task(static_cast<int>(texts.size()), [&](int task) {
      const auto some =
          values.subspan(column * own + task * task_rows, std::min(task_rows, own - task * task_rows));
      texts[task] = lines_of({reinterpret_cast<const double*>(some.data()), some.size() * each}, each);
    });
    for (int rank = 0; rank < ranks.size(); ++rank) {
      ranks.together([&] {
        for (std::size_t task = 0; task < texts.size() && rank == ranks.rank(); ++task)
          append_to_file(partial, texts[task]);
      });
    }
  }
  ranks.on_root([&] {
    sync_to_disk(partial);
    std::filesystem::rename(partial, file);
  });
}

template void write_columns(const Path&, std::span<const double>, int, const Partition&);
template void write_columns(const Path&, std::span<const std::complex<double>>, int, const Partition&);

}  // namespace karpos::solvers::market

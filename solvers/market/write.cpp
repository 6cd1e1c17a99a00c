#include "solvers/market/write.hpp"

#include <charconv>
#include <complex>

#include "io/joint_file.hpp"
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
  const JointFile joint(file,
                        text("%%MatrixMarket matrix array ", each == 1 ? "real" : "complex", " general\n",
                             rows.total(), ' ', columns, '\n'),
                        rows.ranks);
  const std::size_t own = rows.own();
  for (std::size_t column = 0; column < std::size_t{1} * columns; ++column) {
    std::vector<std::string> texts(own / task_rows + 1);
    for_each_task(static_cast<int>(texts.size()), [&](int task) {
      const auto some =
          values.subspan(column * own + task * task_rows, std::min(task_rows, own - task * task_rows));
      texts[task] = lines_of({reinterpret_cast<const double*>(some.data()), some.size() * each}, each);
    });
    joint.append_in_turn(std::ssize(texts), [&](std::int64_t task) { return std::move(texts[task]); });
  }
  joint.finish();
}

template void write_columns(const Path&, std::span<const double>, int, const Partition&);
template void write_columns(const Path&, std::span<const std::complex<double>>, int, const Partition&);

}  // namespace karpos::solvers::market

#include "solvers/market/read.hpp"

#include <optional>
#include <tuple>
#include <utility>

#include "parallel/backend.hpp"
#include "solvers/market/entries.hpp"

namespace karpos::solvers::market {
namespace {

constexpr std::size_t task_bytes = 2 << 20;

template <class Value>
using Entries = std::vector<Entry<Value>>;

/// Cuts a block at line ends. Only an error needs line numbers, so each part counts from 1.
std::vector<std::string_view> cut(std::string_view text, int count) {
  std::vector<std::string_view> parts;
  for (; count > 0; --count) {
    parts.push_back(text.substr(
        0, text.find('\n', text.size() / count - (text.size() >= std::size_t{1} * count ? 1 : 0)) + 1));
    text.remove_prefix(parts.back().size());
  }
  return parts;
}

/// Reads the file again, to throw an error at the first entry for which `fault` returns a cause.
template <class Value, class Fault>
[[noreturn]] void refuse_entry(const Path& file, Fault fault) {
  LineReader reader(file);
  const Header header = read_header(reader);
  for (auto block = reader.next(task_bytes); !block.text.empty(); block = reader.next(task_bytes)) {
    for_each_entry<Value>(reader, block, header, [&](const Entry<Value>& entry, std::int64_t line) {
      if (const std::string cause = fault(entry); !cause.empty()) throw reader.error_at(line, cause);
    });
  }
  throw input_error(text("'", file.string(), "' changed while it was read"));
}

/// Gives the entries of an array their places, down the columns, and drops the zeros.
class ArrayPlaces {
 public:
  explicit ArrayPlaces(const Header& header) : header_(header), row_(top(0)) {}

  template <class Value>
  void place(Entries<Value>& entries, std::int64_t first) {
    for (Entry<Value>& entry : entries) {
      for (row_ += first - passed_, passed_ = first++; row_ >= header_.rows;)
        row_ += top(++column_) - header_.rows;
      entry.row = static_cast<int>(row_);
      entry.column = column_;
    }
    std::erase_if(entries, [](const Entry<Value>& entry) { return entry.value == 0.0; });
  }

 private:
  int top(int column) const {
    return header_.symmetry == Symmetry::general          ? 0
           : header_.symmetry == Symmetry::skew_symmetric ? column + 1
                                                          : column;
  }

  Header header_;
  std::int64_t row_, passed_ = 0;
  int column_ = 0;
};

/// A mirror image is marked by a complemented column, until the rows are checked.
template <class Value>
void add_mirror_images(Entries<Value>& entries, Symmetry symmetry) {
  const std::size_t listed = entries.size();
  entries.reserve(2 * listed);
  for (std::size_t index = 0; index < listed; ++index) {
    auto [row, column, value] = entries[index];
    if constexpr (!std::is_same_v<Value, double>)
      value = symmetry == Symmetry::hermitian ? std::conj(value) : value;
    if (row != column)
      entries.push_back({column, ~row, symmetry == Symmetry::skew_symmetric ? -value : value});
  }
}

/// The entries of this rank's rows, in the order of the file.
template <class Value>
std::vector<Entries<Value>> read_entries(const Path& file, const Partition& rows) {
  const Communicator& ranks = rows.ranks;
  std::optional<LineReader> reader;
  Header header;
  ranks.together([&] { header = read_header(reader.emplace(file)); });
  ArrayPlaces places(header);
  std::array threads{static_cast<std::int64_t>(Backend::threads())};
  ranks.minimum(threads);
  const int tasks = static_cast<int>(threads[0]), own_first = ranks.rank() * tasks;
  const std::size_t block_bytes =
      std::min<std::size_t>(task_bytes * tasks * ranks.size(), LineReader::longest_line / 2);

  std::vector<Entries<Value>> own;
  for (std::int64_t listed = 0;;) {
    LineReader::Block block;
    std::vector<Entries<Value>> parsed(tasks);
    ranks.together([&] {
      block = reader->next(block_bytes);
      const auto parts = cut(block.text, tasks * ranks.size());
      try {
        for_each_task(tasks, [&](int task) {
          Entries<Value> entries;
          entries.reserve(parts[own_first + task].size() / 16);
          for_each_entry<Value>(*reader, {parts[own_first + task], 1}, header,
                                [&](const auto& entry, std::int64_t /*line*/) { entries.push_back(entry); });
          parsed[task] = std::move(entries);
        });
      } catch (const Error&) {
        for_each_entry<Value>(*reader, block, header, [](const auto& /*entry*/, std::int64_t /*line*/) {});
        throw;
      }
    });
    if (block.text.empty()) {
      if (listed == header.entries) return own;
      throw reader->error_at(reader->lines_read(),
                             text("too few entries: the file ends after ", listed, " of the ", header.entries,
                                  " that line ", header.size_line, " promises"));
    }
    std::vector<std::int64_t> counts(std::size_t{1} * tasks * ranks.size() + 1);
    for (int task = 0; task < tasks; ++task) counts[own_first + task + 1] = std::ssize(parsed[task]);
    ranks.sum(counts);
    counts.front() = listed;
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    if ((listed = counts.back()) > header.entries) {
      refuse_entry<Value>(file, [&, count = std::int64_t{0}](const auto& /*entry*/) mutable {
        return ++count > header.entries
                   ? text("too many entries: line ", header.size_line, " promises ", header.entries)
                   : "";
      });
    }
    std::vector<Entries<Value>> outgoing(ranks.size());
    for (int task = 0; task < tasks; ++task) {
      if (header.is_array) places.place(parsed[task], counts[own_first + task]);
      if (header.symmetry != Symmetry::general) add_mirror_images(parsed[task], header.symmetry);
      if (ranks.size() == 1) own.push_back(std::exchange(parsed[task], {}));
      for (const auto& entry : parsed[task]) outgoing[rows.owner(entry.row)].push_back(entry);
    }
    for (auto& arrived : ranks.all_to_all(std::move(outgoing))) own.push_back(std::move(arrived));
  }
}

int unmarked(int column) { return column < 0 ? ~column : column; }

template <class Value>
Csr<Value> by_row(std::vector<Entries<Value>> entries, const Partition& rows) {
  std::size_t total = 0;
  for (const auto& some : entries) total += some.size();
  if (total > INT_MAX)
    throw resource_error(
        text("a rank may hold at most ", INT_MAX, " entries, not ", total, "; use more ranks"));
  Csr<Value> matrix;
  matrix.offsets.resize(rows.own() + 2);
  int* const places = matrix.offsets.data() + 1;
  const int first = rows.first();
  for (const auto& some : entries) {
    for (const auto& entry : some) ++places[entry.row - first + 1];
  }
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  reserve_huge(matrix.columns, total);
  reserve_huge(matrix.values, total);
  matrix.columns.resize(total);
  matrix.values.resize(total);
  for (auto& some : entries) {
    for (const auto& [row, column, value] : std::exchange(some, {})) {
      const int place = places[row - first]++;
      matrix.columns[place] = column;
      matrix.values[place] = value;
    }
  }
  matrix.offsets.pop_back();
  return matrix;
}

/// Sorts the rows, adds up repeats and removes the marks. It stops at a place that an entry shares with a
/// mirror image, and returns that.
template <class Value>
std::optional<std::pair<int, int>> merge(Csr<Value>& matrix) {
  std::vector<std::tuple<int, int, int, Value>> row_entries;
  int kept = 0;
  for (int row = 0, first = 0; row < matrix.rows(); ++row) {
    const int end = matrix.offsets[row + 1];
    const auto columns = std::span(matrix.columns).subspan(first, end - first);
    const auto is_unsorted = [](int one, int next) { return unmarked(one) >= unmarked(next); };
    if (kept == first && std::ranges::adjacent_find(columns, is_unsorted) == columns.end()) {
      std::ranges::transform(columns, columns.begin(), unmarked);
      kept = first = end;
      continue;
    }
    row_entries.clear();
    for (int entry = first; entry < end; ++entry) {
      row_entries.emplace_back(unmarked(matrix.columns[entry]), entry, matrix.columns[entry],
                               matrix.values[entry]);
    }
    std::ranges::sort(row_entries, {},
                      [](const auto& entry) { return std::pair(std::get<0>(entry), std::get<1>(entry)); });
    std::optional<int> before;
    for (const auto& [column, position, marked, value] : row_entries) {
      if (before == ~marked) return std::pair(row, column);
      if (std::exchange(before, marked) == marked) {
        matrix.values[kept - 1] += value;
      } else {
        matrix.columns[kept] = column;
        matrix.values[kept++] = value;
      }
    }
    matrix.offsets[row + 1] = kept;
    first = end;
  }
  matrix.columns.resize(kept);
  matrix.values.resize(kept);
  return std::nullopt;
}

}  // namespace

template <class Value>
Csr<Value> read_matrix(const Path& file, const Partition& rows) {
  auto entries = read_entries<Value>(file, rows);
  Csr<Value> matrix;
  rows.ranks.together([&] {
    matrix = by_row(std::move(entries), rows);
    const auto clash = merge(matrix);
    if (!clash) return;
    const int one = rows.first() + clash->first, other = clash->second;
    refuse_entry<Value>(file, [&, seen = std::array{false, false}](const Entry<Value>& entry) mutable {
      if (std::minmax(entry.row, entry.column) == std::minmax(one, other))
        seen[entry.row == one ? 1 : 0] = true;
      if (!seen[0] || !seen[1]) return std::string();
      return text("both (", entry.row + 1, ", ", entry.column + 1,
                  ") and its mirror image are given; list one triangle, or make the banner 'general'");
    });
  });
  return matrix;
}

template <class Value>
std::vector<Value> read_columns(const Path& file, const Partition& rows) {
  const Csr<Value> sparse = read_matrix<Value>(file, rows);
  const std::size_t own = rows.own();
  std::vector<Value> dense(own * read_header(file).columns);
  for (std::size_t row = 0; row < own; ++row) {
    for (int entry = sparse.offsets[row]; entry < sparse.offsets[row + 1]; ++entry)
      dense[sparse.columns[entry] * own + row] = sparse.values[entry];
  }
  return dense;
}

template Csr<double> read_matrix(const Path&, const Partition&);
template Csr<std::complex<double>> read_matrix(const Path&, const Partition&);
template std::vector<double> read_columns(const Path&, const Partition&);
template std::vector<std::complex<double>> read_columns(const Path&, const Partition&);

}  // namespace karpos::solvers::market

#pragma once

// The files that matrices.py writes for the peers.
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Arrays {
  std::vector<unsigned> starts, columns;
  std::vector<double> values;

  unsigned size() const { return starts.size() - 1; }
};

template <class Value>
std::vector<Value> read_array(std::istream& file, std::size_t count) {
  std::vector<Value> values(count);
  if (!file.read(reinterpret_cast<char*>(values.data()), count * sizeof(Value))) {
    throw std::runtime_error("cannot read the matrix");
  }
  return values;
}

inline Arrays read_matrix(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto counts = read_array<unsigned>(file, 2);
  return {read_array<unsigned>(file, counts[0] + 1), read_array<unsigned>(file, counts[1]),
          read_array<double>(file, counts[1])};
}

#include "convolution/transposition.hpp"

namespace karpos::convolution {
namespace {

struct ReorderEntries {
  const Transposition::Arrival* arrivals;
  std::byte *arrived, *planes;
  std::int64_t lines;
  int bytes;
  bool is_arriving;

  KARPOS_INLINE void operator()(int line, int wave, int /*k*/) const {
    std::byte *const by_rank = arrived + (arrivals[line].first + wave * arrivals[line].stride) * bytes,
                     *const in_plane = planes + (wave * lines + line) * bytes;
    __builtin_memcpy(is_arriving ? in_plane : by_rank, is_arriving ? by_rank : in_plane, bytes);
  }
};

}  // namespace

Transposition::Transposition(const Block& block, const Communicator& ranks, int waves, int components,
                             int entry_bytes)
    : is_alone_(ranks.size() == 1),
      own_waves_(Interval::share(waves, ranks.size(), ranks.rank()).size()),
      entry_bytes_(entry_bytes) {
  if (is_alone_) return;
  std::vector<int> counts;
  std::vector<Arrival> arrivals(volume({components, block.y.points, block.z.points}));
  std::int64_t before = 0;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    counts.push_back(Interval::share(waves, ranks.size(), rank).size() * components * block.y.count *
                     block.z.count);
    const auto y = Interval::share(block.y.points, block.y.parts, rank % block.y.parts),
               z = Interval::share(block.z.points, block.z.parts, rank / block.y.parts);
    const std::int64_t lines = volume({components, y.size(), z.size()});
    for (std::int64_t line = 0; line < lines; ++line) {
      const std::int64_t layer = line / y.size(),
                         k = layer / z.size() * block.z.points + z.begin + layer % z.size();
      arrivals[k * block.y.points + y.begin + line % y.size()] = {before + line, lines};
    }
    before += lines * own_waves_;
  }
  shipment_ = Shipment::of_runs(ranks, counts);
  arrivals_ = copy_of("convolution::arrivals", arrivals.data(), arrivals.size());
  arrived_ = allocate<std::byte>("convolution::arrived", before * entry_bytes);
}

void Transposition::reorder(void* planes, bool is_arriving) const {
  const int lines = arrivals_.extent_int(0);
  for_each_point("convolution::reorder", {lines, own_waves_, 1},
                 ReorderEntries{arrivals_.data(), arrived_.data(), static_cast<std::byte*>(planes), lines,
                                entry_bytes_, is_arriving});
}

void Transposition::to_planes(const void* rows, void* planes) const {
  if (is_alone_) return;
  shipment_.send_runs(rows, arrived_.data(), entry_bytes_);
  reorder(planes, true);
}

void Transposition::to_rows(void* planes, void* rows) const {
  if (is_alone_) return;
  reorder(planes, false);
  shipment_.return_runs(arrived_.data(), rows, entry_bytes_);
}

}  // namespace karpos::convolution

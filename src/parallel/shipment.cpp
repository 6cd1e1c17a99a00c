#include "parallel/shipment.hpp"

#include <numeric>

#include "parallel/device_exchange.hpp"

namespace karpos {
namespace {

/// A GPU thread copies one word, so that a warp's reads and writes are adjacent.
struct PackWords {
  const std::uint32_t* own;
  const int* taken;
  std::uint32_t* packed;
  int words;
  Divisor by_words{words};

  KARPOS_INLINE void operator()(std::int64_t entry) const {
    const int word = on_gpu ? by_words.split(entry) : 0;
    const std::uint32_t* const from = own + std::int64_t{taken[entry]} * words + word;
    std::uint32_t* const to = packed + entry * words + word;
    if (on_gpu || words <= 8) {
      for (int at = 0; at < (on_gpu ? 1 : words); ++at) to[at] = from[at];
    } else {
      __builtin_memcpy(to, from, words * sizeof *from);
    }
  }
};

std::size_t total(const std::vector<int>& counts) { return std::reduce(counts.begin(), counts.end()); }

}  // namespace

Shipment Shipment::of_runs(Communicator ranks, std::vector<int> counts) {
  Shipment shipment;
  std::vector<std::int64_t> traded(counts.begin(), counts.end());
  ranks.trade(traded);
  shipment.ranks_ = std::move(ranks);
  shipment.sent_ = std::move(counts);
  shipment.received_.assign(traded.begin(), traded.end());
  shipment.arrivals_ = static_cast<int>(total(shipment.received_));
  return shipment;
}

Shipment::Shipment(Communicator ranks, const std::vector<std::vector<int>>& taken) {
  std::vector<int> all, counts;
  for (const auto& each : taken) {
    all.insert(all.end(), each.begin(), each.end());
    counts.push_back(static_cast<int>(each.size()));
  }
  *this = of_runs(std::move(ranks), std::move(counts));
  taken_ = copy_of("shipment::taken", all.data(), all.size());
}

void Shipment::send_words(const void* own, void* arriving, int words,
                          const std::function<void()>& meanwhile) const {
  make_room(packed_, "shipment::packed", taken_.size() * words);
  Kokkos::parallel_for("shipment::pack", light_launch(Range(0, taken_.size() * (on_gpu ? words : 1))),
                       PackWords{static_cast<const Word*>(own), taken_.data(), packed_.data(), words});
  trade(packed_.data(), sent_, arriving, received_, words, meanwhile);
}

const void* Shipment::return_words(const void* arrived, int words) const {
  make_room(packed_, "shipment::packed", taken_.size() * words);
  trade(arrived, received_, packed_.data(), sent_, words);
  return packed_.data();
}

void Shipment::trade(const void* from, const std::vector<int>& sent, void* to,
                     const std::vector<int>& received, int words,
                     const std::function<void()>& meanwhile) const {
  auto *outgoing = static_cast<Word*>(const_cast<void*>(from)), *incoming = static_cast<Word*>(to);
  std::vector<Communicator::Message> sends, receives;
  const auto add = [&](auto& messages, int rank, Word*& place, std::size_t count) {
    if (count > 0) messages.push_back({rank, place, count * words * sizeof(Word)});
    place += count * words;
  };
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    add(sends, rank, outgoing, sent[rank]);
    add(receives, rank, incoming, received[rank]);
  }
  exchange_on_device(ranks_, std::move(sends), std::move(receives), meanwhile);
}

}  // namespace karpos

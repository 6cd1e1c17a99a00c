#include "parallel/shipment.hpp"

#include <numeric>

namespace karpos {
namespace {

struct PackWords {
  const std::uint32_t* own;
  const int* taken;
  std::uint32_t* packed;
  int words;

  KARPOS_INLINE void operator()(int index) const {
    for (int word = 0; word < words; ++word) {
      packed[std::int64_t{index} * words + word] = own[std::int64_t{taken[index]} * words + word];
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

void Shipment::send_words(const void* own, void* arriving, int words) const {
  make_room(packed_, "shipment::packed", taken_.size() * words);
  for_each_index("shipment::pack", taken_.extent_int(0),
                 PackWords{static_cast<const Word*>(own), taken_.data(), packed_.data(), words});
  trade(packed_.data(), sent_, arriving, received_, words);
}

const void* Shipment::return_words(const void* arrived, int words) const {
  make_room(packed_, "shipment::packed", taken_.size() * words);
  trade(arrived, received_, packed_.data(), sent_, words);
  return packed_.data();
}

void Shipment::trade(const void* from, const std::vector<int>& sent, void* to,
                     const std::vector<int>& received, int words) const {
  auto *outgoing = static_cast<Word*>(const_cast<void*>(from)), *incoming = static_cast<Word*>(to);
  if (on_gpu) {
    host_from_.resize(total(sent) * words);
    host_to_.resize(total(received) * words);
    outgoing = host_from_.data();
    incoming = host_to_.data();
    copy_bytes(outgoing, from, host_from_.size() * sizeof(Word));
  }
  std::vector<Communicator::Message> sends, receives;
  const auto add = [&](auto& messages, int rank, Word*& place, std::size_t count) {
    if (count > 0) messages.push_back({rank, place, count * words * sizeof(Word)});
    place += count * words;
  };
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    add(sends, rank, outgoing, sent[rank]);
    add(receives, rank, incoming, received[rank]);
  }
  ranks_.exchange(sends, receives);
  if (on_gpu) copy_bytes(to, host_to_.data(), host_to_.size() * sizeof(Word));
}

}  // namespace karpos

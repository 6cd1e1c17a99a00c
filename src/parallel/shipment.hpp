#pragma once

#include "parallel/indexed.hpp"

namespace karpos {

/// Fixed lists of entries that ranks send to each other, and the traffic that carries them.
/// All pointers are to device memory. What arrives is in the order of the ranks that sent it.
class Shipment {
 public:
  Shipment() = default;

  /// `taken[r]` lists the entries that go to rank r.
  Shipment(Communicator ranks, const std::vector<std::vector<int>>& taken);

  /// For entries that lie in the order of the ranks already, `counts[r]` of them for rank r.
  static Shipment of_runs(Communicator ranks, std::vector<int> counts);

  /// There and back, for such a shipment.
  void send_runs(const void* own, void* arriving, int entry_bytes) const {
    trade(own, sent_, arriving, received_, entry_bytes / sizeof(Word));
  }
  void return_runs(const void* arrived, void* own, int entry_bytes) const {
    trade(arrived, received_, own, sent_, entry_bytes / sizeof(Word));
  }

  /// All those lists, joined.
  const Buffer<int>& taken() const { return taken_; }
  int arrivals() const { return arrivals_; }

  /// An entry is `width` values. What arrives may overwrite `own`. With several ranks, `meanwhile` is called
  /// as the entries travel.
  template <class Value>
  void send(const Value* own, Value* arriving, int width = 1,
            const std::function<void()>& meanwhile = {}) const {
    static_assert(sizeof(Value) % sizeof(Word) == 0);
    if (ranks_.size() > 1) send_words(own, arriving, width * sizeof(Value) / sizeof(Word), meanwhile);
  }

  /// The way back. Returns an entry for each place in `taken`, which lasts until the next call.
  template <class Value>
  const Value* send_back(const Value* arrived, int width = 1) const {
    return static_cast<const Value*>(return_words(arrived, width * sizeof(Value) / sizeof(Word)));
  }

 private:
  using Word = std::uint32_t;
  void send_words(const void* own, void* arriving, int words, const std::function<void()>& meanwhile) const;
  const void* return_words(const void* arrived, int words) const;
  void trade(const void* from, const std::vector<int>& sent, void* to, const std::vector<int>& received,
             int words, const std::function<void()>& meanwhile = {}) const;

  Communicator ranks_;
  std::vector<int> sent_, received_;  ///< Counts, by rank.
  int arrivals_ = 0;
  Buffer<int> taken_;
  mutable Buffer<Word> packed_;
};

}  // namespace karpos

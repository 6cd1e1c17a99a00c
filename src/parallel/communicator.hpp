#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/errors.hpp"

namespace karpos {

/// What one rank has sent, the reductions that it has joined, and the seconds that it has waited for both.
struct Traffic {
  double messages = 0, bytes = 0, reductions = 0, seconds = 0;

  /// Since this thread began.
  static Traffic& so_far();

  void add(const Traffic& more, double factor = 1);
};

/// The ranks of a run. The default one is this process alone and needs no MPI.
/// Unless it says otherwise, every rank must make each call, in the same order.
class Communicator {
 public:
  struct Message {
    int rank;
    void* data;
    std::size_t bytes;
  };

  /// A private copy of the caller's communicator, given as `MPI_Comm_c2f(communicator)`.
  static Communicator from_mpi(int handle);

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// This rank's place among those on the same machine, and their number.
  int local_rank() const { return local_rank_; }
  int local_size() const { return local_size_; }

  /// For `MPI_Comm_f2c`, when there are several ranks.
  int mpi_handle() const { return handle_; }

  void sum(std::span<double> values) const;
  void sum(std::span<std::int64_t> values) const;
  void sum(std::span<std::uint64_t> values) const;
  void minimum(std::span<std::int64_t> values) const;
  void minimum(std::span<double> values) const;
  void maximum(std::span<double> values) const;
  void broadcast(std::string& content, int from = 0) const;

  /// Sends and receives at most one message each way for each pair of ranks, and waits for them. It does
  /// the work of `meanwhile` as they travel.
  void exchange(std::span<const Message> sends, std::span<const Message> receives,
                const std::function<void()>& meanwhile = {}) const;

  /// Swaps one value with each rank.
  void trade(std::span<std::int64_t> values) const;

  /// Sends `outgoing[r]` to rank r, and returns what each rank has sent to this one.
  template <class Value>
  std::vector<std::vector<Value>> all_to_all(std::vector<std::vector<Value>> outgoing) const {
    std::vector<std::int64_t> counts(size_);
    for (int rank = 0; rank < size_; ++rank) counts[rank] = std::ssize(outgoing[rank]);
    trade(counts);
    std::vector<std::vector<Value>> incoming(size_);
    std::vector<Message> sends, receives;
    incoming[rank_] = std::move(outgoing[rank_]);
    for (int rank = 0; rank < size_; ++rank) {
      if (rank == rank_) continue;
      incoming[rank].resize(counts[rank]);
      sends.push_back({rank, outgoing[rank].data(), outgoing[rank].size() * sizeof(Value)});
      receives.push_back({rank, incoming[rank].data(), incoming[rank].size() * sizeof(Value)});
    }
    exchange(sends, receives);
    return incoming;
  }

  /// Runs work that may fail on some ranks only; if it fails on any, all throw the same error.
  void together(const std::function<void()>& work) const;

  /// Runs work on the root alone; if it fails, all throw.
  void on_root(const std::function<void()>& work) const;

  /// What the root's `work` returns, on every rank.
  std::string from_root(const std::function<std::string()>& work) const;

  /// For a rank that has caught an error: whether all the others arrive here too within a few seconds.
  /// If not, they are waiting for it elsewhere, and only `abort` can end the run.
  bool all_have_failed() const;

  /// Prints the error and ends every rank. One rank calls it.
  [[noreturn]] void abort(const Error& error) const;

 private:
  friend class MpiSession;
  void end_all_ranks(int status) const;

  int rank_ = 0, size_ = 1, local_rank_ = 0, local_size_ = 1;
  int handle_ = 0, failure_handle_ = 0;
  std::shared_ptr<void> release_;  ///< Frees what `from_mpi` made, with the last copy.
};

/// Starts MPI if a launcher started this process; a plain run saves MPI's start-up time.
/// A build without MPI throws if it finds itself one of many ranks.
class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();  // NOLINT(performance-trivially-destructible): only in a build without MPI

  const Communicator& world() const { return world_; }

  /// The MPI library's name and version, or "none".
  static std::string library();

  /// Whether MPI is running, and says that messages may lie in the memory of an NVIDIA or else an AMD GPU.
  static bool takes_device_memory(bool is_nvidia);

 private:
  Communicator world_;
};

}  // namespace karpos

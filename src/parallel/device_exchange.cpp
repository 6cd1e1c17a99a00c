#include "parallel/device_exchange.hpp"

#include "parallel/backend.hpp"
#include "parallel/gpu_runtime.hpp"
#include "parallel/indexed.hpp"

namespace karpos {
namespace {

using Bytes = Kokkos::View<char*>;
using PinnedBytes = Kokkos::View<char*, PinnedSpace>;

/// Host memory that the device copies at full speed. It is slow to allocate, so all exchanges share it.
char* staging_room(std::size_t bytes) {
  static PinnedBytes room;
  if (room.size() < bytes) {
    if (room.size() == 0) Kokkos::push_finalize_hook([] { room = {}; });
    room =
        PinnedBytes(Kokkos::view_alloc(Kokkos::WithoutInitializing, "exchange::staging"), bytes + bytes / 4);
  }
  return room.data();
}

using Messages = std::vector<Communicator::Message>;

Bytes bytes_of(const Communicator::Message& message) {
  return Bytes(static_cast<char*>(message.data), message.bytes);
}

/// MPI would take a rank's message to itself through the host.
void deliver_own(int rank, Messages& sends, Messages& receives) {
  const auto sent = std::ranges::find(sends, rank, &Communicator::Message::rank),
             received = std::ranges::find(receives, rank, &Communicator::Message::rank);
  if (sent == sends.end()) return;
  Kokkos::deep_copy(Device(), bytes_of(*received), bytes_of(*sent));
  sends.erase(sent);
  receives.erase(received);
}

/// Points the messages at the staging room from `place` on, and returns where they end. Neighbours join in
/// `originals`, to be copied as one.
char* restage(Messages& messages, char* place, Messages& originals) {
  for (auto& message : messages) {
    if (originals.empty() ||
        static_cast<char*>(originals.back().data) + originals.back().bytes != message.data)
      originals.push_back({0, message.data, 0});
    originals.back().bytes += message.bytes;
    message.data = std::exchange(place, place + message.bytes);
  }
  return place;
}

std::size_t total_bytes(const Messages& messages) {
  std::size_t bytes = 0;
  for (const auto& message : messages) bytes += message.bytes;
  return bytes;
}

}  // namespace

void exchange_on_device(const Communicator& ranks, Messages sends, Messages receives,
                        const std::function<void()>& meanwhile) {
  deliver_own(ranks.rank(), sends, receives);
  if (Backend::sends_from_device()) {
    Device().fence();
    return ranks.exchange(sends, receives, meanwhile);
  }
  char* place = staging_room(total_bytes(sends) + total_bytes(receives));
  Messages outgoing, incoming;
  restage(receives, restage(sends, place, outgoing), incoming);
  const auto staged = [&](const Communicator::Message& run) {
    return PinnedBytes(std::exchange(place, place + run.bytes), run.bytes);
  };
  for (const auto& run : outgoing) Kokkos::deep_copy(Device(), staged(run), bytes_of(run));
  Device().fence();
  ranks.exchange(sends, receives, meanwhile);
  for (const auto& run : incoming) Kokkos::deep_copy(Device(), bytes_of(run), staged(run));
}

}  // namespace karpos

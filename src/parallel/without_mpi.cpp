// The communicator of a build without MPI: one rank, whose values are already the global ones.
#include "parallel/communicator.hpp"
#include "parallel/launcher.hpp"

namespace karpos {

Communicator Communicator::from_mpi(int /*handle*/) { throw input_error("Karpos was built without MPI"); }

void Communicator::sum(std::span<double> /*values*/) const {}
void Communicator::sum(std::span<std::int64_t> /*values*/) const {}
void Communicator::sum(std::span<std::uint64_t> /*values*/) const {}
void Communicator::minimum(std::span<std::int64_t> /*values*/) const {}
void Communicator::minimum(std::span<double> /*values*/) const {}
void Communicator::maximum(std::span<double> /*values*/) const {}
void Communicator::broadcast(std::string& /*content*/, int /*from*/) const {}
void Communicator::exchange(std::span<const Message> /*sends*/, std::span<const Message> /*receives*/,
                            const std::function<void()>& meanwhile) const {
  if (meanwhile) meanwhile();
}
void Communicator::trade(std::span<std::int64_t> /*values*/) const {}
bool Communicator::all_have_failed() const { return true; }
void Communicator::end_all_ranks(int /*status*/) const {}

MpiSession::MpiSession() {
  if (launched_ranks() > 1) {
    throw input_error(text("this karpos was built without MPI, but was started as one of ", launched_ranks(),
                           " ranks; start it alone, or build it with -DKARPOS_MPI=ON"));
  }
}

MpiSession::~MpiSession() = default;

std::string MpiSession::library() { return "none"; }

bool MpiSession::takes_device_memory(bool /*is_nvidia*/) { return false; }

}  // namespace karpos

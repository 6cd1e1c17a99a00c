#include "parallel/communicator.hpp"

#include <array>
#include <cstdlib>
#include <iostream>
#include <optional>

namespace karpos {

Traffic& Traffic::so_far() {
  thread_local Traffic traffic;
  return traffic;
}

void Traffic::add(const Traffic& more, double factor) {
  messages += factor * more.messages;
  bytes += factor * more.bytes;
  reductions += factor * more.reductions;
  seconds += factor * more.seconds;
}

void Communicator::together(const std::function<void()>& work) const {
  std::optional<Error> failure;
  try {
    work();
  } catch (const std::exception& exception) {
    failure = as_error(exception);
  }
  std::array<std::int64_t, 1> first_failed{failure ? rank_ : size_};
  minimum(first_failed);
  if (first_failed[0] == size_) return;
  std::string packed = failure ? static_cast<char>(failure->status()) + std::string(failure->what()) : "";
  broadcast(packed, static_cast<int>(first_failed[0]));
  throw Error(static_cast<Exit>(packed.front()), packed.substr(1));
}

void Communicator::on_root(const std::function<void()>& work) const {
  together([&] {
    if (is_root()) work();
  });
}

std::string Communicator::from_root(const std::function<std::string()>& work) const {
  std::string answer;
  on_root([&] { answer = work(); });
  broadcast(answer);
  return answer;
}

void Communicator::abort(const Error& error) const {
  std::cerr << error.what() << "\n  (on rank " << rank_ << ")\n";
  end_all_ranks(static_cast<int>(error.status()));
  std::_Exit(static_cast<int>(error.status()));
}

}  // namespace karpos

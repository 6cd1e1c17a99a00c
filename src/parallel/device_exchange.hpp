#pragma once

#include "parallel/communicator.hpp"

namespace karpos {

/// `Communicator::exchange` for messages in device memory. Kernels that
/// `meanwhile` launches run as the messages travel, and must not touch them.
void exchange_on_device(const Communicator& ranks, std::vector<Communicator::Message> sends,
                        std::vector<Communicator::Message> receives, const std::function<void()>& meanwhile);

}  // namespace karpos

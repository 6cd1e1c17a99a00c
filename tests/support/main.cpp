#include <gtest/gtest.h>

#include <optional>

#include "io/log.hpp"
#include "parallel/backend.hpp"
#include "support/support.hpp"

int main(int argument_count, char** arguments) {
  testing::InitGoogleTest(&argument_count, arguments);
  const karpos::MpiSession mpi;
  karpos::test::ranks() = mpi.world();
  karpos::log::start(mpi.world().is_root(), true);
  std::optional<karpos::Backend> backend;
  if (!GTEST_FLAG_GET(list_tests)) backend.emplace(mpi.world());
  return RUN_ALL_TESTS();
}

// The libFuzzer target of the reader that KARPOS_READER names. scripts/fuzz runs it.
#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "fuzz/readers.hpp"
#include "parallel/backend.hpp"

namespace {

const karpos::test::Reader& start() {
  static const karpos::Backend backend({});
  // libFuzzer stops tidily on SIGUSR1, so `ulimit -S -t` bounds a run by CPU time.
  std::signal(SIGXCPU, [](int /*number*/) { std::raise(SIGUSR1); });
  const auto& readers = karpos::test::all_readers();
  const char* name = std::getenv("KARPOS_READER");
  const auto reader = std::ranges::find(readers, name == nullptr ? "" : name, &karpos::test::Reader::name);
  if (reader == readers.end())
    throw karpos::input_error("KARPOS_READER must name a folder of tests/fuzz/seeds");
  return *reader;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  static const karpos::test::Reader& reader = start();
  reader.try_out({bytes, bytes + count});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* bytes, std::size_t count, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t count, std::size_t room,
                                               unsigned seed) {
  if (seed % 3 != 0) return LLVMFuzzerMutate(bytes, count, room);
  return karpos::test::with_extreme_number({bytes, count}, seed / 3).copy(bytes, room);
}

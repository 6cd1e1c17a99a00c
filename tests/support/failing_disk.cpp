// Preloaded into a rank, it fails each positioned write past the first 20 kB of a file, with the `errno` in
// KARPOS_FAULT. Unlike a limit on sizes, and like a full disk, it still lets the file be made longer.
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t pwrite(int descriptor, const void* bytes, size_t count, off_t place) {
  if (place + count <= 20'000) return syscall(SYS_pwrite64, descriptor, bytes, count, place);
  errno = std::atoi(std::getenv("KARPOS_FAULT"));
  return -1;
}

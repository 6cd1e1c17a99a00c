#pragma once

#include <cstdint>

// nvcc lets kernels call a constexpr function only if it is marked.
#if defined(__CUDACC__)
#define KARPOS_ON_ANY_DEVICE __host__ __device__
#else
#define KARPOS_ON_ANY_DEVICE
#endif

namespace karpos {

/// Scrambles a value together with its position (the SplitMix64 output function). For a fixed position
/// it is one to one, so a sum of these notices any single changed value, in whatever order it is added.
KARPOS_ON_ANY_DEVICE constexpr std::uint64_t hash_at(std::uint64_t position, std::uint64_t value) {
  std::uint64_t bits = value + (position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace karpos

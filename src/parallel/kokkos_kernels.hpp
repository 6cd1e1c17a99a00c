#pragma once

// Kokkos Kernels as Karpos uses it. Differences between its versions end here.
#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>

#include "parallel/kokkos.hpp"

#if KOKKOS_VERSION >= 30700
#include <KokkosSparse_SortCrs.hpp>
#else
#include <KokkosKernels_SparseUtils.hpp>
#endif

namespace karpos::kernels {

template <class Number>
using CrsMatrix = KokkosSparse::CrsMatrix<Number, int, Device::device_type, void, int>;

template <class Number>
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<int, int, Number, Device,
                                                                Device::memory_space, Device::memory_space>;

#if KOKKOS_VERSION >= 30700
using KokkosSparse::sort_and_merge_matrix;
#else
using KokkosKernels::Impl::sort_and_merge_matrix;
#endif

}  // namespace karpos::kernels

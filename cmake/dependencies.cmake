# Finds the libraries, for Karpos and for those who link it.

find_package(Kokkos REQUIRED)
if(KARPOS_BACKEND AND NOT KARPOS_BACKEND IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has no ${KARPOS_BACKEND} back end; set Kokkos_ROOT to one that has")
endif()

find_package(KokkosKernels REQUIRED HINTS ${Kokkos_DIR}/../KokkosKernels)

set(HDF5_PREFER_PARALLEL ${KARPOS_MPI})
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(KARPOS_MPI AND NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "A build with MPI needs parallel HDF5; set HDF5_ROOT to one, or KARPOS_MPI to OFF")
endif()
if(HDF5_IS_PARALLEL)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Karpos calls MPI through its C interface")
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

find_package(nlohmann_json 3.11 REQUIRED)
foreach(package CLI11 muparser PNG spdlog xsimd yaml-cpp ZLIB)
  find_package(${package} REQUIRED)
endforeach()
set(yaml_target $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

if(CUDA IN_LIST Kokkos_DEVICES)
  find_package(CUDAToolkit REQUIRED)
  set(fft_target CUDA::cufft)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET GLOBAL fftw3)
  set(fft_target PkgConfig::FFTW)
endif()

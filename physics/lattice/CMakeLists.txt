karpos_library(karpos_lattice_host check.cpp ensemble.cpp gauge/files.cpp gauge/header.cpp layout.cpp
  masses.cpp memory.cpp settings.cpp)
target_link_libraries(karpos_lattice_host PUBLIC karpos_run)
target_include_directories(karpos_lattice_host PUBLIC ..)

karpos_kernel_library(karpos_lattice_kernels
  bench.cpp gauge/field.cpp gauge/heat_bath.cpp quarks/coarse.cpp quarks/galerkin.cpp quarks/mesons.cpp
  quarks/multigrid.cpp quarks/propagator.cpp quarks/residual.cpp quarks/sites.cpp quarks/sources.cpp
  quarks/stencil.cpp quarks/transfer.cpp quarks/wilson.cpp simulation.cpp)
target_link_libraries(karpos_lattice_kernels PUBLIC karpos_lattice_host karpos_krylov)
# A pack of complex doubles may be wider than a register; such packs never cross a library's border.
target_compile_options(karpos_lattice_kernels PUBLIC -Wno-psabi)

karpos_library(karpos_lattice module.cpp)
target_link_libraries(karpos_lattice PUBLIC karpos_lattice_kernels)

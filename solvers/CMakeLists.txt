karpos_library(karpos_solvers_host choices.cpp preconditioners/fill.cpp preconditioners/matching.cpp
  sparse/ordering.cpp)
target_link_libraries(karpos_solvers_host PUBLIC karpos_parallel)
target_include_directories(karpos_solvers_host PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/..>)

karpos_kernel_library(karpos_krylov
  krylov/bicgstab.cpp krylov/cg.cpp krylov/gmres.cpp krylov/iteration.cpp krylov/space.cpp)
target_link_libraries(karpos_krylov PUBLIC karpos_solvers_host)

karpos_kernel_library(karpos_solvers
  amg/aggregation.cpp amg/coarsest.cpp amg/cycle.cpp amg/hierarchy.cpp amg/modes.cpp amg/prolongator.cpp
  amg/scaling.cpp amg/smoother.cpp
  preconditioners/diagonal.cpp preconditioners/ilu.cpp preconditioners/schedule.cpp
  sparse/ghosts.cpp sparse/inspect.cpp sparse/library.cpp sparse/matrix.cpp sparse/parallel_product.cpp
  sparse/product.cpp sparse/renumbering.cpp sparse/sliced_matrix.cpp sparse/slicing.cpp
  attempt.cpp engine.cpp problem.cpp sides.cpp solver.cpp)
target_link_libraries(karpos_solvers PUBLIC karpos_krylov PRIVATE Kokkos::kokkoskernels)
set_target_properties(karpos_solvers PROPERTIES EXPORT_NAME solvers)
add_library(Karpos::solvers ALIAS karpos_solvers)

karpos_library(karpos_linear_system
  market/header.cpp market/read.cpp market/write.cpp module/check.cpp module/input.cpp module/memory.cpp
  module/module.cpp module/poisson.cpp module/simulation.cpp)
target_link_libraries(karpos_linear_system PUBLIC karpos_solvers karpos_run)

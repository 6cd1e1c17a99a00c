find_package(GTest 1.12 REQUIRED CONFIG)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
include(GoogleTest)

add_library(karpos_test_options INTERFACE)
target_include_directories(karpos_test_options INTERFACE .)
target_link_libraries(karpos_test_options INTERFACE ${module_targets} GTest::gmock)

add_library(karpos_kernel_tests OBJECT grid/transfer_test.cpp parallel/blocks_test.cpp parallel/random_test.cpp)
karpos_use_kernels(karpos_kernel_tests)
target_include_directories(karpos_kernel_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_link_libraries(karpos_kernel_tests PRIVATE karpos_test_options karpos_run)

add_executable(karpos_tests
  base/text_test.cpp config/expression_test.cpp config/formula_parts_test.cpp config/resolve_test.cpp
  io/formats_test.cpp run/bench_test.cpp
  run/driver_test.cpp run/job_test.cpp run/resume_test.cpp run/time_average_test.cpp support/decay.cpp
  support/main.cpp support/program.cpp support/support.cpp)

# A module's tests; those after KERNELS see Kokkos.
function(karpos_module_tests module)
  if(module IN_LIST KARPOS_MODULES)
    cmake_parse_arguments(listed "" "" KERNELS ${ARGN})
    target_sources(karpos_tests PRIVATE ${listed_UNPARSED_ARGUMENTS})
    target_sources(karpos_kernel_tests PRIVATE ${listed_KERNELS})
  endif()
endfunction()

karpos_module_tests(hydro hydro/cloverleaf_test.cpp hydro/deck_test.cpp hydro/fixture.cpp hydro/godunov_test.cpp
  hydro/turned_test.cpp)

karpos_module_tests(lattice lattice/ensemble_test.cpp lattice/gauge_test.cpp lattice/mesons_test.cpp
  KERNELS lattice/coarse_test.cpp)

karpos_module_tests(linear_system solvers/interface_test.cpp solvers/krylov_test.cpp solvers/market_test.cpp
  solvers/module_test.cpp solvers/preconditioner_test.cpp solvers/reference_test.cpp solvers/systems.cpp
  KERNELS solvers/kernels_test.cpp)

karpos_module_tests(md md/dynamics_test.cpp md/files_test.cpp md/fixture.cpp md/forces_test.cpp md/outputs_test.cpp
  md/reference_test.cpp)

karpos_module_tests(micromagnetics micromagnetics/analysis_test.cpp micromagnetics/cells_fixture.cpp
  micromagnetics/dynamics_test.cpp micromagnetics/llg3d_test.cpp micromagnetics/ovf_test.cpp
  micromagnetics/terms_test.cpp micromagnetics/turned_test.cpp
  KERNELS micromagnetics/convolution_test.cpp micromagnetics/march_test.cpp micromagnetics/plain_llg3d.cpp)

if(KARPOS_MODULES STREQUAL all_modules)
  target_sources(karpos_tests PRIVATE app/program_test.cpp app/trust_test.cpp fuzz/readers_test.cpp)
  if(KARPOS_MPI)
    target_sources(karpos_tests PRIVATE app/ranks_test.cpp)
    add_library(karpos_failing_disk MODULE support/failing_disk.cpp)
    karpos_host_only(karpos_failing_disk)
    target_compile_options(karpos_failing_disk PRIVATE $<$<BOOL:${KARPOS_SANITIZE}>:-fno-sanitize=all>)
    set_target_properties(karpos_failing_disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    add_dependencies(karpos_tests karpos_failing_disk)
  endif()
  add_subdirectory(fuzz)
  target_link_libraries(karpos_tests PRIVATE karpos_readers)
endif()

# The tests' own code need not be fast, and compiles in half the time.
target_compile_options(karpos_tests PRIVATE -O0)
target_link_libraries(karpos_tests PRIVATE karpos_kernel_tests karpos_test_options PNG::PNG ${yaml_target} ZLIB::ZLIB)
karpos_host_only(karpos_tests)
add_dependencies(karpos_tests karpos)

# In a unity build, each folder of tests is a unit.
set_target_properties(karpos_tests PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources karpos_tests SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

# Open MPI must be told that more ranks than cores, and root in a container, are meant, and not to linger after a failure.
set(environment OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_odls_base_sigkill_timeout=0 OMP_WAIT_POLICY=passive)
if(KARPOS_MPI)
  list(JOIN environment " " assignments)
  set_property(SOURCE app/program_test.cpp app/ranks_test.cpp PROPERTY COMPILE_DEFINITIONS
    KARPOS_MPIEXEC="${assignments} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}")
endif()

gtest_discover_tests(karpos_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST
  TEST_FILTER "-TeamsOnCpu.*" PROPERTIES TIMEOUT 600 ENVIRONMENT OMP_NUM_THREADS=1)

# The label "parallel" selects these.
function(karpos_parallel_test name filter threads)
  add_test(NAME ${name} COMMAND ${ARGN} $<TARGET_FILE:karpos_tests> --gtest_brief=1 --gtest_filter=${filter}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS parallel RUN_SERIAL ON TIMEOUT 900
    ENVIRONMENT "${environment};OMP_NUM_THREADS=${threads}")
endfunction()

if(OPENMP IN_LIST Kokkos_DEVICES AND NOT CUDA IN_LIST Kokkos_DEVICES AND NOT HIP IN_LIST Kokkos_DEVICES)
  karpos_parallel_test(threads.2 *Parallel.* 2)
  karpos_parallel_test(threads.12 TeamsOnCpu.*:MarchParallel.*:*DecksParallel.*-*96_3d:*tp2 12)
endif()
if(KARPOS_MPI)
  karpos_parallel_test(ranks.any Program.ResumesOnAnother*:*TrustOnRanks* 1)
  foreach(ranks 2 3)
    karpos_parallel_test(ranks.${ranks} *Parallel.* 1 ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
  endforeach()
  # Eight ranks cut all three axes at once.
  karpos_parallel_test(ranks.8 HaloParallel.*:MarchParallel.*:TransferParallel.*:*AnyCut*:*Violent*:*CopiesHave*:CoarseParallel.*:Turned* 1
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 8)
endif()

if(KARPOS_MPI AND linear_system IN_LIST KARPOS_MODULES)
  add_executable(karpos_caller solvers/caller.cpp)
  target_link_libraries(karpos_caller PRIVATE karpos_options Karpos::solvers Kokkos::kokkos MPI::MPI_CXX)
  add_dependencies(karpos_tests karpos_caller)
  add_test(NAME ranks.caller COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:karpos_caller>)
  set_tests_properties(ranks.caller PROPERTIES LABELS parallel ENVIRONMENT "${environment};OMP_NUM_THREADS=1")
endif()

add_library(karpos_leaks OBJECT support/leaks.cpp)
karpos_host_only(karpos_leaks)
foreach(program karpos karpos_tests karpos_caller)
  if(KARPOS_SANITIZE AND TARGET ${program})
    target_link_libraries(${program} PRIVATE karpos_leaks)
  endif()
endforeach()

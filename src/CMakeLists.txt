# Linking Kokkos sends a target through the device compiler, so whatever holds no kernel stays apart from it.

karpos_library(karpos_host
  base/text.cpp
  config/explain.cpp config/expression.cpp config/formula_parts.cpp config/key.cpp config/node.cpp config/resolve.cpp
  config/source.cpp config/yaml.cpp
  grid/cell_box.cpp io/array.cpp io/csv.cpp io/files.cpp io/hdf5.cpp io/html.cpp io/html_picture.cpp io/html_plot.cpp
  io/joint_file.cpp io/lines.cpp io/log.cpp io/vtkhdf.cpp
  parallel/communicator.cpp parallel/memory_limit.cpp
  parallel/$<IF:$<BOOL:${KARPOS_MPI}>,with_mpi,without_mpi>.cpp)
target_include_directories(karpos_host PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/.>)
target_compile_features(karpos_host PUBLIC cxx_std_20)
target_compile_definitions(karpos_host PRIVATE KARPOS_MPI=$<BOOL:${KARPOS_MPI}>)
target_link_libraries(karpos_host PRIVATE
  HDF5::HDF5 muparser::muparser PNG::PNG spdlog::spdlog ${yaml_target} ZLIB::ZLIB $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)

karpos_kernel_library(karpos_parallel
  grid/moving_pattern.cpp grid/transfer.cpp
  parallel/backend.cpp parallel/block.cpp parallel/device_exchange.cpp parallel/halo.cpp
  parallel/indexed.cpp parallel/limits.cpp parallel/profile.cpp
  parallel/shipment.cpp parallel/sum.cpp parallel/tally.cpp parallel/tiling.cpp parallel/totals.cpp)
target_link_libraries(karpos_parallel PUBLIC karpos_host)

karpos_kernel_library(karpos_fft parallel/fft.cpp)
target_link_libraries(karpos_fft PUBLIC karpos_parallel PRIVATE ${fft_target})

karpos_kernel_library(karpos_convolution
  convolution/convolution.cpp convolution/plan.cpp convolution/tensor.cpp convolution/transposition.cpp)
target_link_libraries(karpos_convolution PUBLIC karpos_parallel)

karpos_library(karpos_run
  run/bench.cpp run/bench_report.cpp run/checkpoint.cpp run/clock.cpp run/compare.cpp
  run/driver.cpp run/fingerprint.cpp run/folder.cpp run/job.cpp
  run/launch.cpp run/module.cpp run/outputs.cpp run/progress.cpp run/report.cpp run/resume.cpp run/stop.cpp
  run/summary.cpp run/sweep.cpp run/time_average.cpp run/trajectories.cpp)
target_compile_definitions(karpos_run PRIVATE KARPOS_VERSION="${PROJECT_VERSION}")
target_link_options(karpos_run INTERFACE LINKER:--build-id)  # by which a checkpoint knows its program
target_link_libraries(karpos_run PUBLIC karpos_host karpos_parallel PRIVATE nlohmann_json::nlohmann_json)

karpos_library(karpos_app app/commands.cpp app/program.cpp)
set(libraries "xsimd ${xsimd_VERSION}, yaml-cpp ${yaml-cpp_VERSION}, muparser ${muparser_VERSION}")
string(APPEND libraries ", spdlog ${spdlog_VERSION}, CLI11 ${CLI11_VERSION}, nlohmann-json ${nlohmann_json_VERSION}")
target_compile_definitions(karpos_app PRIVATE KARPOS_VERSION="${PROJECT_VERSION}" KARPOS_LIBRARIES="${libraries}")
target_link_libraries(karpos_app PUBLIC karpos_run PRIVATE CLI11::CLI11)
set_target_properties(karpos_app PROPERTIES EXPORT_NAME framework)
add_library(Karpos::framework ALIAS karpos_app)

karpos_library(karpos_md_host
  check.cpp files/data_reader.cpp files/data_writer.cpp files/frames.cpp files/parameters.cpp files/record.cpp
  files/styles.cpp memory.cpp model/builder.cpp model/ewald.cpp model/force_field.cpp model/interactions.cpp
  model/model.cpp model/special_pairs.cpp model/system.cpp motion/baths.cpp thermodynamics.cpp)
target_link_libraries(karpos_md_host PUBLIC karpos_run)
target_include_directories(karpos_md_host PUBLIC ..)

karpos_kernel_library(karpos_md_kernels
  forces/bonded.cpp forces/chains.cpp forces/mesh.cpp forces/neighbours.cpp forces/pairs.cpp motion/dynamics.cpp
  motion/matter.cpp motion/minimiser.cpp recorder.cpp simulation.cpp space/blocks.cpp space/cells.cpp space/domain.cpp
  structure.cpp)
target_link_libraries(karpos_md_kernels PUBLIC karpos_md_host PRIVATE karpos_fft)

# The benchmarks are the examples at other sizes.
karpos_embed_examples(md)
karpos_library(karpos_md benchmarks.cpp module.cpp)
target_include_directories(karpos_md PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(karpos_md PUBLIC karpos_md_kernels)

karpos_library(karpos_readers readers.cpp)
target_compile_options(karpos_readers PRIVATE -O0)
target_include_directories(karpos_readers PUBLIC ..)
target_link_libraries(karpos_readers PUBLIC ${module_targets} PRIVATE ZLIB::ZLIB)

# Every build compiles the fuzzer's code, but only a sanitized one links it.
karpos_library(karpos_fuzz_main main.cpp)
target_link_libraries(karpos_fuzz_main PUBLIC karpos_readers)

if(KARPOS_SANITIZE)
  add_executable(karpos_fuzz $<TARGET_OBJECTS:karpos_fuzz_main>)
  target_link_libraries(karpos_fuzz PRIVATE karpos_readers -fsanitize=fuzzer)
  # These hold the readers and the checks of their input. The kernels would only slow the fuzzer down.
  foreach(library host run hydro_host lattice_host linear_system md_host micromagnetics_host)
    target_compile_options(karpos_${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()

# Compiler options, and the two kinds of library that Karpos is made of.

add_library(karpos_options INTERFACE)
target_compile_options(karpos_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${KARPOS_WARNINGS_AS_ERRORS}>:-Werror>)

if(KARPOS_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# For a target with no kernels. hipcc would otherwise compile it for the GPU too.
function(karpos_host_only name)
  target_link_libraries(${name} PRIVATE $<BUILD_INTERFACE:karpos_options>)
  if(HIP IN_LIST Kokkos_DEVICES)
    set_target_properties(${name} PROPERTIES CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND};-E;env;HIP_COMPILE_CXX_AS_HIP=0")
  endif()
endfunction()

function(karpos_library name)
  add_library(${name} STATIC ${ARGN})
  karpos_host_only(${name})
endfunction()

function(karpos_kernel_library name)
  add_library(${name} STATIC ${ARGN})
  karpos_use_kernels(${name})
endfunction()

# Compiles the named files of kernels without fused multiply-add.
function(karpos_round_every_operation)
  set(options -ffp-contract=off)
  if(CUDA IN_LIST Kokkos_DEVICES)
    list(APPEND options --fmad=false)
  endif()
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

# Writes examples.inc, which lists the name and the bytes of each file in the named folders of config.
function(karpos_embed_examples)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/config/\\0/*" OUTPUT_VARIABLE patterns)
  file(GLOB example_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/config ${patterns})
  set(examples "")
  foreach(example IN LISTS example_files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/config/${example})
    file(SIZE ${PROJECT_SOURCE_DIR}/config/${example} size)
    file(READ ${PROJECT_SOURCE_DIR}/config/${example} bytes HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
    string(REGEX REPLACE "\\.yaml$" "" name ${example})
    string(APPEND examples "{\"${name}\", {\"${bytes}\", ${size}}},\n")
  endforeach()
  file(CONFIGURE OUTPUT examples.inc CONTENT "@examples@" @ONLY)
endfunction()

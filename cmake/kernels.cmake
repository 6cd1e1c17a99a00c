# Lets a target hold kernels. Kokkos stays private, so that those who link the target keep the host compiler.
function(karpos_use_kernels name)
  target_link_libraries(${name} PRIVATE $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:karpos_options>> Kokkos::kokkos)
  # Debian's xsimd target also links xtl, which it neither needs nor installs.
  target_include_directories(${name} SYSTEM PRIVATE ${xsimd_INCLUDE_DIRS})
  target_compile_options(${name} PRIVATE -fno-math-errno -ffp-contract=fast)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
    # GCC 12 warns about its own AVX-512 headers.
    target_compile_options(${name} PRIVATE -Wno-maybe-uninitialized -Wno-uninitialized)
  endif()
  if(KARPOS_SANITIZE)
    # These checks of pointers keep packs out of registers, and take many minutes to compile. Addresses are still checked.
    target_compile_options(${name} PRIVATE -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr)
  endif()
  if(KARPOS_CPU)
    target_compile_options(${name} PRIVATE $<IF:$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>,-march,-mcpu>=${KARPOS_CPU})
  endif()
endfunction()

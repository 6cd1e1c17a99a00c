cmake_minimum_required(VERSION 3.21)
project(Heat LANGUAGES CXX)

if(NOT TARGET Karpos::framework)
  find_package(Karpos 0.1 REQUIRED)
endif()

add_executable(heat heat.cpp)
karpos_use_kernels(heat)
target_link_libraries(heat PRIVATE Karpos::framework Karpos::solvers)

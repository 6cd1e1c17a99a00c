add_subdirectory(hydro)
add_subdirectory(micromagnetics)

# The examples are compiled in, so that `karpos init` works wherever the program is copied.
file(GLOB example_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/config ${PROJECT_SOURCE_DIR}/config/*/*.yaml)
set(examples "")
foreach(example IN LISTS example_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/config/${example})
  file(READ ${PROJECT_SOURCE_DIR}/config/${example} yaml)
  string(REGEX REPLACE "\\.yaml$" "" name ${example})
  string(APPEND examples "{\"${name}\", R\"yaml(${yaml})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT examples.inc CONTENT "@examples@" @ONLY)

add_executable(karpos main.cpp)
target_include_directories(karpos PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
karpos_host_only(karpos)
target_link_libraries(karpos PRIVATE karpos_app karpos_hydro karpos_linear_system karpos_micromagnetics)

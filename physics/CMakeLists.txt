add_subdirectory(hydro)
add_subdirectory(lattice)
add_subdirectory(md)
add_subdirectory(micromagnetics)

# The examples are compiled in, so that `karpos init` works wherever the program is copied.
karpos_embed_examples(*)

add_executable(karpos main.cpp)
target_include_directories(karpos PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
karpos_host_only(karpos)
target_link_libraries(karpos PRIVATE karpos_app karpos_hydro karpos_lattice karpos_linear_system karpos_md karpos_micromagnetics)

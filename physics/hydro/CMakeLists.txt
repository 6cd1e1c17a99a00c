karpos_library(karpos_hydro_host check.cpp cloverleaf/deck.cpp cloverleaf/deck_words.cpp cloverleaf/states.cpp problem.cpp)
target_link_libraries(karpos_hydro_host PUBLIC karpos_host)
target_include_directories(karpos_hydro_host PUBLIC ..)

karpos_kernel_library(karpos_hydro
  cloverleaf/plan.cpp cloverleaf/scheme.cpp ghosts.cpp godunov/plan.cpp godunov/scheme.cpp limit.cpp module.cpp
  observer.cpp pacing.cpp pipeline.cpp simulation.cpp)
target_link_libraries(karpos_hydro PUBLIC karpos_hydro_host karpos_run)

# Mirror images round alike only if a*b + c*d rounds both products.
karpos_round_every_operation(godunov/plan.cpp godunov/scheme.cpp)
# Which cells a state paints hangs on the last bit of a node's position, found as the reference finds it.
set_source_files_properties(cloverleaf/states.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

karpos_library(karpos_micromagnetics_host curie.cpp llg3d/model.cpp spline.cpp walls.cpp)
target_link_libraries(karpos_micromagnetics_host PUBLIC karpos_host)
target_include_directories(karpos_micromagnetics_host PUBLIC ..)

karpos_kernel_library(karpos_micromagnetics llg3d/magnet.cpp llg3d/simulation.cpp module.cpp)
target_link_libraries(karpos_micromagnetics PUBLIC karpos_micromagnetics_host karpos_run)

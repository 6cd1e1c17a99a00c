karpos_library(karpos_micromagnetics_host
  cells/body.cpp cells/check.cpp cells/hysteresis.cpp cells/initial.cpp cells/keys.cpp cells/shape.cpp
  curie.cpp llg3d/check.cpp llg3d/model.cpp ovf/reader.cpp ovf/writer.cpp settings.cpp spline.cpp walls.cpp)
target_link_libraries(karpos_micromagnetics_host PUBLIC karpos_run PRIVATE ZLIB::ZLIB)
target_include_directories(karpos_micromagnetics_host PUBLIC ..)

karpos_kernel_library(karpos_micromagnetics
  cells/demag.cpp cells/magnet.cpp cells/simulation.cpp llg3d/magnet.cpp llg3d/module.cpp llg3d/simulation.cpp
  module.cpp)
target_link_libraries(karpos_micromagnetics PUBLIC karpos_micromagnetics_host karpos_convolution)

#pragma once

#include "micromagnetics/llg3d/row_march.hpp"
#include "micromagnetics/llg3d/tile_march.hpp"

namespace karpos::micromagnetics::llg3d {

template <class Real>
using DefaultMarch = std::conditional_t<on_gpu, TileMarch<Real>, RowMarch<Real>>;

}  // namespace karpos::micromagnetics::llg3d

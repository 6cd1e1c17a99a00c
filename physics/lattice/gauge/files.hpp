#pragma once

#include "lattice/gauge/header.hpp"

namespace karpos::lattice {

/// A rank's links, as 72 reals a site; a row that the file lacks is zero. Each rank reads its own, and all
/// throw if a checksum fails.
std::vector<double> read_links(const Path& file, const GaugeHeader& header, const Layout& layout);

/// `header` gives the format and the traces; the checksums are worked out here.
void write_links(const Path& file, GaugeHeader header, const std::vector<double>& reals,
                 const Layout& layout);

}  // namespace karpos::lattice

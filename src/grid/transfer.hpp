#pragma once

// Fields on their way to and from the host: files, expressions and pictures.
#include <string>

#include "config/node.hpp"
#include "grid/mesh.hpp"
#include "io/array.hpp"
#include "io/figures.hpp"
#include "parallel/field.hpp"

namespace karpos {

/// Some of a field's components, with the shape [z, y, x, components], or [z, y, x] for just one.
/// The array shares the values that the field has now.
template <class Real>
Array as_array(const std::string& name, const Field<Real>& field, const Block& block,
               const Interval& components);

template <class Real>
Array as_array(const std::string& name, const Field<Real>& field, const Block& block) {
  return as_array(name, field, block, {0, field.components});
}

/// The block with one point along each axis that the expression does not name.
Block distinct_points(Block block, const Expression& expression);

/// Sets one component to `scale` times an expression of the input. A value that is not finite is
/// refused on the rank that meets it, so call this inside `Communicator::together`.
template <class Real>
void sample(const Node& expression, double time, double scale, const Mesh& mesh, const Field<Real>& field,
            int component);

/// One component on the middle plane across the thinnest axis, thinned to a size that suits a page.
/// The colour scale spans the values.
template <class Real>
Picture middle_plane(const std::string& name, const Field<Real>& field, int component, const Mesh& mesh,
                     const Communicator& ranks);

/// One component along x through the middle of the mesh, thinned likewise.
template <class Real>
Curve middle_line(const std::string& name, const Field<Real>& field, int component, const Mesh& mesh,
                  const Communicator& ranks);

}  // namespace karpos

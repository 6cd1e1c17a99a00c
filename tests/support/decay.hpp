#pragma once

#include "run/module.hpp"

namespace karpos::test {

/// A module that uses the parts of the driver which have no physics in them: values that decay by steps
/// of varying length, and a `settle` stage that ends itself. It can raise a signal or fail on cue.
Module decay_module();

}  // namespace karpos::test

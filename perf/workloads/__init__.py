"""One module for each peer that `perf/peers` knows."""

#pragma once

#include <memory>

#include "parallel/block.hpp"
#include "parallel/number.hpp"
#include "parallel/shipment.hpp"

namespace karpos {

/// Complex Fourier transforms of a mesh that is spread over ranks, in place and not normalised. Values lie in
/// the order [x][y][z], z fastest. A rank holds some planes of constant x, and of the spectrum some of
/// constant y. It is the library's transform, for any length; `Convolution` fuses its own with the product.
class Fft {
 public:
  Fft(const Communicator& ranks, const Extent& points);
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;
  ~Fft();

  Interval planes(int rank) const { return Interval::share(points_[0], ranks_.size(), rank); }
  Interval spectrum_planes(int rank) const { return Interval::share(points_[1], ranks_.size(), rank); }

  /// Room for this rank's share of either.
  Buffer<Complex<double>> allocate_mesh(const std::string& label) const;

  /// Sums with exp(-i k x), and with exp(i k x).
  void forward(const Buffer<Complex<double>>& values);
  void backward(const Buffer<Complex<double>>& values);

 private:
  class Batch;

  Communicator ranks_;
  Extent points_;
  std::unique_ptr<Batch> across_, along_x_;
  Shipment transposition_;
};

}  // namespace karpos

#include "parallel/fft.hpp"

#include "base/text.hpp"
#include "parallel/profile.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#include <cufft.h>
#else
#include <fftw3.h>
#endif

namespace karpos {
namespace {

using Value = Complex<double>;

/// Transforms of one shape, whose points lie `stride` values apart and whose starts `distance` apart.
struct BatchLayout {
  std::vector<int> shape;
  int count, stride, distance;
};

}  // namespace

#if defined(KOKKOS_ENABLE_CUDA)

class Fft::Batch {
 public:
  Batch(BatchLayout layout, const Buffer<Value>& /*example*/) {
    auto& [shape, count, stride, distance] = layout;
    check(cufftPlanMany(&plan_, static_cast<int>(shape.size()), shape.data(), shape.data(), stride, distance,
                        shape.data(), stride, distance, CUFFT_Z2Z, count));
    check(cufftSetStream(plan_, Device().cuda_stream()));
  }
  ~Batch() { cufftDestroy(plan_); }

  void run(const Buffer<Value>& values, bool is_forward) {
    auto* const data = reinterpret_cast<cufftDoubleComplex*>(values.data());
    check(cufftExecZ2Z(plan_, data, data, is_forward ? CUFFT_FORWARD : CUFFT_INVERSE));
  }

 private:
  static void check(cufftResult status) {
    if (status != CUFFT_SUCCESS) throw resource_error(text("cuFFT failed with status ", status));
  }

  cufftHandle plan_ = 0;
};

#else

/// FFTW's plans are estimated, never timed, so that runs repeat. With HIP the values pass through the host.
class Fft::Batch {
 public:
  Batch(const BatchLayout& layout, const Buffer<Value>& example)
      : host_(Kokkos::create_mirror_view(example)) {
    const auto& [shape, count, stride, distance] = layout;
    const int tasks = std::min(count, Backend::threads());
    for (int task = 0; task < tasks; ++task) {
      const Interval share = Interval::share(count, tasks, task);
      Part& part = parts_.emplace_back(Part{share.begin * distance});
      auto* const data = reinterpret_cast<fftw_complex*>(host_.data() + part.start);
      for (const int sign : {FFTW_FORWARD, FFTW_BACKWARD}) {
        (sign == FFTW_FORWARD ? part.forward : part.backward)
            .reset(fftw_plan_many_dft(static_cast<int>(shape.size()), shape.data(), share.size(), data,
                                      nullptr, stride, distance, data, nullptr, stride, distance, sign,
                                      FFTW_ESTIMATE));
      }
    }
    if (!on_gpu) host_ = {};
  }

  void run(const Buffer<Value>& values, bool is_forward) {
    if (on_gpu) Kokkos::deep_copy(host_, values);
    for_each_task(static_cast<int>(parts_.size()), [&](int task) {
      const Part& part = parts_[task];
      auto* const data =
          reinterpret_cast<fftw_complex*>((on_gpu ? host_.data() : values.data()) + part.start);
      fftw_execute_dft((is_forward ? part.forward : part.backward).get(), data, data);
    });
    if (on_gpu) Kokkos::deep_copy(values, host_);
  }

 private:
  struct Part {
    int start;
    std::unique_ptr<fftw_plan_s, void (*)(fftw_plan)> forward{nullptr, fftw_destroy_plan},
        backward{nullptr, fftw_destroy_plan};
  };

  Buffer<Value>::HostMirror host_;
  std::vector<Part> parts_;
};

#endif

Fft::Fft(const Communicator& ranks, const Extent& points) : ranks_(ranks), points_(points) {
  const Buffer<Value> example = allocate_mesh("fft::example");
  const int own_planes = planes(ranks.rank()).size(),
            lines = spectrum_planes(ranks.rank()).size() * points[2];
  if (own_planes > 0)
    across_ = std::make_unique<Batch>(
        BatchLayout{{points[1], points[2]}, own_planes, 1, points[1] * points[2]}, example);
  if (lines > 0) along_x_ = std::make_unique<Batch>(BatchLayout{{points[0]}, lines, lines, 1}, example);
  if (ranks.size() == 1) return;
  std::vector<std::vector<int>> rows(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (int x = 0; x < own_planes; ++x) {
      for (int y = spectrum_planes(rank).begin; y < spectrum_planes(rank).end; ++y)
        rows[rank].push_back(x * points[1] + y);
    }
  }
  transposition_ = Shipment(ranks, rows);
}

Fft::~Fft() = default;

Buffer<Value> Fft::allocate_mesh(const std::string& label) const {
  const int rank = ranks_.rank();
  const std::size_t rows =
      std::max(planes(rank).size() * points_[1], points_[0] * spectrum_planes(rank).size());
  return allocate<Value>(label, rows * points_[2]);
}

void Fft::forward(const Buffer<Value>& values) {
  const ProfiledRegion region("fft::forward");
  if (across_) across_->run(values, true);
  transposition_.send(values.data(), values.data(), points_[2]);
  if (along_x_) along_x_->run(values, true);
}

void Fft::backward(const Buffer<Value>& values) {
  const ProfiledRegion region("fft::backward");
  if (along_x_) along_x_->run(values, false);
  if (ranks_.size() > 1) {
    const int length = points_[2];
    const int* const rows = transposition_.taken().data();
    const Value* const returned = transposition_.send_back(values.data(), length);
    for_each_index(
        "fft::place", transposition_.taken().extent_int(0) * length,
        KOKKOS_LAMBDA(int at) { values(rows[at / length] * length + at % length) = returned[at]; });
  }
  if (across_) across_->run(values, false);
}

}  // namespace karpos

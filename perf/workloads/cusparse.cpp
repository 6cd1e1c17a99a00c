// Usage: cusparse MATRIX.csr TOLERANCE cg|bicgstab|product
// Solves A x = ones with Jacobi's preconditioner, by cuSPARSE and cuBLAS calls, and prints seconds,
// iterations, true relative residual and the norm of x. `product` prints the seconds of one product.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusparse.h>

#include <chrono>
#include <cmath>
#include <cstdio>

#include "csr_file.hpp"

namespace {

void check(int status) {
  if (status != 0) throw std::runtime_error("a CUDA library returned status " + std::to_string(status));
}

double now() {
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The memory lasts until the program ends.
template <class Value>
Value* on_device(const std::vector<Value>& values) {
  Value* copy = nullptr;
  check(cudaMalloc(&copy, values.size() * sizeof(Value)));
  check(cudaMemcpy(copy, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
  return copy;
}

class Library {
 public:
  explicit Library(const Arrays& arrays) : size_(static_cast<int>(arrays.size())) {
    check(cublasCreate(&blas_));
    check(cusparseCreate(&sparse_));
    check(cusparseCreateCsr(&matrix_, size_, size_, arrays.starts.back(), on_device(arrays.starts),
                            on_device(arrays.columns), on_device(arrays.values), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    std::vector<double> inverses(size_);
    for (unsigned row = 0; row < arrays.size(); ++row) {
      for (unsigned entry = arrays.starts[row]; entry < arrays.starts[row + 1]; ++entry) {
        if (arrays.columns[entry] == row) inverses[row] = 1 / arrays.values[entry];
      }
    }
    inverses_ = on_device(inverses);
    check(cusparseCreateDnVec(&from_, size_, inverses_, CUDA_R_64F));
    check(cusparseCreateDnVec(&to_, size_, vector(0), CUDA_R_64F));
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    check(cudaMalloc(&buffer_, bytes));
    call(cusparseSpMV_preprocess, buffer_);
  }

  double* vector(double value) const { return on_device(std::vector(size_, value)); }

  void multiply(double* x, double* y) {
    check(cusparseDnVecSetValues(from_, x));
    check(cusparseDnVecSetValues(to_, y));
    call(cusparseSpMV, buffer_);
  }

  void precondition(const double* x, double* y) const {
    check(cublasDdgmm(blas_, CUBLAS_SIDE_LEFT, size_, 1, x, size_, inverses_, 1, y, size_));
  }

  /// y = a x + b y
  void add(double a, const double* x, double b, double* y) const {
    check(b == 1
              ? cublasDaxpy(blas_, size_, &a, x, 1, y, 1)
              : cublasDgeam(blas_, CUBLAS_OP_N, CUBLAS_OP_N, size_, 1, &a, x, size_, &b, y, size_, y, size_));
  }

  double dot(const double* x, const double* y) const {
    double sum = 0;
    check(cublasDdot(blas_, size_, x, 1, y, 1, &sum));
    return sum;
  }

 private:
  template <class Function, class Last>
  void call(Function function, Last last) {
    const double one = 1, zero = 0;
    check(function(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, from_, &zero, to_, CUDA_R_64F,
                   CUSPARSE_SPMV_ALG_DEFAULT, last));
  }

  int size_;
  cublasHandle_t blas_{};
  cusparseHandle_t sparse_{};
  cusparseSpMatDescr_t matrix_{};
  cusparseDnVecDescr_t from_{}, to_{};
  double* inverses_ = nullptr;
  void* buffer_ = nullptr;
};

void time_solve(Library& on, double tolerance, bool is_cg) {
  double *b = on.vector(1), *r = on.vector(1), *x = on.vector(0), *p = on.vector(0), *q = on.vector(0),
         *z = on.vector(0), *t = on.vector(0);
  on.precondition(p, z);  // loads the library's kernels
  on.add(0, z, 0, p);
  const double b_norm = std::sqrt(on.dot(b, b)), start = now();
  double rho = 1, alpha = 1, omega = 1;
  int iterations = 0;
  // It aims a little low, since the true residual drifts from this one.
  for (; iterations < 5000 && std::sqrt(on.dot(r, r)) > 0.9 * tolerance * b_norm; ++iterations) {
    const double rho_before = rho;
    if (is_cg) {
      on.precondition(r, z);
      rho = on.dot(r, z);
      on.add(1, z, rho / rho_before, p);
      on.multiply(p, q);
      alpha = rho / on.dot(p, q);
      on.add(alpha, p, 1, x);
      on.add(-alpha, q, 1, r);
      continue;
    }
    rho = on.dot(b, r);
    on.add(-omega, q, 1, p);
    on.add(1, r, rho / rho_before * alpha / omega, p);
    on.precondition(p, z);
    on.multiply(z, q);
    alpha = rho / on.dot(b, q);
    on.add(alpha, z, 1, x);
    on.add(-alpha, q, 1, r);
    on.precondition(r, z);
    on.multiply(z, t);
    omega = on.dot(t, r) / on.dot(t, t);
    on.add(omega, z, 1, x);
    on.add(-omega, t, 1, r);
  }
  const double seconds = now() - start;
  on.multiply(x, r);
  on.add(-1, b, 1, r);
  std::printf("%.17g %d %.17g %.17g\n", seconds, iterations, std::sqrt(on.dot(r, r)) / b_norm,
              std::sqrt(on.dot(x, x)));
}

}  // namespace

int main(int count, char** words) {
  try {
    if (count != 4) throw std::runtime_error("usage: cusparse MATRIX.csr TOLERANCE cg|bicgstab|product");
    Library library(read_matrix(words[1]));
    double *x = library.vector(0.3), *y = library.vector(0);
    library.multiply(x, y);
    if (const std::string job = words[3]; job != "product") {
      time_solve(library, std::stod(words[2]), job == "cg");
      return 0;
    }
    constexpr int repeats = 200;
    const double start = now();
    for (int repeat = 0; repeat < repeats; ++repeat) library.multiply(x, y);
    std::printf("%.17g\n", (now() - start) / repeats);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

// The communicator of a build with MPI.
#include <hdf5.h>
#include <mpi.h>
#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <climits>
#include <thread>
#include <vector>

#include "base/stopwatch.hpp"
#include "parallel/communicator.hpp"
#include "parallel/launcher.hpp"

namespace karpos {
namespace {

template <class Value>
void reduce(const Communicator& ranks, std::span<Value> values, MPI_Datatype type, MPI_Op operation) {
  if (ranks.size() == 1) return;
  const Stopwatch watch;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, operation,
                MPI_Comm_f2c(ranks.mpi_handle()));
  Traffic::so_far().add({.reductions = 1, .seconds = watch.seconds()});
}

/// MPI counts in `int`, so a long message goes in pieces, which arrive in order.
template <class Post>
void post(std::span<const Communicator::Message> messages, Post start, MPI_Comm ranks,
          std::vector<MPI_Request>& requests) {
  for (const auto& [rank, data, bytes] : messages) {
    for (std::size_t done = 0; done < bytes; done += INT_MAX) {
      const auto count = static_cast<int>(std::min<std::size_t>(bytes - done, INT_MAX));
      start(static_cast<char*>(data) + done, count, MPI_BYTE, rank, 0, ranks, &requests.emplace_back());
    }
  }
}

}  // namespace

Communicator Communicator::from_mpi(int handle) {
  Communicator ranks;
  MPI_Comm work = MPI_COMM_NULL, failures = MPI_COMM_NULL, machine = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_Comm_f2c(handle), &work);
  MPI_Comm_dup(work, &failures);
  MPI_Comm_rank(work, &ranks.rank_);
  MPI_Comm_size(work, &ranks.size_);
  MPI_Comm_split_type(work, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &ranks.local_rank_);
  MPI_Comm_size(machine, &ranks.local_size_);
  MPI_Comm_free(&machine);
  ranks.handle_ = MPI_Comm_c2f(work);
  ranks.failure_handle_ = MPI_Comm_c2f(failures);
  ranks.release_ = std::shared_ptr<void>(nullptr, [work, failures](void* /*nothing*/) mutable {
    int is_over = 0;
    MPI_Finalized(&is_over);
    if (is_over != 0) return;
    MPI_Comm_free(&work);
    MPI_Comm_free(&failures);
  });
  return ranks;
}

void Communicator::sum(std::span<double> values) const { reduce(*this, values, MPI_DOUBLE, MPI_SUM); }
void Communicator::sum(std::span<std::int64_t> values) const { reduce(*this, values, MPI_INT64_T, MPI_SUM); }
void Communicator::sum(std::span<std::uint64_t> values) const {
  reduce(*this, values, MPI_UINT64_T, MPI_SUM);
}
void Communicator::minimum(std::span<std::int64_t> values) const {
  reduce(*this, values, MPI_INT64_T, MPI_MIN);
}
void Communicator::minimum(std::span<double> values) const { reduce(*this, values, MPI_DOUBLE, MPI_MIN); }
void Communicator::maximum(std::span<double> values) const { reduce(*this, values, MPI_DOUBLE, MPI_MAX); }

void Communicator::broadcast(std::string& content, int from) const {
  if (size_ == 1) return;
  auto length = static_cast<int>(content.size());
  MPI_Bcast(&length, 1, MPI_INT, from, MPI_Comm_f2c(handle_));
  content.resize(length);
  MPI_Bcast(content.data(), length, MPI_CHAR, from, MPI_Comm_f2c(handle_));
}

void Communicator::exchange(std::span<const Message> sends, std::span<const Message> receives,
                            const std::function<void()>& meanwhile) const {
  Stopwatch watch;
  std::vector<MPI_Request> requests;
  if (size_ > 1) {
    post(receives, MPI_Irecv, MPI_Comm_f2c(handle_), requests);
    post(sends, MPI_Isend, MPI_Comm_f2c(handle_), requests);
  }
  const double posting = watch.seconds();
  if (meanwhile) meanwhile();
  if (requests.empty()) return;
  watch.lap();
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  Traffic::so_far().seconds += posting + watch.seconds();
  for (const Message& sent : sends)
    Traffic::so_far().add({.messages = 1, .bytes = static_cast<double>(sent.bytes)});
}

void Communicator::trade(std::span<std::int64_t> values) const {
  if (size_ == 1) return;
  const Stopwatch watch;
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, MPI_Comm_f2c(handle_));
  Traffic::so_far().add({.reductions = 1, .seconds = watch.seconds()});
}

bool Communicator::all_have_failed() const {
  if (size_ == 1) return true;
  constexpr double patience_seconds = 10;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_Comm_f2c(failure_handle_), &request);
  int arrived = 0;
  for (const Stopwatch waited; arrived == 0 && waited.seconds() < patience_seconds;
       std::this_thread::yield()) {
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
  }
  return arrived != 0;
}

void Communicator::end_all_ranks(int status) const {
  if (size_ > 1) MPI_Abort(MPI_Comm_f2c(handle_), status);
}

MpiSession::MpiSession() {
  if (!started_by_launcher()) return;
  // Started after MPI, HDF5 would tidy up in MPI_Finalize, and crash on a file whose closing has failed.
  H5dont_atexit();
  H5open();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  world_ = Communicator::from_mpi(MPI_Comm_c2f(MPI_COMM_WORLD));
}

MpiSession::~MpiSession() {
  if (started_by_launcher()) MPI_Finalize();
}

std::string MpiSession::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  const std::string whole = version.data();
  return whole.substr(0, whole.find_first_of(",\n"));
}

bool MpiSession::takes_device_memory([[maybe_unused]] bool is_nvidia) {
  int is_running = 0;
  MPI_Initialized(&is_running);
  int answer = 0;
  if (is_running == 0) return false;
#if defined(CRAY_MPICH_VERSION)
  const char* asked = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  answer = asked != nullptr ? std::atoi(asked) : 0;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  MPIX_GPU_query_support(is_nvidia ? MPIX_GPU_SUPPORT_CUDA : MPIX_GPU_SUPPORT_HIP, &answer);
#endif
#if defined(OMPI_HAVE_MPI_EXT_CUDA)
  if (is_nvidia) answer = MPIX_Query_cuda_support();
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM)
  if (!is_nvidia) answer = MPIX_Query_rocm_support();
#endif
  return answer != 0;
}

}  // namespace karpos

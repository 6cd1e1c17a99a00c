#include "io/hdf5.hpp"

#include <fcntl.h>
#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "base/text.hpp"

namespace karpos {
namespace {

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

std::vector<hsize_t> sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

hid_t new_space(const Shape& shape) {
  return H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr);
}

/// The innermost message on the library's error stack; of a failed system call, just the system's words.
std::string last_error() {
  std::string reason = "unknown HDF5 error";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* kept) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(kept) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  const std::string marker = "error message = '";
  const auto start = reason.find(marker);
  return start == std::string::npos ? reason : split(reason.substr(start + marker.size()), '\'').front();
}

/// MPI may leave the others waiting if one rank cannot open a file.
void require_access(const Path& path, bool writing, const Communicator& ranks) {
  ranks.together([&] {
    const int descriptor = open(path.c_str(), (writing ? O_WRONLY | O_CREAT : O_RDONLY) | O_CLOEXEC, 0666);
    if (descriptor < 0) {
      throw resource_error(text(file_error(writing ? "write" : "read", path).cause(), " on rank ",
                                ranks.rank(), "; every rank must see the run's folder"));
    }
    close(descriptor);
  });
}

}  // namespace

void Hdf5File::create(const Path& path, const Communicator& ranks, bool durable,
                      const std::function<void(Hdf5File&)>& fill) {
  const Path unfinished = unfinished_name(path);
  ranks.on_root([&] {
    std::filesystem::create_directories(path.parent_path());
    std::filesystem::remove(unfinished);
  });
  try {
    Hdf5File file(unfinished, ranks, true);
    fill(file);
    // A full disk may show only here.
    ranks.together([&] { file.checked(H5Fclose(std::exchange(file.file_, -1))); });
    if (durable) ranks.together([&] { sync_to_disk(unfinished); });
  } catch (const std::exception&) {
    std::error_code already_gone;
    std::filesystem::remove(unfinished, already_gone);
    throw;
  }
  ranks.on_root([&] {
    std::filesystem::rename(unfinished, path);
    if (durable) sync_to_disk(path.parent_path());
  });
}

Hdf5File::Hdf5File(const Path& path, const Communicator& ranks, bool writing)
    : path_(path), ranks_(ranks), writing_(writing) {
  if (ranks.size() > 1) require_access(path, writing, ranks);
  // The library's exit handler crashes on a file whose closing failed.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The 1.8 format checksums its own structures and takes attributes of any size.
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
  H5Pset_file_locking(access, false, true);
#if KARPOS_MPI
  if (ranks.size() > 1) H5Pset_fapl_mpio(access, MPI_Comm_f2c(ranks.mpi_handle()), MPI_INFO_NULL);
#endif
  // With no time stamps inside, equal states give equal bytes.
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  H5Pset_obj_track_times(creation, false);
  file_ = checked(writing ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access)
                          : H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

Hdf5File::~Hdf5File() {
  if (file_ >= 0) H5Fclose(file_);
}

std::int64_t Hdf5File::checked(std::int64_t result) const {
  if (result >= 0) return result;
  const std::string message =
      text(writing_ ? "cannot write '" : "cannot read '", path_.string(), "': ", last_error());
  throw writing_ ? resource_error(message) : input_error(message);
}

bool Hdf5File::has_object(const std::string& name) const {
  return H5Lexists(file_, name.c_str(), H5P_DEFAULT) > 0;
}

void Hdf5File::add_group(const std::string& group) {
  const Handle creation(H5Pcreate(H5P_GROUP_CREATE));
  H5Pset_obj_track_times(creation, false);
  const Handle made(checked(H5Gcreate2(file_, group.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT)));
}

void Hdf5File::set_attribute(const std::string& group, const std::string& name, hid_t type, hid_t space,
                             const void* data) {
  const Handle attribute(checked(H5Acreate_by_name(file_, group.c_str(), name.c_str(), type, space,
                                                   H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Awrite(attribute, type, data));
}

void Hdf5File::set_attribute(const std::string& group, const std::string& name, const std::string& value) {
  // VTK takes only a fixed-length string of exactly the text's length.
  const Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, value.size()));
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  set_attribute(group, name, type, Handle(H5Screate(H5S_SCALAR)), value.data());
}

void Hdf5File::set_attribute(const std::string& group, const std::string& name,
                             std::span<const std::int64_t> values) {
  set_attribute(group, name, H5T_NATIVE_INT64, Handle(new_space({std::ssize(values)})), values.data());
}

void Hdf5File::set_attribute(const std::string& group, const std::string& name,
                             std::span<const double> values) {
  set_attribute(group, name, H5T_NATIVE_DOUBLE, Handle(new_space({std::ssize(values)})), values.data());
}

std::string Hdf5File::text_attribute(const std::string& group, const std::string& name) const {
  const Handle attribute(
      checked(H5Aopen_by_name(file_, group.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT)));
  std::string value(H5Aget_storage_size(attribute), '\0');
  checked(H5Aread(attribute, Handle(H5Aget_type(attribute)), value.data()));
  return value;
}

void Hdf5File::write(const std::string& group, const Array& array, const Observer& observe) {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(creation, false);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  const hid_t real = array.is_single_precision ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  const Handle dataset(checked(
      H5Dcreate2(file_, text(group, '/', array.name).c_str(), array.is_whole ? H5T_NATIVE_INT64 : real,
                 Handle(new_space(array.shape)), H5P_DEFAULT, creation, H5P_DEFAULT)));
  transfer(dataset, array, observe);
}

Shape Hdf5File::shape(const std::string& group, const std::string& name) const {
  const Handle dataset(checked(H5Dopen2(file_, text(group, '/', name).c_str(), H5P_DEFAULT)));
  const Handle space(checked(H5Dget_space(dataset)));
  std::vector<hsize_t> lengths(checked(H5Sget_simple_extent_ndims(space)));
  H5Sget_simple_extent_dims(space, lengths.data(), nullptr);
  return {lengths.begin(), lengths.end()};
}

void Hdf5File::read(const std::string& group, const Array& array, const Observer& observe) const {
  transfer(Handle(checked(H5Dopen2(file_, text(group, '/', array.name).c_str(), H5P_DEFAULT))), array,
           observe);
}

void Hdf5File::transfer(hid_t dataset, const Array& array, const Observer& observe) const {
  const Handle options(H5Pcreate(H5P_DATASET_XFER));
#if KARPOS_MPI
  if (ranks_.size() > 1) H5Pset_dxpl_mpio(options, H5FD_MPIO_COLLECTIVE);
#endif
  // Converting here keeps the transfer collective; the library's own conversion would not.
  const bool is_single = H5Tget_size(Handle(H5Dget_type(dataset))) == sizeof(float);
  const hid_t type = is_single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  const Handle in_file(H5Dget_space(dataset));

  // Every rank makes as many calls as the one with the most pieces.
  auto pieces = array.owned.pieces();
  std::array rounds{static_cast<double>(pieces.size())};
  ranks_.maximum(rounds);
  const Shape zeros(array.shape.size());
  pieces.resize(static_cast<std::size_t>(rounds[0]), {zeros, zeros});

  std::vector<double> values;
  std::vector<float> singles;
  for (const Box& piece : pieces) {
    ranks_.together([&] {
      const bool is_empty = piece.size() == 0;
      values.resize(piece.size());
      singles.resize(is_single ? piece.size() : 0);
      void* buffer = is_single ? static_cast<void*>(singles.data()) : values.data();
      const Handle in_memory(new_space(piece.count));
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, sizes(piece.first).data(), nullptr,
                          sizes(piece.count).data(), nullptr);
      if (writing_) {
        if (!is_empty) array.get(piece, values);
        std::copy_n(values.begin(), singles.size(), singles.begin());
        errno = 0;
        const herr_t status = H5Dwrite(dataset, type, in_memory, in_file, options, buffer);
        // Open MPI reports no failure of a collective write.
        if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) throw file_error("write", path_);
        checked(status);
      } else {
        checked(H5Dread(dataset, type, in_memory, in_file, options, buffer));
        std::copy(singles.begin(), singles.end(), values.begin());
        if (!is_empty) array.set(piece, values);
      }
      if (observe && !is_empty) observe(piece, values);
    });
    constexpr int pieces_in_a_batch = 8;
    if (writing_ && ranks_.is_root() && (&piece - pieces.data() + 1) % pieces_in_a_batch == 0)
      start_writing_back(path_);
  }
}

std::string Hdf5File::library_version() {
  return text(H5_VERS_MAJOR, '.', H5_VERS_MINOR, '.', H5_VERS_RELEASE);
}

}  // namespace karpos

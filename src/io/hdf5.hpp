#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "io/array.hpp"
#include "io/files.hpp"
#include "parallel/communicator.hpp"

namespace karpos {

/// An HDF5 file that all ranks share; each makes every call, and moves its own slabs.
class Hdf5File {
 public:
  /// Sees each piece of an array on its way, in the precision of the file.
  using Observer = std::function<void(const Box& piece, std::span<const double> values)>;

  /// Writes a file under a temporary name, and gives it its own once `fill` has returned and all is written.
  /// With `durable` the file is then on the disk too.
  static void create(const Path& path, const Communicator& ranks, bool durable,
                     const std::function<void(Hdf5File&)>& fill);

  /// Opens a file for reading.
  Hdf5File(const Path& path, const Communicator& ranks) : Hdf5File(path, ranks, false) {}
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  bool has_object(const std::string& name) const;
  void add_group(const std::string& group);
  void set_attribute(const std::string& group, const std::string& name, const std::string& value);
  void set_attribute(const std::string& group, const std::string& name, std::span<const std::int64_t> values);
  void set_attribute(const std::string& group, const std::string& name, std::span<const double> values);
  std::string text_attribute(const std::string& group, const std::string& name) const;

  void write(const std::string& group, const Array& array, const Observer& observe = {});
  Shape shape(const std::string& group, const std::string& name) const;
  void read(const std::string& group, const Array& array, const Observer& observe = {}) const;

  static std::string library_version();

 private:
  Hdf5File(const Path& path, const Communicator& ranks, bool writing);

  /// Returns the result of an HDF5 call, or throws with the library's reason if it is negative.
  std::int64_t checked(std::int64_t result) const;
  void set_attribute(const std::string& group, const std::string& name, std::int64_t type, std::int64_t space,
                     const void* data);
  void transfer(std::int64_t dataset, const Array& array, const Observer& observe) const;

  Path path_;
  Communicator ranks_;
  bool writing_;
  std::int64_t file_ = -1;
};

}  // namespace karpos

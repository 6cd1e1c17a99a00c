#pragma once

#include "io/files.hpp"
#include "parallel/communicator.hpp"

namespace karpos {

/// A new folder in TMPDIR that all ranks share. It goes with this object.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Communicator& ranks)
      : path_(ranks.from_root([] {
          std::string name = std::filesystem::temp_directory_path() / "karpos-XXXXXX";
          if (mkdtemp(name.data()) == nullptr) throw file_error("make", name);
          return std::filesystem::canonical(name).string();
        })),
        is_owner_(ranks.is_root()) {}
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    if (std::error_code ignored; is_owner_) std::filesystem::remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }

 private:
  Path path_;
  bool is_owner_;
};

}  // namespace karpos

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"

namespace karpos {

using Path = std::filesystem::path;

/// The error for a failed system call, with the cause that `errno` gives.
Error file_error(const std::string& action, const Path& path);

void append_to_file(const Path& path, std::string_view content);

/// Writes over the first bytes of a file, and keeps the rest.
void overwrite_start(const Path& path, std::string_view content);

/// Waits until a file or folder is on the disk.
void sync_to_disk(const Path& path);

/// Starts what a file holds so far on its way to the disk, and frees the pages of what has arrived.
void start_writing_back(const Path& path);

/// The name under which a file is written until it is whole.
Path unfinished_name(const Path& path);

/// A file that is removed at the end, if it is still there, by the rank that owns it.
class TemporaryFile {
 public:
  explicit TemporaryFile(Path path, bool is_owner = true) : path_(std::move(path)), is_owner_(is_owner) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const Path& path() const { return path_; }

 private:
  Path path_;
  bool is_owner_;
};

/// Replaces a file so that a reader, or a crash, finds either the old content or the new.
void write_atomically(const Path& path, std::string_view content);

/// The CRC-32 of some text, after other text whose CRC is `so_far`; and of a stretch of a file.
std::uint32_t text_checksum(std::string_view content, std::uint32_t so_far = 0);
std::uint32_t file_checksum(const Path& path, std::uintmax_t most_bytes = UINTMAX_MAX,
                            std::uintmax_t first_byte = 0);

/// The files that match a pattern with `*` and `?` in its last part, with runs of digits in numerical order.
std::vector<Path> matching_files(const Path& pattern);

std::string hexadecimal(std::uint64_t number);

/// A number for a file name, padded so that names sort in order.
std::string zero_padded(std::int64_t number, int digits);

}  // namespace karpos

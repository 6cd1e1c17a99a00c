#include "io/files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iomanip>

#include "base/text.hpp"

namespace karpos {
namespace {

void write_file(const Path& path, std::string_view content, std::ios::openmode mode) {
  std::ofstream file(path, mode | std::ios::binary);
  file << content;
  file.close();
  if (!file) throw file_error("write", path);
}

}  // namespace

Error file_error(const std::string& action, const Path& path) {
  const std::string cause = std::strerror(errno);
  return resource_error(text("cannot ", action, " '", path.string(), "': ", cause));
}

void append_to_file(const Path& path, std::string_view content) { write_file(path, content, std::ios::app); }

void overwrite_start(const Path& path, std::string_view content) { write_file(path, content, std::ios::in); }

void sync_to_disk(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some network file systems cannot sync a folder, and say so with EINVAL.
  const bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  if (descriptor >= 0) close(descriptor);
  if (!synced) throw file_error("write", path);
}

void start_writing_back(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  close(descriptor);
}

Path unfinished_name(const Path& path) { return path.string() + ".partial"; }

void write_atomically(const Path& path, std::string_view content) {
  const TemporaryFile unfinished(unfinished_name(path));
  write_file(unfinished.path(), content, std::ios::trunc);
  sync_to_disk(unfinished.path());
  std::filesystem::rename(unfinished.path(), path);
}

TemporaryFile::~TemporaryFile() {
  if (std::error_code ignored; is_owner_) std::filesystem::remove(path_, ignored);
}

std::uint32_t text_checksum(std::string_view content, std::uint32_t so_far) {
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(content.data()), content.size());
}

std::uint32_t file_checksum(const Path& path, std::uintmax_t most_bytes, std::uintmax_t first_byte) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(first_byte));
  std::string buffer(std::min<std::uintmax_t>(most_bytes, 1 << 20), '\0');
  std::uint32_t checksum = 0;
  while (file && most_bytes > 0) {
    file.read(buffer.data(),
              static_cast<std::streamsize>(std::min<std::uintmax_t>(buffer.size(), most_bytes)));
    checksum = text_checksum(std::string_view(buffer).substr(0, file.gcount()), checksum);
    most_bytes -= file.gcount();
  }
  if (!file && !file.eof()) throw file_error("read", path);
  return checksum;
}

std::vector<Path> matching_files(const Path& pattern) {
  std::vector<Path> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(pattern.parent_path(), missing)) {
    if (fnmatch(pattern.filename().c_str(), entry.path().filename().c_str(), FNM_PERIOD) == 0)
      files.push_back(entry.path());
  }
  std::ranges::sort(files, [](const Path& a, const Path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

std::string hexadecimal(std::uint64_t number) { return text(std::hex, number); }

std::string zero_padded(std::int64_t number, int digits) {
  return text(std::setfill('0'), std::setw(digits), number);
}

}  // namespace karpos

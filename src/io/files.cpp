#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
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

uLong extend_checksum(uLong checksum, std::string_view content) {
  return crc32_z(checksum, reinterpret_cast<const Bytef*>(content.data()), content.size());
}

std::string hexadecimal(uLong checksum) { return text(std::hex, std::setfill('0'), std::setw(8), checksum); }

}  // namespace

Error file_error(const std::string& action, const Path& path) {
  const std::string cause = std::strerror(errno);
  return resource_error(text("cannot ", action, " '", path.string(), "': ", cause));
}

void append_to_file(const Path& path, std::string_view content) { write_file(path, content, std::ios::app); }

void sync_to_disk(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some network file systems cannot sync a folder, and say so with EINVAL.
  const bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  if (descriptor >= 0) close(descriptor);
  if (!synced) throw file_error("write", path);
}

Path unfinished_name(const Path& path) { return path.string() + ".partial"; }

void write_atomically(const Path& path, std::string_view content) {
  write_file(unfinished_name(path), content, std::ios::trunc);
  sync_to_disk(unfinished_name(path));
  std::filesystem::rename(unfinished_name(path), path);
}

std::string text_checksum(std::string_view content) { return hexadecimal(extend_checksum(0, content)); }

std::string file_checksum(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string buffer(1 << 20, '\0');
  uLong checksum = 0;
  while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    checksum = extend_checksum(checksum, std::string_view(buffer).substr(0, file.gcount()));
  }
  if (!file.eof()) throw file_error("read", path);
  return hexadecimal(checksum);
}

std::string zero_padded(std::int64_t number, int digits) {
  return text(std::setfill('0'), std::setw(digits), number);
}

}  // namespace karpos

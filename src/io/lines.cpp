#include "io/lines.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/text.hpp"

namespace karpos {
namespace {

std::int64_t count_lines(std::string_view text) {
  // Stretches of a fixed length, counted in a byte, let the compiler use vector instructions.
  constexpr std::size_t stretch = 240;
  std::int64_t count = 0;
  for (; text.size() >= stretch; text.remove_prefix(stretch)) {
    unsigned char some = 0;
    for (std::size_t index = 0; index < stretch; ++index) some += text[index] == '\n' ? 1 : 0;
    count += some;
  }
  return count + std::ranges::count(text, '\n');
}

}  // namespace

LineReader::LineReader(const Path& file) : name_(file), file_(gzopen(file.c_str(), "rbe"), gzclose) {
  if (!file_) throw input_error(file_error("read", file).cause());
  constexpr double best_compression = 1032;
  gzbuffer(file_.get(), 1 << 17);
  most_bytes_ = static_cast<double>(std::filesystem::file_size(file)) *
                (gzdirect(file_.get()) != 0 ? 1 : best_compression);
  read_more(3);
  if (buffer_.starts_with("\xEF\xBB\xBF")) handed_out_ = 3;
}

bool LineReader::read_more(std::size_t bytes) {
  buffer_.resize(std::max(buffer_.size(), filled_ + bytes + 1));
  const int count = gzread(file_.get(), buffer_.data() + filled_, bytes);
  filled_ += std::max(count, 0);
  int status = Z_OK;
  const std::string_view cause = gzerror(file_.get(), &status);
  if (status != Z_OK && count <= 0) {
    throw error_at(
        lines_read_ + count_lines({buffer_.data(), filled_}) + 1,
        text(status == Z_ERRNO ? "cannot read the file" : "the gzip stream is cut short or damaged",
             cause.substr(cause.rfind(':'))));
  }
  return count > 0;
}

LineReader::Block LineReader::next(std::size_t bytes) {
  filled_ -= handed_out_;
  std::memmove(buffer_.data(), buffer_.data() + handed_out_, filled_);
  for (handed_out_ = 0; handed_out_ == 0; bytes *= 2) {
    if (filled_ > longest_line)
      throw error_at(lines_read_ + 1, text("the line is longer than the limit of ", longest_line, " bytes"));
    const bool is_at_end = !read_more(bytes);
    if (is_at_end && filled_ == 0) break;
    if (is_at_end && buffer_[filled_ - 1] != '\n') buffer_[filled_++] = '\n';
    handed_out_ = std::string_view(buffer_.data(), filled_).rfind('\n') + 1;
  }
  const Block block{{buffer_.data(), handed_out_}, lines_read_ + 1};
  lines_read_ += count_lines(block.text);
  return block;
}

void LineReader::put_back(std::size_t bytes) {
  handed_out_ -= bytes;
  lines_read_ -= count_lines({buffer_.data() + handed_out_, bytes});
}

Error error_at(std::string_view file, std::int64_t line, const std::string& cause) {
  std::string printable = cause;
  std::ranges::replace_if(
      printable, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return {Exit::bad_input, text(file, ':', line, ": error: ", printable)};
}

}  // namespace karpos

#include "lattice/gauge/header.hpp"

#include <charconv>
#include <fstream>
#include <map>

#include "base/text.hpp"
#include "config/source.hpp"

namespace karpos::lattice {
namespace {

constexpr std::uint64_t lime_magic = 0x456789ab, milc_magic = 20103, lime_header_bytes = 144,
                        longest_text = 1 << 20;

class HeaderReader {
 public:
  explicit HeaderReader(const Path& file) : file_(file), stream_(file, std::ios::binary) {
    if (!stream_ || !is_regular_file(file)) throw input_error(text("cannot read '", file.string(), "'"));
    length_ = file_size(file);
  }

  GaugeHeader read(const std::optional<Coordinates>& extents) {
    std::string start = bytes_at(0, 96);
    const bool is_nersc = trim(start).starts_with("BEGIN_HEADER");
    start.resize(96);
    if (is_nersc) {
      read_nersc();
    } else if (word_at(start.data(), 4, true) == lime_magic) {
      read_lime(extents);
    } else if (word_at(start.data(), 4, true) == milc_magic ||
               word_at(start.data(), 4, false) == milc_magic) {
      read_milc(start);
    } else {
      fail("it is not a NERSC, ILDG or MILC gauge file");
    }
    if (extents && *extents != header_.extents)
      fail(text("its lattice is ", join(header_.extents, " x "), ", but the run's is ",
                join(*extents, " x ")));
    double sites = 1;
    for (const int extent : header_.extents) sites *= extent;
    if (sites > most_sites) fail(text("its lattice has more than the limit of ", most_sites, " sites"));
    if (data_bytes_ != header_.data_bytes())
      fail(text("it has ", data_bytes_, " bytes of links, but a lattice of ", join(header_.extents, " x "),
                " needs ", header_.data_bytes()));
    return header_;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw bad_gauge_file(file_, cause); }

  std::string bytes_at(std::uintmax_t place, std::uintmax_t count) {
    std::string bytes(std::min(count, length_ - place), '\0');
    stream_.seekg(static_cast<std::streamoff>(place)).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }

  int extent_of(const std::string& word) const {
    const auto extent = parse_integer(trim(word));
    if (!extent || *extent < 1 || *extent > most_sites) fail("it gives an extent of " + quote(word));
    return static_cast<int>(*extent);
  }

  std::uint32_t checksum_of(const std::string& word) const {
    const std::string digits = lower_case(trim(word));
    std::uint32_t value = 0;
    const char* const end = digits.data() + digits.size();
    const auto [stop, error] =
        std::from_chars(digits.data() + (digits.starts_with("0x") ? 2 : 0), end, value, 16);
    if (stop != end || error != std::errc{}) fail("it gives a checksum of " + quote(word));
    return value;
  }

  void read_nersc() {
    const std::string start = bytes_at(0, longest_text);
    const auto end = start.find('\n', start.find("END_HEADER"));
    if (end == std::string::npos) fail("its header has no line END_HEADER");
    std::map<std::string, std::string> values;
    for (const std::string& line : split(start.substr(0, end), '\n')) {
      if (const auto equals = line.find('='); equals != std::string::npos)
        values[lower_case(trim(line.substr(0, equals)))] = lower_case(trim(line.substr(equals + 1)));
    }
    for (int axis = 0; axis < 4; ++axis)
      header_.extents[axis] = extent_of(values[text("dimension_", axis + 1)]);
    const std::string kind = values["datatype"],
                      numbers = values.contains("floating_point") ? values["floating_point"] : "ieee32";
    if (kind != "4d_su3_gauge" && kind != "4d_su3_gauge_3x3")
      fail("its DATATYPE " + quote(kind) + " is not supported");
    const std::string order = numbers.size() > 6 ? numbers.substr(6) : "big";
    if (!(numbers.starts_with("ieee32") || numbers.starts_with("ieee64")) ||
        (order != "big" && order != "little"))
      fail("its FLOATING_POINT " + quote(numbers) + " is not supported");
    header_ = {GaugeHeader::nersc,
               header_.extents,
               numbers.starts_with("ieee64") ? 8 : 4,
               kind.ends_with("3x3") ? 3 : 2,
               order == "big",
               end + 1};
    data_bytes_ = length_ - header_.data_start;
    if (values.contains("checksum")) header_.checksums = {checksum_of(values["checksum"]), 0};
    for (const auto& [key, trace] :
         {std::pair{"plaquette", &header_.plaquette}, {"link_trace", &header_.link_trace}}) {
      if (values.contains(key) && !(*trace = parse_printed_real(values[key])))
        fail(text("it gives a ", key, " of ", quote(values[key])));
    }
  }

  static std::string element(const std::string& xml, const std::string& name) {
    const auto start = xml.find('<' + name + '>');
    if (start == std::string::npos) return {};
    const std::string rest = xml.substr(start + name.size() + 2);
    return std::string(trim(rest.substr(0, rest.find('<'))));
  }

  void read_lime(const std::optional<Coordinates>& extents) {
    std::map<std::string, std::string> texts;
    for (std::uintmax_t place = 0; place < length_;) {
      const std::string head = bytes_at(place, lime_header_bytes);
      if (head.size() < lime_header_bytes || word_at(head.data(), 4, true) != lime_magic)
        fail(text("the record at byte ", place, " is cut short or damaged"));
      const std::uint64_t bytes = word_at(head.data() + 8, 8, true);
      const std::string type = split(head.substr(16), '\0').front();
      place += lime_header_bytes;
      if (bytes > length_ - place) fail(text("its record ", quote(type), " is cut short"));
      if (type == "ildg-binary-data" || type == "scidac-binary-data") {
        if (header_.data_start > 0) fail("it holds more than one field");
        header_.data_start = place;
        data_bytes_ = bytes;
      } else if (type == "ildg-format" || type == "scidac-checksum" || type == "scidac-private-file-xml") {
        texts[type] = bytes_at(place, std::min(bytes, longest_text));
      }
      place += (bytes + 7) / 8 * 8;
    }
    if (header_.data_start == 0) fail("it has no record of links");
    header_.format = GaugeHeader::ildg;
    const std::string format = texts["ildg-format"];
    std::istringstream dimensions(element(texts["scidac-private-file-xml"], "dims"));
    if (!format.empty() && element(format, "field") != "su3gauge")
      fail("its field is " + quote(element(format, "field")) + ", not su3gauge");
    if (format.empty() && dimensions.str().empty() && !extents)
      fail("it does not give its extents; set 'gauge.extents'");
    double sites = 1;
    for (int axis = 0; axis < 4; ++axis) {
      std::string word = element(format, text('l', "xyzt"[axis]));
      if (format.empty() && !(dimensions >> word) && extents) word = text((*extents)[axis]);
      sites *= header_.extents[axis] = extent_of(word);
    }
    const std::string bits = element(format, "precision");
    header_.real_bytes =
        (bits.empty() ? static_cast<double>(data_bytes_) == 72 * 8 * sites : bits == "64") ? 8 : 4;
    if (const auto sums = texts.find("scidac-checksum"); sums != texts.end())
      header_.checksums = {checksum_of(element(sums->second, "suma")),
                           checksum_of(element(sums->second, "sumb"))};
  }

  void read_milc(const std::string& start) {
    header_ = {.format = GaugeHeader::milc,
               .is_big_endian = word_at(start.data(), 4, true) == milc_magic,
               .data_start = start.size()};
    const auto word = [&](int place) {
      return static_cast<std::uint32_t>(word_at(start.data() + place, 4, header_.is_big_endian));
    };
    if (length_ < start.size()) fail("its header is cut short");
    for (int axis = 0; axis < 4; ++axis) header_.extents[axis] = extent_of(text(word(4 + 4 * axis)));
    if (word(84) != 0) fail("its sites are not in their natural order");
    header_.checksums = {word(88), word(92)};
    data_bytes_ = length_ - start.size();
  }

  Path file_;
  std::ifstream stream_;
  std::uintmax_t length_ = 0, data_bytes_ = 0;
  GaugeHeader header_;
};

std::string lime_head(const std::string& type, std::uint64_t bytes, int flags) {
  std::string head(lime_header_bytes, '\0');
  put_big_endian(head.data(), 8, lime_magic << 32 | 1 << 16 | flags);
  put_big_endian(head.data() + 8, 8, bytes);
  return head.replace(16, type.size(), type);
}

std::string lime_record(const std::string& type, const std::string& content, int flags) {
  return lime_head(type, content.size(), flags) + content + std::string(-content.size() % 8, '\0');
}

}  // namespace

Error bad_gauge_file(const Path& file, const std::string& cause) {
  return input_error(text("cannot use '", file.string(), "': ", cause));
}

GaugeHeader read_gauge_header(const Path& file, const std::optional<Coordinates>& extents) {
  return HeaderReader(file).read(extents);
}

std::pair<std::string, std::string> gauge_envelope(const GaugeHeader& header) {
  const auto [first, second] = *header.checksums;
  if (header.format == GaugeHeader::nersc) {
    std::string lines = text("BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU3_GAUGE",
                             header.rows == 3 ? "_3x3" : "", "\nSTORAGE_FORMAT = 1.0\n");
    for (int axis = 0; axis < 4; ++axis)
      lines +=
          text("DIMENSION_", axis + 1, " = ", header.extents[axis], "\nBOUNDARY_", axis + 1, " = PERIODIC\n");
    return {text(lines, "LINK_TRACE = ", exact_digits(*header.link_trace),
                 "\nPLAQUETTE = ", exact_digits(*header.plaquette), "\nCHECKSUM = ", hexadecimal(first),
                 "\nCREATOR = Karpos\nFLOATING_POINT = IEEE", 8 * header.real_bytes, "BIG\nEND_HEADER\n"),
            ""};
  }
  constexpr int begins = 0x8000, ends = 0x4000;
  const std::string xml = R"(<?xml version="1.0" encoding="UTF-8"?>)";
  std::string format = text(
      xml,
      R"(<ildgFormat xmlns="http://www.lqcd.org/ildg"><version>1.0</version><field>su3gauge</field><precision>)",
      8 * header.real_bytes, "</precision>");
  for (int axis = 0; axis < 4; ++axis)
    format += text("<l", "xyzt"[axis], '>', header.extents[axis], "</l", "xyzt"[axis], '>');
  return {lime_record("ildg-format", format + "</ildgFormat>", begins) +
              lime_head("ildg-binary-data", header.data_bytes(), 0),
          lime_record("scidac-checksum",
                      text(xml, "<scidacChecksum><version>1.0</version><suma>", hexadecimal(first),
                           "</suma><sumb>", hexadecimal(second), "</sumb></scidacChecksum>"),
                      ends)};
}

}  // namespace karpos::lattice

// Pictures of fields as inline PNG.
#include <png.h>
#include <yaml-cpp/binary.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/html.hpp"

namespace karpos::html {
namespace {

using Colour = std::array<int, 3>;
using ColourScale = std::array<Colour, 5>;

constexpr ColourScale blue_to_red{
    {{33, 76, 150}, {125, 170, 215}, {246, 246, 246}, {236, 145, 115}, {165, 22, 40}}};
constexpr ColourScale dark_to_light{
    {{25, 15, 70}, {55, 85, 145}, {35, 145, 140}, {105, 200, 95}, {250, 235, 70}}};

void add_pixel(const ColourScale& scale, double fraction, std::vector<unsigned char>& pixels) {
  const double place = (fraction > 0 ? std::min(fraction, 1.0) : 0) * (scale.size() - 1);
  const auto below = std::min(static_cast<std::size_t>(place), scale.size() - 2);
  for (int channel = 0; channel < 3; ++channel) {
    const double level =
        std::lerp(scale[below][channel], scale[below + 1][channel], place - static_cast<double>(below));
    pixels.push_back(static_cast<unsigned char>(std::lround(level)));
  }
}

std::string png_in_base64(const std::vector<unsigned char>& pixels, int width, int height) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGB,
                  .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<unsigned char> bytes(size);
  // A negative stride puts the first row at the bottom.
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), -3 * width, nullptr) == 0) {
    throw resource_error(text("cannot draw a picture: ", image.message));
  }
  return YAML::EncodeBase64(bytes.data(), size);
}

}  // namespace

std::string picture(const Picture& picture) {
  const ColourScale& scale = picture.lowest == -picture.highest ? blue_to_red : dark_to_light;
  std::vector<unsigned char> pixels;
  for (const double value : picture.values) {
    add_pixel(scale, (value - picture.lowest) / (picture.highest - picture.lowest), pixels);
  }
  std::vector<std::string> stops;
  for (const Colour& colour : scale) stops.push_back(text("rgb(", join(colour, ","), ')'));

  // A thread of a picture shows nothing, so very long ones are stretched across.
  constexpr double most_aspect = 25, most_height = 420;
  const double aspect = std::clamp(picture.aspect, 1 / most_aspect, most_aspect);
  return text("<figure><img alt=\"", escape(picture.title), "\" style=\"width:min(100%,",
              most_height * aspect, "px);aspect-ratio:", aspect, "\" src=\"data:image/png;base64,",
              png_in_base64(pixels, picture.width, picture.height), "\"><figcaption>", escape(picture.title),
              aspect == picture.aspect ? "" : " (not to scale)", " &emsp;", rounded_digits(picture.lowest),
              "<span class=\"scale\" style=\"background:linear-gradient(to right,", join(stops, ","),
              ")\"></span>", rounded_digits(picture.highest), "</figcaption></figure>\n");
}

}  // namespace karpos::html

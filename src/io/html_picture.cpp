// Pictures of fields as inline PNG.
#include <png.h>
#include <yaml-cpp/binary.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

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

using Bytes = std::vector<unsigned char>;

/// An odd number puts the middle of a scale on a level of its own.
constexpr int levels = 255;

Bytes palette_of(const ColourScale& scale) {
  Bytes palette;
  for (int level = 0; level < levels; ++level) {
    const double place = level * (scale.size() - 1.0) / (levels - 1);
    const auto below = std::min(static_cast<std::size_t>(place), scale.size() - 2);
    for (int channel = 0; channel < 3; ++channel) {
      palette.push_back(static_cast<unsigned char>(std::lround(
          std::lerp(scale[below][channel], scale[below + 1][channel], place - static_cast<double>(below)))));
    }
  }
  return palette;
}

/// To the nearest of the levels from 0 to `top`. What is not a number gives 0.
unsigned char level_of(double fraction, int top) {
  return static_cast<unsigned char>(
      (1 + static_cast<int>(2 * top * (fraction > 0 ? std::min(fraction, 1.0) : 0))) / 2);
}

/// The hue follows the angle from x to y, starting at red. +z is white, -z is black, and zero is grey.
void add_direction(double x, double y, double z, Bytes& pixels) {
  const double sixths = 3 * std::atan2(y, x) / std::numbers::pi, lightness = (1 + z) / 2;
  const double chroma = std::sqrt(x * x + y * y + z * z) * (1 - std::abs(z));
  for (const double primary : {0, 2, -2}) {
    const double apart = std::abs(sixths - primary),
                 share = std::clamp(2 - std::min(apart, 6 - apart), 0.0, 1.0);
    pixels.push_back(level_of(lightness + chroma * (share - 0.5), 255));
  }
}

std::string scale_legend(const ColourScale& scale, const Picture& picture) {
  std::vector<std::string> stops;
  for (const Colour& colour : scale) stops.push_back(text("rgb(", join(colour, ","), ')'));
  return text(rounded_digits(picture.lowest),
              "<span class=\"scale\" style=\"background:linear-gradient(to right,", join(stops, ","),
              ")\"></span>", rounded_digits(picture.highest));
}

constexpr const char* wheel_legend =
    "<span class=\"scale\" "
    "style=\"width:2.2em;height:2.2em;border-radius:50%;vertical-align:middle;background:"
    "conic-gradient(from 90deg,#f00,#f0f,#00f,#0ff,#0f0,#ff0,#f00)\"></span>"
    "direction in x and y; +z white, -z black, empty grey";

/// A pixel is a place in the palette or, if that is empty, three channels.
std::string png_in_base64(const Bytes& pixels, const Bytes& palette, int width, int height) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = palette.empty() ? PNG_FORMAT_RGB : PNG_FORMAT_RGB_COLORMAP,
                  .flags = PNG_IMAGE_FLAG_FAST,
                  .colormap_entries = static_cast<png_uint_32>(palette.size() / 3)};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  Bytes bytes(size);
  // A negative stride puts the first row at the bottom.
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(),
                                palette.empty() ? -3 * width : -width, palette.data()) == 0) {
    throw resource_error(text("cannot draw a picture: ", image.message));
  }
  return YAML::EncodeBase64(bytes.data(), size);
}

}  // namespace

std::string picture(const Picture& picture) {
  const ColourScale& scale = picture.lowest == -picture.highest ? blue_to_red : dark_to_light;
  const Bytes palette = picture.shows_directions ? Bytes() : palette_of(scale);
  Bytes pixels;
  const auto& values = picture.values;
  for (std::size_t at = 0; at < values.size(); at += picture.shows_directions ? 3 : 1) {
    if (picture.shows_directions) {
      add_direction(values[at], values[at + 1], values[at + 2], pixels);
    } else {
      pixels.push_back(
          level_of((values[at] - picture.lowest) / (picture.highest - picture.lowest), levels - 1));
    }
  }

  // A thread of a picture shows nothing, so very long ones are stretched across.
  constexpr double most_aspect = 25, most_height = 420;
  const double aspect = std::clamp(picture.aspect, 1 / most_aspect, most_aspect);
  return text("<figure><img alt=\"", escape(picture.title), "\" style=\"width:min(100%,",
              most_height * aspect, "px);aspect-ratio:", aspect, "\" src=\"data:image/png;base64,",
              png_in_base64(pixels, palette, picture.width, picture.height), "\"><figcaption>",
              escape(picture.title), aspect == picture.aspect ? "" : " (not to scale)", " &emsp;",
              picture.shows_directions ? wheel_legend : scale_legend(scale, picture),
              "</figcaption></figure>\n");
}

}  // namespace karpos::html

// Line plots and bars as inline SVG.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "io/html.hpp"

namespace karpos::html {
namespace {

constexpr double full_width = 900, full_height = 340;
constexpr double left = 84, right = full_width - 24, top = 30, bottom = full_height - 46;
// Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr std::array palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};

/// Maps values to pixels along one side of the plot.
class Scale {
 public:
  Scale(double first_pixel, double last_pixel) : first_pixel_(first_pixel), last_pixel_(last_pixel) {}

  void include(double value) {
    if (!std::isfinite(value)) return;
    lowest_ = std::min(lowest_, value);
    highest_ = std::max(highest_, value);
  }

  /// Widens the range by a fraction of itself, and opens one that is empty or lost in rounding.
  void pad(double fraction) {
    if (lowest_ > highest_) lowest_ = highest_ = 0;
    const double size = std::max(std::abs(lowest_), std::abs(highest_));
    double margin = fraction * (highest_ - lowest_);
    if (highest_ - lowest_ <= std::max(1e-9 * size, 1e-300)) margin = size > 1e-290 ? 0.1 * size : 1;
    lowest_ -= margin;
    highest_ += margin;
  }

  double operator()(double value) const {
    const double pixel =
        first_pixel_ + (value - lowest_) / (highest_ - lowest_) * (last_pixel_ - first_pixel_);
    return std::round(10 * pixel) / 10;
  }

  /// Round values, 1, 2 or 5 times a power of ten apart.
  std::vector<double> ticks() const {
    const double least_step = (highest_ - lowest_) / 8;
    const double power = std::pow(10, std::floor(std::log10(least_step)));
    const double step = power * (least_step <= 2 * power ? 2 : least_step <= 5 * power ? 5 : 10);
    std::vector<double> values;
    for (int count = 0; count < 10; ++count) {
      const double value = (std::ceil(lowest_ / step) + count) * step;
      if (value <= highest_ + 1e-6 * step) values.push_back(value);
    }
    return values;
  }

 private:
  double first_pixel_, last_pixel_;
  double lowest_ = std::numeric_limits<double>::max(), highest_ = std::numeric_limits<double>::lowest();
};

std::string line(double x1, double y1, double x2, double y2, const std::string& colour) {
  return text("<path d=\"M", x1, ' ', y1, 'L', x2, ' ', y2, "\" stroke=\"", colour, "\"/>");
}

std::string label(double x, double y, const std::string& anchor, const std::string& words,
                  const std::string& attributes = {}) {
  return text("<text x=\"", x, "\" y=\"", y, "\" text-anchor=\"", anchor, "\" ", attributes, '>',
              escape(words), "</text>\n");
}

double error_at(const Curve& curve, std::size_t point) {
  return point < curve.errors.size() && std::isfinite(curve.errors[point]) ? curve.errors[point] : 0;
}

std::string draw(const Curve& curve, const Scale& across, const Scale& up, const std::string& colour) {
  std::string marks, path;
  for (std::size_t point = 0; point < curve.x.size(); ++point) {
    if (!std::isfinite(curve.x[point]) || !std::isfinite(curve.y[point])) continue;
    const double x = across(curve.x[point]), y = curve.y[point], error = error_at(curve, point);
    if (curve.as_points || curve.x.size() == 1) {
      marks += text("<circle cx=\"", x, "\" cy=\"", up(y), "\" r=\"3.5\" fill=\"", colour, "\"/>");
      marks += line(x, up(y - error), x, up(y + error), colour);
    } else {
      path += text(x, ',', up(y), ' ');
    }
  }
  if (path.empty()) return marks;
  return text("<polyline points=\"", path, "\" fill=\"none\" stroke-width=\"1.5\" stroke=\"", colour,
              "\"/>\n");
}

}  // namespace

std::string plot(const Plot& plot) {
  Scale across(left, right), up(bottom, top);
  for (const Curve& curve : plot.curves) {
    for (std::size_t point = 0; point < curve.x.size(); ++point) {
      across.include(curve.x[point]);
      up.include(curve.y[point] - error_at(curve, point));
      up.include(curve.y[point] + error_at(curve, point));
    }
  }
  across.pad(0);
  up.pad(0.05);

  std::string svg = text("<figure><svg role=\"img\" viewBox=\"0 0 ", full_width, ' ', full_height, "\">\n");
  for (const double tick : across.ticks()) {
    svg += line(across(tick), top, across(tick), bottom, "#e3e7ec");
    svg += label(across(tick), bottom + 17, "middle", rounded_digits(tick, 11));
  }
  for (const double tick : up.ticks()) {
    svg += line(left, up(tick), right, up(tick), "#e3e7ec");
    svg += label(left - 7, up(tick) + 4, "end", rounded_digits(tick, 11));
  }
  svg += line(left, bottom, right, bottom, "#566070") + line(left, top, left, bottom, "#566070");
  svg += label(left, 16, "start", plot.title, "font-weight=\"bold\"");
  svg += label((left + right) / 2, full_height - 6, "middle", plot.x_label);
  svg += label(-(top + bottom) / 2, 13, "middle", plot.y_label, "transform=\"rotate(-90)\"");

  std::string legend;
  for (std::size_t index = 0; index < plot.curves.size(); ++index) {
    const Curve& curve = plot.curves[index];
    const std::string colour = palette[curve.colour.value_or(index) % palette.size()];
    svg += draw(curve, across, up, colour);
    if (!curve.name.empty())
      legend += text("<b style=\"color:", colour, "\">&#9632;</b> ", escape(curve.name), " &emsp;");
  }
  for (std::size_t index = 0; index < plot.marks.size(); ++index) {
    const double x = across(plot.marks[index].x);
    const bool on_right = x > (left + right) / 2;
    svg += line(x, top, x, bottom, "#566070");
    svg += label(on_right ? x - 5 : x + 5, top + 16.0 * static_cast<double>(index + 1),
                 on_right ? "end" : "start", plot.marks[index].label);
  }
  return text(svg, "</svg><figcaption style=\"text-align:center\">", legend, "</figcaption></figure>\n");
}

std::string bars(const std::string& title, const std::vector<Bar>& bars) {
  constexpr double pitch = 19, start = 200, room = 480;
  double longest = 0, y = pitch;
  for (const Bar& bar : bars) longest = std::max(longest, bar.value);
  std::string svg = label(0, y - 5, "start", title, "font-weight=\"bold\"");
  for (std::size_t index = 0; index < bars.size(); ++index, y += pitch) {
    const Bar& bar = bars[index];
    const double length = bar.value > 0 ? std::ceil(room * bar.value / longest) : 0;
    svg += text("<path d=\"M", start, ' ', y + 2, 'h', length, "v15H", start, "z\" fill=\"",
                palette[index % palette.size()], "\"/>");
    svg +=
        label(start - 7, y + 14, "end", bar.name) + label(start + length + 7, y + 14, "start", bar.caption);
  }
  return text("<figure><svg role=\"img\" viewBox=\"0 0 ", full_width, ' ', y, "\">\n", svg,
              "</svg></figure>\n");
}

}  // namespace karpos::html

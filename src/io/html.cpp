#include "io/html.hpp"

#include "base/text.hpp"

namespace karpos::html {
namespace {

constexpr std::string_view style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 62em; margin: 2em auto; padding: 0 1em; }
h1 { margin-bottom: 0; } h2 { margin-top: 1.6em; font-size: 1.15em; border-bottom: 1px solid #d5dae1; }
p, figcaption { color: #566070; margin: .3em 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto; }
th, td { text-align: left; padding: .15em 1.6em .15em 0; }
pre { background: #f3f5f8; padding: .8em; overflow-x: auto; }
figure { margin: 1.2em 0; } svg { width: 100%; font-size: 13px; }
img { display: block; image-rendering: pixelated; outline: 1px solid #d5dae1; }
.scale { display: inline-block; width: 10em; height: .8em; margin: 0 .4em; }
)";

}  // namespace

std::string escape(std::string_view plain) {
  std::string safe;
  for (const char letter : plain) {
    const bool is_special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    safe += is_special ? text("&#", static_cast<int>(letter), ';') : std::string(1, letter);
  }
  return safe;
}

std::string heading(const std::string& title) { return text("<h2>", escape(title), "</h2>\n"); }

std::string preformatted(const std::string& content) { return text("<pre>", escape(content), "</pre>\n"); }

std::string figures(const Figures& figures) {
  std::string all;
  for (const Picture& each : figures.pictures) all += picture(each);
  for (const Plot& each : figures.plots) all += plot(each);
  return all;
}

std::string table(const std::vector<std::vector<std::string>>& rows, const std::vector<std::string>& links) {
  std::string markup = "<table>\n";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    markup += "<tr>";
    for (std::size_t column = 0; column < rows[row].size(); ++column) {
      std::string cell = escape(rows[row][column]);
      if (row > 0 && column == 0 && !links.empty())
        cell = text("<a href=\"", escape(links[row - 1]), "\">", cell, "</a>");
      markup += row == 0 ? text("<th>", cell, "</th>") : text("<td>", cell, "</td>");
    }
    markup += "</tr>\n";
  }
  return markup + "</table>\n";
}

std::string page(const std::string& title, const std::string& subtitle, const std::string& body) {
  return text("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n",
              "<meta name=\"viewport\" content=\"width=device-width\">\n<title>", escape(title),
              "</title>\n<style>", style, "</style>\n</head>\n<body>\n<h1>", escape(title), "</h1>\n<p>",
              escape(subtitle), "</p>\n", body, "</body>\n</html>\n");
}

}  // namespace karpos::html

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/figures.hpp"

// Pieces of a page that needs no other file and no script. Each escapes the text it is given.
namespace karpos::html {

std::string escape(std::string_view plain);

std::string heading(const std::string& title);
std::string preformatted(const std::string& content);
std::string plot(const Plot& plot);
std::string picture(const Picture& picture);
std::string figures(const Figures& figures);

struct Bar {
  std::string name;
  double value;
  std::string caption;
};

/// Bars side by side, scaled to the longest.
std::string bars(const std::string& title, const std::vector<Bar>& bars);

/// The first row is the header. Where `links` is given, each later row's first cell links to its entry.
std::string table(const std::vector<std::vector<std::string>>& rows,
                  const std::vector<std::string>& links = {});

/// `body` is made of the pieces above.
std::string page(const std::string& title, const std::string& subtitle, const std::string& body);

}  // namespace karpos::html

#include "hydro/cloverleaf/deck_words.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace karpos::hydro::cloverleaf {
namespace {

using Keywords = std::vector<std::string>;

const Keywords run_keywords{"x_cells",
                            "y_cells",
                            "z_cells",
                            "xmin",
                            "ymin",
                            "zmin",
                            "xmax",
                            "ymax",
                            "zmax",
                            "end_time",
                            "end_step",
                            "test_problem",
                            "initial_timestep",
                            "max_timestep",
                            "timestep_rise",
                            "summary_frequency",
                            "visit_frequency",
                            "tiles_per_chunk",
                            "tiles_per_problem"};
const Keywords switches{"profiler_on",          "use_fortran_kernels",   "use_c_kernels",
                        "use_oa_kernels",       "1d_tile_decomposition", "2d_tile_decomposition",
                        "3d_tile_decomposition"};
const Keywords state_keywords{"density", "energy", "xvel", "yvel", "zvel", "geometry", "xmin",
                              "xmax",    "ymin",   "ymax", "zmin", "zmax", "radius"};

bool is_one_of(const std::string& word, const Keywords& keywords) {
  return std::count(keywords.begin(), keywords.end(), word) > 0;
}

struct Word {
  Node node;  ///< Its text is in lower case.
  int line;   ///< Lines joined by a lone backslash count as one.
};

std::vector<Word> words_of(const std::shared_ptr<const Source>& source) {
  constexpr std::string_view blanks = " \t\r=,";
  std::vector<Word> words;
  int number = 0, joined = 0;
  for (const std::string& whole : split(source->content, '\n')) {
    ++number;
    const std::string line = lower_case(whole.substr(0, whole.find_first_of("!;")));
    bool continues = false;
    for (auto start = line.find_first_not_of(blanks); start != std::string::npos;) {
      const std::string word = line.substr(start, line.find_first_of(blanks, start) - start);
      continues = word == "\\";
      if (!continues)
        words.push_back(
            {Node::scalar(word, {source, number, static_cast<int>(start) + 1, static_cast<int>(word.size())}),
             joined});
      start = line.find_first_not_of(blanks, start + word.size());
    }
    if (!continues) ++joined;
  }
  return words;
}

class Reader {
 public:
  Reader(std::span<const Word> words, Diagnostics& diagnostics) : words_(words), diagnostics_(diagnostics) {}

  void read(DeckWords& deck) {
    while (!words_.empty()) {
      const Word& word = take();
      if (word.node.text == "state") {
        read_state(word, deck);
      } else if (!is_one_of(word.node.text, switches)) {
        read_setting(word.node, run_keywords, deck.run);
      }
    }
  }

 private:
  const Word& take() {
    last_line_ = words_.front().line;
    return std::exchange(words_, words_.subspan(1)).front();
  }

  void read_state(const Word& keyword, DeckWords& deck) {
    Settings state{.where = keyword.node.location};
    const auto number = words_.empty() ? std::nullopt : parse_integer(words_.front().node.text);
    if (number) take();
    if (!number || *number < 1) diagnostics_.error(state.where, "'state' needs its number, from 1");
    while (!words_.empty() && words_.front().line == last_line_)
      read_setting(take().node, state_keywords, state);
    if (!number || *number < 1) return;
    if (const auto [first, is_new] = deck.states.emplace(*number, state); !is_new) {
      diagnostics_.error(state.where, text("state ", *number, " is given twice"),
                         text("it is also on line ", first->second.where.line));
    }
  }

  void read_setting(const Node& keyword, const Keywords& known, Settings& settings) {
    const bool has_number = !words_.empty() && parse_real(words_.front().node.text);
    if (!is_one_of(keyword.text, known)) {
      diagnostics_.error(keyword.location, "unknown word " + quote(keyword.text), hint(keyword.text, known));
      if (has_number) take();
    } else if (has_number || (keyword.text == "geometry" && !words_.empty())) {
      settings.values[keyword.text] = take().node;
    } else {
      const bool is_garbled =
          !words_.empty() && words_.front().line == last_line_ && !is_one_of(words_.front().node.text, known);
      diagnostics_.error(keyword.location, text("'", keyword.text, "' needs a ",
                                                keyword.text == "geometry" ? "shape" : "number",
                                                is_garbled ? "; found " + quote(take().node.text) : ""));
    }
  }

  static std::string hint(const std::string& word, Keywords known) {
    if (parse_real(word)) return "a comma separates words; write decimals with a point";
    if (is_one_of(word, state_keywords))
      return "it belongs on the line of its state; end a line with '\\' to continue it";
    if (is_one_of(word, run_keywords) || word == "state")
      return "a state takes the rest of its line; start a new one";
    if (known == run_keywords) {
      known.insert(known.end(), switches.begin(), switches.end());
      known.emplace_back("state");
    }
    const auto near = closest_word(word, known);
    return near ? text("did you mean '", *near, "'?") : "";
  }

  std::span<const Word> words_;
  Diagnostics& diagnostics_;
  int last_line_ = 0;
};

}  // namespace

std::optional<DeckWords> read_deck_words(const std::shared_ptr<const Source>& source,
                                         Diagnostics& diagnostics) {
  const auto words = words_of(source);
  const auto line_that_starts = [&](auto from, const char* marker) {
    return std::find_if(from, words.end(), [&](const Word& word) {
      return word.node.text == marker && (&word == &words.front() || (&word - 1)->line != word.line);
    });
  };
  auto start = line_that_starts(words.begin(), "*clover");
  if (start == words.end()) return std::nullopt;
  DeckWords deck{.run = {.where = start->node.location}};
  for (; start != words.end(); start = line_that_starts(start, "*clover")) {
    const auto end =
        std::find_if(start, words.end(), [](const Word& word) { return word.node.text == "*endclover"; });
    if (end == words.end())
      diagnostics.error(start->node.location, "'*clover' has no '*endclover'",
                        "the deck may have been cut short");
    Reader({start + 1, end}, diagnostics).read(deck);
    start = end;
  }
  return deck;
}

}  // namespace karpos::hydro::cloverleaf

#include "md/files/data_reader.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "config/source.hpp"
#include "md/files/record.hpp"

namespace karpos::md {
namespace {

/// Ids stay exact as doubles, replicated too.
constexpr std::int64_t highest_id = 1'000'000'000'000;
constexpr int farthest_image = 1'000'000'000;

bool starts_with_number(const Record& record) { return parse_printed_real(record[0]).has_value(); }

/// A row has a number at one end or the other.
bool is_heading(const Record& record) {
  return record.size() <= 3 && !starts_with_number(record) && !parse_printed_real(record[record.size() - 1]);
}

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

class DataReader {
 public:
  DataReader(const Path& file, const std::optional<AtomStyle>& style) : lines_(file), style_(style) {
    if (!lines_.next_line()) throw error_at(file.string(), 1, "the file is empty");
    system_.title = line_.keep().text.substr(0, 1000);
    while ((has_more_ = lines_.next()) && starts_with_number(line_)) read_header_line();
    if (counts_[atom_kind] == 0)
      line_.fail("the header ends with no line 'N atoms'; the first line of a data file is only a title");
  }

  const std::array<std::int64_t, kinds>& counts() const { return counts_; }

  System read() {
    for (; has_more_; has_more_ = lines_.next()) read_section();
    for (int kind = atom_kind; kind < kinds; ++kind) {
      if (counts_[kind] > 0 && !sections_seen_.contains(text(kind_names[kind], 's'))) {
        line_.fail(text("the header promises ", counted(counts_[kind], kind_names[kind]),
                        ", but the file ends with no section of them"));
      }
    }
    return std::move(system_);
  }

 private:
  void read_header_line() {
    int numbers = 1;
    while (numbers < line_.size() && parse_printed_real(line_[numbers])) ++numbers;
    const std::string name = line_.phrase(numbers);
    if (numbers == 1 && read_count(name)) return;
    for (int axis = 0; axis < 3; ++axis) {
      if (numbers != 2 || name != text("xyz"[axis], "lo ", "xyz"[axis], "hi")) continue;
      system_.low[axis] = line_.real(0, "a bound");
      system_.high[axis] = line_.real(1, "a bound");
      if (system_.high[axis] <= system_.low[axis]) line_.fail("the upper bound must be above the lower");
      return;
    }
    if (numbers == 3 && name == "xy xz yz") {
      for (int place = 0; place < 3; ++place) {
        if (line_.real(place, "a tilt") != 0) line_.fail("a tilted box ('xy xz yz') is not supported");
      }
    } else if (is_one_of(name, {"avec", "bvec", "cvec", "abc origin"})) {
      line_.fail(text("a general triclinic box ('", name, "') is not supported"));
    } else {
      line_.fail("unknown header line " + quote(line_.phrase()));
    }
  }

  bool read_count(const std::string& name) {
    for (int kind = atom_kind; kind < kinds; ++kind) {
      if (name == text(kind_names[kind], 's')) {
        counts_[kind] = line_.whole(0, "the count", 0, most_atoms);
        return true;
      }
      if (name == text(kind_names[kind], " types")) {
        system_.type_counts[kind] = static_cast<int>(
            line_.whole(0, "the number of types", 0, kind == atom_kind ? most_atom_types : most_term_types));
        return true;
      }
    }
    if (is_one_of(name, {"impropers", "ellipsoids", "lines", "triangles", "bodies", "crossterms"})) {
      if (line_.real(0, "the count") != 0) line_.fail(name + " are not supported");
      return true;
    }
    if (name == "improper types") improper_types_ = line_.whole(0, "the number of types", 0, most_term_types);
    return name == "improper types" || (name.starts_with("extra ") && name.ends_with(" per atom"));
  }

  void read_section() {
    if (starts_with_number(line_))
      line_.fail(text("the section '", section_, "' has more rows than the header promises"));
    const std::string name = line_.phrase();
    section_ = trim(split(line_.keep().text, '#').front());
    if (!sections_seen_.insert(name).second) line_.fail(text("the section '", section_, "' comes twice"));
    const std::int64_t atom_types = system_.type_counts[atom_kind];
    if (name == "atoms") return read_atoms();
    if (name == "velocities") return read_velocities();
    if (name == "masses" || name == "pair coeffs") return keep_rows(name, atom_types);
    if (name == "pairij coeffs") return keep_rows(name, atom_types * (atom_types + 1) / 2);
    // There are no impropers to use these.
    if (name == "improper coeffs" || name == "improper type labels")
      return for_each_row(improper_types_, [] {});
    if (name == "impropers") return;
    for (const Kind kind : {atom_kind, bond_kind, angle_kind, dihedral_kind}) {
      if (name == text(kind_names[kind], " type labels")) return read_labels(kind);
      if (kind == atom_kind) continue;
      if (name == text(kind_names[kind], 's')) return read_terms(kind);
      if (name == text(kind_names[kind], " coeffs")) return keep_rows(name, system_.type_counts[kind]);
    }
    line_.fail(text("the section ", quote(section_), " is not supported"));
  }

  template <class Read>
  void for_each_row(std::int64_t rows, const Read& read) {
    const std::int64_t heading = line_.number();
    for (std::int64_t row = 0; row < rows; ++row) {
      bool is_there = lines_.next();
      // The line after the name is there to be skipped, unless it is plainly a row.
      if (is_there && line_.number() == heading + 1 && !starts_with_number(line_)) is_there = lines_.next();
      if (!is_there || is_heading(line_)) {
        line_.fail(text("the section '", section_, "' ends after ", row, " of the ", counted(rows, "row"),
                        " that the header promises"));
      }
      read();
    }
  }

  void keep_rows(const std::string& name, std::int64_t rows) {
    System::Section& section = system_.sections.emplace_back(System::Section{name, line_.keep(), {}});
    for_each_row(rows, [&] { section.rows.push_back(line_.keep()); });
  }

  void read_labels(Kind kind) {
    for_each_row(system_.type_counts[kind], [&] {
      line_.expect(2, 2, "type label");
      if (std::string_view("0123456789*").find(line_[1].front()) != std::string_view::npos)
        line_.fail("a label may not start with a digit or '*'");
      if (!system_.labels[kind].emplace(line_[1], line_.type(0, kind, system_)).second)
        line_.fail("this label is given twice");
    });
  }

  void take_hint() {
    const std::string hint = plain_style(split(split(line_.comment(), '\t').front(), ' ').front());
    const auto hinted = atom_style_named(hint);
    if (is_one_of(hint, {"amoeba",   "body",      "bpm/sphere", "dielectric", "dipole", "dpd",      "edpd",
                         "electron", "ellipsoid", "hybrid",     "line",       "mdpd",   "oxdna",    "peri",
                         "smd",      "sph",       "sphere",     "spin",       "tdpd",   "template", "tri"}) &&
        !style_) {
      line_.fail(text("the atom style '", hint, "' is not supported"));
    }
    if (style_ && hinted &&
        (style_->has_charge != hinted->has_charge || style_->has_molecule != hinted->has_molecule))
      line_.fail(
          text("the file says that its atom style is '", hint, "', but the input says '", style_->name, "'"));
    if (!style_) style_ = hinted;
  }

  void read_atom(int columns) {
    const AtomStyle& style = system_.style;
    if (line_.size() != columns)
      line_.fail(text("this atom has ", line_.size(), " columns, but the first has ", columns));
    Atom& atom = system_.atoms.emplace_back();
    int column = 0;
    atom.id = line_.whole(column++, "an atom's id", 1, highest_id);
    if (style.has_molecule) atom.molecule = line_.whole(column++, "a molecule's id", 0, highest_id);
    atom.type = line_.type(column++, atom_kind, system_);
    if (style.has_charge) atom.charge = line_.real(column++, "a charge");
    for (int axis = 0; axis < 3; ++axis) {
      atom.position[axis] = line_.real(column + axis, "a coordinate");
      if (std::abs(atom.position[axis] - system_.low[axis]) > 1e6 * system_.lengths()[axis])
        line_.fail("this atom is more than a million box lengths away");
      if (column + 3 < columns)
        atom.image[axis] = static_cast<int>(
            line_.whole(column + 3 + axis, "an image flag", -farthest_image, farthest_image));
    }
    system_.wrap(atom);
  }

  void choose_style() {
    const int columns = line_.size();
    if (!style_ && (columns == 6 || columns == 9))
      line_.fail(
          text(columns, " columns fit the atom styles charge and molecular alike; give 'system.atom_style'"));
    const AtomStyle& style = system_.style =
        style_.value_or(*atom_style_named(columns % 3 == 2 ? "atomic" : "full"));
    const int plain = 5 + (style.has_molecule ? 1 : 0) + (style.has_charge ? 1 : 0);
    if (columns != plain + 3) {
      line_.expect(plain, plain,
                   text("id", style.has_molecule ? " molecule" : "", " type", style.has_charge ? " q" : "",
                        " x y z [ix iy iz]"));
    }
  }

  void read_atoms() {
    take_hint();
    std::vector<std::int64_t> lines;
    int columns = 0;
    for_each_row(counts_[atom_kind], [&] {
      if (lines.empty()) {
        choose_style();
        columns = line_.size();
      }
      lines.push_back(line_.number());
      read_atom(columns);
    });
    std::vector<std::pair<std::int64_t, int>> order;
    for (const Atom& atom : system_.atoms) order.emplace_back(atom.id, order.size());
    std::ranges::sort(order);
    std::vector<Atom> sorted;
    sorted.reserve(order.size());
    for (const auto& [id, row] : order) {
      if (!ids_.empty() && ids_.back() == id)
        throw error_at(line_.keep().file, lines[row], text("the atom id ", id, " is given twice"));
      ids_.push_back(id);
      sorted.push_back(system_.atoms[row]);
    }
    system_.atoms = std::move(sorted);
  }

  int atom_at(int column) const {
    if (ids_.empty()) line_.fail(text("the section 'Atoms' must come before '", section_, "'"));
    const std::int64_t id = line_.whole(column, "an atom's id", 1, highest_id);
    if (id <= std::ssize(ids_) && ids_[id - 1] == id) return static_cast<int>(id - 1);
    const auto found = std::ranges::lower_bound(ids_, id);
    if (found == ids_.end() || *found != id) line_.fail(text("there is no atom with the id ", id));
    return static_cast<int>(found - ids_.begin());
  }

  void read_velocities() {
    std::vector<bool> is_given(ids_.size());
    for_each_row(counts_[atom_kind], [&] {
      line_.expect(4, 4, "id vx vy vz");
      const int atom = atom_at(0);
      if (is_given[atom]) line_.fail("this atom's velocity is given twice");
      is_given[atom] = true;
      for (int axis = 0; axis < 3; ++axis)
        system_.atoms[atom].velocity[axis] = line_.real(axis + 1, "a velocity");
    });
  }

  void read_terms(Kind kind) {
    Terms& terms = system_.terms[kind];
    const std::string layout = "index type " + join(std::vector<std::string>(kind + 1, "atom"), " ");
    for_each_row(counts_[kind], [&] {
      line_.expect(kind + 3, kind + 3, layout);
      line_.real(0, "the index");
      terms.types.push_back(line_.type(1, kind, system_));
      for (int member = 0; member <= kind; ++member) {
        const int atom = atom_at(member + 2);
        if (std::find(terms.atoms.end() - member, terms.atoms.end(), atom) != terms.atoms.end())
          line_.fail(text("this ", kind_names[kind], " names atom ", ids_[atom], " twice"));
        terms.atoms.push_back(atom);
      }
    });
  }

  Records lines_;
  const Record& line_ = lines_.record();
  bool has_more_ = false;
  std::optional<AtomStyle> style_;
  std::array<std::int64_t, kinds> counts_{};
  std::int64_t improper_types_ = 0;
  std::string section_;
  std::set<std::string> sections_seen_;
  std::vector<std::int64_t> ids_;
  System system_;
};

}  // namespace

System read_data(const Path& file, const std::optional<AtomStyle>& style) {
  return DataReader(file, style).read();
}

std::array<std::int64_t, kinds> read_data_counts(const Path& file) { return DataReader(file, {}).counts(); }

std::optional<AtomStyle> atom_style_named(std::string_view name) {
  const auto* const found = std::ranges::find(atom_styles, name, &AtomStyle::name);
  return found == atom_styles.end() ? std::nullopt : std::optional(*found);
}

}  // namespace karpos::md

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include <fmt/format.h>

#include <nestim/report/writers/markup.hpp>
#include <nestim/support/ascii.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// A tabular cannot break, so a longer table is cut into pieces that each fit a page.
constexpr std::size_t rows_of_a_tabular = 40;

// From U+0391 and from U+03B1. Nothing is at U+03A2.
constexpr std::array<std::string_view, 25> greek_capitals{
    "A",       "B",        "\\Gamma",   "\\Delta", "E",    "Z",     "H",      "\\Theta", "I",
    "K",       "\\Lambda", "M",         "N",       "\\Xi", "O",     "\\Pi",   "P",       "?",
    "\\Sigma", "T",        "\\Upsilon", "\\Phi",   "X",    "\\Psi", "\\Omega"};
constexpr std::array<std::string_view, 25> greek_small{
    "\\alpha", "\\beta", "\\gamma", "\\delta",    "\\epsilon", "\\zeta", "\\eta",
    "\\theta", "\\iota", "\\kappa", "\\lambda",   "\\mu",      "\\nu",   "\\xi",
    "o",       "\\pi",   "\\rho",   "\\varsigma", "\\sigma",   "\\tau",  "\\upsilon",
    "\\phi",   "\\chi",  "\\psi",   "\\omega"};

std::string ascii_as_latex(char letter) {
  switch (letter) {
    case '\\':
      return "\\textbackslash{}";
    case '~':
      return "$\\sim$";
    case '^':
      return "\\textasciicircum{}";
    case '`':
      return "\\textasciigrave{}";
    case '\'':
      return "\\textquotesingle{}";
    case '"':
      return "\\texttt{\\char34}";
    case '<':
    case '>':
    case '|':
      return {'$', letter, '$'};
    default:
      if (std::string_view("#$%&_{}").find(letter) != std::string_view::npos) return {'\\', letter};
      return {letter};
  }
}

// Latin letters and signs that pdfLaTeX can set in its default fonts.
bool is_known_to_latex(char32_t code) {
  constexpr std::u32string_view lacking = U"«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų";
  constexpr std::u32string_view further = U"–—‘’“”…‰€";
  if (further.find(code) != std::u32string_view::npos) return true;
  return code >= U'\u00A0' && code <= U'ž' && lacking.find(code) == std::u32string_view::npos;
}

std::string character_as_latex(char32_t code, std::string_view bytes) {
  if (bytes.size() == 1) return ascii_as_latex(bytes.front());
  if (code >= U'Α' && code <= U'Ω')
    return fmt::format("$\\mathrm{{{}}}$", greek_capitals[code - U'Α']);
  if (code >= U'α' && code <= U'ω') return fmt::format("${}$", greek_small[code - U'α']);
  if (is_known_to_latex(code)) return std::string(bytes);
  // XeLaTeX and LuaLaTeX take any character. pdfLaTeX would stop, and so gets its number.
  return fmt::format(R"(\ifdefined\Umathchar{{}}{}\else{{}}[U+{:04X}]\fi{{}})", bytes,
                     static_cast<std::uint32_t>(code));
}

bool is_digit_at(std::string_view text, std::size_t index) {
  return index < text.size() && ascii::is_digit(text[index]);
}

std::string as_latex(std::string_view text) {
  std::string escaped;
  for (std::size_t index = 0; index < text.size();) {
    const Character character = first_character(text.substr(index));
    const char before = index > 0 ? text[index - 1] : ' ';
    if (character.code == '-' && is_digit_at(text, index + 1) &&
        (before == ' ' || before == '[' || before == '(')) {
      escaped += "$-$";
    } else {
      if (character.code == '-' && before == '-') escaped += "{}";  // or they would make a dash
      escaped += character_as_latex(character.code, text.substr(index, character.bytes));
    }
    index += character.bytes;
  }
  return escaped;
}

std::string latex_row(const std::vector<TextTable::Cell>& cells) {
  constexpr std::size_t most_padding = 12;
  std::string line;
  for (const TextTable::Cell& cell : cells) {
    if (&cell != cells.data()) line += " & ";
    line += as_latex(cell.text);
    if (cell.padding == 0 || cell.text.empty()) continue;
    std::string padding(std::min(cell.padding, most_padding), '0');
    if (cell.text.find('.') == std::string_view::npos) padding.front() = '.';
    line += fmt::format("\\phantom{{{}}}", padding);
  }
  // The \\ of the row above would take either as its own.
  if (line.find_first_of("[*") == line.find_first_not_of(' ')) line.insert(0, "{}");
  return line + " \\\\\n";
}

// The characters of a terminal's table that fit the line of an article, in each size of type.
std::string size_for(std::size_t characters) {
  constexpr std::size_t most_in_normal_size = 60;
  constexpr std::size_t most_in_footnote_size = 82;
  constexpr std::size_t most_in_script_size = 100;
  if (characters <= most_in_normal_size) return "";
  const std::string size = characters <= most_in_script_size ? "\\scriptsize" : "\\tiny";
  return (characters <= most_in_footnote_size ? "\\footnotesize" : size) +
         "\\setlength{\\tabcolsep}{3pt}";
}

}  // namespace

std::string latex_paragraph(std::string_view text) {
  return "\\noindent " + as_latex(printable(text));
}

void write_latex_table(const TextTable& table, const Sink& sink) {
  const std::vector<TextTable::Cell> titles = table.titles();
  std::string head =
      fmt::format("\\begin{{flushleft}}{}\n\\begin{{tabular}}{{", size_for(table.width()));
  for (const TextTable::Cell& title : titles) {
    if (title.continues) head += "@{\\ }";
    head += title.align == Align::left ? 'l' : 'r';
  }
  head += "}\n\\hline\n";
  if (std::ranges::any_of(titles, [](const auto& title) { return !title.text.empty(); }))
    head += latex_row(titles) + "\\hline\n";
  for (std::size_t first = 0; first < table.rows(); first += rows_of_a_tabular) {
    sink(head);
    for (std::size_t row = first; row < std::min(table.rows(), first + rows_of_a_tabular); ++row)
      sink(latex_row(table.row(row)));
    sink("\\hline\n\\end{tabular}\n\\end{flushleft}\n\n");
  }
}

}  // namespace nestim

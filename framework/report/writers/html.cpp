#include <algorithm>

#include <fmt/format.h>

#include <nestim/report/writers/html.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/report/writers/typeset.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

constexpr std::size_t largest_table = 600'000, largest_total = 1'500'000;  // in bytes

std::string cell_of(const TextTable::Cell& cell, std::string_view tag) {
  constexpr std::string_view digit_wide_space = "\u2007";
  constexpr std::size_t most_spaces = 12;
  std::string html =
      fmt::format("<{}{}>{}", tag, cell.align == Align::left ? "" : " class=r", escaped(cell.text));
  for (std::size_t i = 0; i < std::min(cell.padding, most_spaces); ++i) html += digit_wide_space;
  return html;
}

std::string table_of(const TextTable& table, std::string_view where_the_rest_is) {
  std::string html = "<div class=scroll><table>";
  const std::vector<TextTable::Cell> titles = table.titles();
  if (std::ranges::any_of(titles, [](const auto& cell) { return !cell.text.empty(); })) {
    html += "<thead><tr>";
    for (const TextTable::Cell& cell : titles) html += cell_of(cell, "th");
  }
  html += "<tbody>";
  std::size_t row = 0;
  for (; row < table.rows() && html.size() < largest_table; ++row) {
    html += "\n<tr>";
    for (const TextTable::Cell& cell : table.row(row)) html += cell_of(cell, "td");
  }
  html += "</table></div>\n";
  if (row == table.rows()) return html;
  return html + element("p class=thinned", fmt::format("These are the first {} of {} rows. {}", row,
                                                       table.rows(), where_the_rest_is));
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : printable(text)) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
      html += letter;
    } else {
      html += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return html;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{}>{}</{}>\n", tag, escaped(text), tag.substr(0, tag.find(' ')));
}

std::string tables_as_html(const std::function<void(const Sink&)>& write,
                           std::string_view where_the_rest_is) {
  std::string html;
  bool is_cut = false;
  const auto has_room = [&] { return !(is_cut = html.size() > largest_total); };
  Sink sink([&](std::string_view text) {
    if (!has_room()) return;
    for (const std::string& each : paragraphs_in(text)) html += element("p", each);
  });
  sink.take_table = [&](const TextTable& table) {
    if (has_room()) html += table_of(table, where_the_rest_is);
  };
  write(sink);
  if (is_cut)
    html += element("p class=thinned", fmt::format("The rest is left out. {}", where_the_rest_is));
  return html;
}

std::string notebook_html(const std::function<void(const Sink&)>& write) {
  // The last two classes keep a notebook from reading a user's dollar signs as mathematics.
  constexpr std::string_view opening = R"(<div class="nestim tex2jax_ignore mathjax_ignore"><style>
.nestim .scroll { max-height: 30em; overflow: auto }
.nestim table { table-layout: auto; white-space: nowrap; font-variant-numeric: tabular-nums }
div.nestim table th, div.nestim table td { text-align: left; padding: .15em .55em }
div.nestim table .r { text-align: right }
</style>
)";
  return fmt::format("{}{}</div>\n", opening,
                     tables_as_html(write, "The data frame has everything."));
}

}  // namespace nestim

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/pictures/comparison_grid.hpp>
#include <nestim/report/writers/html.hpp>

namespace nestim {
namespace {

using Outcome = Run::Outcome;

struct Shade {
  std::string_view meaning, style;
  double most_ratio = 0;
};

// Blue against orange, which the colour-blind can tell apart; each cell also says it in words.
constexpr auto shades = std::to_array<Shade>({
    {"within 1.5 times the fewest", "background:#2171b5;color:white", 1.5},
    {"3 times", "background:#6baed6", 3},
    {"10 times", "background:#bdd7e7", 10},
    {"more", "background:#eff3ff", infinity},
    {"solved from some starts", "background:#fee6ce"},
    {"not solved", "background:#fdae6b"},
    {"falsely claimed success", "background:#a63603;color:white"},
    {"not run, or no optimum is known", "background:#eee;color:#666"},
});
enum : std::size_t { partly_solved = 4, not_solved, falsely_claimed, not_counted };

// The runs of one contender on one problem.
struct Tile {
  std::size_t runs = 0, solved = 0, false_claims = 0;
  double logarithms = 0;  // of the evaluations of those that are solved
  const Run* unsolved = nullptr;

  void add(const Run& run) {
    ++runs;
    false_claims += run.false_claim ? 1 : 0;
    if (run.solved()) {
      ++solved;
      logarithms += std::log(run.cost());
    } else if (!unsolved) {
      unsolved = &run;
    }
  }
  double evaluations() const {
    return runs > 0 && solved == runs ? std::exp(logarithms / static_cast<double>(solved))
                                      : not_a_number;
  }

  std::pair<std::size_t, std::string> shade_and_text(double fewest) const {
    if (runs == 0) return {not_counted, ""};
    if (!unsolved)
      return {std::ranges::find_if(
                  shades, [&](auto& shade) { return evaluations() <= shade.most_ratio * fewest; }) -
                  shades.begin(),
              fmt::format("{:.0f}", evaluations())};
    if (solved > 0) return {partly_solved, fmt::format("{}/{}", solved, runs)};
    if (false_claims > 0) return {falsely_claimed, "false"};
    if (unsolved->outcome == Outcome::unsuited) return {not_counted, "n/a"};
    if (unsolved->outcome == Outcome::no_optimum) return {not_counted, "–"};
    return {not_solved, unsolved->outcome == Outcome::failed ? "failed" : "no"};
  }
};

}  // namespace

Section grid_of(const Comparison& comparison, std::span<const std::size_t> problems) {
  constexpr std::size_t most_flat_titles = 5;
  std::vector<std::vector<Tile>> tiles(comparison.problems.size());
  for (const std::size_t problem : problems) tiles[problem].resize(comparison.contenders.size());
  for (const Run& run : comparison.runs)
    if (!tiles[run.problem].empty()) tiles[run.problem][run.contender].add(run);

  std::string html = element("p", comparison.starts > 1
                                      ? "Evaluations to reach the best known value, as a geometric "
                                        "mean over the starts; or else how many starts were solved."
                                      : "Evaluations to reach the best known value.");
  for (const Shade& shade : shades)
    html += element(fmt::format("span class=swatch style='{}'", shade.style), shade.meaning);
  html += "<div class='scroll coloured'><table><thead><tr><th>problem";
  for (const Standing& standing : comparison.ranking)
    html +=
        "<th>" + element(comparison.ranking.size() > most_flat_titles ? "div class=upright" : "div",
                         comparison.contenders[standing.contender].label);
  html += "<tbody>";
  for (const std::size_t problem : problems) {
    double fewest = infinity;
    for (const Tile& tile : tiles[problem]) fewest = std::fmin(fewest, tile.evaluations());
    html += "<tr>" + element("th", comparison.problems[problem].label);
    for (const Standing& standing : comparison.ranking) {
      const Tile& tile = tiles[problem][standing.contender];
      const auto [shade, text] = tile.shade_and_text(fewest);
      const std::string reason =
          tile.unsolved ? fmt::format(" title='{}'", escaped(tile.unsolved->message)) : "";
      html += element(fmt::format("td style='{}'{}", shades[shade].style, reason), text);
    }
  }
  return {.heading = "Each problem", .html = html + "</table></div>\n"};
}

}  // namespace nestim

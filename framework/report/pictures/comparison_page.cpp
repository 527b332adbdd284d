#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <nestim/report/comparison.hpp>
#include <nestim/report/pictures/comparison_grid.hpp>
#include <nestim/report/pictures/pages.hpp>
#include <nestim/report/writers/html.hpp>
#include <nestim/result/comparison_profiles.hpp>

namespace nestim {
namespace {

using Spacing = Ruler::Spacing;

constexpr std::size_t most_lines = 14, most_traces = 12, most_tiles = 4000, most_steps = 300;

// The line through a profile's steps, from `first` to `last`.
std::vector<Xy> staircase_of(const std::vector<Xy>& steps, double first, double last) {
  std::vector<Xy> points{{first, 0}};
  const std::size_t stride = 1 + steps.size() / most_steps;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (i > 0 && (steps.size() - 1 - i) % stride != 0) continue;
    points.push_back({steps[i].x, points.back().y});
    points.push_back(steps[i]);
  }
  points.push_back({last, points.back().y});
  return points;
}

class Figures {
 public:
  explicit Figures(const Comparison& comparison)
      : comparison_(comparison),
        drawn_(
            std::span(comparison.ranking).first(std::min(comparison.ranking.size(), most_lines))) {}

  Figure profiles() const {
    if (std::ranges::none_of(comparison_.runs, &Run::solved)) return {};
    Figure figure{
        "The share of runs that were solved within a cost: relative to the cheapest on the same "
        "problem and start (Dolan and Moré), and in absolute terms (Moré and Wild). Higher is "
        "better.",
        {profile("Performance profile", "evaluations / the fewest",
                 performance_profiles(comparison_, &Run::cost)),
         profile("Performance profile", "time / the least",
                 performance_profiles(comparison_, &Run::seconds_to_target)),
         profile("Data profile", "evaluations / (parameters + 1)",
                 data_profiles(comparison_, &Run::cost))}};
    figure.plot_height = 310;
    return figure;
  }

  Figure data_by_accuracy() const {
    return by_accuracy(
        "Data profiles: the share of runs that passed the test of Moré and Wild within a budget, "
        "in simplex gradients. A feasible point passes once at most τ of the way from the start's "
        "value to the best known is left. A point counts once, with or without derivatives.",
        "values / (parameters + 1)", data_profiles);
  }

  Figure performance_by_accuracy() const {
    return by_accuracy("Performance profiles, by the same test.", "values / the fewest",
                       performance_profiles);
  }

  Figure traces(std::span<const std::size_t> problems) const {
    constexpr double usual_floor = 1e-8;
    constexpr double share_of_tolerance = 0.01;
    Figure figure{
        "The best feasible value so far, above the best known, from the first start. A line ends "
        "where its "
        "run did, with a dot if that was solved and a cross if not. Gaps below 10⁻⁸, and "
        "below a hundredth of what counts as solved, are drawn at that height."};
    figure.plot_height = 230;
    for (const std::size_t problem : problems) {
      Plot plot{comparison_.problems[problem].label,
                {"evaluations", Spacing::logarithmic},
                {"gap to the best known", Spacing::logarithmic}};
      const auto runs = std::ranges::equal_range(comparison_.runs, problem, {}, &Run::problem);
      for (std::size_t rank = 0; rank < drawn_.size(); ++rank) {
        const auto run = std::ranges::find(runs, drawn_[rank].contender, &Run::contender);
        if (run == runs.end() || !run->ranked || run->trace.empty()) continue;
        Series line = line_of(rank);
        line.pen.weight = 0.8;
        const double floor = run->tolerance > 0
                                 ? std::min(usual_floor, share_of_tolerance * run->tolerance)
                                 : usual_floor;
        for (const auto& [evaluations, gap] : run->trace)
          line.points.push_back({static_cast<double>(evaluations), std::max(gap, floor)});
        const Xy end{std::max(static_cast<double>(run->evaluations), line.points.back().x),
                     line.points.back().y};
        line.points.push_back(end);
        plot.series.insert(
            plot.series.end(),
            {line, {run->solved() ? Mark::dots : Mark::crosses, pen_number(rank), {end}}});
      }
      if (!plot.series.empty()) figure.plots.push_back(std::move(plot));
    }
    return figure;
  }

 private:
  Series line_of(std::size_t rank) const {
    return {Mark::line, pen_number(rank), {}, comparison_.contenders[drawn_[rank].contender].label};
  }

  Figure by_accuracy(std::string caption, const char* measure,
                     decltype(data_profiles)* profiles_of) const {
    Figure figure{.caption = std::move(caption), .columns = 2, .plot_width = 460};
    for (std::size_t k = 0; k < accuracies.size(); ++k) {
      Plot plot = profile(fmt::format("τ = 1e{:.0f}", std::log10(accuracies[k])), measure,
                          profiles_of(comparison_, cost_at_accuracy(k)));
      plot.y.title = "runs that passed";
      if (plot.x.upper > 0) figure.plots.push_back(std::move(plot));
    }
    return figure;
  }

  Plot profile(std::string title, std::string measure, const CostProfiles& profiles) const {
    double least = infinity;
    double most = 0;
    for (const std::vector<Xy>& steps : profiles) {
      if (steps.empty()) continue;
      least = std::min(least, steps.front().x);
      most = std::max(most, steps.back().x);
    }
    Plot plot{std::move(title),
              {std::move(measure), Spacing::logarithmic, least, 1.5 * most},
              {"runs solved", Spacing::share, -0.02, 1.02}};
    for (std::size_t rank = 0; rank < drawn_.size(); ++rank)
      plot.series.emplace_back(line_of(rank)).points =
          staircase_of(profiles[drawn_[rank].contender], least, 1.5 * most);
    return plot;
  }

  const Comparison& comparison_;
  std::span<const Standing> drawn_;
};

// So many of those with the most unsolved runs, in their own order.
std::vector<std::size_t> hardest_problems(const Comparison& comparison, std::size_t most) {
  std::vector<std::size_t> trouble(comparison.problems.size());
  for (const Run& run : comparison.runs)
    if (run.ranked) trouble[run.problem] += run.solved() ? 1 : 2;
  std::vector<std::size_t> problems(trouble.size());
  std::iota(problems.begin(), problems.end(), 0);
  std::ranges::stable_sort(problems, std::greater(), [&](std::size_t i) { return trouble[i]; });
  problems.resize(std::min(problems.size(), most));
  std::ranges::sort(problems);
  return problems;
}

}  // namespace

Page page_of(const Comparison& comparison) {
  const std::size_t problems = comparison.problems.size();
  const std::vector<std::size_t> traced = hardest_problems(comparison, most_traces);
  const std::vector<std::size_t> tiled = hardest_problems(
      comparison, most_tiles / std::max<std::size_t>(comparison.contenders.size(), 20));
  Page page{"Comparison of minimizers"};
  page.note_first(most_lines, comparison.ranking.size(), "ranked contenders");
  for (const auto& [shown, what] : {std::pair(traced.size(), "Convergence is drawn"),
                                    std::pair(tiled.size(), "The coloured table has rows")})
    if (shown < problems)
      page.thinned.push_back(fmt::format(
          "{} for the {} of {} problems with the most unsolved runs.", what, shown, problems));

  page.sections.push_back({.heading = "Ranking", .html = tables_as_html([&](const Sink& sink) {
                                                   write_comparison_table(comparison, sink);
                                                 })});
  const Figures figures(comparison);
  page.sections.emplace_back(Section{"Profiles"}).add(figures.profiles());
  page.sections.push_back(grid_of(comparison, tiled));
  page.sections.emplace_back(Section{"Convergence"}).add(figures.traces(traced));
  Section& by_accuracy = page.sections.emplace_back(Section{"Profiles at several accuracies"});
  by_accuracy.add(figures.data_by_accuracy());
  by_accuracy.add(figures.performance_by_accuracy());
  page.sections.push_back(glossary([&](Status status) {
    return std::ranges::count(comparison.runs, status, &Run::status) > 0;
  }));
  return page;
}

}  // namespace nestim

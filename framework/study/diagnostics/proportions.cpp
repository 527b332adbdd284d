#include <algorithm>
#include <cmath>

#include <nestim/inference/cutoff.hpp>
#include <nestim/study/diagnostics/proportions.hpp>

namespace nestim {
namespace {

constexpr std::size_t usual_classes = 10;  // as Hosmer and Lemeshow have
constexpr std::size_t most_single_values = 60;
constexpr double fewest_trials = 5;  // the mean for each dot, below which its bar says nothing

Dot dot_of_proportion(const Trials& pool, double z) {
  const double share = pool.successes / pool.trials;
  const double weight = z * z / pool.trials;
  const double middle = (share + weight / 2) / (1 + weight);
  const double half = std::sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return {.x = pool.x,
          .lower = share,
          .upper = share,
          .count = pool.trials,
          .bar = {std::max(0.0, middle - half), std::min(1.0, middle + half)}};
}

}  // namespace

std::vector<Dot> pooled_proportions(std::vector<Trials> rows, double level) {
  std::erase_if(rows, [](const Trials& row) { return !(row.trials > 0) || std::isnan(row.x); });
  std::ranges::sort(rows, {}, &Trials::x);
  double total = 0;
  std::size_t values = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    total += rows[i].trials;
    values += i == 0 || rows[i].x != rows[i - 1].x;
  }
  const bool keeps_values =
      values <= usual_classes ||
      (values <= most_single_values && total >= fewest_trials * static_cast<double>(values));
  const double step =
      total / std::clamp<double>(std::floor(total / fewest_trials), 2, usual_classes);
  const double z = Cutoff(level).critical();
  std::vector<Dot> dots;
  Trials pool{};
  double done = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    pool.trials += rows[i].trials;
    pool.successes += rows[i].successes;
    pool.x = std::lerp(pool.x, rows[i].x, rows[i].trials / pool.trials);
    const bool is_full =
        keeps_values || std::floor((done + pool.trials) / step) > std::floor(done / step);
    if (i + 1 < rows.size() && (!is_full || rows[i + 1].x == rows[i].x)) continue;
    dots.push_back(dot_of_proportion(pool, z));
    done += pool.trials;
    pool = {};
  }
  return dots;
}

}  // namespace nestim

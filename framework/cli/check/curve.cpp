#include <algorithm>
#include <cmath>
#include <memory>

#include <nestim/cli/check/kinds.hpp>
#include <nestim/cli/check/recovery.hpp>

namespace nestim::check {
namespace {

// A curve as a function of its parameters followed by its predictors.
class CurveProbe {
 public:
  explicit CurveProbe(CurvePlugin plugin) : plugin_(std::move(plugin)) {
    void* instance = nullptr;
    plugin_.library->require(plugin_->create(nullptr, 1, &instance));
    instance_.reset(instance, plugin_->destroy);
  }

  // The columns of the last of `points`, all of which have the same parameters.
  Values last_row(std::span<const Values> points) const {
    std::vector<Values> predictors(plugin_->predictor_count);
    std::vector<const double*> pointers(predictors.size());
    for (std::size_t j = 0; j < predictors.size(); ++j) {
      for (const Values& point : points)
        predictors[j].push_back(point[plugin_->parameter_count + j]);
      pointers[j] = predictors[j].data();
    }
    std::vector<const double*> columns(column_count(points[0].size(), 2));
    plugin_.library->require(plugin_->bind(instance_.get(), pointers.data(), points.size()));
    plugin_.library->require(plugin_->set(instance_.get(), points[0].data()));
    plugin_.library->require(plugin_->rows(instance_.get(), 0, points.size(), 2, columns.data()));
    Values row(columns.size());
    for (std::size_t column = 0; column < row.size(); ++column)
      if (columns[column] != nullptr) row[column] = columns[column][points.size() - 1];
    return row;
  }
  Values operator()(const Values& point) const { return last_row({&point, 1}); }

 private:
  CurvePlugin plugin_;
  std::shared_ptr<void> instance_;
};

// A curve declares no domain, so these are the ordinary points at which it is finite.
std::vector<Values> finite_points(const CurvePlugin& plugin) {
  const CurveProbe curve(plugin);
  std::vector<Values> points;
  for (unsigned row = 0; row < block_rows; ++row) {
    Values point = draws(plugin->parameter_count + plugin->predictor_count, row);
    for (std::size_t k = 0; k < point.size(); ++k)
      point[k] =
          k < plugin->parameter_count ? 0.6 + 0.3 * static_cast<double>(k) : 0.2 + 4 * point[k];
    if (std::isfinite(curve(point)[0])) points.push_back(point);
  }
  return points;
}

// Whether or not the data tell the parameters apart, a fit must be as close as the truth is.
void check_curve_fit(const CurvePlugin& plugin, const std::vector<Values>& points,
                     const Registry& registry) {
  const CurveProbe curve(plugin);
  Values y = draws(points.size(), 1000);
  double noise = 0;
  for (std::size_t row = 0; row < y.size(); ++row) {
    const double error = 0.01 * (y[row] - 0.5);
    noise += error * error;
    y[row] = curve(points[row])[0] + error;
    if ((plugin->flags & NESTIM_LOG_RESPONSE) != 0) y[row] = std::exp(y[row]);
  }
  Table data;
  data.add("y", y);
  for (std::size_t j = 0; j < plugin->predictor_count; ++j) {
    Values x(points.size());
    for (std::size_t row = 0; row < x.size(); ++row)
      x[row] = points[row][plugin->parameter_count + j];
    data.add(plugin->predictors[j], x);
  }
  const Fit fit = fit_model(fmt::format("curve = '{}'", plugin.name), data, registry);
  expect(fit.rss <= noise,
         "the fit is {} with a sum of squares of {:g}, and the truth has {:g}. {}",
         name_of(fit.status), fit.rss, noise, fit.message);
}

}  // namespace

void check_curve(const std::string& name, std::span<const Registry> tiers, Checklist& list) {
  const CurvePlugin lowest = tiers.front().curve(name);
  const CurveProbe baseline(lowest);
  const std::vector<Values> points = finite_points(lowest);
  expect(points.size() >= 20, "it is finite at only {} of {} points with parameters near 1",
         points.size(), block_rows);
  Ruler ruler{{lowest->parameters, lowest->parameters + lowest->parameter_count},
              Values(points[0].size(), 1)};
  ruler.variables.insert(ruler.variables.end(), lowest->predictors,
                         lowest->predictors + lowest->predictor_count);
  for (const Registry& registry : tiers) {
    const CurvePlugin plugin = registry.curve(name);
    const CurveProbe curve(plugin);
    list.turn_to(fmt::format("{} ({})", name, name_of(plugin.library->level)));
    list.run("derivatives match differences", [&] {
      for (const Values& point : std::span(points).first(12))
        ruler.expect_derivatives(curve, point, 1e-5, "at " + ruler.in_words(point));
    });
    list.run("every block length and CPU level agrees", [&] {
      for (std::size_t count = 1; count <= points.size(); ++count)
        ruler.expect_close(
            curve.last_row(std::span(points).first(count)), baseline(points[count - 1]), 1e-9,
            fmt::format("in row {} at {}", count, ruler.in_words(points[count - 1])));
    });
  }
  list.run("a simulated curve is recovered",
           [&] { check_curve_fit(lowest, points, tiers.back()); });
}

}  // namespace nestim::check

// The numbers behind the plots, against closed forms.
#include <algorithm>
#include <cmath>

#include <nestim/result/diagnostics.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {
namespace {

struct Drawn {
  Fit fit;
  GroupDiagnostics group;
};

Drawn drawn(const std::string& plan, Table table) {
  Diagnostics diagnostics;
  const Fits fits = fit(plan_of(plan), std::move(table), {}, {}, &diagnostics);
  return {fits.fits.at(0), diagnostics.chosen.at(0)};
}

TEST_CASE("profiles and contours are the normal likelihood's, in full or interpolated") {
  for (const std::size_t rows : {30, 60'000}) {
    RandomStream random(rows);
    const Column x = generate(rows, [&](std::size_t) { return 50 + 3 * standard_normal(random); });
    const Drawn normal = drawn("model.distribution = 'normal'", table_of(x));
    const double mean = normal.fit["mean"].estimate;
    const double sd = normal.fit["sd"].estimate;
    const auto rise = [&](double m, double s) {
      return static_cast<double>(rows) *
             (std::log(s / sd) + (sd * sd + (m - mean) * (m - mean)) / (2 * s * s) - 0.5);
    };
    const auto close_to = [](double height) { return doctest::Approx(height).epsilon(2e-3); };
    const ProfileCurves& curves = normal.group.fit_curves.at(0);
    CHECK(curves.cut == near(1.9207294));
    for (const auto& [m, height] : curves.profiles.at(0).points)
      CHECK(height == close_to(rise(m, std::hypot(sd, m - mean))));
    for (const auto& [s, height] : curves.profiles.at(1).points)
      CHECK(height == close_to(rise(mean, s)));
    for (const ProfileCurve& profile : curves.profiles)
      CHECK(std::min(profile.points.front().y, profile.points.back().y) > 2 * curves.cut);

    const Surface& surface = curves.surface.value();
    CHECK((surface.evaluated_side < surface.side) == (rows > 30));
    const auto last = static_cast<double>(surface.side - 1);
    CHECK(surface.heights.at(7 + 60 * surface.side) ==
          close_to(rise(std::lerp(surface.low.x, surface.high.x, 7 / last),
                        std::lerp(surface.low.y, surface.high.y, 60 / last))));
  }
}

TEST_CASE("the profile of an unbounded shift falls all the way to the least value") {
  const Drawn pole =
      drawn("model.distribution = 'shifted-weibull'", table_of(weibull_sample(40, 0.6, 1)));
  REQUIRE(pole.fit.status == Status::unbounded);
  const std::vector<ProfileCurve>& profiles = pole.group.fit_curves.at(0).profiles;
  REQUIRE(profiles.size() == 3);
  CHECK(profiles[0].dimension.is_logarithmic);
  CHECK(profiles[0].points.front().x < 1e-3);
  CHECK(profiles[0].points.back().y > 5);
  CHECK(std::ranges::is_sorted(profiles[0].points, {}, &Xy::y));
  CHECK(profiles[2].is_conditional);
  CHECK(std::ranges::min(profiles[2].points, {}, &Xy::y).x ==
        near(pole.fit["shape"].estimate, 1e-3));
}

TEST_CASE("under truncation the density, cdf and quantiles are of what could be recorded") {
  Column x = weibull_sample(300, 1, 2, 0);
  std::erase_if(x, [](double value) { return value < 20 || value > 150; });
  const Drawn cut = drawn(
      "model.distribution = 'exponential'\ndata.truncate = {lower = 20, upper = 150}", table_of(x));
  const double scale = cut.fit["scale"].estimate;
  const double mass = std::exp(-20 / scale) - std::exp(-150 / scale);
  const auto cdf = [&](double at) {
    return (std::exp(-20 / scale) - std::exp(-at / scale)) / mass;
  };
  const Overlay& overlay = cut.group.views.at(0).overlays.at(0);
  CHECK(overlay.density.at(9).y == near(std::exp(-overlay.density[9].x / scale) / scale / mass));
  CHECK(overlay.cdf.at(90).y == near(cdf(overlay.cdf[90].x)));
  CHECK(cdf(overlay.quantiles.at(9).x) == near(9.5 / static_cast<double>(x.size())));
}

TEST_CASE("a thinned regression keeps its outlier") {
  RandomStream random(3);
  const Column x = generate(20'000, [&](std::size_t) { return random.uniform(); });
  Column y =
      generate(x.size(), [&](std::size_t row) { return 2 * x[row] + standard_normal(random); });
  y[12'345] = 7.5;
  const Drawn line = drawn("model.formula = 'y ~ a + b*x'", table_of(x).add("y", y));
  const Regression& view = line.group.regressions.at(0);
  CHECK(view.dots.size() < 1600);
  CHECK(std::ranges::count(view.dots, 7.5, &Dot::lower) == 1);
  CHECK(view.fits.at(0).fitted.at(8) ==
        near(line.fit["a"].estimate + line.fit["b"].estimate * view.dots[8].x));
}

ProfileCurves drawn_objective(const std::string& model) {
  Diagnostics diagnostics;
  fit(parse_plan("model = { " + model + " }"), Resources(), {}, &diagnostics);
  return diagnostics.chosen.at(0).fit_curves.at(0);
}

// Whether each point of the grid is barred just where x + y is below `least`.
bool bars_sums_below(const Surface& surface, double least) {
  const auto last = static_cast<double>(surface.side - 1);
  for (std::size_t i = 0; i < surface.heights.size(); ++i) {
    const std::size_t row = i / surface.side;
    const double sum =
        std::lerp(surface.low.x, surface.high.x, static_cast<double>(i % surface.side) / last) +
        std::lerp(surface.low.y, surface.high.y, static_cast<double>(row) / last);
    if (std::abs(sum - least) > 1e-9 && surface.is_barred.at(i) != (sum < least)) return false;
  }
  return true;
}

TEST_CASE("an objective is drawn in its own units, and only where the constraints allow") {
  const ProfileCurves bowl =
      drawn_objective("minimize = '50*(x^2 + y^2)', constraints = ['x + y >= 1', 'y <= 1.2']");
  const std::vector<Xy>& points = bowl.profiles.at(0).points;
  CHECK(std::ranges::min(points, {}, &Xy::x).x < -0.3);
  for (const auto& [x, value] : points) {
    if (x < -0.201) CHECK(std::isnan(value));
    if (x > -0.199)
      CHECK(value == doctest::Approx(50 * (x * x + std::pow(std::max(0.0, 1 - x), 2))));
  }
  const ProfileCurves half =
      drawn_objective("minimize = 'x^2 + y^2', constraints = ['x + y >= 1']");
  CHECK(bars_sums_below(half.surface.value(), 1));
}

TEST_CASE("a fit's contours bar what an inequality forbids, and an equality leaves none") {
  const auto under = [](const std::string& constraint) {
    return drawn("model = { distribution = 'normal', constraints = ['" + constraint + "'] }",
                 table_of({2, 4, 4, 4, 5, 5, 7, 9}))
        .group.fit_curves.at(0);
  };
  CHECK(bars_sums_below(under("mean + sd >= 8").surface.value(), 8));
  const ProfileCurves tied = under("mean + sd = 8");
  CHECK(tied.profiles.size() == 2);
  CHECK_FALSE(tied.surface);
}

}  // namespace
}  // namespace nestim::test

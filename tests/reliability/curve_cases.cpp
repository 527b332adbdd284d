#include "curve_cases.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

namespace nestim::reliability {
namespace {

using std::exp;
using std::pow;
using std::numbers::pi;

double squared(double x) { return x * x; }

const std::vector<Shape>& shapes() {
  using enum Meaning;
  using P = const double*;
  static const std::vector<Shape> all{
      {"exp(-{1}*{0})", {rate}, 10, [](double, double t, P p) { return exp(-p[0] * t); }},
      {"exp(-{0}/{1})", {lifetime}, 10, [](double, double t, P p) { return exp(-t / p[0]); }},
      {"exp({1}*{0}/4)", {rate}, 50, [](double, double t, P p) { return exp(p[0] * t / 4); }},
      {"(1-exp(-{1}*{0}))", {rate}, 0, [](double x, double, P p) { return -expm1(-p[0] * x); }},
      {"exp(-({0}/{1})^{2})",
       {half, power},
       0,
       [](double x, double, P p) { return exp(-pow(x / p[0], p[1])); }},
      {"exp(-{1}/{0})", {half}, 1, [](double x, double, P p) { return exp(-p[0] / x); }},
      {"exp(-({0}-{1})^2/(2*{2}^2))",
       {place, width},
       1e4,
       [](double x, double, P p) { return exp(-squared((x - p[0]) / p[1]) / 2); }},
      {"1/(1+(({0}-{1})/{2})^2)",
       {place, width},
       1e4,
       [](double x, double, P p) { return 1 / (1 + squared((x - p[0]) / p[1])); }},
      {"1/(1+exp(-{2}*({0}-{1})))",
       {place, steepness},
       1e4,
       [](double x, double, P p) { return 1 / (1 + exp(-p[1] * (x - p[0]))); }},
      {"tanh(({0}-{1})/{2})",
       {place, width},
       1e4,
       [](double x, double, P p) { return std::tanh((x - p[0]) / p[1]); }},
      {"exp(-exp(-{2}*({0}-{1})))",
       {place, steepness},
       1e4,
       [](double x, double, P p) { return exp(-exp(-p[1] * (x - p[0]))); }},
      {"1/(1+({1}/{0})^{2})",
       {half, power},
       0,
       [](double x, double, P p) { return 1 / (1 + pow(p[0] / x, p[1])); }},
      {"{0}/({1}+{0})", {half}, 0, [](double x, double, P p) { return x / (p[0] + x); }},
      {"1/(1+{1}*{0})", {rate}, 0, [](double x, double, P p) { return 1 / (1 + p[0] * x); }},
      {"{0}/({1}+{0}+{0}^2/{2})",
       {half, lifetime},
       0,
       [](double x, double, P p) { return x / (p[0] + x + x * x / p[1]); }},
      {"{0}^{1}", {power}, 1, [](double x, double, P p) { return pow(x, p[0]); }},
      {"log(1+{0}/{1})", {half}, 0, [](double x, double, P p) { return std::log1p(x / p[0]); }},
      {"log({0})", {}, 1, [](double x, double, P) { return std::log(x); }},
      {"{0}", {}, 1, [](double x, double, P) { return x; }},
      {"sin({1}*{0}+{2})",
       {frequency, phase},
       1e3,
       [](double, double t, P p) { return std::sin(p[0] * t + p[1]); }},
      {"cos({1}*{0})", {frequency}, 0, [](double x, double, P p) { return std::cos(p[0] * x); }},
  };
  return all;
}

// A baseline has all lower powers too, so where it is centred makes no difference.
const std::vector<Shape>& baseline() {
  static const std::vector<Shape> all{
      {"1", {}, 1e4, [](double, double, const double*) { return 1.0; }},
      {"{0}", {}, 1e4, [](double, double t, const double*) { return t; }},
      {"{0}^2", {}, 100, [](double, double t, const double*) { return t * t; }}};
  return all;
}

double log_uniform(Random& random, double least, double most) {
  return least * pow(most / least, random.uniform());
}

class CurveComposer {
 public:
  explicit CurveComposer(int seed) : random_(seed, 77) {}

  CurveCase compose() {
    while (!compose_terms()) case_ = {};
    const auto least_rows = static_cast<double>(3 * case_.coefficients());
    const auto rows = static_cast<std::size_t>(
        chance(0.02) ? log_uniform(random_, 300, 5000) : log_uniform(random_, least_rows, 300));
    for (std::size_t k = 0; k < case_.predictors.size(); ++k) lay_out(k, rows);
    case_.truth = case_.draw(random_, false);
    write_formula();
    simulate(rows);
    if (chance(0.25)) write_starts();
    return case_;
  }

 private:
  bool chance(double probability) { return random_.uniform() < probability; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(random_.uniform()));
    return radius * std::cos(2 * pi * random_.uniform());
  }

  void add_part(CurveTerm& term, const Shape& shape, std::size_t predictor) {
    term.parts.push_back({&shape, predictor, case_.nonlinear.size()});
    for (const Meaning meaning : shape.meanings) case_.nonlinear.push_back({meaning, predictor});
  }

  // False if the formula is too long, or some term has nothing nonlinear or a redundant factor.
  bool compose_terms() {
    const std::size_t predictors = chance(0.2) ? 2 : 1;
    case_.predictors.resize(predictors);
    std::size_t parts = 0;
    for (std::size_t count = 1 + random_.below(3); count > 0; --count) {
      CurveTerm& term = case_.terms.emplace_back();
      const std::size_t before = case_.nonlinear.size();
      for (int factors = chance(0.25) ? 2 : 1; factors > 0; --factors)
        add_part(term, shapes()[random_.below(shapes().size())], parts++ % predictors);
      if (case_.nonlinear.size() == before || is_redundant(term)) return false;
    }
    for (std::size_t degree = 0; degree < 3 && chance(degree == 0 ? 0.6 : 0.3); ++degree)
      add_part(case_.terms.emplace_back(), baseline()[degree], 0);
    return parts >= predictors && case_.coefficients() <= 8;
  }

  // Exponentials and Gaussians multiply into one, and so do powers.
  static bool is_redundant(const CurveTerm& term) {
    if (term.parts.size() < 2 || term.parts[0].predictor != term.parts[1].predictor) return false;
    const auto both_among = [&](std::initializer_list<std::ptrdiff_t> kin) {
      return std::ranges::all_of(term.parts, [&](const CurveTerm::Part& part) {
        return std::ranges::count(kin, part.shape - shapes().data()) > 0;
      });
    };
    return term.parts[0].shape == term.parts[1].shape || both_among({0, 1, 2, 6}) ||
           both_among({12, 13, 14});
  }

  void lay_out(std::size_t k, std::size_t rows) {
    double farthest = 1e4;
    for (const CurveTerm& term : case_.terms)
      for (const CurveTerm::Part& part : term.parts)
        if (part.predictor == k) farthest = std::min(farthest, part.shape->farthest);
    Predictor& predictor = case_.predictors[k];
    predictor.span = chance(0.5) ? log_uniform(random_, 1, 100) : log_uniform(random_, 1e-9, 1e9);
    const double offset = farthest > 0 && chance(0.5) ? log_uniform(random_, 0.1, farthest) : 0;
    predictor.low = offset * predictor.span;
    const std::uint64_t design = k > 0 ? 0 : random_.below(4);
    const std::size_t repeats = design == 3 && rows > 60 ? 3 : 1;
    for (std::size_t row = 0; row < rows; ++row) {
      double t = static_cast<double>(row - row % repeats + 1) / static_cast<double>(rows);
      if (design == 0) t = random_.uniform();
      if (design == 1 && farthest == 0) t = pow(100, t - 1);
      predictor.x.push_back(predictor.low + predictor.span * t);
    }
  }

  void write_formula() {
    for (CurveTerm& term : case_.terms) {
      std::string product;
      for (const auto& [shape, predictor, first] : term.parts)
        product += "*" + fmt::format(fmt::runtime(shape->text), predictor == 0 ? "x" : "z",
                                     fmt::format("p{}", first), fmt::format("p{}", first + 1));
      const std::string name = fmt::format("a{}", &term - case_.terms.data());
      const double spelling = &term == case_.terms.data() ? random_.uniform() : 1;
      term.is_positive = spelling < 0.05;
      const std::string size = spelling < 0.05 ? "exp(" + name + ")" : "1/" + name;
      case_.formula += (case_.formula.empty() ? "" : " + ") + (spelling < 0.1 ? size : name) +
                       (product == "*1" ? "" : product);
    }
    case_.plan = "model.formula = 'y ~ " + case_.formula + "'\n";
  }

  // The terms vary by like amounts, but a constant may be far larger.
  void simulate(std::size_t rows) {
    std::vector<double>& y = case_.y;
    y.assign(rows, 0);
    std::vector<double> column(rows);
    const double unit = chance(0.5) ? 1 : log_uniform(random_, 1e-9, 1e9);
    for (const CurveTerm& term : case_.terms) {
      for (std::size_t row = 0; row < rows; ++row)
        column[row] = case_.term_at(term, row, case_.truth);
      const auto [least, most] = std::ranges::minmax(column);
      const double size = most > least ? log_uniform(random_, 0.3, 1) / (most - least)
                                       : log_uniform(random_, 0.1, chance(0.2) ? 1e5 : 3);
      const double sign = term.is_positive || chance(0.75) ? 1 : -1;
      for (std::size_t row = 0; row < rows; ++row) y[row] += unit * sign * size * column[row];
    }
    const double noise = unit * log_uniform(random_, chance(0.2) ? 1e-6 : 1e-3, 0.1);
    const bool is_weighted = chance(0.2);
    const double grain = chance(0.2) ? noise * log_uniform(random_, 0.3, 3) : 0;
    for (double& value : y) {
      const double sd = is_weighted ? noise * log_uniform(random_, 0.2, 2) : noise;
      case_.sigma.push_back(is_weighted ? sd : 1);
      value += sd * normal();
      if (grain > 0) value = grain * std::round(value / grain);
    }
    if (is_weighted) case_.plan += "data.sigma = 'sigma'\n";
  }

  // As a user might guess them: the truth, moved part of the way to another draw.
  void write_starts() {
    case_.has_starts = true;
    std::vector<double> starts = case_.draw(random_, false);
    const double share = log_uniform(random_, 0.02, 1);
    for (std::size_t i = 0; i < starts.size(); ++i)
      starts[i] = std::lerp(case_.truth[i], starts[i], share);
    case_.turn_phases(starts, -1);
    for (std::size_t i = 0; i < starts.size(); ++i)
      case_.plan += fmt::format("parameters.p{}.start = {:.17e}\n", i, starts[i]);
  }

  Random random_;
  CurveCase case_;
};

}  // namespace

Case CurveCase::as_case() const {
  return {plan,
          fmt::format("Simulated: {} rows of {}", y.size(), formula),
          {{"x", predictors.front().x}, {"z", predictors.back().x}, {"y", y}, {"sigma", sigma}}};
}

double CurveCase::term_at(const CurveTerm& term, std::size_t row, std::span<const double> p) const {
  double product = 1;
  for (const auto& [shape, predictor, first] : term.parts) {
    const double x = predictors[predictor].x[row];
    product *= shape->value(x, x - predictors[predictor].low, p.data() + first);
  }
  return product;
}

std::vector<double> CurveCase::draw(Random& random, bool wild) const {
  std::vector<double> p;
  p.reserve(nonlinear.size());
  for (const auto& [meaning, k] : nonlinear) {
    const auto& [x, low, span] = predictors[k];
    const auto rows = static_cast<double>(x.size());
    const double reach = wild ? 4 : 1;
    const double sign = wild && random.uniform() < 0.2 ? -1 : 1;
    const auto around = [&](double least, double most) {
      return log_uniform(random, least / reach, most * reach);
    };
    const double narrowest = std::clamp(2 / rows, 0.01, 0.15);
    using enum Meaning;
    if (meaning == rate) p.push_back(sign * around(1, 15) / span);
    if (meaning == lifetime) p.push_back(sign * span / around(1, 15));
    if (meaning == place)
      p.push_back(low + span * (0.5 + (wild ? 1.1 : 0.7) * (random.uniform() - 0.5)));
    if (meaning == width) p.push_back(span * around(narrowest, 0.25));
    if (meaning == steepness) p.push_back(sign / (span * around(narrowest, 0.2)));
    if (meaning == half) p.push_back((low + span) * around(0.05, 0.7));
    if (meaning == power) p.push_back(sign * around(0.4, 3.5));
    if (meaning == frequency)
      p.push_back(log_uniform(random, 4 / reach, std::clamp(0.5 * rows, 5.0, 150.0) * reach) /
                  span);
    if (meaning == phase) p.push_back(2 * pi * random.uniform());
  }
  return p;
}

void CurveCase::turn_phases(std::span<double> p, double direction) const {
  for (std::size_t i = 0; i < p.size(); ++i)
    if (nonlinear[i].meaning == Meaning::phase)
      p[i] = std::remainder(p[i] + direction * p[i - 1] * predictors[nonlinear[i].predictor].low,
                            2 * pi);
}

CurveCase draw_curve_case(int seed) { return CurveComposer(seed).compose(); }

}  // namespace nestim::reliability

#include "cases.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "slow_model.hpp"

namespace nestim::reliability {
namespace {

using Engine = std::mt19937_64;
using Column = std::vector<double>;

std::vector<std::string> unshifted_families(bool positive) {
  std::vector<std::string> names;
  for (const Family& family : families())
    if (!family.is_shifted() && family.is_positive == positive) names.push_back(family.name);
  return names;
}

double uniform(Engine& engine) { return (static_cast<double>(engine() >> 11U) + 0.5) * 0x1p-53; }
double log_uniform(Engine& engine, double low, double high) {
  return low * std::pow(high / low, uniform(engine));
}

// One value with unit scale. `form` runs from 0, very skewed or heavy-tailed, to 1, nearly normal.
double draw_value(const std::string& base, double form, Engine& engine) {
  const auto between = [=](double low, double high) { return low * std::pow(high / low, form); };
  const double normal = std::normal_distribution<>()(engine);
  const double exponential = -std::log(uniform(engine));
  if (base == "weibull") return std::pow(exponential, 1 / between(0.4, 20));
  if (base == "gamma") return std::gamma_distribution<>(between(0.3, 300))(engine);
  if (base == "lognormal") return std::exp(between(2.5, 0.02) * normal);
  if (base == "loglogistic") return std::pow(1 / uniform(engine) - 1, 1 / between(0.7, 30));
  if (base == "exponential") return exponential;
  if (base == "exgaussian") return normal + between(30, 0.1) * exponential;
  if (base == "gumbel-max") return -std::log(exponential);
  if (base == "gumbel-min") return std::log(exponential);
  if (base == "student") return std::student_t_distribution<>(between(0.8, 50))(engine);
  if (base == "normal") return normal;
  // The Wald, by Michael, Schucany and Haas (1976).
  const double half = normal * normal / (2 * between(0.1, 1000));
  const double root = 1 / (1 + half + std::sqrt(half * (2 + half)));
  return uniform(engine) < 1 / (1 + root) ? root : 1 / root;
}

// Column are drawn and changed at unit scale, and get their units and offset last.
class Draft {
 public:
  Draft(const Family& family, const Engine& engine)
      : engine_(engine),
        family_(family),
        is_positive_(family.is_positive && !family.is_shifted()),
        base_(family.name.substr(family.is_shifted() ? family.name.find('-') + 1 : 0)) {
    if (chance(0.25)) {
      const auto others = unshifted_families(is_positive_ || chance(0.6));
      base_ = others[engine_() % others.size()];
    }
    x_.resize(static_cast<std::size_t>(log_uniform(engine_, 5, chance(0.8) ? 100 : 1000)));
    form_ = uniform(engine_);
    unit_ = log_uniform(engine_, 1e-12, 1e12);
    if (!is_positive_) offset_ = log_uniform(engine_, 1e-2, 1e7) * (chance(0.8) ? 1 : -1);
    case_.plan = fmt::format("model.distribution = '{}'\n", family.name);

    for (double& x : x_) x = draw();
  }

  Case finish() {
    case_.description =
        fmt::format("Simulated: {} values of {} at {:.2f}", x_.size(), base_, form_);
    case_.plan += upper_.empty() ? "data.response = 'x'\n" : "data.interval = ['x', 'upper']\n";
    case_.columns["x"] = recorded(x_);
    if (!upper_.empty()) case_.columns["upper"] = recorded(upper_);
    return case_;
  }

  void leave() {}
  void censor() { censor_at(quantile(between(0.3, 0.95))); }
  void censor_heavily() {
    x_.resize(10 * std::min<std::size_t>(x_.size(), 100));
    for (double& x : x_) x = draw();
    censor_at(quantile(log_uniform(engine_, 4 / static_cast<double>(x_.size()), 0.2)));
  }
  void tie() { round_to_step(); }
  void round() { case_.plan += fmt::format("data.resolution = {}\n", round_to_step() * unit_); }

  // Each unit is seen at some of a few times. Those found alive may then be watched closely.
  void inspect() {
    Column times(3 + engine_() % 10);
    for (double& time : times) time = quantile(between(0.05, 0.9)) + 0.01 * width() * between(0, 1);
    const double attendance = chance(0.5) ? 1 : 0.5;
    const bool is_watched = chance(0.3);
    for (double& x : x_) {
      Range ends;
      for (const double time : times) {
        if (time != times[0] && !chance(attendance)) continue;
        if (time < x) ends.lower = std::max(ends.lower, time);
        if (time >= x) ends.upper = std::min(ends.upper, time);
      }
      if (is_watched && std::isfinite(ends.lower)) ends = {x, x};
      x = std::isfinite(ends.lower) ? ends.lower : NAN;
      upper_.push_back(std::isfinite(ends.upper) ? ends.upper : NAN);
    }
  }

  void count() {
    const double most = log_uniform(engine_, 3, 1e4);
    add_column("count", [&] { return std::floor(log_uniform(engine_, 1, most)); });
    case_.plan += "data.count = 'count'\n";
    if (chance(0.3)) censor();
  }

  void truncate() {
    const auto sides = engine_() % 3;
    Range window;
    if (sides != 0) window.lower = quantile(between(0, 0.4));
    if (sides != 1) window.upper = quantile(between(0.6, 1));
    for (double& x : x_)
      while (!(x > window.lower && x < window.upper)) x = draw();
    if (sides != 0) case_.plan += fmt::format("data.truncate.lower = {}\n", recorded(window.lower));
    if (sides != 1) case_.plan += fmt::format("data.truncate.upper = {}\n", recorded(window.upper));
  }

  // A few values far out, or a second population.
  void contaminate() {
    const bool is_mixture = chance(0.5);
    const double share = is_mixture ? between(0.1, 0.5) : 0.02;
    const double reach = width() * log_uniform(engine_, 2, is_mixture ? 20 : 1000);
    const bool is_below = chance(0.3);
    for (double& x : x_) {
      if (&x != x_.data() && !chance(share)) continue;
      const double move = reach * (is_mixture ? 1 : between(0.3, 1));
      x = is_below && is_positive_ ? x / (1 + move / width()) : x + (is_below ? -move : move);
    }
  }

  // One parameter is fixed or bounded, somewhere about a rough estimate.
  void constrain() {
    std::vector<Value> values;
    for (const double x : recorded(x_)) values.push_back({x, 1});
    std::ranges::sort(values, {}, &Value::x);
    const Moments moments = moments_of(values);
    const double least = values.front().x;
    const std::size_t k = engine_() % family_.arguments.size();
    const Argument& parameter = family_.arguments[k];
    double value = family_.guess(values, least - moments.sd / std::sqrt(moments.units))[k];
    const double move = between(-1.5, 1.5);
    if (parameter.role == Role::shift) value = least - moments.sd * std::exp(3 * move - 2);
    if (parameter.role == Role::location) value += move * moments.sd;
    if (parameter.role == Role::log_scale) value += move;
    if (parameter.is_positive()) value *= std::exp(move);
    const std::array keys{"fixed", "lower", "upper"};
    case_.plan +=
        fmt::format("parameters.{}.{} = {}\n", parameter.name, keys[engine_() % 3], value);
  }

  void add_covariate() { add_formula(family_.is_shifted() ? 1 : 0); }
  void add_shift_formula() { add_formula(0); }

  void add_levels() {
    const auto levels = 2 + engine_() % 2;
    while (x_.size() < 5 * levels) x_.push_back(draw());
    const Argument& parameter = family_.arguments[engine_() % family_.arguments.size()];
    std::size_t row = 0;
    apply_effect(parameter,
                 add_column("level", [&] { return static_cast<double>(row++ % levels); }));
    case_.plan += fmt::format("parameters.{}.per = 'level'\n", parameter.name);
  }

  void use_pml() { use("pml"); }
  void use_mps() { use("mps"); }
  void use_qmp() { use("qmp"); }

 private:
  bool chance(double probability) { return uniform(engine_) < probability; }
  double between(double low, double high) { return low + (high - low) * uniform(engine_); }
  double draw() { return draw_value(base_, form_, engine_); }
  double quantile(double share) const {
    Column sorted = x_;
    std::ranges::sort(sorted);
    return sorted[static_cast<std::size_t>(share * static_cast<double>(sorted.size()))];
  }
  double width() const { return quantile(0.75) - quantile(0.25); }
  double recorded(double x) const { return (x + offset_) * unit_; }
  Column recorded(Column values) const {
    for (double& x : values) x = recorded(x);
    return values;
  }

  template <class Function>
  Column& add_column(const std::string& name, Function next) {
    Column& column = case_.columns[name] = Column(x_.size());
    std::ranges::generate(column, next);
    return column;
  }

  void censor_at(double end) {
    const double delay = (end - quantile(0)) / 2;
    const bool at_random = chance(0.5);
    const bool is_early = end < quantile(0.25);
    auto x = x_.begin();
    add_column("event", [&] {
      double limit = end;
      if (at_random) limit = is_early ? end + delay * between(-1, 2) : draw() + delay;
      const bool is_seen = *x <= limit;
      *x = std::min(*x, limit);
      ++x;
      return is_seen ? 1 : 0;
    });
    case_.plan += "data.event = { column = 'event', observed = 1 }\n";
  }

  double round_to_step() {
    const double step = width() * log_uniform(engine_, 0.01, 0.5);
    for (double& x : x_) x = (std::floor(x / step) + 0.5) * step;
    return step;
  }

  void apply_effect(const Argument& parameter, const Column& z) {
    const double effect = between(-1, 1);
    const double step = 2 * width();
    const bool adds = parameter.is_position();
    for (std::size_t row = 0; row < x_.size(); ++row)
      x_[row] = adds ? x_[row] + effect * step * z[row] : x_[row] * std::exp(effect * z[row]);
  }

  void add_formula(std::size_t argument) {
    while (x_.size() < 10) x_.push_back(draw());
    const Argument& parameter = family_.arguments[argument];
    apply_effect(parameter, add_column("z", [&] { return between(-1, 1); }));
    case_.plan += fmt::format("parameters.{}.formula = '{}(a + b*z)'\n", parameter.name,
                              parameter.is_positive() ? "exp" : "");
    if (chance(0.3)) censor();
  }

  void use(const std::string& estimator) {
    if (chance(0.2)) tie();
    case_.plan += fmt::format("strategy.estimator = '{}'\n", estimator);
  }

  Engine engine_;
  const Family& family_;
  bool is_positive_;
  std::string base_;
  double form_ = 0, unit_ = 1, offset_ = 0;
  Column x_, upper_;
  Case case_;
};

struct Condition {
  std::string name;
  void (Draft::*apply)();
  bool needs_shift = false;
};

const std::vector<Condition> all_conditions{{"exact", &Draft::leave},
                                            {"right-censored", &Draft::censor},
                                            {"heavily-censored", &Draft::censor_heavily},
                                            {"inspected", &Draft::inspect},
                                            {"rounded", &Draft::round},
                                            {"tied", &Draft::tie},
                                            {"counted", &Draft::count},
                                            {"truncated", &Draft::truncate},
                                            {"contaminated", &Draft::contaminate},
                                            {"constrained", &Draft::constrain},
                                            {"covariate", &Draft::add_covariate},
                                            {"shift-formula", &Draft::add_shift_formula, true},
                                            {"levels", &Draft::add_levels},
                                            {"pml", &Draft::use_pml, true},
                                            {"mps", &Draft::use_mps},
                                            {"qmp", &Draft::use_qmp}};

const Condition& condition_named(const std::string& name) {
  return *std::ranges::find(all_conditions, name, &Condition::name);
}

}  // namespace

std::vector<std::string> conditions() {
  std::vector<std::string> names(all_conditions.size());
  std::ranges::transform(all_conditions, names.begin(), &Condition::name);
  return names;
}

bool suits(const std::string& condition, const Family& family) {
  return !condition_named(condition).needs_shift || family.is_shifted();
}

Case draw_case(const Family& family, const std::string& condition, int seed) {
  // No two rows of the sweep share their random numbers.
  const std::string key = fmt::format("{} {} {}", family.name, condition, seed);
  std::seed_seq seeds(key.begin(), key.end());
  Draft draft(family, Engine(seeds));
  (draft.*condition_named(condition).apply)();
  return draft.finish();
}

}  // namespace nestim::reliability

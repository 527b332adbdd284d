#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/cli/check/instances.hpp>
#include <nestim/cli/check/kinds.hpp>
#include <nestim/formula/formula.hpp>
#include <nestim/optimize/quadratic.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/registry/options.hpp>
#include <nestim/registry/variables.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/support/error.hpp>

namespace nestim::check {
namespace {

// One instance of an objective.
class ObjectiveProbe {
 public:
  ObjectiveProbe(const ObjectivePlugin& objective, const Values& chosen)
      : plugin(objective),
        options(chosen),
        instance_(make_objective(objective, chosen)),
        variables(variables_of(objective, instance_)) {}

  bool is(std::uint32_t flag) const { return (plugin->flags & flag) != 0; }

  // Its value is NaN where there is none.
  Quadratic at(const Values& x, unsigned wanted) const {
    Quadratic model;
    if (wanted != 0) model.resize(dense_pattern(x.size()), (wanted & NESTIM_ROOT) != 0);
    nestim_evaluation total = model.start(wanted);
    const nestim_status status =
        plugin.library->checked(plugin->evaluate(instance_.get(), x.data(), &total));
    expect(status == NESTIM_OK || status == NESTIM_INFEASIBLE,
           "it answers with the status {}, and must serve every derivative", status);
    expect(status != NESTIM_OK || std::isfinite(total.value),
           "it gives the value {} at {}, and should answer NESTIM_INFEASIBLE", total.value,
           in_words(x));
    model.value = status == NESTIM_OK ? total.value : not_a_number;
    model.rounding = total.rounding;
    return model;
  }

  std::string in_words(const Values& x) const {
    constexpr std::size_t most_shown = 6;
    Ruler ruler;
    for (const nestim_variable& each : variables) ruler.variables.emplace_back(each.name);
    if (x.size() <= most_shown) return ruler.in_words(x);
    return ruler.in_words({x.begin(), x.begin() + most_shown}) + ", ...";
  }

  const ObjectivePlugin& plugin;
  const Values options;

 private:
  PluginInstance instance_;

 public:
  const std::span<const nestim_variable> variables;
};

// Its start, or else what a search would take.
double usual_value(const nestim_variable& variable) {
  const auto& [name, start, lower, upper] = variable;
  if (!std::isnan(start)) return std::clamp(start, lower, upper);
  return std::isfinite(upper - lower) ? std::midpoint(lower, upper)
                                      : std::clamp(1.0, lower + 1, upper - 1);
}

// A change of the variable that counts as large.
double unit_of_variable(const nestim_variable& variable) {
  const double size = std::abs(usual_value(variable));
  return std::min(size > 0 ? size : 1, variable.upper - variable.lower);
}

// Those with a value, of some that are scattered ever less about the start, and clear of the
// bounds. The start itself often has a symmetry that would hide a mistake.
std::vector<Values> points_near_start(const ObjectiveProbe& probe) {
  constexpr std::size_t enough = 3;
  constexpr unsigned attempts = 40;
  constexpr double first_reach = 0.4;
  constexpr double narrowing = 0.9;
  std::vector<Values> points;
  for (unsigned attempt = 0; attempt < attempts && points.size() < enough; ++attempt) {
    Values x = draws(probe.variables.size(), attempt);
    for (std::size_t k = 0; const nestim_variable& variable : probe.variables) {
      const double reach = first_reach * std::pow(narrowing, attempt) * unit_of_variable(variable);
      const double move = std::copysign(reach / 10, x[k] - 0.5) + reach * (x[k] - 0.5);
      const double moved = usual_value(variable) + move;
      const bool is_clear =
          moved > variable.lower + reach / 10 && moved < variable.upper - reach / 10;
      x[k++] = is_clear ? moved : usual_value(variable) - move;
    }
    if (!std::isnan(probe.at(x, 0).value)) points.push_back(x);
  }
  return points;
}

void check_declarations(const ObjectiveProbe& probe) {
  const ObjectiveProbe other(probe.plugin, probe.options);
  const auto is_same = [](const nestim_variable& a, const nestim_variable& b) {
    return std::string_view(a.name) == b.name && a.lower == b.lower && a.upper == b.upper &&
           (a.start == b.start || (std::isnan(a.start) && std::isnan(b.start)));
  };
  expect(std::ranges::equal(probe.variables, other.variables, is_same),
         "two instances with the same options have different names, starts or bounds");
}

void check_starts(const ObjectiveProbe& probe) {
  Values x;
  for (const auto& [name, start, lower, upper] : probe.variables) {
    expect(!(start < lower || start > upper), "{} starts at {}, and its bounds are {} and {}", name,
           start, lower, upper);
    if (!std::isnan(start)) x.push_back(start);
  }
  if (x.size() == probe.variables.size())
    expect(!std::isnan(probe.at(x, 0).value), "there is no value at the start, {}",
           probe.in_words(x));
}

void check_names(const ObjectiveProbe& probe) {
  for (const nestim_variable& variable : probe.variables) {
    try {
      const Formula formula = parse_formula(variable.name, "");
      if (formula.symbols.size() == 1 && formula.symbols[0].name == variable.name) continue;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the advice follows
    }
    throw Advice(fmt::format(
        "a formula would not read '{}' as a name. Use a letter, then letters, digits and '_'",
        variable.name));
  }
}

bool have_same_bits(const Values& a, const Values& b) {
  return std::ranges::equal(a, b, [](double one, double other) {
    return one == other || (std::isnan(one) && std::isnan(other));
  });
}

// Threads have instances of their own, and meet points in any order.
void check_repeatability(const ObjectiveProbe& probe, const std::vector<Values>& points) {
  const unsigned wanted =
      probe.is(NESTIM_BY_DIFFERENCES) ? unsigned{NESTIM_GRADIENT} : with_hessian;
  const Values& x = points.front();
  const Quadratic first = ObjectiveProbe(probe.plugin, probe.options).at(x, wanted);
  for (const Values& before : points) {
    probe.at(before, wanted);
    const Quadratic again = probe.at(x, wanted);
    expect(again.value == first.value,
           "at {}, the value is {} and later {}. It must depend on nothing but the point and the "
           "options: draw any random numbers once, from a fixed seed",
           probe.in_words(x), first.value, again.value);
    expect(have_same_bits(again.gradient, first.gradient) &&
               have_same_bits(again.hessian, first.hessian),
           "at {}, the derivatives depend on what was evaluated before", probe.in_words(x));
  }
}

// Two ways to the same figure differ by no more than this share of its terms.
constexpr double same_figure = 1e-9;

void check_orders(const ObjectiveProbe& probe, const Values& x) {
  const Quadratic whole = probe.at(x, with_hessian);
  const std::string where = probe.in_words(x);
  expect(whole.rounding >= 0 && std::isfinite(whole.rounding), "at {}, its rounding is {}", where,
         whole.rounding);
  const Quadratic sloped = probe.at(x, NESTIM_GRADIENT);
  for (const double value : {probe.at(x, 0).value, sloped.value})
    expect(std::abs(value - whole.value) <= whole.rounding + same_figure * std::abs(value),
           "at {}, the value is {} with the Hessian and {} without", where, whole.value, value);
  const MatrixView hessian{const_cast<double*>(whole.hessian.data()), x.size()};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const char* const name = probe.variables[i].name;
    const double noise = whole.rounding / unit_of_variable(probe.variables[i]);
    expect(!(std::abs(sloped.gradient[i] - whole.gradient[i]) >
             noise + same_figure * std::abs(whole.gradient[i])),
           "at {}, the derivative in {} is {} with the Hessian and {} without", where, name,
           whole.gradient[i], sloped.gradient[i]);
    for (std::size_t j = 0; j < i; ++j)
      expect(!(std::abs(hessian(i, j) - hessian(j, i)) >
               same_figure *
                   (std::abs(hessian(i, j)) + std::sqrt(std::abs(hessian(i, i) * hessian(j, j))))),
             "at {}, the Hessian has {} and {} for {} and {}. Fill both its triangles", where,
             hessian(i, j), hessian(j, i), name, probe.variables[j].name);
  }
}

// In every variable that can move, or in a sample of them: the work grows with their cube.
void check_objective_derivatives(const ObjectiveProbe& probe, const Values& x, unsigned seed) {
  constexpr std::size_t most_variables = 100;
  std::vector<std::size_t> chosen(x.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::erase_if(chosen, [&](std::size_t k) { return unit_of_variable(probe.variables[k]) == 0; });
  if (chosen.size() > most_variables) {
    const Values ranks = draws(x.size(), seed);
    std::ranges::sort(chosen, {}, [&](std::size_t k) { return ranks[k]; });
    chosen.resize(most_variables);
  }
  Ruler ruler;
  Values point;
  for (const std::size_t k : chosen) {
    ruler.variables.emplace_back(probe.variables[k].name);
    ruler.units.push_back(unit_of_variable(probe.variables[k]));
    point.push_back(x[k]);
  }
  // Or a large constant would excuse any derivative.
  const double origin = probe.at(x, 0).value;
  const auto columns = [&](const Values& at) {
    Values moved = x;
    for (std::size_t i = 0; i < chosen.size(); ++i) moved[chosen[i]] = at[i];
    const Quadratic model = probe.at(moved, with_hessian);
    Values row{model.value - origin};
    for (const std::size_t k : chosen) row.push_back(model.gradient[k]);
    for (std::size_t i = 0; i < chosen.size(); ++i)
      for (std::size_t j = 0; j <= i; ++j)
        row.push_back(model.hessian[chosen[i] * x.size() + chosen[j]]);
    return row;
  };
  if (!ruler.expect_derivatives(columns, point, 1e-6, "at " + probe.in_words(x)))
    throw Skipped(fmt::format("it is too rough for differences at {}", probe.in_words(x)));
}

void check_root(const ObjectiveProbe& probe, const Values& x, unsigned wanted) {
  const Quadratic whole = probe.at(x, with_hessian);
  const Quadratic rooted = probe.at(x, wanted);
  const MatrixView root = rooted.root_matrix();
  const std::size_t size = x.size();
  const std::string where = probe.in_words(x);
  // Of the columns of [R z]: errors in their products scale with these.
  Values lengths(size + 1, std::sqrt(2 * std::abs(whole.value)));
  for (std::size_t i = 0; i < size; ++i) lengths[i] = column_norm(root, i);
  const auto product = [&](std::size_t i, std::size_t j) {
    double sum = 0;
    for (std::size_t k = 0; k <= std::min(i, j); ++k) sum += root(k, i) * root(k, j);
    return sum;
  };
  const auto agree = [&](double found, double expected, std::size_t i, std::size_t j) {
    return !(std::abs(found - expected) >
             same_figure * (std::abs(expected) + lengths[i] * lengths[j]));
  };
  for (std::size_t i = 0; i < size; ++i) {
    const char* const name = probe.variables[i].name;
    for (const double found : {product(i, size), rooted.gradient[i]})
      expect(agree(found, whole.gradient[i], i, size),
             "at {}, the derivative in {} is {:.12g}, but with the root it is {:.12g} and R'z is "
             "{:.12g}. The rows of [R z] are those of the Jacobian and residuals, times sqrt(2)",
             where, name, whole.gradient[i], rooted.gradient[i], product(i, size));
    for (std::size_t j = 0; j < i; ++j)
      expect(root(i, j) == 0, "at {}, R is not upper triangular", where);
    for (std::size_t j = 0; (wanted & NESTIM_HESSIAN) != 0 && j <= i; ++j) {
      const double sum = product(i, j) + rooted.hessian[i * size + j];
      expect(agree(sum, whole.hessian[i * size + j], i, j),
             "at {}, the second derivative in {} and {} is {:.12g}, but R'R and the Hessian beside "
             "it add up to {:.12g}. That Hessian is only the remainder",
             where, probe.variables[j].name, name, whole.hessian[i * size + j], sum);
    }
  }
}

// False if the plugin has failed so that a search would say nothing more.
bool check_instance(const ObjectiveProbe& probe, Checklist& list) {
  list.run("the variables depend only on the options", [&] { check_declarations(probe); });
  list.run("constraints can name the variables", [&] { check_names(probe); });
  if (!list.run("the start is within the bounds, and has a value", [&] { check_starts(probe); }))
    return false;
  const std::vector<Values> points = points_near_start(probe);
  if (!list.run("evaluations can be repeated", [&] {
        if (points.empty()) throw Skipped("it has no value near its start, or it needs a start");
        check_repeatability(probe, points);
      }))
    return false;
  // Differences are dear, and one point shows how they are put together.
  const bool is_differenced = probe.is(NESTIM_BY_DIFFERENCES);
  for (unsigned seed = 0; const Values& x : points) {
    list.run("what is wanted changes no result", [&] { check_orders(probe, x); });
    if (probe.is(NESTIM_SUM_OF_SQUARES))
      list.run("the root agrees with the gradient and the Hessian", [&] {
        for (const unsigned wanted : {with_root, with_root | with_hessian})
          check_root(probe, x, wanted);
      });
    if (is_differenced) break;
    list.run("derivatives match differences",
             [&] { check_objective_derivatives(probe, x, seed++); });
  }
  return list.failures().empty();
}

// The plugin may be right for all that: a plan's constraints may be what gives it a minimum.
void check_search(const std::string& name, const Registry& registry) {
  const Plan plan = parse_plan(fmt::format("model.objective = '{}'", name));
  const Fit found = fit(plan, {registry, 1}).fits.at(0);
  if (!is_optimum(found.status))
    throw Advice(fmt::format("without bounds or constraints from a plan, the search is {}. {}",
                             name_of(found.status), found.message));
}

}  // namespace

void check_objective(const std::string& name, const Registry& registry, Checklist& list) {
  const ObjectivePlugin plugin = registry.objective(name);
  const std::span options = plugin.library->options();
  const Values usual = option_values(name, {}, options, {});
  if (!check_instance(ObjectiveProbe(plugin, usual), list)) return;
  list.run("a minimum is found", [&] { check_search(name, registry); });
  for (std::size_t k = 0; k < options.size(); ++k) {
    for (const double value : other_values(options[k])) {
      Values other = usual;
      other[k] = value;
      list.turn_to(fmt::format("{} with {} = {}", name, options[k].name, value));
      try {
        make_objective(plugin, other);
      } catch (const Error&) {
        continue;  // it may refuse any but the default
      }
      check_instance(ObjectiveProbe(plugin, other), list);
    }
  }
}

}  // namespace nestim::check

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/model/estimator_view.hpp>
#include <nestim/model/problem/random.hpp>
#include <nestim/plan/limits.hpp>
#include <nestim/solve/strategy.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

std::vector<std::size_t> free_parameters(const Problem& problem) {
  std::vector<std::size_t> free;
  for (std::size_t index = 0; index < problem.parameters.size(); ++index)
    if (!problem.parameters[index].fixed && index != problem.residual_sd) free.push_back(index);
  return free;
}

std::vector<std::string> names_of(const Problem& problem, std::span<const std::size_t> parameters) {
  std::vector<std::string> names;
  for (const std::size_t index : parameters) names.push_back(problem.parameters[index].name);
  return names;
}

Toolkit load_toolkit(const Problem& problem, const Registry& registry) {
  Toolkit toolkit{choose_minimizer({"newton"}, registry)};
  if (!problem.constraints.empty()) toolkit.sqp = choose_minimizer({"sqp"}, registry);
  if (!problem.has_curves() && !problem.is_sum_of_squares()) return toolkit;
  toolkit.levenberg_marquardt = choose_minimizer({"levenberg-marquardt"}, registry);
  toolkit.closed_form = choose_minimizer({"closed-form"}, registry);
  return toolkit;
}

class StrategyCompiler {
 public:
  StrategyCompiler(const Plan& plan, const Problem& problem, const Registry& registry,
                   const StrategyPlan& written, std::string path)
      : plan_(plan),
        problem_(problem),
        registry_(registry),
        written_(written),
        path_(std::move(path)) {}

  Strategy compile() {
    strategy_ = {.name = written_.name,
                 .likelihood = choose_estimator({"ml"}, registry_),
                 .toolkit = load_toolkit(problem_, registry_),
                 .seed = plan_.seed,
                 .starts = written_.starts,
                 .is_raw = written_.raw,
                 .nodes = written_.nodes};
    check_nodes();
    std::vector<std::size_t> unplaced = free_parameters(problem_);
    if (written_.levels.empty()) {
      add_level(std::exchange(unplaced, {}), {}, path_);
    }
    for (std::size_t index = 0; index < written_.levels.size(); ++index) {
      const std::string path = fmt::format("{}.levels.{}", path_, index);
      add_level(take_parameters(written_.levels[index], unplaced, path), written_.levels[index],
                path);
    }
    if (!unplaced.empty())
      throw Error(plan_.place(path_ + ".levels"),
                  fmt::format("no level of the strategy '{}' has {}", written_.name,
                              list_in_words(names_of(problem_, unplaced))),
                  "Put each free parameter in exactly one level, or fix it in [parameters].");
    if (strategy_.estimators.empty())
      use_estimator(written_.estimator, plan_.place(path_ + ".estimator"));
    for (std::size_t index = 0; index < strategy_.levels.size(); ++index)
      if (const std::optional<Minimizer>& first = strategy_.levels[index].minimizer) {
        check_chain(index, &*first, places_[index].minimizer);
        check_chain(index, first->fallback.get(), places_[index].fallback);
      }
    check_constraints();
    if (written_.raw && !strategy_.levels.empty() && !strategy_.names_a_minimizer())
      throw Error(plan_.place(path_ + ".raw"), "the raw mode is for a minimizer, and none is named",
                  "Name one as `minimizer`. The default search always scales the problem.");
    strategy_.counts_priors = strategy_.estimators[0].is(NESTIM_COUNTS_PRIORS);
    return std::move(strategy_);
  }

 private:
  std::vector<std::size_t> take_parameters(const LevelPlan& level,
                                           std::vector<std::size_t>& unplaced,
                                           const std::string& path) const {
    std::vector<std::size_t> taken;
    for (const std::string& name : level.parameters) {
      const auto found = std::ranges::find(problem_.parameters, name, &Parameter::name);
      if (found == problem_.parameters.end())
        throw Error(
            plan_.place(path + ".parameters"),
            fmt::format("{} has no parameter '{}' for a level to search", problem_.name, name),
            suggestion(name, names_of(problem_, free_parameters(problem_))));
      const auto index = static_cast<std::size_t>(found - problem_.parameters.begin());
      if (std::erase(unplaced, index) > 0) taken.push_back(index);
    }
    return taken;
  }

  void add_level(std::vector<std::size_t> parameters, const LevelPlan& level,
                 const std::string& path) {
    if (parameters.empty()) return;
    const auto setting = [&](const PluginPlan& own, const PluginPlan& inherited, const char* key) {
      const bool inherits = own.name.empty();
      return std::pair(inherits ? inherited : own, plan_.place((inherits ? path_ : path) + key));
    };
    const auto [estimator, estimator_place] =
        setting(level.estimator, written_.estimator, ".estimator");
    const auto [minimizer, place] = setting(level.minimizer, written_.minimizer, ".minimizer");
    strategy_.levels.push_back({std::move(parameters), use_estimator(estimator, estimator_place)});

    const bool inherits = level.minimizer.name.empty();
    const std::vector<PluginPlan>& then = inherits ? written_.then : level.then;
    const bool has_own_fallback = !inherits || !level.fallback.empty();
    const std::vector<PluginPlan>& fallback = has_own_fallback ? level.fallback : written_.fallback;
    const std::string fallback_place = plan_.place((has_own_fallback ? path : path_) + ".fallback");
    places_.push_back({place, fallback_place});
    if (minimizer.name.empty() ||
        (equal_ignoring_case(minimizer.name, default_search) && then.empty())) {
      if (fallback.empty()) return;
      throw Error(fallback_place, "a fall-back takes over from a minimizer, and none is named",
                  "Name one as `minimizer`. The default search needs no fall-back.");
    }
    Minimizer& first = strategy_.levels.back().minimizer.emplace(link_of(minimizer, place));
    first.next = chain_of(then, place);
    first.fallback = chain_of(fallback, fallback_place);
  }

  // Within a chain, the default search is its local method.
  Minimizer link_of(const PluginPlan& link, const std::string& place) const {
    if (!equal_ignoring_case(link.name, default_search))
      return choose_minimizer(link, registry_, place);
    return choose_minimizer({problem_.constraints.empty() ? "newton" : "sqp", link.options},
                            registry_, place);
  }

  std::shared_ptr<const Minimizer> chain_of(std::span<const PluginPlan> links,
                                            const std::string& place) const {
    if (links.empty()) return nullptr;
    const auto first = std::make_shared<Minimizer>(link_of(links.front(), place));
    first->next = chain_of(links.subspan(1), place);
    return first;
  }

  bool has_factor(std::span<const std::size_t> parameters) const {
    return std::ranges::any_of(
        parameters, [&](std::size_t i) { return problem_.parameters[i].factor.has_value(); });
  }

  void check_nodes() const {
    if (written_.nodes < 2 || !problem_.random) return;
    const std::vector<RandomTerm>& terms = problem_.random->terms;
    const std::string place = plan_.place(path_ + ".nodes");
    if (terms.size() > 1)
      throw Error(place, "quadrature integrates the effects of one column, and there are several",
                  "Remove `nodes`: Laplace's method serves nested and crossed columns.");
    if (std::pow(written_.nodes, terms[0].size()) > plan_limits::points)
      throw Error(place,
                  fmt::format("{} nodes for each of {} effects are more than {} points",
                              written_.nodes, terms[0].size(), plan_limits::points),
                  "Give fewer nodes.");
  }

  // A constraint belongs to the innermost level that has one of its parameters.
  void check_constraints() const {
    if (problem_.constraints.empty()) return;
    if (strategy_.is_mixed())
      throw Error(plan_.place("model.constraints"),
                  "constraints need one criterion, and the levels have several",
                  "Give all levels the same estimator.");
    std::vector<std::size_t> inside;
    for (std::size_t index = strategy_.levels.size(); index-- > 1;) {
      const std::vector<std::size_t>& own = strategy_.levels[index].parameters;
      const auto is_own = [&](const Constraint& constraint) {
        const std::vector<std::size_t>& used = constraint.term.parameters;
        return constraint.is_equality && std::ranges::find_first_of(used, own) != used.end() &&
               std::ranges::find_first_of(used, inside) == used.end();
      };
      if (std::ranges::count_if(problem_.constraints, is_own) > std::ssize(own) && !has_factor(own))
        throw Error(plan_.place(path_ + ".levels"),
                    fmt::format("the level of {} has more equalities to meet than parameters",
                                list_in_words(names_of(problem_, own))),
                    "Move more of the equalities' parameters into it.");
      inside.insert(inside.end(), own.begin(), own.end());
    }
  }

  std::size_t use_estimator(const PluginPlan& plan, const std::string& place) {
    const Estimator estimator =
        plan.name.empty() ? strategy_.likelihood : choose_estimator(plan, registry_, place);
    for (std::size_t index = 0; index < strategy_.estimators.size(); ++index)
      if (strategy_.estimators[index].same_as(estimator)) return index;

    if (problem_.objective && !estimator.same_as(strategy_.likelihood))
      throw Error(place, "an estimator needs data, and an objective has none", "Remove it.");
    if (problem_.random && !estimator.is(NESTIM_IS_LIKELIHOOD) &&
        !estimator.is(NESTIM_COUNTS_PRIORS))
      throw Error(
          place,
          fmt::format("the estimator '{}' takes rows to be independent, and with random effects "
                      "those of a group are not",
                      estimator.plugin.name),
          "Use ml, or map with priors.");
    if (const char* objection = objection_of(estimator, problem_, problem_.is_least_squares))
      throw Error(place, fmt::format("the estimator '{}' cannot fit {}: {}", estimator.plugin.name,
                                     problem_.name, objection));
    strategy_.estimators.push_back(estimator);
    return strategy_.estimators.size() - 1;
  }

  void check_chain(std::size_t index, const Minimizer* link, const std::string& place) const {
    for (; link; link = link->next.get()) check_minimizer(index, *link, place);
  }

  void check_minimizer(std::size_t index, const Minimizer& minimizer,
                       const std::string& place) const {
    const Strategy::Level& level = strategy_.levels[index];
    const auto refuse = [&](std::string_view objection, std::string_view remedy) {
      throw UnsuitedMinimizer(place, fmt::format("'{}' {}", minimizer.plugin.name, objection),
                              remedy);
    };
    const std::uint32_t needs = minimizer.plugin.method->needs;
    if (!has_factor(level.parameters))
      if (const auto objection = objection_to_dimension(minimizer, level.parameters.size()))
        refuse(*objection, "Divide the parameters among `levels`, or choose another minimizer.");

    std::vector<std::size_t> open = level.parameters;
    std::erase_if(open, [&](auto i) {
      return describe(problem_, problem_.parameters[i], "").flags & NESTIM_BOXED;
    });
    if ((needs & NESTIM_NEEDS_BOX) && !open.empty())
      refuse(fmt::format("needs finite bounds on {}", list_in_words(names_of(problem_, open))),
             "Give `lower` and `upper` in [parameters].");

    const bool least_squares = problem_.is_sum_of_squares() && maximizes_likelihood(strategy_);
    if ((needs & NESTIM_ROOT) && !least_squares)
      refuse(problem_.objective
                 ? "needs a least-squares problem: an objective given as `residuals`"
                 : "needs a least-squares problem: a formula or curve with normal errors, under ml",
             "Use newton.");
    if ((needs & NESTIM_NEEDS_CLOSED_FORM) && (problem_.objective || !problem_.constraints.empty()))
      refuse("knows no closed form for an objective, or under constraints", "Use newton or sqp.");
    if ((needs & NESTIM_NEEDS_CLOSED_FORM) && index + 1 < strategy_.levels.size())
      refuse("can serve only the innermost level", "Reorder the levels.");
    for (const std::size_t parameter : level.parameters)
      if ((needs & NESTIM_NEEDS_CLOSED_FORM) &&
          !has_closed_form(level, problem_.parameters[parameter]))
        refuse(fmt::format("knows no closed form for '{}' in this model under {}",
                           problem_.parameters[parameter].name,
                           strategy_.estimators[level.estimator].plugin.name),
               "Use newton for that parameter.");
  }

  bool has_closed_form(const Strategy::Level& level, const Parameter& parameter) const {
    const Estimator& estimator = strategy_.estimators[level.estimator];
    const auto is_open = [](const LevelSettings& each) { return each.bounds.is_everything(); };
    if (problem_.is_least_squares)
      return estimator.is(NESTIM_IS_LIKELIHOOD) && parameter.linear &&
             ((parameter.bounds.is_everything() &&
               std::ranges::all_of(parameter.levels, is_open)) ||
              (level.parameters.size() == 1 && !parameter.factor));
    const nestim_coefficient coefficient = describe(problem_, parameter, parameter.name.c_str());
    return problem_.is_iid() && !problem_.is_truncated() &&
           problem_.distribution.has_conditional(*parameter.argument) &&
           estimator.plugin->follows_likelihood(estimator.instantiate().get(), &coefficient);
  }

  const Plan& plan_;
  const Problem& problem_;
  const Registry& registry_;
  const StrategyPlan& written_;
  std::string path_;
  Strategy strategy_;
  struct Places {
    std::string minimizer, fallback;
  };
  std::vector<Places> places_;  // of each level
};

}  // namespace

bool Strategy::names_a_minimizer() const {
  return std::ranges::any_of(levels,
                             [](const Level& level) { return level.minimizer.has_value(); });
}

Strategy compile_strategy(const Plan& plan, const Problem& problem, const Registry& registry,
                          const StrategyPlan& written, std::size_t index) {
  return StrategyCompiler(plan, problem, registry, written, fmt::format("strategy.{}", index))
      .compile();
}

std::vector<Strategy> compile_strategies(const Plan& plan, const Problem& problem,
                                         const Registry& registry) {
  const std::vector<StrategyPlan> written =
      plan.strategies.empty() ? std::vector<StrategyPlan>(1) : plan.strategies;
  std::vector<Strategy> strategies;
  strategies.reserve(written.size());
  for (const StrategyPlan& strategy : written)
    strategies.push_back(compile_strategy(plan, problem, registry, strategy, strategies.size()));
  return strategies;
}

Strategy relaxed_strategy(Strategy strategy) {
  strategy.is_relaxed = true;
  strategy.is_raw = false;
  strategy.starts = 1;
  if (strategy.levels.empty()) return strategy;
  Strategy::Level all;
  for (const Strategy::Level& level : strategy.levels)
    std::ranges::copy(level.parameters, std::back_inserter(all.parameters));
  strategy.levels = {std::move(all)};
  return strategy;
}

std::vector<const Minimizer*> links_of(const Minimizer& first) {
  std::vector<const Minimizer*> links;
  for (const Minimizer* link : {&first, first.fallback.get()})
    for (; link; link = link->next.get()) links.push_back(link);
  return links;
}

Strategy plain_strategy(const Problem& problem, const Strategy& other) {
  Strategy strategy{.estimators = {other.likelihood},
                    .likelihood = other.likelihood,
                    .toolkit = other.toolkit,
                    .seed = other.seed,
                    .counts_priors = other.counts_priors,
                    .is_relaxed = true,
                    .nodes = other.nodes};
  if (auto free = free_parameters(problem); !free.empty())
    strategy.levels.push_back({std::move(free)});
  return strategy;
}

const char* objection_of(const Estimator& estimator, const Problem& problem,
                         bool as_least_squares) {
  std::vector<nestim_coefficient> coefficients;
  coefficients.reserve(problem.parameters.size());
  for (const Parameter& parameter : problem.parameters)
    coefficients.push_back(describe(problem, parameter, parameter.name.c_str()));
  if (as_least_squares && problem.residual_sd) coefficients.pop_back();
  const nestim_model outline{.size = sizeof(nestim_model),
                             .flags = flags_of(problem, as_least_squares),
                             .coefficient_count = static_cast<std::uint32_t>(coefficients.size()),
                             .coefficients = coefficients.data()};
  return estimator.plugin->objection(estimator.instantiate().get(), &outline);
}

std::optional<std::string> objection_to_dimension(const Minimizer& minimizer,
                                                  std::size_t dimension) {
  const nestim_method& method = *minimizer.plugin.method;
  if (dimension > method.max_dimension)
    return fmt::format("searches at most {} at a time, but is given {}",
                       count_of(method.max_dimension, "parameter"), dimension);
  if (dimension < method.min_dimension)
    return fmt::format("needs at least {} parameters, but is given {}", method.min_dimension,
                       dimension);
  return std::nullopt;
}

}  // namespace nestim

#include <algorithm>

#include <nestim/inference/derived.hpp>
#include <nestim/study/diagnostics/charts/suits.hpp>

namespace nestim {
namespace {

// What a plan's models and questions say of its field.
struct Signs {
  bool is_bounded_below = false, is_positive = false, has_moving_top = false;
  bool has_components = false, has_factors = false, has_predictors = false;
  bool asks_survival = false, asks_early = false, asks_rare = false;

  void read_problem(const Problem& problem) {
    const Distribution& family = problem.distribution;
    const bool is_mixed = family.components().size() > 1;
    is_positive = is_positive || problem.is_positive();
    is_bounded_below = is_bounded_below || problem.is_positive() || problem.has_shift();
    has_moving_top = has_moving_top || (family.components().empty() &&
                                        family.end(Side::upper).kind == SupportEnd::Kind::function);
    has_components = has_components || is_mixed;
    has_factors = has_factors || problem.has_factors();
  }

  void read_derived(const Derived& derived) {
    using Kind = Derived::Operand::Kind;
    constexpr double early = 0.2;  // up to B20 life
    constexpr double rare = 0.98;  // from the level of 50 years
    asks_survival = asks_survival || derived.reads(Kind::survival) || derived.reads(Kind::hazard);
    for (std::size_t i = 0; i < derived.operands.size(); ++i) {
      if (derived.operands[i].kind != Kind::quantile) continue;
      asks_early = asks_early || derived.formula.symbols[i].argument <= early;
      asks_rare = asks_rare || derived.formula.symbols[i].argument >= rare;
    }
  }
};

// Those that differ between rows, and are more than a condition.
std::vector<std::string> covariates_of(std::span<const DrawnFit> rivals) {
  constexpr std::size_t most_covariates = 3;
  std::vector<std::string> names;
  for (const DrawnFit& drawn : rivals) {
    const Columns& columns = drawn.columns();
    for (std::size_t i = 0; i < columns.predictors.size() && names.size() < most_covariates; ++i) {
      const std::string& name = columns.predictors[i];
      const std::span<const double> values = drawn.sample->predictors[i];
      const bool is_binary = std::ranges::all_of(values, [](double x) { return x == 0 || x == 1; });
      if (!is_binary && std::ranges::min(values) < std::ranges::max(values) &&
          std::ranges::count(names, name) == 0)
        names.push_back(name);
    }
  }
  return names;
}

Signs signs_of(std::span<const DrawnFit> rivals) {
  Signs signs;
  for (const DrawnFit& drawn : rivals) {
    signs.read_problem(*drawn.job->problem);
    signs.has_predictors = signs.has_predictors || !drawn.columns().predictors.empty();
    for (const auto& derived : drawn.job->request->derived) signs.read_derived(*derived);
  }
  return signs;
}

}  // namespace

ChartChoice choose_charts(std::span<const DrawnFit> rivals, const FiguresPlan& figures) {
  using Kind = Chart::Kind;
  const Signs signs = signs_of(rivals);
  const Distribution& family = rivals.front().job->problem->distribution;
  const Columns& columns = rivals.front().columns();
  const DataPlan& data = rivals.front().prepared->plan().data;
  ChartChoice choice{.kinds = {}, .covariates = covariates_of(rivals)};

  const bool is_continuous = !family.is_discrete() && !family.end(Side::lower).is_atom;
  const bool has_choice = family.choice_count() > 0;
  const bool is_plain = is_continuous && !has_choice;
  const bool is_followed = data.event || data.interval || !columns.window_lower.empty();
  const bool is_extreme = is_plain && (signs.has_moving_top || signs.asks_rare);
  const bool is_life =
      is_plain && ((signs.is_bounded_below && is_followed) ||
                   (signs.is_positive && !is_extreme && (signs.asks_survival || signs.asks_early)));
  const bool is_sample = is_continuous && choice.covariates.empty() && !is_life && !is_extreme;
  const bool has_conditions = is_sample && (signs.has_factors || signs.has_predictors) &&
                              !signs.has_components && columns.sigma.empty();

  const auto consider = [&](Kind kind, bool is_possible, bool suits) {
    if (is_possible && figures.shows(name_of(kind), suits)) choice.kinds.push_back(kind);
  };
  consider(Kind::paper, is_continuous, is_life || (is_plain && is_sample && is_followed));
  consider(Kind::life_stress, is_continuous && !choice.covariates.empty(), is_life);
  consider(Kind::survival, true, is_life || (is_plain && is_sample && signs.asks_survival));
  consider(Kind::hazard, is_continuous, is_life);
  consider(Kind::return_levels, is_continuous, is_extreme);
  consider(Kind::choices, has_choice, true);
  consider(Kind::conditions, true, has_conditions && !has_choice);
  consider(Kind::quantiles, is_continuous, has_conditions || has_choice);
  consider(Kind::components, signs.has_components, true);
  choice.replaces_general = is_life || has_choice;
  choice.pools_quantiles =
      is_continuous && figures.shows(name_of(Kind::quantiles), is_sample || has_choice);
  return choice;
}

}  // namespace nestim

#include <nestim/model/guess.hpp>
#include <nestim/solve/components/numbering.hpp>

namespace nestim {

Vector ComponentOrder::exchanged(const Space& space, const Vector& theta, std::size_t index,
                                 std::optional<std::size_t> cell) {
  Sites::Arguments arguments = sites_.arguments_at(theta);
  for (std::size_t site = 0; site < sites_.size(); ++site)
    if (!cell || sites_.cell(site) == *cell)
      estimation_.model().problem().distribution.exchange(index, arguments[site].data());
  Vector other = sites_.coefficients_for(arguments, theta);
  for (const std::size_t i : estimation_.model().free()) other[i] = space[i].nearest(other[i]);
  return other;
}

bool ComponentOrder::are_equivalent(const Space& space, const Vector& theta, const Vector& other) {
  LocalSearch& local = estimation_.local();
  return std::abs(local.value(space, other) - local.value(space, theta)) < equal_values;
}

// Further columns are as in the first row, and a choice is left open.
bool ComponentOrder::is_out_of_order(std::size_t index, const Vector& arguments) const {
  static constexpr double any_choice = NESTIM_ANY_CHOICE;
  const Model& model = estimation_.model();
  const Distribution& distribution = model.problem().distribution;
  const double* const* const columns = model.observations().summary().data;
  std::vector<const double*> data(columns, columns + distribution.data().size());
  if (distribution.choice_count() > 0) data[0] = &any_choice;
  const auto parameters = as_one_row(arguments);
  return distribution.is_out_of_order(
      index, {.rows = 1, .parameters = parameters.data(), .data = data.data()});
}

bool ComponentOrder::brings_nearer(std::size_t index, const Sites::Arguments& arguments,
                                   const Sites::Arguments& goal,
                                   std::optional<std::size_t> cell) const {
  const Distribution& distribution = estimation_.model().problem().distribution;
  const double spread = spread_of(estimation_.model().observations().summary());
  const auto distance = [&](const Vector& from, const Vector& to) {
    double sum = 0;
    for (std::size_t k = 0; k < from.size(); ++k) {
      const nestim_parameter& declared = distribution.parameters()[k];
      const bool is_positive = declared.lower == 0 && declared.upper == infinity;
      const double unit = declared.role == NESTIM_LOCATION ? spread : 1;
      sum += std::pow(is_positive ? std::log(from[k] / to[k]) : (from[k] - to[k]) / unit, 2);
    }
    return sum;
  };
  double gain = 0;
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    if (cell && sites_.cell(site) != *cell) continue;
    Vector other = arguments[site];
    distribution.exchange(index, other.data());
    gain += distance(arguments[site], goal[site]) - distance(other, goal[site]);
  }
  return gain > 0;
}

// Cells that share no coefficient of a component can each be out of order alone.
Vector ComponentOrder::ordered(const Space& space, const Vector& theta, const Vector& like) {
  const Model& model = estimation_.model();
  const std::size_t exchanges = model.problem().distribution.exchange_count();
  const std::size_t cells = model.layout().cells.size();
  if (exchanges == 0) return theta;
  const Sites::Arguments goal = like.empty() ? Sites::Arguments() : sites_.arguments_at(like);
  Vector result = theta;
  Sites::Arguments arguments = sites_.arguments_at(result);
  const auto mend = [&](std::size_t index, std::optional<std::size_t> cell) {
    if (like.empty() ? !is_out_of_order(index, sites_.mean_of(arguments, cell))
                     : !brings_nearer(index, arguments, goal, cell))
      return false;
    Vector other = exchanged(space, result, index, cell);
    if (!are_equivalent(space, theta, other)) return false;
    result = std::move(other);
    arguments = sites_.arguments_at(result);
    return true;
  };
  // As in a bubble sort, each round puts at least one component in its place.
  for (std::size_t round = 0; round < model.problem().distribution.components().size(); ++round) {
    bool has_changed = false;
    for (std::size_t index = 0; index < exchanges; ++index) {
      has_changed |= mend(index, std::nullopt);
      for (std::size_t cell = 0; cells > 1 && cell < cells; ++cell)
        has_changed |= mend(index, cell);
    }
    if (!has_changed) break;
  }
  return result;
}

// The order alone would not do, since two components of unlike widths may have nearly one median.
std::function<bool(const Vector&)> ComponentOrder::test_for_equivalents(const Space& space,
                                                                        const Vector& optimum) {
  const Problem& problem = estimation_.model().problem();
  Indices symmetries;
  for (std::size_t index = 0; index < problem.distribution.exchange_count(); ++index)
    if (are_equivalent(space, optimum, exchanged(space, optimum, index)))
      symmetries.push_back(index);
  return [symmetries, goal = sites_.arguments_at(optimum), is_iid = problem.is_iid(),
          this](const Vector& theta) {
    if (symmetries.empty()) return false;
    const Sites::Arguments arguments = sites_.arguments_at(theta);
    return std::ranges::any_of(symmetries, [&](std::size_t index) {
      return brings_nearer(index, arguments, goal) &&
             (!is_iid || is_out_of_order(index, arguments[0]));
    });
  };
}

}  // namespace nestim

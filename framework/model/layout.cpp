#include <algorithm>
#include <numeric>
#include <utility>

#include <nestim/model/layout.hpp>
#include <nestim/model/problem/levels.hpp>
#include <nestim/model/problem/partition.hpp>
#include <nestim/sdk/arrow.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// The blocks are the levels of the factor that has the most coefficients.
void place_blocks(const Problem& problem, std::size_t factors, Layout& layout) {
  constexpr std::uint32_t least_banded = 16;  // a smaller Hessian costs next to nothing as it is
  const auto factor_of = [&](const Coefficient& c) {
    return problem.parameters[c.parameter].factor;
  };
  std::vector<std::uint32_t> counts(factors);
  for (const Coefficient& coefficient : layout.coefficients)
    if (const auto factor = factor_of(coefficient)) ++counts[*factor];
  const auto most = std::ranges::max_element(counts);
  if (*most < least_banded) return;

  const std::optional factor = static_cast<std::size_t>(most - counts.begin());
  layout.banded = *most;
  layout.width = static_cast<std::uint32_t>(
      std::ranges::count(problem.parameters, factor, &Parameter::factor));
  // The coefficients of one parameter stand together, in the order of the levels.
  const std::uint32_t levels = layout.banded / layout.width;
  std::uint32_t in_band = 0;
  std::uint32_t in_border = layout.banded;
  for (const Coefficient& coefficient : layout.coefficients) {
    const bool is_banded = factor_of(coefficient) == factor;
    layout.places.push_back(is_banded ? in_band % levels * layout.width + in_band / levels
                                      : in_border);
    ++(is_banded ? in_band : in_border);
  }
}

}  // namespace

nestim_pattern Layout::pattern() const {
  nestim_pattern pattern = dense_pattern(coefficients.size() - banded);
  pattern.banded = banded;
  pattern.width = width;
  pattern.places = places.empty() ? nullptr : places.data();
  return pattern;
}

std::vector<std::size_t> Layout::coefficients_of(std::size_t parameter) const {
  std::vector<std::size_t> own;
  for (std::size_t i = 0; i < coefficients.size(); ++i)
    if (coefficients[i].parameter == parameter) own.push_back(i);
  return own;
}

Parameter settled_parameter(const Problem& problem, const Coefficient& coefficient) {
  Parameter parameter = problem.parameters[coefficient.parameter];
  const std::vector<LevelSettings> levels = std::exchange(parameter.levels, {});
  if (!coefficient.settings) return parameter;
  const LevelSettings& own = levels[*coefficient.settings];
  parameter.bounds = own.bounds;
  parameter.start = own.start;
  parameter.fixed = own.fixed;
  parameter.prior = own.prior;
  return parameter;
}

std::string_view level_of(const Problem& problem, const Coefficient& coefficient) {
  const std::size_t first = problem.parameters[coefficient.parameter].name.size() + 1;
  return std::string_view(coefficient.name).substr(first, coefficient.name.size() - first - 1);
}

std::size_t coefficient_named(const Layout& layout, std::string_view typed) {
  const std::vector<Coefficient>& all = layout.coefficients;
  auto found = std::ranges::find(all, typed, &Coefficient::name);
  if (found == all.end() && typed.find(',') != std::string_view::npos)
    found = std::ranges::find(all, between_commas(typed),
                              [](const Coefficient& each) { return between_commas(each.name); });
  return static_cast<std::size_t>(found - all.begin());
}

// The first that suits a level counts.
static void assign_settings(const Parameter& parameter, const Labels& labels,
                            std::span<const std::uint32_t> present, std::span<Coefficient> levels) {
  for (std::size_t k = parameter.levels.size(); k-- > 0;)
    for (const std::uint32_t code : levels_named(parameter.levels[k].labels, *labels.levels))
      if (const auto at = std::ranges::lower_bound(present, code);
          at != present.end() && *at == code)
        levels[static_cast<std::size_t>(at - present.begin())].settings = k;
}

Layout lay_out(const Problem& problem, const Sample& sample) {
  Layout layout;
  std::vector<std::size_t> first_rows{0};
  if (problem.has_factors()) {
    layout.cell_of_row.resize(sample.size());
    std::vector<bool> used(sample.factors.size());
    for (const Parameter& parameter : problem.parameters) {
      if (!parameter.factor || used[*parameter.factor]) continue;
      used[*parameter.factor] = true;
      refine(layout.cell_of_row, sample.factors[*parameter.factor].codes);
    }
    first_rows.clear();
    for (std::size_t row = 0; row < sample.size(); ++row)
      if (layout.cell_of_row[row] == first_rows.size()) first_rows.push_back(row);
  }

  // The root of a least-squares problem keeps the zeros between levels only if they come first.
  constexpr std::size_t many_cells = 100;
  std::vector<std::size_t> order(problem.parameters.size());
  std::iota(order.begin(), order.end(), 0);
  if (problem.is_least_squares && first_rows.size() > many_cells)
    std::ranges::stable_partition(order,
                                  [&](auto i) { return problem.parameters[i].factor.has_value(); });

  layout.cells.assign(first_rows.size(), std::vector<std::size_t>(order.size()));
  for (const std::size_t index : order) {
    const Parameter& parameter = problem.parameters[index];
    const std::size_t first = layout.coefficients.size();
    if (!parameter.factor) {
      layout.coefficients.push_back({index, parameter.name});
      for (auto& cell : layout.cells) cell[index] = first;
      continue;
    }
    const Labels& labels = sample.factors[*parameter.factor];
    std::vector<std::uint32_t> present;
    present.reserve(first_rows.size());
    for (const std::size_t row : first_rows) present.push_back(labels.codes[row]);
    sort_distinct(present);
    for (const std::uint32_t code : present)
      layout.coefficients.push_back({index, parameter.name + "[" + (*labels.levels)[code] + "]"});
    assign_settings(parameter, labels, present, std::span(layout.coefficients).subspan(first));
    for (std::size_t cell = 0; cell < first_rows.size(); ++cell) {
      const auto level = std::ranges::lower_bound(present, labels.codes[first_rows[cell]]);
      layout.cells[cell][index] = first + static_cast<std::size_t>(level - present.begin());
    }
  }
  // Rows that share a deviation tie their levels together.
  if (problem.has_factors() && !problem.random)
    place_blocks(problem, sample.factors.size(), layout);
  return layout;
}

}  // namespace nestim

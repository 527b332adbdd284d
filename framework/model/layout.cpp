#include <algorithm>
#include <numeric>

#include <nestim/model/layout.hpp>
#include <nestim/model/problem/partition.hpp>

namespace nestim {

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
    std::ranges::sort(present);
    present.erase(std::unique(present.begin(), present.end()), present.end());
    for (const std::uint32_t code : present)
      layout.coefficients.push_back({index, parameter.name + "[" + (*labels.levels)[code] + "]"});
    for (std::size_t cell = 0; cell < first_rows.size(); ++cell) {
      const auto level = std::ranges::lower_bound(present, labels.codes[first_rows[cell]]);
      layout.cells[cell][index] = first + static_cast<std::size_t>(level - present.begin());
    }
  }
  return layout;
}

}  // namespace nestim

#include <algorithm>

#include <nestim/model/arguments.hpp>
#include <nestim/sdk/arrow.hpp>
#include <nestim/sdk/unrolled.hpp>

namespace nestim {

RowArguments::RowArguments(const Problem& problem, std::size_t count)
    : problem_(problem),
      curves_(count),
      values_(count),
      data_(problem.inputs.size()),
      loaded_(count) {
  for (std::size_t k = 0; k < count; ++k) {
    const Argument& argument = problem.arguments[k];
    if (argument.is_plain()) {
      slots_.push_back({k, argument.parameter, 0});
      continue;
    }
    varying_ |= 1U << k;
    if (!argument.curve) continue;
    curves_[k].emplace(*argument.curve);
    for (std::size_t variable = 0; variable < argument.curve->parameters.size(); ++variable)
      slots_.push_back({k, argument.curve->parameters[variable], variable});
  }
  curve_parameters_.resize(slots_.size() + 1);
  totals_.resize(column_count(slots_.size(), 2));
}

void RowArguments::bind(const Design& design) {
  design_ = design;
  for (auto& curve : curves_)
    if (curve) curve->bind(design.predictors, design.rows);
}

bool RowArguments::set(const double* theta, const std::vector<std::size_t>& cell) {
  coefficients_ = cell.data();
  clear_totals();
  for (std::size_t k = 0; k < curves_.size(); ++k) {
    const Argument& argument = problem_.arguments[k];
    if (argument.is_plain()) values_[k] = theta + cell[argument.parameter];
    if (!curves_[k]) continue;
    double* value = curve_parameters_.data();
    for (const std::size_t parameter : argument.curve->parameters)
      *value++ = theta[cell[parameter]] + (design_.origins ? design_.origins[cell[parameter]] : 0);
    if (!curves_[k]->set(curve_parameters_.data())) return false;
  }
  return true;
}

bool RowArguments::load(std::size_t first, std::size_t count, unsigned order) {
  seek(first);
  for (std::size_t k = 0; varying_ != 0 && k < curves_.size(); ++k) {
    if (problem_.arguments[k].is_known_sigma) values_[k] = design_.sigma + first;
    if (!curves_[k]) continue;
    loaded_[k] = curves_[k]->rows(first, count, order);
    if (!loaded_[k]) return false;
    values_[k] = loaded_[k][0];
  }
  return true;
}

void RowArguments::leave_choice_open() {
  static const std::vector<double> any_choice(block_rows, NESTIM_ANY_CHOICE);
  if (problem_.distribution.choice_count() > 0) data_[0] = any_choice.data();
}

void RowArguments::accumulate(const double* columns, std::size_t count, unsigned order) {
  const auto sum = [&](std::size_t column, const double* b, const double* c) {
    return problem_.kernels->sum_product(columns + column * block_rows, b, c, count);
  };
  totals_[0] += sum(0, nullptr, nullptr);
  for (std::size_t i = 0; order > 0 && i < slots_.size(); ++i) {
    const Slot& a = slots_[i];
    if (is_inert(a)) continue;
    totals_[1 + i] += sum(1 + a.argument, slope_of(a), nullptr);
    for (std::size_t j = 0; order == 2 && j <= i; ++j) {
      const Slot& b = slots_[j];
      if (is_inert(b)) continue;
      double& total = totals_[second_column(slots_.size(), i, j)];
      total += sum(second_column(curves_.size(), a.argument, b.argument), slope_of(a), slope_of(b));
      if (a.argument != b.argument || !curves_[a.argument]) continue;
      const std::size_t variables = problem_.arguments[a.argument].curve->parameters.size();
      if (const double* bend =
              loaded_[a.argument][second_column(variables, a.variable, b.variable)])
        total += sum(1 + a.argument, bend, nullptr);
    }
  }
}

void RowArguments::add_to(nestim_evaluation& total, std::size_t size, double factor) const {
  const unsigned order = order_of(total);
  total.value += factor * totals_[0];
  const auto add_derivatives = [&](nestim_pattern pattern) {
    const HessianView hessian(total.hessian, pattern);
    unrolled(slots_.size(), [&](std::size_t count) {
      const double* second = totals_.data() + 1 + count;
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = coefficients_[slots_[i].parameter];
        total.gradient[row] += factor * totals_[1 + i];
        if (order < 2) continue;
        for (std::size_t j = 0; j < i; ++j) {
          // A coefficient in two slots meets itself from both sides of the diagonal.
          const std::size_t column = coefficients_[slots_[j].parameter];
          hessian.add(row, column, (column == row ? 2 : 1) * factor * *second++);
        }
        hessian.add(row, row, factor * *second++);
      }
    });
  };
  if (order > 0) specialized(add_derivatives, pattern_of(total, size));
}

}  // namespace nestim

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
      loaded_(count),
      unlinked_(count) {
  for (std::size_t k = 0; k < count; ++k) {
    const Argument& argument = problem.arguments[k];
    if (argument.is_plain()) {
      slots_.push_back({k, argument.parameter, 0});
      continue;
    }
    varying_ |= 1U << k;
    if (!argument.curve) continue;
    curves_[k].emplace(*argument.curve);
    if (argument.link != LinkFunction::identity) unlinked_[k].columns.resize(3 * block_rows);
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
    if (problem_.arguments[k].link != LinkFunction::identity) unlink(k, count, order);
  }
  return true;
}

void RowArguments::unlink(std::size_t k, std::size_t count, unsigned order) {
  const Argument& argument = problem_.arguments[k];
  Unlinked& own = unlinked_[k];
  const double* const predictor = loaded_[k][0];
  problem_.kernels->unlink(argument.link, predictor, count, own.columns.data());
  values_[k] = own.columns.data();
  if (order == 0 || problem_.kernels->all_between(predictor, count, -infinity, infinity)) return;

  // At log(dose) of a dose of 0 the argument is on its edge, and no coefficient moves it.
  const std::size_t variables = argument.curve->parameters.size();
  own.curve_columns.assign(loaded_[k], loaded_[k] + column_count(variables, order));
  own.finite_slopes.resize(variables * block_rows);
  for (std::size_t i = 0; i < variables; ++i) {
    const double*& slope = own.curve_columns[1 + i];
    double* const finite = &own.finite_slopes[i * block_rows];
    for (std::size_t row = 0; slope && row < count; ++row)
      finite[row] = std::isinf(predictor[row]) ? 0 : slope[row];
    if (slope) slope = finite;
  }
  loaded_[k] = own.curve_columns.data();
}

void RowArguments::leave_choice_open() {
  static const std::vector<double> any_choice(block_rows, NESTIM_ANY_CHOICE);
  if (problem_.distribution.choice_count() > 0) data_[0] = any_choice.data();
}

void RowArguments::accumulate(double* columns, std::size_t count, unsigned order) {
  const ColumnKernels& kernels = *problem_.kernels;
  const auto column = [=](std::size_t index) { return columns + index * block_rows; };
  totals_[0] += kernels.sum_product(columns, nullptr, nullptr, count);
  if (order == 0) return;
  for (std::size_t k = 0; k < curves_.size(); ++k)
    if (!unlinked_[k].columns.empty())
      kernels.chain(columns, curves_.size(), k, unlinked_[k].columns.data(), order, count);

  // Adds the sums of a, b and the slopes of slot `last`, and of those before it in its argument.
  const auto add = [&](const double* a, const double* b, std::size_t last, double* totals) {
    const Slot& slot = slots_[last];
    if (curves_[slot.argument])
      kernels.add_products(a, b, loaded_[slot.argument] + 1, slot.variable + 1, count,
                           totals + last - slot.variable);
    else
      totals[last] += kernels.sum_product(a, b, nullptr, count);
  };
  const auto ends_argument = [&](std::size_t i) {
    return i + 1 == slots_.size() || slots_[i + 1].variable == 0;
  };
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    if (ends_argument(i)) add(column(1 + slot.argument), nullptr, i, &totals_[1]);
    if (order < 2 || is_inert(slot)) continue;
    double* const seconds = &totals_[second_column(slots_.size(), i, 0)];
    for (std::size_t j = 0; j <= i; ++j)
      if (j == i || ends_argument(j))
        add(column(second_column(curves_.size(), slot.argument, slots_[j].argument)),
            slope_of(slot), j, seconds);
    if (!curves_[slot.argument]) continue;
    const std::size_t variables = problem_.arguments[slot.argument].curve->parameters.size();
    kernels.add_products(column(1 + slot.argument), nullptr,
                         loaded_[slot.argument] + second_column(variables, slot.variable, 0),
                         slot.variable + 1, count, seconds + i - slot.variable);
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

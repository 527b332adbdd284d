#include <set>

#include <nestim/model/priors.hpp>
#include <nestim/sdk/arrow.hpp>

namespace nestim {
namespace {

bool add_penalty_of(const Problem& problem, std::span<const std::size_t> cell, const double* theta,
                    std::size_t size, nestim_evaluation& total) {
  const Distribution& distribution = problem.distribution;
  const std::size_t count = problem.arguments.size();
  const auto at = [&](std::size_t k) { return cell[problem.arguments[k].parameter]; };
  Vector values(count, 1);
  for (std::size_t k = 0; k < count; ++k)
    if (problem.arguments[k].is_plain()) values[k] = theta[at(k)];
  SmallVector<double, column_count(4, 2)> terms(column_count(count, 2));
  if (!distribution.penalty(values.data(), terms.data())) return false;

  total.value -= terms[0];
  for (std::size_t k = 0; order_of(total) > 0 && k < count; ++k) {
    if (!distribution.is_penalised(k)) continue;
    total.gradient[at(k)] -= terms[1 + k];
    for (std::size_t l = 0; order_of(total) > 1 && l <= k; ++l)
      if (distribution.is_penalised(l))
        HessianView(total, size).add(at(k), at(l), -terms[second_column(count, k, l)]);
  }
  return true;
}

}  // namespace

bool add_prior(const Model& model, std::size_t coefficient, const double* theta, std::size_t size,
               nestim_evaluation& total) {
  const std::optional<Prior>& prior = model.parameter(coefficient).prior;
  if (!prior || model.parameter(coefficient).fixed) return true;
  const double x = theta[coefficient] + model.origin(coefficient);
  std::array<double, 3> terms{};
  if (!prior->distribution.log_pdf_in_x(x, prior->parameters.data(), terms)) return false;
  total.value -= terms[0];
  if (order_of(total) > 0) total.gradient[coefficient] -= terms[1];
  if (order_of(total) > 1) HessianView(total, size).add(coefficient, coefficient, -terms[2]);
  return true;
}

bool add_priors(const Model& model, const double* theta, std::size_t size,
                nestim_evaluation& total) {
  for (const std::size_t coefficient : model.free())
    if (!add_prior(model, coefficient, theta, size, total)) return false;
  return std::isfinite(total.value);
}

bool add_penalty(const Model& model, const double* theta, std::size_t size,
                 nestim_evaluation& total) {
  const Problem& problem = model.problem();
  if (!problem.distribution.has_penalty()) return true;
  const auto& cells = model.layout().cells;
  if (cells.size() == 1)
    return add_penalty_of(problem, cells[0], theta, size, total) && std::isfinite(total.value);
  std::set<std::vector<std::size_t>> seen;
  for (const std::vector<std::size_t>& cell : cells) {
    std::vector<std::size_t> penalised;
    for (std::size_t k = 0; k < problem.arguments.size(); ++k)
      if (problem.distribution.is_penalised(k))
        penalised.push_back(cell[problem.arguments[k].parameter]);
    if (seen.insert(std::move(penalised)).second &&
        !add_penalty_of(problem, cell, theta, size, total))
      return false;
  }
  return std::isfinite(total.value);
}

}  // namespace nestim

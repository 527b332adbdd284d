#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <nestim/model/random/centring.hpp>
#include <nestim/model/random/marginal.hpp>
#include <nestim/model/random/ridges.hpp>
#include <nestim/model/random/working_point.hpp>
#include <nestim/optimize/magnitude.hpp>
#include <nestim/sdk/arrow.hpp>

namespace nestim {
namespace {

bool is_all_finite(const MarginalSum& sum) {
  return std::isfinite(sum.value) && all_below(sum.gradient, infinity) &&
         all_below(sum.hessian, infinity);
}

void add_value_and_slopes(const MarginalSum& sum, double factor, nestim_evaluation& total) {
  total.value += factor * sum.value;
  total.rounding += std::abs(factor) * sum.rounding;
  for (std::size_t i = 0; i < sum.gradient.size(); ++i)
    total.gradient[i] += factor * sum.gradient[i];
}

void add_curvatures(const MarginalSum& sum, double factor, nestim_evaluation& total) {
  const std::size_t size = sum.gradient.size();
  const HessianView hessian(total.hessian, pattern_of(total, size));
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j <= i; ++j) hessian.add(i, j, factor * sum.hessian[i * size + j]);
}

std::vector<std::size_t> linear_places(const Problem& problem, const Layout& layout,
                                       const std::vector<bool>& is_constant) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < is_constant.size(); ++i)
    if (!is_constant[i] && problem.parameters[layout.coefficients[i].parameter].linear)
      places.push_back(i);
  return places;
}

}  // namespace

MarginalLikelihood::MarginalLikelihood(const Problem& problem, const Observations& observations)
    : Likelihood(problem, observations, problem.arguments.size(),
                 observations.layout().coefficients.size()) {}

void MarginalLikelihood::find_constants() {
  const Centring* const centring = observations_.centring();
  is_constant_.clear();
  for (const Coefficient& coefficient : observations_.layout().coefficients)
    is_constant_.push_back(
        settled_parameter(problem_, coefficient).fixed &&
        !(centring && std::ranges::count(centring->shears(), coefficient.parameter,
                                         &Centring::Shear::taker) > 0));
  // An entry of L moves with its row's sd, and with the correlations of that row and those above.
  for (const RandomTerm& term : terms()) {
    bool is_known = true;
    for (std::size_t i = 0; i < term.correlated; ++i) {
      for (std::size_t j = 0; j < i; ++j) is_known &= is_constant_[place_of(term, i, j)];
      const bool is_row_known = is_known && is_constant_[place_of(term, i, i)];
      for (std::size_t j = 0; j <= i; ++j) is_constant_[place_of(term, i, j)] = is_row_known;
    }
  }
}

std::optional<std::string> MarginalLikelihood::find_levels(const Sample& sample) {
  arguments_.bind(observations_.design());
  find_constants();
  levels_.resize(terms().size());
  for (std::size_t index = 0; index < levels_.size(); ++index) {
    const RandomTerm& term = terms()[index];
    const Labels& labels = sample.factors[term.factor];
    auto& [codes, level_of_row] = levels_[index];
    level_of_row.resize(observations_.rows());
    std::vector<std::uint32_t> level_of_code(labels.levels->size());
    for (std::size_t row = 0; row < level_of_row.size(); ++row) {
      level_of_row[row] = labels.codes[observations_.source_row(row)];
      level_of_code[level_of_row[row]] = 1;
    }
    codes.clear();
    for (std::uint32_t code = 0; code < level_of_code.size(); ++code)
      if (std::exchange(level_of_code[code], static_cast<std::uint32_t>(codes.size())) != 0)
        codes.push_back(code);
    for (std::uint32_t& level : level_of_row) level = level_of_code[level];

    for (std::size_t i = 0; codes.size() == 1 && i < term.size(); ++i)
      if (!problem_.parameters[term.sd(i)].fixed)
        return fmt::format(
            "The column '{}' has a single group, '{}', which says nothing of how groups differ. "
            "Remove `random`, or fix {}.",
            term.column, (*labels.levels)[codes[0]], problem_.parameters[term.sd(i)].name);
  }
  return std::nullopt;
}

void MarginalLikelihood::copy_levels(const MarginalLikelihood& other) {
  arguments_.bind(observations_.design());
  levels_ = other.levels_;
  is_constant_ = other.is_constant_;
}

// Beside the edge of the correlations, the curvature in them is a small difference of those in L.
// It is taken so far inside, which is less where the groups say much of their deviations. This
// reads the Hessian in phi.
double MarginalLikelihood::margin_for_curvature(const double* theta) const {
  constexpr double share = 5e-4;  // which is also about its error
  double most = 1;
  for (std::size_t index = 0; index < terms().size(); ++index) {
    for (std::size_t i = 1; i < terms()[index].correlated; ++i) {
      const std::size_t at = place_of(terms()[index], i, i);
      most = std::fmax(most, std::abs(sum_.hessian[at * (size_ + 1)]) * theta[at] * theta[at] /
                                 static_cast<double>(levels_[index].codes.size()));
    }
  }
  return share / most;
}

bool MarginalLikelihood::add(const double* theta, Segments /*segments*/, nestim_evaluation& total) {
  const unsigned order = order_of(total);
  const auto gradient_at = [&](const double* phi, std::vector<double>& gradient) {
    MarginalSum beside{.gradient = std::vector<double>(size_)};
    const bool exists = integrate(phi, 1, beside);
    gradient = std::move(beside.gradient);
    return exists;
  };
  const auto integrate_at = [&](const WorkingPoint& point) {
    sum_.value = sum_.rounding = 0;
    sum_.gradient.assign(order > 0 ? size_ : 0, 0);
    sum_.hessian.assign(order > 1 ? size_ * size_ : 0, 0);
    if (!point.exists() || !integrate(point.phi(), order, sum_)) return false;
    if (order == 2 && method() != Method::closed_form)
      measure_ridges({sum_.hessian.data(), size_}, {point.phi(), size_},
                     linear_places(problem_, observations_.layout(), is_constant_), gradient_at);
    return true;
  };
  const auto carry_back = [&](const WorkingPoint& point) {
    point.carry_back(sum_, is_constant_);
    return is_all_finite(sum_);
  };

  const WorkingPoint point(problem_, observations_, theta);
  if (!integrate_at(point)) return false;
  const double margin = order == 2 ? margin_for_curvature(theta) : 0;
  const bool steps_inside = std::abs(point.least_pivot()) < margin / 2;
  const auto add_multiple = [&](double factor) {
    add_value_and_slopes(sum_, factor, total);
    if (order == 2 && !steps_inside) add_curvatures(sum_, factor, total);
  };
  if (!carry_back(point)) return false;
  add_multiple(point.least_pivot() < 0 ? -1 : 1);
  // A search under the constraint that the correlations be possible looks beyond their edge. There
  // the likelihood is continued by reflection, which keeps its slope.
  if (point.least_pivot() < 0) {
    const WorkingPoint edge(problem_, observations_, theta, {.on_edge = true});
    if (!integrate_at(edge) || !carry_back(edge)) return false;
    add_multiple(2);
  }
  if (!steps_inside) return true;
  const WorkingPoint inside(problem_, observations_, theta, {.margin = margin});
  if (!integrate_at(inside) || !carry_back(inside)) return false;
  add_curvatures(sum_, 1, total);
  return true;
}

std::vector<TermModes> MarginalLikelihood::modes(const double* theta, bool needs_covariances) {
  needs_covariances_ = needs_covariances;
  const WorkingPoint point(problem_, observations_, theta);
  return point.exists() ? modes_at(point.phi()) : std::vector<TermModes>();
}

std::vector<double> MarginalLikelihood::root_of(const RandomTerm& term, const double* phi) const {
  std::vector<double> root(term.size() * term.size());
  for (std::size_t i = 0; i < term.size(); ++i)
    for (std::size_t j = i < term.correlated ? 0 : i; j <= i; ++j)
      root[i * term.size() + j] = phi[place_of(term, i, j)];
  return root;
}

}  // namespace nestim

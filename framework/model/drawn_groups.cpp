#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <nestim/model/drawn_groups.hpp>
#include <nestim/model/random/centring.hpp>
#include <nestim/sdk/normal_tail.hpp>

namespace nestim {
namespace {

// Cholesky's, by rows. Nothing unless the correlations are positive semidefinite.
std::optional<std::vector<double>> drawing_root(const RandomTerm& term, const auto& value_of) {
  constexpr double slack = 1e-6;  // estimates on the edge may pass it by their rounding
  const std::size_t size = term.size();
  std::vector<double> root(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double rest = i == j ? 1 : 0;
      // Beside an sd of 0 a correlation has no effect, and may have no estimate.
      if (j < i && i < term.correlated && value_of(term.sd(i)) * value_of(term.sd(j)) != 0)
        rest = value_of(term.cor(i, j));
      for (std::size_t k = 0; k < j; ++k) rest -= root[i * size + k] * root[j * size + k];
      if (i == j) {
        if (!(rest > -slack)) return std::nullopt;
        root[i * size + i] = std::sqrt(std::max(rest, 0.0));
      } else if (root[j * size + j] > slack) {
        root[i * size + j] = rest / root[j * size + j];
      } else if (!(rest * rest < slack)) {
        return std::nullopt;
      }
    }
  }
  for (std::size_t i = 0; i < root.size(); ++i) root[i] *= value_of(term.sd(i / size));
  return root;
}

}  // namespace

DrawnGroups::DrawnGroups(const Problem& problem)
    : problem_(problem),
      terms_(problem.random->terms),
      roots_(terms_.size()),
      deviations_(terms_.size()),
      identity_(problem.parameters.size()),
      parameters_(identity_.size()),
      sums_(identity_.size()) {
  std::iota(identity_.begin(), identity_.end(), 0);
}

void DrawnGroups::bind(Sample& design, std::size_t repeats) {
  design_ = &design;
  repeated_.clear();
  for (const RandomTerm& term : terms_) {
    // Levels that have coefficients too must stay those that have a truth.
    if (repeats == 1 ||
        std::ranges::count(problem_.parameters, std::optional(term.factor), &Parameter::factor) > 0)
      continue;
    Labels& own = design.factors[term.factor];
    Factor& factor = repeated_.emplace_back();
    for (std::size_t copy = 1; copy <= repeats; ++copy)
      for (const std::string& label : *own.levels)
        factor.levels.push_back(fmt::format("{}#{}", label, copy));
    const std::size_t rows = design.size() / repeats;
    for (std::size_t row = 0; row < design.size(); ++row)
      factor.codes.push_back(
          static_cast<std::uint32_t>(row / rows * own.levels->size() + own.codes[row]));
    own = {factor.codes, &factor.levels};
  }
}

std::optional<std::string> DrawnGroups::set(std::span<const double> coefficients,
                                            const Layout& layout, const Centring* centring) {
  const auto value_of = [&](std::size_t index) { return coefficients[layout.cells[0][index]]; };
  for (std::size_t index = 0; index < terms_.size(); ++index) {
    const RandomTerm& term = terms_[index];
    for (std::size_t i = 0; i < term.size(); ++i)
      if (!(value_of(term.sd(i)) >= 0))
        return fmt::format("{} cannot be negative", problem_.parameters[term.sd(i)].name);
    std::optional<std::vector<double>> root = drawing_root(term, value_of);
    if (!root) return fmt::format("no effects of {} can have these correlations", term.column);
    roots_[index] = centring ? square_product(centring->to_own(index), *root, term.size()) : *root;
    deviations_[index].assign(labels(index).levels->size() * term.size(), 0);
  }
  return std::nullopt;
}

void DrawnGroups::draw_level(std::size_t term, std::size_t code, RandomStream& random) {
  const std::size_t size = terms_[term].size();
  const std::span own = std::span(deviations_[term]).subspan(code * size, size);
  std::ranges::fill(own, 0);
  for (std::size_t j = 0; j < size; ++j) {
    const double normal = ndtri(random.uniform());
    for (std::size_t i = 0; i < size; ++i) own[i] += roots_[term][i * size + j] * normal;
  }
}

void DrawnGroups::draw(RandomStream& random) {
  for (std::size_t term = 0; term < terms_.size(); ++term)
    for (std::size_t code = 0; code < labels(term).levels->size(); ++code)
      draw_level(term, code, random);
}

void DrawnGroups::draw_again(std::span<const std::size_t> rows, RandomStream& random) {
  for (std::size_t term = 0; term < terms_.size(); ++term)
    for (const std::size_t row : rows) draw_level(term, labels(term).codes[row], random);
}

bool DrawnGroups::share_levels(std::size_t row, std::size_t other) const {
  for (std::size_t term = 0; term < terms_.size(); ++term)
    if (labels(term).codes[row] != labels(term).codes[other]) return false;
  return true;
}

const double* DrawnGroups::parameters_of(std::size_t row, std::span<const double> coefficients,
                                         const std::vector<std::size_t>& cell) {
  std::ranges::fill(sums_, 0);
  for (std::size_t index = 0; index < terms_.size(); ++index) {
    const RandomTerm& term = terms_[index];
    for (std::size_t k = 0; k < term.size(); ++k)
      sums_[term.parameters[k]] += deviations_[index][labels(index).codes[row] * term.size() + k];
  }
  for (std::size_t i = 0; i < cell.size(); ++i) {
    parameters_[i] = coefficients[cell[i]];
    if (sums_[i] == 0) continue;
    const WorkingScale scale{problem_.parameters[i].domain};
    parameters_[i] = scale.from_working(scale.to_working(parameters_[i]).value + sums_[i]).value;
  }
  return parameters_.data();
}

}  // namespace nestim

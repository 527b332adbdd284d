#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include <nestim/inference/covariance.hpp>
#include <nestim/inference/grid.hpp>
#include <nestim/inference/group_estimates.hpp>
#include <nestim/inference/quantity.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/model/random/centring.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// The rows of an L for which the covariance is L'L. A coefficient without a variance is constant.
std::vector<std::vector<double>> rows_of_covariance_root(const Fit& fit) {
  constexpr double nil = 1e-12;  // of a variance: what rounding leaves where a constraint ties it
  const std::size_t size = fit.parameters.size();
  std::vector<std::vector<double>> rows;
  for (auto row = fit.covariance_root.begin(); row != fit.covariance_root.end();
       row += std::ssize(fit.parameters))
    rows.emplace_back(row, row + std::ssize(fit.parameters));
  for (std::size_t i = 0; fit.covariance_root.empty() && i < size; ++i) {
    std::vector<double> row(size);
    for (std::size_t j = i; j < size; ++j) {
      const double entry = fit.covariance[i * size + j];
      row[j] = std::isnan(entry) ? 0 : entry;
      for (const std::vector<double>& above : rows) row[j] -= above[i] * above[j];
    }
    if (!(row[i] > nil * fit.covariance[i * size + i])) continue;
    const double pivot = std::sqrt(row[i]);
    for (double& entry : row) entry /= pivot;
    rows.push_back(std::move(row));
  }
  return rows;
}

bool is_within_ranges(const Model& model, const Vector& from, const Vector& to) {
  return std::ranges::all_of(model.free(), [&](std::size_t i) {
    const Parameter& parameter = model.parameter(i);
    const double value = to[i] + model.origin(i);
    return to[i] == from[i] || (value > std::max(parameter.domain.lower, parameter.bounds.lower) &&
                                value < std::min(parameter.domain.upper, parameter.bounds.upper));
  });
}

}  // namespace

bool names_group(const Setting& setting, const RandomTerm& term) {
  return std::ranges::all_of(setting.levels[term.factor],
                             [](const auto& label) { return label.has_value(); });
}

GroupEstimates::GroupEstimates(Solver& solver, const Fit& fit)
    : model_(solver.estimation().model()),
      marginal_(*model_.marginal()),
      terms_(model_.problem().random->terms),
      estimates_(usable_estimates(solver)),
      own_(estimates_),
      modes_(marginal_.modes(solver.theta().data())) {
  find_nesting();
  if (!exist() || fit.covariance.empty()) return;
  std::optional<Fit> centred;
  if (model_.observations().centring())
    write_covariance_of_theta(solver, centred.emplace(Fit{.parameters = fit.parameters}));
  const SpreadSlopes slopes(model_, solver.theta().data());
  std::vector<Direction> directions;
  for (std::vector<double>& step : rows_of_covariance_root(centred ? *centred : fit)) {
    Direction& direction = directions.emplace_back(Direction{std::move(step), {}});
    if (!follow_modes(solver.theta(), direction)) return;
    slopes.carry(direction.step.data());
  }
  directions_ = std::move(directions);
}

void GroupEstimates::find_nesting() {
  constexpr std::uint32_t unseen = std::numeric_limits<std::uint32_t>::max();
  enclosing_.assign(terms_.size(), std::vector<std::vector<std::uint32_t>>(terms_.size()));
  for (std::size_t inner = 0; inner < terms_.size(); ++inner) {
    const TermLevels& levels = marginal_.levels(inner);
    for (std::size_t outer = 0; outer < terms_.size(); ++outer) {
      std::vector<std::uint32_t>& around = enclosing_[inner][outer];
      around.assign(levels.codes.size(), unseen);
      for (std::size_t row = 0; row < levels.level_of_row.size() && !around.empty(); ++row) {
        const std::uint32_t level = marginal_.levels(outer).level_of_row[row];
        const std::uint32_t known = std::exchange(around[levels.level_of_row[row]], level);
        if (known != unseen && known != level) around.clear();
      }
    }
  }
}

// By a difference. Along a root of the covariance no two slopes cancel, however collinear the
// estimates are.
bool GroupEstimates::follow_modes(const Vector& theta, Direction& direction) const {
  for (const double length : {0.02, -0.02, 1e-3, -1e-3}) {  // in standard errors
    Vector there = theta;
    for (std::size_t i = 0; i < there.size(); ++i) there[i] += length * direction.step[i];
    if (!is_within_ranges(model_, theta, there)) continue;
    std::vector<TermModes> found = marginal_.modes(there.data(), /*needs_covariances=*/false);
    for (std::size_t term = 0; term < found.size(); ++term) {
      std::vector<double>& slopes = direction.modes.emplace_back(std::move(found[term].modes));
      for (std::size_t i = 0; i < slopes.size(); ++i)
        slopes[i] = (slopes[i] - modes_[term].modes[i]) / length;
    }
    if (!found.empty()) return true;
  }
  return false;
}

std::optional<std::size_t> GroupEstimates::level_of_code(std::size_t term,
                                                         std::uint32_t code) const {
  const std::vector<std::uint32_t>& codes = marginal_.levels(term).codes;
  const auto found = std::ranges::lower_bound(codes, code);
  if (found == codes.end() || *found != code) return std::nullopt;
  return static_cast<std::size_t>(found - codes.begin());
}

GroupLevels GroupEstimates::of_row(std::size_t row) const {
  GroupLevels levels;
  for (const RandomTerm& term : terms_)
    levels.push_back(level_of_code(levels.size(), model_.sample().factors[term.factor].codes[row]));
  return levels;
}

GroupLevels GroupEstimates::of_level(std::size_t term, std::size_t level) const {
  GroupLevels levels = median_group();
  for (std::size_t outer = 0; outer < terms_.size(); ++outer)
    if (!enclosing_[term][outer].empty()) levels[outer] = enclosing_[term][outer][level];
  return levels;
}

std::optional<GroupLevels> GroupEstimates::named_in(const Setting& setting) const {
  GroupLevels levels = median_group();
  for (std::size_t term = 0; term < terms_.size(); ++term) {
    const auto& given = setting.levels[terms_[term].factor];
    if (!names_group(setting, terms_[term])) continue;
    const std::vector<std::string>& labels = *model_.sample().factors[terms_[term].factor].levels;
    const std::vector<std::uint32_t>& codes = marginal_.levels(term).codes;
    const auto found = std::ranges::find_if(
        codes, [&](std::uint32_t code) { return labels_within(labels[code], given).has_value(); });
    if (found == codes.end()) return std::nullopt;
    const GroupLevels implied = of_level(term, static_cast<std::size_t>(found - codes.begin()));
    for (std::size_t other = 0; other < terms_.size(); ++other) {
      if (!implied[other]) continue;
      if (levels[other] && levels[other] != implied[other]) return std::nullopt;
      levels[other] = implied[other];
    }
  }
  return levels;
}

std::span<const double> GroupEstimates::own(std::span<const std::size_t> places,
                                            const GroupLevels& levels) {
  for (const Moved& moved : moved_) own_[moved.coefficient] = estimates_[moved.coefficient];
  moved_.clear();
  for (std::size_t position = 0; position < places.size(); ++position) {
    const std::size_t coefficient = places[position];
    const std::size_t parameter = model_.layout().coefficients[coefficient].parameter;
    Shares shares;
    double sum = 0;
    for (std::size_t term = 0; term < terms_.size(); ++term) {
      const std::vector<std::size_t>& effects = terms_[term].parameters;
      const std::size_t k = index_in(effects, parameter);
      if (k == effects.size() || !levels[term]) continue;
      shares.push_back({term, *levels[term] * effects.size() + k, 1});
      sum += deviation(term, *levels[term], k);
    }
    if (shares.empty()) continue;
    const WorkingScale scale{model_.parameter(coefficient).domain};
    const WorkingScale::Value working = scale.to_working(estimates_[coefficient]);
    const WorkingScale::Value value = scale.from_working(working.value + sum);
    own_[coefficient] = value.value;
    for (Share& share : shares) share.slope = value.slope;
    moved_.push_back({position, coefficient, value.slope * working.slope, std::move(shares)});
  }
  return own_;
}

double GroupEstimates::variance(std::span<const std::size_t> places,
                                std::span<const double> gradient) const {
  std::vector<double> in_estimates(gradient.begin(), gradient.end());
  Shares shares;
  for (const Moved& moved : moved_) {
    const double slope = gradient[moved.position];
    if (slope == 0) continue;
    in_estimates[moved.position] *= moved.slope;
    for (const Share& share : moved.shares)
      shares.push_back({share.term, share.index, slope * share.slope});
  }
  return total_variance(places, in_estimates, in_modes(std::move(shares)));
}

double GroupEstimates::deviation(std::size_t term, std::size_t level, std::size_t k) const {
  if (!exist()) return not_a_number;
  double sum = 0;
  for (const Share& share : in_modes({{term, level * terms_[term].size() + k, 1}}))
    sum += share.slope * modes_[term].modes[share.index];
  return sum;
}

// The modes are of centred effects, if there is a centring.
GroupEstimates::Shares GroupEstimates::in_modes(Shares shares) const {
  const Centring* const centring = model_.observations().centring();
  if (!centring) return shares;
  Shares centred;
  for (const Share& share : shares) {
    const std::size_t size = terms_[share.term].size();
    const std::size_t effect = share.index % size;
    for (std::size_t k = 0; k < size; ++k) {
      const Share part{share.term, share.index - effect + k,
                       share.slope * centring->to_own(share.term)[effect * size + k]};
      // Slopes must cancel before they are squared.
      auto* const same = std::ranges::find_if(centred, [&](const Share& other) {
        return other.term == part.term && other.index == part.index;
      });
      if (same != centred.end())
        same->slope += part.slope;
      else if (part.slope != 0)
        centred.push_back(part);
    }
  }
  return centred;
}

double GroupEstimates::deviation_variance(std::size_t term, std::size_t level,
                                          std::size_t k) const {
  return total_variance({}, {}, in_modes({{term, level * terms_[term].size() + k, 1}}));
}

// Two of one term are of one level.
double GroupEstimates::covariance(const Share& one, const Share& other) const {
  if (one.term < other.term) return covariance(other, one);
  const TermModes& modes = modes_[one.term];
  const std::size_t size = terms_[one.term].size();
  if (one.term == other.term) return modes.covariances[one.index * size + other.index % size];
  return modes.between ? modes.between(one.index, other.term, other.index) : not_a_number;
}

double GroupEstimates::total_variance(std::span<const std::size_t> places,
                                      std::span<const double> gradient,
                                      std::span<const Share> shares) const {
  if (!directions_) return not_a_number;
  double sum = 0;
  for (const Share& one : shares)
    for (const Share& other : shares) sum += one.slope * covariance(one, other) * other.slope;
  for (const Direction& direction : *directions_) {
    double slope = 0;
    for (std::size_t i = 0; i < places.size(); ++i)
      slope += gradient[i] * direction.step[places[i]];
    for (const Share& share : shares)
      slope += share.slope * direction.modes[share.term][share.index];
    sum += slope * slope;
  }
  return sum;
}

}  // namespace nestim

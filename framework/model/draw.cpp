#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include <nestim/model/draw.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

using Pointers = std::array<const double*, NESTIM_MAX_PARAMETERS>;

Pointers from_row(const std::vector<std::vector<double>>& arguments, std::size_t row) {
  Pointers pointers{};
  for (std::size_t k = 0; k < arguments.size(); ++k)
    pointers[k] = &arguments[k][arguments[k].size() == 1 ? 0 : row];
  return pointers;
}

// A count of 0 keeps its row, and so its level's coefficients.
double rows_for(double count) { return std::max(1.0, std::ceil(count)); }

}  // namespace

Drawer::Drawer(const Problem& problem, std::string place)
    : problem_(problem),
      place_(std::move(place)),
      recorder_(problem.resolution),
      evaluator_(problem, problem.arguments.size()),
      arguments_(problem.distribution.parameters().size()) {
  if (!problem.distribution.has_quantiles())
    throw Error(place_,
                fmt::format("drawing samples needs a quantile or a cdf, and '{}' has neither",
                            problem.distribution.name),
                "Add a quantile, log_cdf or log_sf member to the plugin.");
}

void Drawer::bind(const Sample& design, std::size_t repeats) {
  double units = 0;
  for (std::size_t row = 0; row < design.size(); ++row) units += rows_for(design.count(row));
  units *= static_cast<double>(repeats);
  if (!(units <= most_drawn_units))
    throw Error(place_, fmt::format("a sample would have {:.0f} units, and the limit is {}", units,
                                    most_drawn_units));
  std::vector<std::uint32_t> rows;
  std::vector<double> weights;
  for (std::size_t i = 0; i < repeats * design.size(); ++i) {
    const auto row = static_cast<std::uint32_t>(i % design.size());
    const double copies = rows_for(design.count(row));
    rows.insert(rows.end(), static_cast<std::size_t>(copies), row);
    weights.resize(rows.size(), 1);
    weights.back() = design.count(row) - (copies - 1);
  }
  gather_rows(design, rows, storage_);
  design_.table = nullptr;
  design_.rows = {};
  design_.counts = {};
  if (std::ranges::any_of(weights, [](double weight) { return weight != 1; }))
    design_.counts = storage_.numbers.emplace_back(std::move(weights));
  prepare();
}

void Drawer::bind(std::size_t rows) {
  values_.resize(rows);
  design_ = {.response = values_};
  prepare();
}

void Drawer::prepare() {
  layout_ = lay_out(problem_, design_);
  recorder_.bind(design_);
  probabilities_.resize(rows());
  values_.resize(rows());
  upper_.resize(recorder_.is_exact() ? 0 : rows());
  predictors_.resize(design_.predictor_sigmas.size());
  drawn_ = design_;
  drawn_.response = values_;
  drawn_.upper = upper_;
}

std::optional<std::string> Drawer::set(std::span<const double> coefficients) {
  take_arguments(coefficients);
  if (auto fault = outside_domain()) return fault;
  if (problem_.window.is_everything()) return std::nullopt;

  constexpr double least_mass = 1e-9;  // relative to the cdf, whose rounding would show below it
  cdf_at_lower_ = cdf_at(problem_.window.lower);
  cdf_at_upper_ = cdf_at(problem_.window.upper);
  for (std::size_t row = 0; row < cdf_at_lower_.size(); ++row)
    if (!(cdf_at_upper_[row] - cdf_at_lower_[row] > least_mass * cdf_at_upper_[row]))
      return "next to no values would lie in the range of `truncate`";
  return std::nullopt;
}

// NaN where a curve has no value.
void Drawer::take_arguments(std::span<const double> coefficients) {
  varying_ = 0;
  for (std::size_t k = 0; k < arguments_.size(); ++k) {
    const Argument& argument = problem_.arguments[k];
    const bool varies = !argument.is_plain() || problem_.parameters[argument.parameter].factor;
    arguments_[k].assign(varies ? rows() : 1, not_a_number);
    if (arguments_[k].size() > 1) varying_ |= 1U << k;
  }

  std::vector<const double*> columns;
  columns.reserve(design_.predictors.size());
  for (const auto column : design_.predictors) columns.push_back(column.data());
  evaluator_.bind({rows(), columns.data(), design_.sigma.data()});
  const std::size_t distinct = varying_ != 0 ? rows() : 1;
  for (std::size_t first = 0, end = 0; first < distinct; first = end) {
    const std::size_t cell = layout_.cell_of(first);
    while (end < std::min(distinct, first + block_rows) && layout_.cell_of(end) == cell) ++end;
    if (!evaluator_.set(coefficients.data(), layout_.cells[cell]) ||
        !evaluator_.load(first, end - first, 0))
      continue;
    for (std::size_t k = 0; k < arguments_.size(); ++k)
      for (std::size_t row = first; row < end; ++row)
        arguments_[k][std::min(row, arguments_[k].size() - 1)] = evaluator_.value(k, row - first);
  }
}

std::optional<std::string> Drawer::outside_domain() const {
  for (std::size_t k = 0; k < arguments_.size(); ++k) {
    const nestim_parameter& declared = problem_.distribution.parameters()[k];
    for (const double value : arguments_[k])
      if (!(value > declared.lower && value < declared.upper))
        return fmt::format("the {} of {} would be {}, outside its domain ({}, {})", declared.name,
                           problem_.distribution.name, value, declared.lower, declared.upper);
  }
  return std::nullopt;
}

// One value if no argument varies.
std::vector<double> Drawer::cdf_at(double x) const {
  std::vector<double> cdf(varying_ ? rows() : 1, x > 0 ? 1 : 0);
  if (!std::isfinite(x)) return cdf;
  const std::vector<double> at(block_rows, x);
  std::vector<double> columns(column_count(arguments_.size(), 2) * block_rows);
  const Distribution& distribution = problem_.distribution;
  for (std::size_t first = 0; first < cdf.size(); first += block_rows) {
    const Pointers parameters = from_row(arguments_, first);
    const nestim_block block{std::min(block_rows, cdf.size() - first), at.data(), nullptr,
                             parameters.data(), varying_};
    const bool is_feasible = distribution.rows(NESTIM_LOG_CDF, block, 0, columns.data());
    for (std::size_t i = 0; i < block.rows; ++i)
      cdf[first + i] = is_feasible ? std::exp(columns[i]) : not_a_number;
  }
  return cdf;
}

void Drawer::take_quantiles(std::span<const double* const> parameters, std::uint32_t varying,
                            std::vector<double>& quantiles) const {
  quantiles.resize(rows());
  const nestim_block block{rows(), probabilities_.data(), nullptr, parameters.data(), varying};
  if (!problem_.distribution.quantiles(block, quantiles.data()))
    problem_.distribution.library().throw_failure();
}

std::span<double> Drawer::draw_values(RandomStream& random) {
  const Interval window = problem_.window;
  random.fill(probabilities_);
  for (std::size_t row = 0; !window.is_everything() && row < rows(); ++row) {
    const std::size_t at = varying_ ? row : 0;
    const double p = std::lerp(cdf_at_lower_[at], cdf_at_upper_[at], probabilities_[row]);
    probabilities_[row] = std::min(p, 1 - 0x1p-53);
  }
  take_quantiles(from_row(arguments_, 0), varying_, values_);
  if (!window.is_everything())
    for (double& value : values_) value = std::clamp(value, window.lower, window.upper);
  if (problem_.is_least_squares) draw_predictors(random);
  return values_;
}

// A predictor that has a sigma is recorded with a normal error; the response follows its true
// value.
void Drawer::draw_predictors(RandomStream& random) {
  for (std::size_t i = 0; i < predictors_.size(); ++i) {
    if (design_.predictor_sigmas[i].empty()) continue;
    random.fill(probabilities_);
    take_quantiles(std::array{design_.predictors[i].data(), design_.predictor_sigmas[i].data()},
                   0b11, predictors_[i]);
    drawn_.predictors[i] = predictors_[i];
  }
}

const Sample& Drawer::record(RandomStream& random) {
  for (std::size_t row = 0; row < upper_.size(); ++row) {
    const Interval ends = recorder_.record(row, values_[row], random);
    values_[row] = ends.lower;
    upper_[row] = ends.upper;
  }
  return drawn_;
}

}  // namespace nestim

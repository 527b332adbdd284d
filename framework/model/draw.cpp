#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/model/draw.hpp>
#include <nestim/model/drawn_groups.hpp>
#include <nestim/model/problem/window.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

// A count of 0 keeps its row, and so its level's coefficients.
double rows_for(double count) { return std::max(1.0, std::ceil(count)); }

}  // namespace

Drawer::Drawer(const Problem& problem, std::string place)
    : problem_(problem),
      place_(std::move(place)),
      recorder_(problem.resolution, problem.distribution.is_discrete()),
      evaluator_(problem, problem.arguments.size()),
      arguments_(problem.distribution.parameters().size()),
      parameters_(arguments_.size()),
      data_(problem.inputs.size()) {
  const bool draws_itself = problem.distribution.has_draw() && !problem.is_truncated();
  if (!problem.distribution.has_quantiles() && !draws_itself && !problem.is_typed)
    throw Error(place_,
                fmt::format("drawing samples needs a quantile or a cdf, and '{}' has neither",
                            problem.distribution.name),
                "Add a quantile, log_cdf or log_sf member to the plugin.");
  if (!problem.random) return;
  if (problem.is_typed)
    throw Error(place_, "no new groups can be drawn from a typed density",
                "Ask for profile or Wald intervals.");
  groups_ = std::make_unique<DrawnGroups>(problem);
}

Drawer::~Drawer() = default;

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
  if (groups_) groups_->bind(design_, repeats);
  prepare();
}

void Drawer::bind(std::size_t rows, std::span<const FamilyInput> inputs) {
  values_.resize(rows);
  design_ = {.response = values_};
  storage_.numbers.clear();
  for (const FamilyInput& input : inputs)
    design_.inputs.emplace_back(storage_.numbers.emplace_back(rows, input.value));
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
  if (problem_.distribution.choice_count() == 0) return;
  choices_.resize(rows());
  drawn_.inputs[problem_.inputs[0]] = choices_;
}

std::optional<std::string> Drawer::set(std::span<const double> coefficients,
                                       const Centring* centring) {
  if (problem_.is_typed) return std::nullopt;
  std::ranges::fill(choices_, NESTIM_ANY_CHOICE);
  if (groups_) {
    if (auto fault = groups_->set(coefficients, layout_, centring)) return fault;
    coefficients_.assign(coefficients.begin(), coefficients.end());
  }
  take_arguments(coefficients);
  if (auto fault = outside_domain()) return fault;
  if (!is_feasible_at(0))
    return fmt::format("{} has no distribution at these values together",
                       problem_.distribution.name);
  if (!problem_.is_truncated()) return std::nullopt;

  constexpr double least_mass = 1e-9;  // relative to the cdf, whose rounding would show below it
  cdf_at_lower_ = cdf_at(&Interval::lower);
  cdf_at_upper_ = cdf_at(&Interval::upper);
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
    const bool varies =
        groups_ || !argument.is_plain() || problem_.parameters[argument.parameter].factor;
    arguments_[k].assign(varies ? rows() : 1, not_a_number);
    if (arguments_[k].size() > 1) varying_ |= 1U << k;
  }

  std::vector<const double*> columns;
  columns.reserve(design_.predictors.size());
  for (const auto column : design_.predictors) columns.push_back(column.data());
  std::vector<const double*> inputs;
  inputs.reserve(design_.inputs.size());
  for (const auto column : design_.inputs) inputs.push_back(column.data());
  evaluator_.bind({rows(), columns.data(), design_.sigma.data(), nullptr, inputs.data()});
  const std::size_t distinct = varying_ != 0 ? rows() : 1;
  for (std::size_t first = 0, end = 0; first < distinct; first = end) {
    const std::size_t cell = layout_.cell_of(first);
    while (end < std::min(distinct, first + block_rows) && layout_.cell_of(end) == cell &&
           (!groups_ || groups_->share_levels(first, end)))
      ++end;
    const std::vector<std::size_t>& places = layout_.cells[cell];
    const bool is_set = groups_
                            ? evaluator_.set(groups_->parameters_of(first, coefficients, places),
                                             groups_->own_cell())
                            : evaluator_.set(coefficients.data(), places);
    if (!is_set || !evaluator_.load(first, end - first, 0)) continue;
    for (std::size_t k = 0; k < arguments_.size(); ++k)
      for (std::size_t row = first; row < end; ++row)
        arguments_[k][std::min(row, arguments_[k].size() - 1)] = evaluator_.value(k, row - first);
  }
}

bool Drawer::is_feasible_at(std::size_t row) {
  std::vector<double> columns(column_count(arguments_.size(), 2) * block_rows);
  const double x = 0;
  return problem_.distribution.rows(NESTIM_LOG_PDF, block_at(row, 1, &x), 0, columns.data());
}

// A formula may round to an edge of the domain, which some families can take.
bool Drawer::is_in_domain(std::size_t argument, std::size_t row) {
  const nestim_parameter& declared = problem_.distribution.parameters()[argument];
  const double value = arguments_[argument][row];
  if (value > declared.lower && value < declared.upper) return true;
  return (value == declared.lower || value == declared.upper) && is_feasible_at(row);
}

std::optional<std::string> Drawer::outside_domain() {
  for (std::size_t k = 0; k < arguments_.size(); ++k) {
    const nestim_parameter& declared = problem_.distribution.parameters()[k];
    for (std::size_t row = 0; row < arguments_[k].size(); ++row) {
      if (is_in_domain(k, row)) continue;
      return fmt::format("the {} of {} would be {}, outside its domain ({}, {})", declared.name,
                         problem_.distribution.name, arguments_[k][row], declared.lower,
                         declared.upper);
    }
  }
  return std::nullopt;
}

// It lasts until the next call.
nestim_block Drawer::block_at(std::size_t first, std::size_t count, const double* x) {
  for (std::size_t k = 0; k < arguments_.size(); ++k)
    parameters_[k] = &arguments_[k][arguments_[k].size() == 1 ? 0 : first];
  for (std::size_t k = 0; k < data_.size(); ++k)
    data_[k] = &drawn_.inputs[problem_.inputs[k]][first];
  return {.rows = count,
          .x = x,
          .parameters = parameters_.data(),
          .varying = varying_,
          .data = data_.data()};
}

// Of the first rows; NaN where the plugin gives none.
std::vector<double> Drawer::logarithms_at(std::uint32_t function, std::span<const double> x) {
  std::vector<double> logarithms(x.size(), not_a_number);
  std::vector<double> columns(column_count(arguments_.size(), 2) * block_rows);
  for (std::size_t first = 0; first < x.size(); first += block_rows) {
    const nestim_block block = block_at(first, std::min(block_rows, x.size() - first), &x[first]);
    if (problem_.distribution.rows(function, block, 0, columns.data()))
      std::copy_n(columns.begin(), block.rows, &logarithms[first]);
  }
  return logarithms;
}

// At one end of each row's window. One value if the rows are all alike.
std::vector<double> Drawer::cdf_at(double Interval::*end) {
  const bool differ = varying_ != 0 || problem_.has_row_windows || problem_.has_given_inputs();
  const auto end_of = [&](std::size_t row) { return window_of(problem_, design_, row).*end; };
  std::vector<double> x(differ ? rows() : 1);
  for (std::size_t row = 0; row < x.size(); ++row)
    x[row] = std::isfinite(end_of(row)) ? end_of(row) : 0;
  std::vector<double> cdf = logarithms_at(NESTIM_LOG_CDF, x);
  for (std::size_t row = 0; row < x.size(); ++row)
    cdf[row] =
        std::isfinite(end_of(row)) ? std::exp(cdf[row]) : static_cast<double>(end_of(row) > 0);
  return cdf;
}

void Drawer::take_quantiles(const nestim_block& block, std::vector<double>& quantiles) const {
  quantiles.resize(rows());
  if (!problem_.distribution.quantiles(block, quantiles.data()))
    problem_.distribution.library().throw_failure();
}

// The likelihood gives no weight to deviations that leave the family's domain, as those that make a
// Poisson mean negative. So such groups are drawn again.
void Drawer::draw_groups(RandomStream& random) {
  constexpr int most_rounds = 200;
  groups_->draw(random);
  for (int round = 0;; ++round) {
    take_arguments(coefficients_);
    std::vector<std::size_t> outside;
    for (std::size_t k = 0; k < arguments_.size(); ++k)
      for (std::size_t row = 0; row < rows(); ++row)
        if (!is_in_domain(k, row)) outside.push_back(row);
    if (outside.empty()) break;
    if (round == most_rounds)
      throw Error(place_, "the random effects cannot be drawn: " + *outside_domain(),
                  "Give the formula a link, which keeps it within that domain.");
    groups_->draw_again(outside, random);
  }
  if (!problem_.is_truncated()) return;
  cdf_at_lower_ = cdf_at(&Interval::lower);
  cdf_at_upper_ = cdf_at(&Interval::upper);
}

std::span<double> Drawer::draw_values(RandomStream& random) {
  const bool is_truncated = problem_.is_truncated();
  std::ranges::fill(choices_, NESTIM_ANY_CHOICE);
  if (groups_) draw_groups(random);
  const nestim_block all = block_at(0, rows(), probabilities_.data());
  const nestim_random source{sizeof source, &random,
                             [](void* stream, double* values, std::size_t count) {
                               static_cast<RandomStream*>(stream)->fill({values, count});
                             }};
  if (is_truncated || !problem_.distribution.draw(all, source, values_.data())) {
    random.fill(probabilities_);
    for (std::size_t row = 0; is_truncated && row < rows(); ++row) {
      const std::size_t at = cdf_at_lower_.size() > 1 ? row : 0;
      const double p = std::lerp(cdf_at_lower_[at], cdf_at_upper_[at], probabilities_[row]);
      probabilities_[row] = std::min(p, 1 - 0x1p-53);
    }
    take_quantiles(all, values_);
  }
  for (std::size_t row = 0; is_truncated && row < rows(); ++row) {
    const Interval window = window_of(problem_, design_, row);
    values_[row] = std::clamp(values_[row], window.lower, window.upper);
  }
  if (!choices_.empty()) draw_choices(random);
  if (problem_.is_least_squares) draw_predictors(random);
  return values_;
}

// Given its value, a row ends in each choice by that choice's share of the density there.
void Drawer::draw_choices(RandomStream& random) {
  const std::vector<double> of_any = logarithms_at(NESTIM_LOG_PDF, values_);
  std::vector<double> chosen(rows());
  random.fill(probabilities_);
  for (std::size_t choice = 0; choice + 1 < problem_.distribution.choice_count(); ++choice) {
    std::ranges::fill(choices_, static_cast<double>(choice));
    const std::vector<double> joint = logarithms_at(NESTIM_LOG_PDF, values_);
    for (std::size_t row = 0; row < rows(); ++row) {
      probabilities_[row] -= std::exp(joint[row] - of_any[row]);
      if (probabilities_[row] > 0) ++chosen[row];
    }
  }
  std::ranges::copy(chosen, choices_.begin());
}

// With replacement, within each cell, so that every level keeps its rows.
const Sample& Drawer::resample_rows(RandomStream& random) {
  std::vector<std::vector<std::size_t>> rows_of_cell(layout_.cells.size());
  for (std::size_t row = 0; row < rows(); ++row) rows_of_cell[layout_.cell_of(row)].push_back(row);
  counts_.assign(rows(), 0);
  for (std::size_t row = 0; row < rows(); ++row) {
    const std::vector<std::size_t>& like = rows_of_cell[layout_.cell_of(row)];
    const std::size_t picked = like[random.below(like.size())];
    counts_[picked] += design_.count(picked);
  }
  drawn_.counts = counts_;
  return drawn_;
}

// A predictor that has a sigma is recorded with a normal error; the response follows its true
// value.
void Drawer::draw_predictors(RandomStream& random) {
  for (std::size_t i = 0; i < predictors_.size(); ++i) {
    if (design_.predictor_sigmas[i].empty()) continue;
    random.fill(probabilities_);
    const std::array parameters{design_.predictors[i].data(), design_.predictor_sigmas[i].data()};
    take_quantiles({rows(), probabilities_.data(), nullptr, parameters.data(), 0b11},
                   predictors_[i]);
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

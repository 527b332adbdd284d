#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <nestim/model/problem/random.hpp>
#include <nestim/model/random/centring.hpp>
#include <nestim/model/random/pairs.hpp>
#include <nestim/model/random/varying_curve.hpp>
#include <nestim/sdk/operation.hpp>

namespace nestim {
namespace {

std::vector<std::size_t> varying_in(const Curve& curve, const OwnValues& own) {
  std::vector<std::size_t> varying;
  for (std::size_t i = 0; i < curve.parameters.size(); ++i)
    if (own.varies(curve.parameters[i])) varying.push_back(i);
  return varying;
}

// Each varying parameter becomes itself plus a new predictor, and so keeps its derivatives. The
// predictors are numbered from 0.
Curve with_own_predictors(Curve curve, const std::vector<std::size_t>& varying) {
  if (curve.typed) {
    const TypedCurve& typed = *curve.typed;
    Formula formula{.symbols = typed.formula.symbols};
    std::vector<std::size_t> predictors = typed.predictors;
    std::vector<std::optional<std::uint32_t>> partner(formula.symbols.size());
    for (const std::size_t i : varying) {
      partner[typed.parameters[i]] = static_cast<std::uint32_t>(formula.symbols.size());
      predictors.push_back(formula.symbols.size());
      formula.symbols.emplace_back();
    }
    const auto add = [&](const nestim_operation& node) {
      formula.nodes.push_back(node);
      return static_cast<std::uint32_t>(formula.nodes.size() - 1);
    };
    std::vector<std::uint32_t> moved;
    for (nestim_operation node : typed.formula.nodes) {
      const bool is_symbol = node.code == NESTIM_OP_PARAMETER;
      if (!is_symbol && operand_count(node.code) > 0) {
        node.left = moved[node.left];
        node.right = operand_count(node.code) > 1 ? moved[node.right] : node.left;
      }
      moved.push_back(add(node));
      if (is_symbol && partner[node.left])
        moved.back() =
            add({NESTIM_OP_ADD, moved.back(), add({NESTIM_OP_PARAMETER, *partner[node.left]})});
    }
    curve.program = std::make_shared<Program>(formula, typed.parameters, predictors, false);
    curve.predictors.resize(predictors.size());
  }
  std::iota(curve.predictors.begin(), curve.predictors.end(), 0);
  return curve;
}

// Far out, the inverse of a link rounds to an edge that it never reaches.
void keep_off_edges(const ColumnKernels& kernels, LinkFunction link, double* values,
                    std::size_t count) {
  constexpr double least = 1e-100;  // whose inverse can still be squared
  const double most = link == LinkFunction::log ? +infinity : 1 - epsilon / 2;
  if (kernels.all_between(values, count, least, most)) return;
  for (std::size_t row = 0; row < count; ++row)
    if (values[row] > most || (values[row] < least && link != LinkFunction::log))
      values[row] = std::clamp(values[row], least, most);
}

}  // namespace

OwnValues::OwnValues(const Problem& problem, const Observations& observations)
    : problem_(problem),
      observations_(observations),
      columns_(problem.random->pooled.parameters.size()) {
  for (std::size_t index = 0; index < columns_.size(); ++index)
    if (problem.parameters[index].factor) columns_[index].resize(block_rows);
  for (const std::size_t index : problem.random->parameters)
    columns_[index].resize((problem.parameters[index].domain.is_everything() ? 1 : 3) * block_rows);
}

void OwnValues::load(const std::uint32_t* cells, const double* const* deviations,
                     std::size_t count) {
  cells_ = cells;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    double* const values = columns_[index].data();
    if (problem_.parameters[index].factor)
      for (std::size_t row = 0; row < count; ++row)
        values[row] = phi_[coefficient(index, cells[row])];
  }
  for (const std::size_t index : problem_.random->parameters) {
    double* const values = columns_[index].data();
    const double* const own = *deviations++;
    const double common = phi_[coefficient(index, 0)];
    if (problem_.parameters[index].factor)
      write_rows(values, count, [=](auto at) { return at(values) + at(own); });
    else
      write_rows(values, count, [=](auto at) { return at(own) + common; });
    if (inverse_scale(index)) leave_working_scale(index, count);
  }
}

void OwnValues::leave_working_scale(std::size_t parameter, std::size_t count) {
  const auto [lower, upper] = problem_.parameters[parameter].domain;
  const LinkFunction link = std::isfinite(upper - lower) ? LinkFunction::logit : LinkFunction::log;
  double* const values = columns_[parameter].data();
  std::array<double, block_rows> working{};
  std::copy_n(values, count, working.begin());
  problem_.kernels->unlink(link, working.data(), count, values);
  keep_off_edges(*problem_.kernels, link, values, count);

  const double edge = std::isfinite(lower) ? lower : upper;
  const double width = link == LinkFunction::logit ? upper - lower : 1;
  const double factor = std::isfinite(lower) ? width : -1;
  for (std::size_t at = 0; factor != 1 && at < 3 * block_rows; at += block_rows)
    for (std::size_t row = 0; row < count; ++row) values[at + row] *= factor;
  for (std::size_t row = 0; (edge != 0 || observations_.anchor()) && row < count; ++row)
    values[row] += edge - observations_.origin(coefficient(parameter, cells_[row]));
}

VaryingCurve::VaryingCurve(const Problem& problem, const Argument& argument, const OwnValues& own)
    : problem_(problem),
      argument_(argument),
      own_(own),
      varying_(varying_in(*argument.curve, own)),
      curve_(with_own_predictors(*argument.curve, varying_)),
      instance_(curve_),
      predictors_(curve_.predictors.size()),
      columns_(column_count(curve_.parameters.size(), 2)),
      parameters_(curve_.parameters.size() + 1),
      wholes_(varying_.size() * block_rows),
      unlinked_(argument.link == LinkFunction::identity ? 0 : 3 * block_rows) {}

bool VaryingCurve::is_centred(std::size_t parameter) const {
  return own_.centring() && own_.centring()->column_of(parameter);
}

// The formula has been run with these parameters at 0.
void VaryingCurve::add_centred_terms(const std::vector<std::vector<double>>& predictors,
                                     std::size_t first, std::size_t count) {
  sums_.assign(count, 0);
  if (columns_[0]) std::copy_n(columns_[0], count, sums_.begin());
  columns_[0] = sums_.data();
  for (std::size_t i = 0; i < curve_.parameters.size(); ++i) {
    const std::size_t parameter = curve_.parameters[i];
    const Centring::Column* const column = own_.centring()->column_of(parameter);
    if (!column) continue;
    const double* const slopes = columns_[1 + i] = &predictors[column->predictor][first];
    const double* const values = own_.values(parameter);
    const std::size_t stride = own_.varies(parameter) ? 1 : 0;
    for (std::size_t row = 0; row < count; ++row) sums_[row] += values[row * stride] * slopes[row];
  }
}

void VaryingCurve::set() {
  for (std::size_t i = 0; i < curve_.parameters.size(); ++i) {
    const std::size_t parameter = curve_.parameters[i];
    parameters_[i] = own_.varies(parameter) || is_centred(parameter) ? 0 : own_.whole(parameter, 0);
  }
  is_set_ = curve_.typed && instance_.set(parameters_.data());
}

const double* VaryingCurve::load(const std::vector<std::vector<double>>& predictors,
                                 std::size_t first, std::size_t count, unsigned order) {
  const std::vector<std::size_t>& given = argument_.curve->predictors;
  for (std::size_t i = 0; i < given.size(); ++i) predictors_[i] = &predictors[given[i]][first];
  for (std::size_t i = 0; curve_.typed && i < varying_.size(); ++i) {
    const std::size_t parameter = curve_.parameters[varying_[i]];
    // Only a parameter of the family can have an origin.
    const bool has_origin = problem_.parameters[parameter].argument.has_value();
    double* const whole = &wholes_[i * block_rows];
    for (std::size_t row = 0; has_origin && row < count; ++row)
      whole[row] = own_.whole(parameter, row);
    predictors_[given.size() + i] = has_origin ? whole : own_.values(parameter);
    static constexpr std::array<double, block_rows> zeros{};
    if (is_centred(parameter)) predictors_[given.size() + i] = zeros.data();
  }
  instance_.bind(predictors_.data(), count);
  const std::size_t width = column_count(curve_.parameters.size(), order);
  if (const double* const* columns = is_set_ ? instance_.rows(0, count, order) : nullptr)
    std::copy_n(columns, width, columns_.begin());
  else
    load_by_stretches(count, width, order);
  if (own_.centring()) add_centred_terms(predictors, first, count);
  if (unlinked_.empty()) return columns_[0];
  unlink(count, order);
  return unlinked_.data();
}

void VaryingCurve::load_by_stretches(std::size_t count, std::size_t width, unsigned order) {
  copies_.resize(columns_.size() * block_rows);
  for (std::size_t i = 0; i < width; ++i) columns_[i] = &copies_[i * block_rows];
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    for (const std::size_t i : varying_) parameters_[i] = own_.whole(curve_.parameters[i], first);
    const auto is_same = [&](std::size_t i) {
      return own_.whole(curve_.parameters[i], end) == parameters_[i];
    };
    for (++end; end < count && std::ranges::all_of(varying_, is_same);) ++end;
    const double* const* columns = !curve_.typed && instance_.set(parameters_.data())
                                       ? instance_.rows(first, end - first, order)
                                       : nullptr;
    for (std::size_t i = 0; i < width; ++i) {
      double* const copy = &copies_[i * block_rows + first];
      if (columns && columns[i])
        std::copy_n(columns[i], end - first, copy);
      else
        std::fill_n(copy, end - first, columns ? 0 : not_a_number);
    }
  }
}

void VaryingCurve::unlink(std::size_t count, unsigned order) {
  const ColumnKernels& kernels = *problem_.kernels;
  const double* const predictor = columns_[0];
  kernels.unlink(argument_.link, predictor, count, unlinked_.data());
  keep_off_edges(kernels, argument_.link, unlinked_.data(), count);
  if (order == 0 || kernels.all_between(predictor, count, -infinity, infinity)) return;

  // At log(dose) of a dose of 0 the argument is on its edge, and no coefficient moves it.
  copies_.resize(columns_.size() * block_rows);
  for (std::size_t i = 1; i <= curve_.parameters.size(); ++i) {
    if (!columns_[i]) continue;
    double* const finite = &copies_[i * block_rows];
    for (std::size_t row = 0; row < count; ++row)
      finite[row] = std::isinf(predictor[row]) ? 0 : columns_[i][row];
    columns_[i] = finite;
  }
}

}  // namespace nestim

#include <string_view>
#include <unordered_map>

#include <nestim/model/problem/compile.hpp>
#include <nestim/model/problem/link.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/curve_squares.hpp>
#include <nestim/solve/subsets.hpp>

namespace nestim {
namespace {

// A settled parameter must not be projected out.
Problem squares_beside(const Problem& whole, std::size_t argument, const Indices& settled,
                       ParameterSet& own_settled) {
  Problem squares = least_squares_of(whole, argument);
  const std::vector<std::size_t>& parameters = whole.arguments[argument].curve->parameters;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (std::ranges::count(settled, parameters[k]) == 0) continue;
    squares.parameters[k].linear = false;
    own_settled |= only(k);
  }
  return squares;
}

}  // namespace

struct CurveSquares::Bound {
  Bound(const Problem& problem, const Strategy& strategy, Layout layout)
      : estimation(problem, strategy, std::move(layout)),
        guesser(estimation),
        search(estimation, guesser) {}

  Estimation estimation;
  Guesser guesser;
  Search search;
  Guess guess;
};

CurveSquares::CurveSquares(Model& whole, const Strategy& strategy, std::size_t argument,
                           const Indices& settled)
    : whole_(whole),
      argument_(argument),
      problem_(squares_beside(whole.problem(), argument, settled, settled_)),
      structure_(problem_),
      strategy_(plain_strategy(problem_, strategy)) {}

CurveSquares::~CurveSquares() = default;

bool CurveSquares::bind(std::span<const double> targets, std::span<const double> weights) {
  const Observations& observations = whole_.observations();
  sample_ = whole_.sample();
  const LinkFunction link = whole_.problem().arguments[argument_].link;
  response_.assign(sample_.size(), 0);
  for (std::size_t i = 0; i < targets.size(); ++i)
    response_[observations.source_row(i)] = predictor_for(link, targets[i]);
  if (!weights.empty()) {
    counts_.assign(sample_.size(), 0);
    for (std::size_t i = 0; i < weights.size(); ++i)
      counts_[observations.source_row(i)] = weights[i];
    sample_.counts = counts_;
  }
  if (link != LinkFunction::identity) leave_out_infinite_predictors();
  sample_.response = response_;
  sample_.upper = sample_.sigma = {};

  if (!bound_) {
    bound_ = std::make_unique<Bound>(problem_, strategy_, lay_out(problem_, sample_));
    Model& model = bound_->estimation.model();
    std::unordered_map<std::string_view, std::size_t> place_of;
    for (std::size_t i = 0; i < whole_.size(); ++i) place_of.emplace(whole_.name(i), i);
    for (std::size_t i = 0; i < model.likelihood().size(); ++i)
      places_.push_back(place_of.at(model.name(i)));
  }
  if (bound_->estimation.model().bind(sample_)) return false;
  bound_->guesser.guess(bound_->guess);
  bound_->estimation.bind_criteria({});
  return true;
}

// An argument on an edge of its domain, whether in a target or by the formula, says nothing of the
// coefficients.
void CurveSquares::leave_out_infinite_predictors() {
  const Vector ones(whole_.size(), 1);
  RowArguments arguments(whole_.problem(), whole_.problem().arguments.size());
  const Observations& observations = whole_.observations();
  arguments.bind(observations.design());
  arguments.set(ones.data(), whole_.layout().cells.front());
  arguments.each_block(0, observations.rows(), 0, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = observations.source_row(first + i);
      if (std::isfinite(response_[row] + arguments.curve_columns(argument_)[0][i])) continue;
      if (sample_.counts.data() != counts_.data() || counts_.empty()) {
        counts_.resize(sample_.size());
        for (std::size_t each = 0; each < counts_.size(); ++each)
          counts_[each] = sample_.count(each);
        sample_.counts = counts_;
      }
      response_[row] = counts_[row] = 0;
    }
    return true;
  });
}

Vector CurveSquares::own(const Vector& theta) const {
  Vector point = bound_->guess.theta;
  for (std::size_t i = 0; i < places_.size(); ++i) point[i] = theta[places_[i]];
  return point;
}

Vector CurveSquares::merged(Vector theta, const Vector& own) const {
  for (std::size_t i = 0; i < places_.size(); ++i) theta[places_[i]] = own[i];
  return theta;
}

void CurveSquares::fit(Vector& theta) {
  if (settled_ != 0) {
    if (const std::vector<Vector> found = minima(theta, true); !found.empty()) theta = found[0];
    return;
  }
  Conclusion best;
  std::vector<Vector> others;
  bound_->search.run(bound_->guess, best, others);
  theta = merged(theta, best.at.theta);
}

std::vector<Vector> CurveSquares::minima(const Vector& theta, bool keeps_starts) {
  Estimation& estimation = bound_->estimation;
  Vector point = bound_->guess.theta;
  Indices held;
  for (const std::size_t i : estimation.model().free()) {
    if (!(parameter_of(estimation.model(), i) & settled_)) continue;
    point[i] = theta[places_[i]];
    held.push_back(i);
  }
  const Start start{start_anew(estimation, point, {}).space.holding(held), point};
  std::vector<Vector> found = bound_->search.curves()->survey(start, settled_, keeps_starts);
  for (Vector& each : found) each = merged(theta, each);
  return found;
}

std::vector<Vector> CurveSquares::medians_of_squares(const Vector& theta) {
  Estimation& estimation = bound_->estimation;
  std::vector<Vector> found =
      least_medians_of_squares(estimation, start_anew(estimation, own(theta), {}));
  for (Vector& each : found) each = merged(theta, each);
  return found;
}

// The amplitudes that fit are then those of `theta`, whatever criterion chose them.
std::optional<Minimum> CurveSquares::bind_beside(const Vector& theta,
                                                 std::span<const double> targets) {
  constexpr double share_of_scatter = 1e-3;
  std::vector<double> values;
  if (structure_.nonlinear == 0 || !bound_ || bound_->guess.theta.empty() ||
      !values_at(theta, values))
    return std::nullopt;
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::lerp(values[i], targets[i], share_of_scatter);
  if (!bind(values)) return std::nullopt;
  Estimation& estimation = bound_->estimation;
  const Start start = start_anew(estimation, own(theta), {});
  return Minimum(start.space, {Projection(estimation, structure_).solve(start.space, start.theta)});
}

Vector CurveSquares::align(const Vector& theta, std::span<const double> targets,
                           std::span<const double> like) {
  const std::optional<Minimum> near = bind_beside(theta, targets);
  if (!near) return theta;
  const Vector own_like = like.empty() ? Vector() : own({like.begin(), like.end()});
  const Vector aligned = bound_->search.curves()->symmetry().align(
      near->space, near->at, {own_like.data(), own_like.size()});
  return aligned == near->at.theta ? theta : merged(theta, aligned);
}

Labelling CurveSquares::labelling(const Vector& theta, std::span<const double> targets,
                                  const Vector& errors) {
  const std::optional<Minimum> near = bind_beside(theta, targets);
  if (!near) return {};
  Labelling labelling =
      bound_->search.curves()->symmetry().labelling_of(near->space, near->at, own(errors), true);
  for (std::size_t& i : labelling.signs) i = places_[i];
  for (std::size_t& i : labelling.phases) i = places_[i];
  for (Order& order : labelling.orders) order = {places_[order.low], places_[order.high]};
  return labelling;
}

bool CurveSquares::values_at(const Vector& theta, std::vector<double>& values) {
  values.resize(whole_.observations().rows());
  const bool is_finite = whole_.likelihood().each_block(
      theta.data(), 0, [&](const Segment&, std::size_t first, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i)
          values[first + i] = whole_.likelihood().arguments().value(argument_, i);
      });
  const nestim_parameter& domain = whole_.problem().distribution.parameters()[argument_];
  return is_finite && std::ranges::all_of(values, [&](double value) {
           return std::isfinite(value) && value >= domain.lower && value <= domain.upper;
         });
}

}  // namespace nestim

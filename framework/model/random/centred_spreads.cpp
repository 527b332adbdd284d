#include <algorithm>
#include <utility>

#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/model/random/centring.hpp>
#include <nestim/model/random/hyper_dual.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// The spreads of a matrix times a term's correlated effects. Spread number k is an entry of a lower
// triangle, by rows, with the sds on its diagonal.
class MappedSpreads {
 public:
  // The slopes are in spread number `varied`, if there is one.
  MappedSpreads(const RandomTerm& term, const std::vector<double>& matrix, const Indices& places,
                const double* theta, std::size_t varied)
      : size_(term.correlated) {
    for (const std::size_t place : places)
      given_.push_back({theta[place], given_.size() == varied ? 1.0 : 0.0});
    for (std::size_t i = 0; i < size_; ++i) {
      const std::span row(&matrix[i * term.size()], size_);
      Weights weights(size_);
      for (std::size_t k = 0; k < size_; ++k) weights[k] = HyperDual{row[k]} * given(k, k);
      const HyperDual variance = variance_of(weights);
      const bool is_itself =
          !(variance.value > 0) || std::ranges::count(row, 0.0) + 1 == std::ssize(row);
      sds_.push_back(is_itself ? given(i, i) : variance.power(0.5));
      for (std::size_t k = 0; k < size_; ++k)
        weights[k] = is_itself ? HyperDual{k == i ? 1.0 : 0.0} : weights[k] * sds_[i].power(-1);
      weights_.push_back(std::move(weights));
    }
  }

  HyperDual at(std::size_t k) const {
    const auto [i, j] = entry_of(k);
    if (i == j) return sds_[i];
    const HyperDual above = gap(k, 1);
    return above.value < 1 ? above - HyperDual{1} : HyperDual{1} - gap(k, -1);
  }
  // 1 plus a sign times a correlation is half the variance of a sum, in which no digits cancel.
  HyperDual gap(std::size_t k, double sign) const {
    const auto [i, j] = entry_of(k);
    Weights sum = weights_[i];
    for (std::size_t l = 0; l < size_; ++l) sum[l] = sum[l] + HyperDual{sign} * weights_[j][l];
    HyperDual half = HyperDual{0.5} * variance_of(sum);
    half.value = std::max(half.value, 0.0);
    return half;
  }

 private:
  using Weights = std::vector<HyperDual>;  // of the given effects, each in units of its sd

  static std::pair<std::size_t, std::size_t> entry_of(std::size_t k) {
    std::size_t i = 0;
    while (k > i) k -= ++i;
    return {i, k};
  }
  const HyperDual& given(std::size_t i, std::size_t j) const { return given_[i * (i + 1) / 2 + j]; }
  HyperDual variance_of(const Weights& weights) const {
    HyperDual sum;
    for (std::size_t i = 0; i < size_; ++i) {
      sum = sum + weights[i] * weights[i];
      for (std::size_t j = 0; j < i; ++j)
        sum = sum + HyperDual{2} * given(i, j) * weights[i] * weights[j];
    }
    return sum;
  }

  std::size_t size_;
  std::vector<HyperDual> given_, sds_;
  std::vector<Weights> weights_;  // of each new effect, in units of its sd
};

Indices places_of_spreads(const Model& model, const RandomTerm& term) {
  Indices places;
  for (std::size_t i = 0; i < term.correlated; ++i)
    for (std::size_t j = 0; j <= i; ++j)
      places.push_back(model.layout().cells[0][term.spread(i, j)]);
  return places;
}

std::size_t term_of_spread(const Model& model, std::size_t coefficient) {
  const std::size_t parameter = model.layout().coefficients[coefficient].parameter;
  const auto is_reached = [&](const RandomTerm& term) { return term.first <= parameter; };
  return static_cast<std::size_t>(
             std::ranges::count_if(model.problem().random->terms, is_reached)) -
         1;
}

// Either centring may be null, for users' own spreads.
void change_centring(const Model& model, const Centring* from, const Centring* to, double* theta) {
  if (!from && !to) return;
  const std::vector<RandomTerm>& terms = model.problem().random->terms;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    std::vector<double> matrix = from ? from->to_own(index) : to->to_centred(index);
    if (from && to) matrix = square_product(to->to_centred(index), matrix, terms[index].size());
    const Indices places = places_of_spreads(model, terms[index]);
    const MappedSpreads mapped(terms[index], matrix, places, theta, places.size());
    for (std::size_t k = 0; k < places.size(); ++k)
      if (const std::size_t parameter = model.layout().coefficients[places[k]].parameter;
          (from && from->moves(parameter)) || (to && to->moves(parameter)))
        theta[places[k]] = mapped.at(k).value;
  }
}

}  // namespace

bool is_centred_spread(const Model& model, std::size_t coefficient) {
  const Centring* const centring = model.observations().centring();
  return centring && centring->moves(model.layout().coefficients[coefficient].parameter);
}

Indices inputs_of_spread(const Model& model, std::size_t coefficient) {
  return places_of_spreads(model,
                           model.problem().random->terms[term_of_spread(model, coefficient)]);
}

OwnSpread own_spread(const Model& model, const double* theta, std::size_t coefficient) {
  const std::size_t index = term_of_spread(model, coefficient);
  const Indices places = inputs_of_spread(model, coefficient);
  const std::size_t k = index_in(places, coefficient);
  OwnSpread spread{};
  for (std::size_t varied = 0; varied < places.size(); ++varied) {
    const MappedSpreads mapped(model.problem().random->terms[index],
                               model.observations().centring()->to_own(index), places, theta,
                               varied);
    const HyperDual own = mapped.at(k);
    spread.slopes.push_back(own.first);
    if (varied > 0) continue;
    spread.value = own.value;
    spread.above_least = mapped.gap(k, 1).value;
    spread.below_most = mapped.gap(k, -1).value;
  }
  return spread;
}

SpreadSlopes::SpreadSlopes(const Model& model, const double* theta) {
  for (const std::size_t i : model.free())
    if (is_centred_spread(model, i))
      rows_.push_back({i, inputs_of_spread(model, i), own_spread(model, theta, i).slopes});
}

void SpreadSlopes::carry(double* move, std::size_t stride) const {
  Vector sums(rows_.size());
  for (std::size_t i = 0; i < rows_.size(); ++i)
    for (std::size_t k = 0; k < rows_[i].inputs.size(); ++k)
      sums[i] += rows_[i].slopes[k] * move[rows_[i].inputs[k] * stride];
  for (std::size_t i = 0; i < rows_.size(); ++i) move[rows_[i].coefficient * stride] = sums[i];
}

void make_spreads_own(const Model& model, double* theta) {
  change_centring(model, model.observations().centring(), nullptr, theta);
}

void centre_spreads(const Model& model, double* theta) {
  change_centring(model, nullptr, model.observations().centring(), theta);
}

void carry_spreads(const Model& from, const Model& to, double* theta) {
  change_centring(to, from.observations().centring(), to.observations().centring(), theta);
}

}  // namespace nestim

#include <algorithm>
#include <bit>
#include <cmath>

#include <nestim/search/curve/explorer.hpp>

namespace nestim {
namespace {

// Descents are stopped early, so values this close are taken for one valley.
constexpr double same_valley = 1e-3;

}  // namespace

CurveExplorer::CurveExplorer(Landscape& landscape, const CurveAnatomy& anatomy,
                             const Landmarks& landmarks)
    : landscape_(landscape),
      model_(landscape.model()),
      anatomy_(anatomy),
      landmarks_(landmarks),
      draws_(model_.problem(), anatomy, landmarks),
      projection_(landscape),
      random_(landscape.strategy().seed),
      values_(model_.problem().parameters.size()) {}

const Candidate& CurveExplorer::best_draw(const Candidate& start, ParameterSet drawn) {
  random_ = RandomStream(landscape_.strategy().seed);
  screen(start, drawn, drawn == 0 ? 1 : 8 * field_size(drawn) * std::popcount(drawn), false);
  return winner_;
}

const Candidate& CurveExplorer::best_optimum(const Candidate& start, ParameterSet drawn) {
  random_ = RandomStream(landscape_.strategy().seed);
  best_ = start;
  best_.value = infinity;
  valleys_.clear();
  std::vector<std::size_t> kept = model_.free();
  std::erase_if(kept, [&](std::size_t coefficient) {
    return (drawn | anatomy_.linear) & only(model_.layout().coefficients[coefficient].parameter);
  });
  const auto holding = kept.empty() ? nullptr : landscape_.holding({}, kept);
  const std::uint64_t limit = landscape_.evaluations() + affordable_evaluations();
  const bool has_parts = std::popcount(drawn) > 1 || model_.layout().cells.size() > 1;
  for (std::size_t heat = 0, idle = 0; idle < patience(drawn); ++heat, ++idle) {
    if (has_parts && heat % 2 == 1 && std::isfinite(best_.value)) {
      const ParameterSet feature = some_feature(drawn);
      screen(best_, feature, field_size(feature), heat % 8 != 7);
    } else {
      screen(start, drawn, field_size(drawn), false);
    }
    descend(holding ? *holding : landscape_.best());
    const double margin = same_valley + 2 * winner_.rounding;
    const auto is_same = [&](double value) { return std::abs(value - winner_.value) < margin; };
    if (std::ranges::none_of(valleys_, is_same)) valleys_.push_back(winner_.value);
    if (winner_.value < best_.value - margin) idle = 0;
    if (winner_.value < best_.value) best_ = winner_;
    const bool is_exact =
        best_.rounding > 1 && landscape_.model().squares().is_exact(best_.theta.data());
    if (is_exact || (heat > 2 && landscape_.evaluations() > limit)) break;
  }
  return best_;
}

// Small fields keep the winners diverse. A wave has as many valleys as the data have values.
std::size_t CurveExplorer::field_size(ParameterSet drawn) {
  const std::size_t usual = std::size_t{4} << random_.below(4);
  if (!(drawn & anatomy_.periodic)) return usual;
  return std::clamp<std::size_t>(2 * landmarks_.resolution(), usual, affordable_evaluations() / 8);
}

std::size_t CurveExplorer::patience(ParameterSet drawn) const {
  const auto count = static_cast<std::size_t>(std::popcount(drawn));
  const std::size_t cells = model_.layout().cells.size();
  const std::size_t per_valley = 3 + count * count + (cells > 1 ? 4 * cells * count : 0);
  return per_valley * std::clamp<std::size_t>(valleys_.size(), 1, 6);
}

// About half a second's worth, counted without a clock so that results can be repeated.
// A wave among thousands of values gets more.
std::uint64_t CurveExplorer::affordable_evaluations() const {
  const std::size_t per_row = std::max(3 * (values_.size() + 1), anatomy_.nodes.size());
  const std::size_t cost =
      1000 + per_row * model_.observations().rows() + 20 * model_.size() * model_.size();
  const std::size_t shares =
      anatomy_.periodic ? std::clamp<std::size_t>(landmarks_.resolution() / 1000, 1, 12) : 1;
  return shares * std::max<std::uint64_t>(500'000'000 / cost, 256);
}

ParameterSet CurveExplorer::some_feature(ParameterSet among) {
  for (;;) {
    const std::size_t features = anatomy_.features.size();
    const bool is_whole = features > 1 && random_.uniform() < 0.75;
    const ParameterSet chosen = is_whole ? anatomy_.features[random_.below(features)].parameters
                                         : only(random_.below(values_.size()));
    if (chosen & among) return chosen & among;
  }
}

// With `one_cell`, a parameter per level is drawn for one level; otherwise one draw serves all.
void CurveExplorer::screen(const Candidate& base, ParameterSet drawn, std::size_t count,
                           bool one_cell) {
  const Layout& layout = model_.layout();
  const std::size_t cell = random_.below(layout.cells.size());
  const std::vector<std::size_t>& own = layout.cells[cell];
  winner_ = trial_ = base;
  winner_.value = infinity;
  for (std::size_t entrant = 0; entrant < count; ++entrant) {
    for (std::size_t i = 0; i < own.size(); ++i) values_[i] = base.theta[own[i]];
    draws_.draw(drawn | anatomy_.linear, cell, random_, values_);
    for (const std::size_t coefficient : model_.free()) {
      const std::size_t parameter = layout.coefficients[coefficient].parameter;
      const bool is_drawn =
          (drawn & only(parameter)) && (!one_cell || own[parameter] == coefficient);
      if (!is_drawn && !(anatomy_.linear & only(parameter))) continue;
      trial_.theta[coefficient] = values_[parameter];
      if (values_[parameter] != 0) trial_.scales[coefficient] = std::abs(values_[parameter]);
    }
    landscape_.point().reset(trial_.theta, trial_.scales);
    const Local* local = projection_.evaluate();
    if (!local || !(local->value < winner_.value)) continue;
    winner_.scales = trial_.scales;
    read_point(local, winner_);
  }
}

void CurveExplorer::descend(Chain& chain) {
  if (!std::isfinite(winner_.value)) return;
  landscape_.point().reset(winner_.theta, winner_.scales);
  if (!chain.minimize(1e-5, 50)) return;
  read_point(chain.evaluate(with_root), winner_);
  // A long valley is worth following only if it leads.
  if (!chain.claim().success && winner_.value < best_.value && chain.minimize(1e-5, 300))
    read_point(chain.evaluate(with_root), winner_);
  // Huge terms that cancel can fit the noise with their rounding errors.
  winner_.value += winner_.rounding;
}

void CurveExplorer::read_point(const Local* local, Candidate& candidate) const {
  if (!local) return;
  const auto theta = landscape_.point().theta();
  candidate.theta.assign(theta.begin(), theta.end());
  candidate.value = local->value;
  candidate.rounding = local->rounding;
}

}  // namespace nestim

#include <algorithm>
#include <bit>
#include <cmath>

#include <nestim/search/curve/explorer.hpp>

namespace nestim {
namespace {

constexpr std::size_t large_field = 32;

}  // namespace

CurveExplorer::CurveExplorer(Landscape& landscape, const CurveAnatomy& anatomy,
                             const Landmarks& landmarks, const Candidate& start, ParameterSet drawn)
    : landscape_(landscape),
      model_(landscape.model()),
      anatomy_(anatomy),
      landmarks_(landmarks),
      start_(start),
      drawn_(drawn),
      disguised_(std::popcount(drawn) > 1 ? drawn & (anatomy.reciprocals | anatomy.logarithms) : 0),
      draws_(model_.problem(), anatomy, landmarks),
      projection_(landscape, anatomy),
      random_(landscape.strategy().seed),
      chain_(chain_of_drawn()),
      valleys_(landscape, projection_, chain_, std::popcount(drawn)),
      values_(model_.problem().parameters.size()) {}

Chain& CurveExplorer::chain_of_drawn() {
  std::vector<std::size_t> kept = model_.free();
  std::erase_if(kept, [&](std::size_t coefficient) {
    return (drawn_ | anatomy_.linear) & only(model_.layout().coefficients[coefficient].parameter);
  });
  if (kept.empty() || drawn_ == 0) return landscape_.best();
  holding_ = landscape_.holding({}, kept);
  return *holding_;
}

const Candidate& CurveExplorer::best_draw() {
  screen(start_, drawn_, drawn_ == 0 ? 1 : 8 * field_size(drawn_) * std::popcount(drawn_));
  return winner_;
}

Valleys& CurveExplorer::explore(const Candidate* hint) {
  if (std::popcount(drawn_) == 1 && model_.layout().cells.size() == 1)
    scanned_ = model_.layout().cells[0][std::countr_zero(drawn_)];
  const std::uint64_t limit = landscape_.evaluations() + affordable_evaluations();
  for (std::size_t heat = 0, idle = 0; !valleys_.are_enough(idle); ++heat) {
    field_ = 0;
    if (heat == 0 && hint) {
      winner_ = *hint;
    } else {
      run_heat(heat);
    }
    descend();
    // A heat of waves has looked at most frequencies.
    idle += field_ > large_field ? 3 : 1;
    if (valleys_.record(winner_)) {
      idle = 0;
      unmirrored_ = drawn_ & ~(anatomy_.periodic | anatomy_.phases | disguised_);
    }
    if (heat > 2 && landscape_.evaluations() > limit) break;
  }
  return valleys_;
}

void CurveExplorer::run_heat(std::size_t heat) {
  constexpr std::size_t most_leaders = 8;
  if (scanned_) return scan();
  const std::vector<Candidate>& found = valleys_.all();
  if (found.empty()) return screen(start_, drawn_, field_size(drawn_));
  if (heat % 4 == 1 && mirror()) return;
  if (heat % 2 == 1) {
    const std::size_t leader =
        random_.uniform() < 0.3 ? random_.below(std::min(found.size(), most_leaders)) : 0;
    const ParameterSet feature = some_feature();
    return screen(found[leader], feature, field_size(feature), heat % 8 != 7);
  }
  // Waves are dear to find, so some heats keep them.
  const ParameterSet calm = drawn_ & ~(anatomy_.periodic | anatomy_.phases);
  if (calm != 0 && calm != drawn_ && heat % 4 != 0)
    return screen(found.front(), calm, field_size(calm));
  screen(start_, drawn_, field_size(drawn_));
}

// The winner is the next dip of the transect, and has no value if there is none.
void CurveExplorer::scan() {
  const std::size_t coefficient = scanned_.value_or(0);
  for (const Candidate& valley : valleys_.all())
    transect_.add_bottom(valley.theta[coefficient], valley.value);
  screen(start_, drawn_, field_size(drawn_));
  const std::optional<double> dip = transect_.visit_next(valleys_.rival_value());
  if (!dip && !valleys_.all().empty()) winner_.value = infinity;
  if (dip) winner_.theta[coefficient] = *dip;
  if (dip && *dip != 0) winner_.scales[coefficient] = std::abs(*dip);
  if (std::isfinite(winner_.value)) project_winner();
}

// A sigmoid that falls or a rate of the other sign is a valley that no descent reaches, and that
// screening hides behind the best. False when every sign that matters has been tried.
bool CurveExplorer::mirror() {
  const Candidate& best = valleys_.all().front();
  while (unmirrored_ != 0) {
    const ParameterSet chosen = only(std::countr_zero(unmirrored_));
    unmirrored_ &= ~chosen;
    winner_ = best;
    for (const std::size_t coefficient : model_.free())
      if (only(model_.layout().coefficients[coefficient].parameter) == chosen)
        winner_.theta[coefficient] = -best.theta[coefficient];
    project_winner();
    if (std::abs(winner_.value - best.value) > same_valley + best.rounding) return true;
  }
  return false;
}

// Large fields find narrow features, and small ones the valleys that lie behind a wide one. A wave
// has as many valleys as the data have values.
std::size_t CurveExplorer::field_size(ParameterSet drawn) {
  std::size_t usual = large_field >> random_.below(4);
  if (valleys_.is_scrutinized() && random_.uniform() < 0.8) usual = 1 + random_.below(2);
  if (scanned_) usual = 8;
  const bool is_known = !scanned_ && !valleys_.all().empty();
  if (!(drawn & anatomy_.periodic) || (is_known && random_.uniform() < 0.5)) return usual;
  return std::clamp<std::size_t>(2 * landmarks_.resolution(), usual, affordable_evaluations() / 8);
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

ParameterSet CurveExplorer::some_feature() {
  for (;;) {
    const std::size_t features = anatomy_.features.size();
    const bool is_whole = features > 1 && random_.uniform() < 0.75;
    const ParameterSet chosen = is_whole ? anatomy_.features[random_.below(features)].parameters
                                         : only(random_.below(values_.size()));
    if (chosen & drawn_) return chosen & drawn_;
  }
}

// With `one_cell`, a parameter per level is drawn for one level; otherwise one draw serves all.
void CurveExplorer::screen(const Candidate& base, ParameterSet drawn, std::size_t count,
                           bool one_cell) {
  const Layout& layout = model_.layout();
  const std::size_t cell = random_.below(layout.cells.size());
  const std::vector<std::size_t>& own = layout.cells[cell];
  field_ = count;
  winner_ = trial_ = base;
  winner_.value = infinity;
  Point& point = landscape_.point();
  point.reset(base.theta, base.scales);
  for (std::size_t entrant = 0; entrant < count; ++entrant) {
    for (std::size_t i = 0; i < own.size(); ++i) values_[i] = base.theta[own[i]];
    draws_.draw(drawn | anatomy_.linear, cell, random_, values_);
    for (const std::size_t coefficient : model_.free()) {
      const std::size_t parameter = layout.coefficients[coefficient].parameter;
      const bool is_drawn =
          (drawn & only(parameter)) && (!one_cell || own[parameter] == coefficient);
      if (disguised_ & only(parameter)) point.move_to_theta(coefficient, base.theta[coefficient]);
      if (!is_drawn && !(anatomy_.linear & only(parameter))) continue;
      trial_.theta[coefficient] = values_[parameter];
      if (values_[parameter] != 0) trial_.scales[coefficient] = std::abs(values_[parameter]);
      point.move_to_theta(coefficient, values_[parameter]);
    }
    trial_.value = projection_.estimate(disguised_);
    if (scanned_) transect_.add(point.theta()[*scanned_], trial_.value);
    if (trial_.value < winner_.value) winner_ = trial_;
  }
  if (!scanned_ && std::isfinite(winner_.value)) project_winner();
}

void CurveExplorer::project_winner() {
  landscape_.point().reset(winner_.theta, winner_.scales);
  if (disguised_ != 0) projection_.estimate(disguised_);
  winner_.value = infinity;
  read_winner(projection_.evaluate());
}

void CurveExplorer::descend() {
  if (!std::isfinite(winner_.value)) return;
  landscape_.point().reset(winner_.theta, winner_.scales);
  winner_.has_arrived = false;
  if (!chain_.minimize(1e-5, 50)) return;
  read_winner(chain_.evaluate(with_root));
  // A long valley is worth following only if it leads.
  const bool leads = valleys_.all().empty() || winner_.value < valleys_.all().front().value;
  if (!chain_.claim().success && leads && chain_.minimize(1e-5, 300))
    read_winner(chain_.evaluate(with_root));
  winner_.has_arrived = chain_.claim().success;
  // Huge terms that cancel can fit the noise with their rounding errors.
  winner_.value += winner_.rounding;
}

void CurveExplorer::read_winner(const Local* local) {
  if (!local) return;
  const auto theta = landscape_.point().theta();
  winner_.theta.assign(theta.begin(), theta.end());
  winner_.value = local->value;
  winner_.rounding = local->rounding;
}

}  // namespace nestim

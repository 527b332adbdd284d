#include <bit>
#include <utility>

#include <nestim/solve/curve/exploration.hpp>
#include <nestim/solve/curve/levels.hpp>

namespace nestim {
namespace {

constexpr std::size_t many_draws = 32;

// A coefficient is searched in units of the size that it has where its descent begins.
void rescale(Space& space, std::size_t i, double theta) {
  Transform& transform = space[i];
  if (theta == 0 || transform.is_logarithmic) return;
  transform.scale = std::min(std::abs(theta), transform.upper.theta - transform.lower.theta);
  for (Transform::Limit* limit : {&transform.lower, &transform.upper})
    limit->u = limit->theta / transform.scale;
}

// The parameters that are added to a column, and whose sign says only where that has its zero.
ParameterSet places_in(const FormulaStructure& structure) {
  ParameterSet places = 0;
  for (const FormulaStructure::Node& node : structure.nodes)
    if (node.varies && (node.code == NESTIM_OP_ADD || node.code == NESTIM_OP_SUBTRACT))
      for (const std::uint32_t side : {node.left, node.right})
        if (structure.nodes[side].code == NESTIM_OP_PARAMETER)
          places |= structure.nodes[side].parameters;
  return places;
}

}  // namespace

Exploration::Exploration(Estimation& estimation, const FormulaStructure& structure,
                         const DesignPoints& design, Start start, ParameterSet drawn)
    : estimation_(estimation),
      model_(estimation.model()),
      structure_(structure),
      design_(design),
      start_(std::move(start)),
      drawn_(drawn),
      disguised_(std::popcount(drawn) > 1 ? drawn & (structure.reciprocals | structure.logarithms)
                                          : 0),
      draws_(model_.problem(), structure, design),
      projection_(estimation, structure),
      random_(estimation.strategy().seed),
      multistart_(estimation.local()),
      rule_(estimation, projection_, multistart_, std::popcount(drawn)) {
  for (const std::size_t i : model_.free())
    start_.space[i].is_held = !((drawn | structure.linear) & parameter_of(model_, i));
}

Start Exploration::best_draw() {
  constexpr std::size_t restarts_worth = 8;  // for each parameter
  const std::size_t count =
      drawn_ == 0 ? 1 : restarts_worth * draws_for(drawn_) * std::popcount(drawn_);
  return projected(screen(start_.space, start_.theta, drawn_, count)).value_or(start_);
}

const std::vector<Minimum>& Exploration::run(const Start* hint) {
  constexpr std::size_t least_restarts = 3;
  constexpr std::size_t worth_of_wave = 3;  // a restart of waves has looked at most frequencies
  if (std::popcount(drawn_) == 1 && model_.layout().cells.size() == 1)
    single_ = model_.layout().cells[0][std::countr_zero(drawn_)];

  if (may_settle_ && settles_at_once(hint)) return multistart_.minima();

  const std::uint64_t limit = estimation_.evaluations() + affordable_evaluations();
  for (std::size_t restart = 0, idle = 0; !rule_.says_stop(idle); ++restart) {
    screened_ = 0;
    const Candidate start = restart == 0 && hint ? *hint : propose(restart);
    idle += screened_ > many_draws ? worth_of_wave : 1;
    if (start && descend_from(*start)) {
      idle = 0;
      rule_.reconsider();
      unmirrored_ = drawn_ & ~(structure_.periodic | structure_.phases | disguised_);
      if (may_settle_ && is_settled()) break;
    }
    if (restart >= least_restarts && estimation_.evaluations() > limit) break;
  }
  return multistart_.minima();
}

bool Exploration::descend_from(const Start& start) {
  if (!has_levels_to_search(model_)) return multistart_.descend_from(start.space, start.theta);
  return multistart_.offer(
      start.space, {estimation_.local().minimize(start.space, start.theta, effort_before_levels)});
}

void Exploration::want_only_best() {
  may_settle_ = drawn_ == structure_.nonlinear && model_.layout().cells.size() == 1 &&
                is_single_slope(structure_);
  if (may_settle_) rule_.note_single_slope();
}

// A few draws serve most single slopes. If they do not, the search begins as if it had not tried.
bool Exploration::settles_at_once(const Start* hint) {
  constexpr std::size_t few_draws = 8;
  const RandomStream unused = random_;
  const Candidate start =
      hint ? *hint : projected(screen(start_.space, start_.theta, drawn_, few_draws));
  if (start && multistart_.descend_from(start->space, start->theta) && is_settled()) return true;
  random_ = unused;
  multistart_.clear();
  return false;
}

// A skewed sigmoid has a rival in its mirror image, which one descent may not find. So no sign may
// make a difference.
bool Exploration::is_settled() {
  if (!rule_.is_clear()) return false;
  const ParameterSet untried =
      std::exchange(unmirrored_, drawn_ & ~(disguised_ | places_in(structure_)));
  may_settle_ = !next_mirror_image();
  unmirrored_ = untried;
  return may_settle_;
}

bool Exploration::has_fast_wave(const Vector& theta) {
  return (drawn_ & structure_.periodic) != 0 &&
         std::ranges::any_of(model_.layout().cells, [&](const std::vector<std::size_t>& cell) {
           Vector values;
           for (const std::size_t i : cell) values.push_back(theta[i]);
           return draws_.has_fast_wave({values.data(), values.size()});
         });
}

void Exploration::keep_waves_slow() {
  keeps_waves_slow_ = true;
  multistart_.admit([this](const Vector& theta) { return !has_fast_wave(theta); });
}

// The kinds of restart take turns. Their shares are fitted to benchmarks/curve_reliability.cpp.
Exploration::Candidate Exploration::propose(std::size_t restart) {
  constexpr std::size_t most_leaders = 8;
  constexpr double share_of_runners_up = 0.3;

  const std::vector<Minimum>& found = multistart_.minima();
  const auto vary = [&](const Minimum& base, ParameterSet drawn, bool one_cell) {
    return projected(screen(base.space, base.at.theta, drawn, draws_for(drawn), one_cell));
  };
  if (single_) return next_of_transect();
  if (!found.empty() && restart % 4 == 1)
    if (Candidate image = next_mirror_image()) return image;
  if (!found.empty() && restart % 2 == 1) {
    const std::size_t leader = random_.uniform() < share_of_runners_up
                                   ? random_.below(std::min(found.size(), most_leaders))
                                   : 0;
    return vary(found[leader], some_feature(), restart % 8 != 7);
  }
  // Waves are dear to find, so some restarts keep them.
  const ParameterSet calm = drawn_ & ~(structure_.periodic | structure_.phases);
  if (!found.empty() && calm != 0 && calm != drawn_ && restart % 4 != 0)
    return vary(found.front(), calm, false);
  return projected(screen(start_.space, start_.theta, drawn_, draws_for(drawn_)));
}

Exploration::Candidate Exploration::next_of_transect() {
  const std::size_t i = *single_;
  for (const Minimum& minimum : multistart_.minima())
    transect_.add_minimum(minimum.at.theta[i], minimum.at.value);
  Candidate best = screen(start_.space, start_.theta, drawn_, draws_for(drawn_));
  const std::optional<double> dip = transect_.visit_next(rule_.rival_value());
  if (!best || (!dip && !multistart_.minima().empty())) return std::nullopt;
  if (dip) rescale(best->space, i, best->theta[i] = *dip);
  return projected(std::move(best));
}

// A sigmoid that falls or a rate of the other sign is a minimum that no descent reaches, and that
// screening hides behind the best. Nothing when every sign that matters has been tried.
Exploration::Candidate Exploration::next_mirror_image() {
  const Minimum& best = multistart_.minima().front();
  while (unmirrored_ != 0) {
    const ParameterSet chosen = only(std::countr_zero(unmirrored_));
    unmirrored_ &= ~chosen;
    Vector theta = best.at.theta;
    for (const std::size_t i : model_.free())
      if (parameter_of(model_, i) == chosen) theta[i] = best.space[i].nearest(-theta[i]);
    if (disguised_ != 0) projection_.estimate(best.space, theta, disguised_);
    const Solution image = projection_.solve(best.space, theta);
    if (image.exists() && std::abs(image.value - best.at.value) > same_minimum + best.at.rounding)
      return Start{best.space, image.theta};
  }
  return std::nullopt;
}

// Many draws find narrow features, and few the minima that lie behind a wide one. A wave has as
// many minima as the data have values.
std::size_t Exploration::draws_for(ParameterSet drawn) {
  constexpr std::size_t for_transect = 8;
  constexpr double share_unscreened = 0.8;  // once the best has been examined, and left a doubt
  std::size_t usual = many_draws >> random_.below(4);
  if (rule_.has_examined_best() && random_.uniform() < share_unscreened)
    usual = 1 + random_.below(2);
  if (single_) usual = for_transect;
  const bool is_known = !single_ && !multistart_.minima().empty();
  if (!(drawn & structure_.periodic) || (is_known && random_.uniform() < 0.5)) return usual;
  return std::clamp<std::size_t>(2 * design_.resolution(), usual, affordable_evaluations() / 8);
}

// About half a second's worth, counted in operations rather than by a clock, so that results can be
// repeated. A wave among thousands of values gets more.
std::uint64_t Exploration::affordable_evaluations() const {
  constexpr std::uint64_t operations = 500'000'000;
  constexpr std::uint64_t least = 256;
  const std::size_t per_row =
      std::max(3 * model_.problem().parameters.size(), structure_.nodes.size());
  const std::size_t cost =
      1000 + per_row * model_.observations().rows() + 20 * model_.size() * model_.size();
  const std::size_t shares =
      structure_.periodic ? std::clamp<std::size_t>(design_.resolution() / 1000, 1, 12) : 1;
  return shares * std::max(operations / cost, least);
}

ParameterSet Exploration::some_feature() {
  constexpr double share_of_whole_features = 0.75;
  for (;;) {
    const std::size_t features = structure_.features.size();
    const ParameterSet chosen =
        features > 1 && random_.uniform() < share_of_whole_features
            ? structure_.features[random_.below(features)].parameters
            : only(random_.below(model_.problem().arguments[0].curve->parameters.size()));
    if (chosen & drawn_) return chosen & drawn_;
  }
}

// The linear coefficients, and those of the `drawn` parameters in one cell or in all.
Indices Exploration::redrawn(ParameterSet drawn, std::optional<std::size_t> cell) const {
  Indices coefficients;
  for (const std::size_t i : model_.free())
    if (model_.parameter(i).linear ||
        ((drawn & parameter_of(model_, i)) &&
         (!cell || std::ranges::count(model_.layout().cells[*cell], i) > 0)))
      coefficients.push_back(i);
  return coefficients;
}

// With `one_cell`, a parameter per level is drawn for one level; otherwise one draw serves all.
Exploration::Candidate Exploration::screen(const Space& space, const Vector& base,
                                           ParameterSet drawn, std::size_t count, bool one_cell) {
  const Layout& layout = model_.layout();
  const std::size_t cell = random_.below(layout.cells.size());
  const std::vector<std::size_t>& own = layout.cells[cell];
  const Indices changed = redrawn(drawn, one_cell ? std::optional(cell) : std::nullopt);

  screened_ = count;
  double least = infinity;
  Vector best;
  Vector theta;
  Vector values(own.size());
  // Two close rows among a few send most draws to fast waves, so the first restart goes on until it
  // has seen enough slow ones.
  constexpr std::size_t enough_slow = 64;
  constexpr std::size_t most_for_slow = 8 * enough_slow;
  const bool is_first_of_waves = (drawn & structure_.periodic) && multistart_.minima().empty();
  std::size_t slow = is_first_of_waves ? 0 : enough_slow;
  for (std::size_t draw = 0; draw < count || (slow < enough_slow && draw < most_for_slow); ++draw) {
    for (std::size_t k = 0; k < own.size(); ++k) values[k] = base[own[k]];
    draws_.draw(drawn | structure_.linear, cell, random_, {values.data(), values.size()});
    theta = base;
    for (const std::size_t i : changed)
      theta[i] = space[i].nearest(values[layout.coefficients[i].parameter]);
    if (keeps_waves_slow_ || slow < enough_slow) {
      const bool is_fast = has_fast_wave(theta);
      if (is_fast && (keeps_waves_slow_ || draw >= count)) continue;
      slow += is_fast ? 0 : 1;
    }
    const double value = projection_.estimate(space, theta, disguised_);
    if (single_) transect_.add(theta[*single_], value);
    if (!(value < least)) continue;
    least = value;
    best = values;
  }
  if (best.empty()) return std::nullopt;

  Start start{space, base};
  for (const std::size_t i : changed)
    rescale(start.space, i,
            start.theta[i] = space[i].nearest(best[layout.coefficients[i].parameter]));
  return start;
}

Exploration::Candidate Exploration::projected(Candidate candidate) {
  if (!candidate) return candidate;
  if (disguised_ != 0) projection_.estimate(candidate->space, candidate->theta, disguised_);
  Solution solution = projection_.solve(candidate->space, candidate->theta);
  if (!solution.exists()) return std::nullopt;
  candidate->theta = std::move(solution.theta);
  return candidate;
}

}  // namespace nestim

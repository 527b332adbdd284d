#include <algorithm>

#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/start.hpp>
#include <nestim/solve/typed_starts.hpp>

namespace nestim {
namespace {

constexpr std::size_t rows_to_screen = 1024;
constexpr std::size_t draws_for_a_start = 32;

}  // namespace

TypedStarts::TypedStarts(Estimation& estimation)
    : whole_(estimation),
      structure_(estimation.model().problem()),
      draws_(estimation.model().problem(), structure_, design_) {}

Vector TypedStarts::first() {
  few_ = &subsample_.of(whole_, rows_to_screen);
  design_.bind(few_->model());
  random_ = RandomStream(whole_.strategy().seed);
  const ParameterSet missing = (structure_.linear | structure_.nonlinear) & ~structure_.started;
  return screen(missing, missing == 0 ? 1 : draws_for_a_start);
}

// One draw serves all levels. Only draws that have a value count, as a support that the formula
// merely implies may leave few.
Vector TypedStarts::screen(ParameterSet drawn, std::size_t count) {
  constexpr std::size_t most_tries = 16;  // for each that counts
  Model& model = few_->model();
  const std::vector<Coefficient>& coefficients = model.layout().coefficients;
  Vector theta(model.size(), 1);
  move_to_planned_starts(model, theta);
  Vector values(model.problem().parameters.size());
  for (std::size_t i = 0; i < theta.size(); ++i) {
    const Parameter& whole = model.problem().parameters[coefficients[i].parameter];
    values[coefficients[i].parameter] = whole.fixed.value_or(whole.start.value_or(1));
  }

  Vector best = theta;
  double least = infinity;
  for (std::size_t tries = 0, found = 0; found < count && tries < most_tries * count; ++tries) {
    draws_.draw(drawn, random_.below(model.layout().cells.size()), random_,
                {values.data(), values.size()});
    for (const std::size_t i : model.free()) {
      const auto [lower, upper] = model.parameter(i).bounds;
      theta[i] = std::clamp(values[coefficients[i].parameter], lower, upper);
    }
    nestim_evaluation total{.size = sizeof total};
    if (!model.likelihood().add_all(theta.data(), total)) continue;
    ++found;
    if (total.value >= least) continue;
    least = total.value;
    best = theta;
  }
  return best;
}

void TypedStarts::restart(const Space& space, Multistart& multistart) {
  constexpr std::size_t most_restarts = 40;
  constexpr std::size_t most_finalists = 3;
  const ParameterSet all = structure_.linear | structure_.nonlinear;
  if ((all & ~structure_.started) == 0 && multistart.is_best_certified()) return;

  Multistart among_few(few_->local());
  Multistart& found = few_ == &whole_ ? multistart : among_few;
  // Each parameter leaves more room for another optimum.
  const std::size_t patience = 2 * static_cast<std::size_t>(std::popcount(all));
  for (std::size_t restart = 0, idle = 0; restart < most_restarts; ++restart) {
    // Few draws find the optima that lie behind a wide one.
    const Start start = start_anew(*few_, screen(all, draws_for_a_start >> restart % 4), space);
    idle = found.descend_from(start.space, start.theta) ? 0 : idle + 1;
    if (idle >= patience && found.is_best_certified()) break;
  }
  // Where the formula is no density it may rise for ever, so the lowest point need be no optimum.
  for (std::size_t finalists = 0; const Minimum& minimum : among_few.minima()) {
    if (!minimum.at.has_converged()) continue;
    multistart.descend_from(minimum.space, minimum.at.theta);
    if (++finalists == most_finalists || multistart.is_best_certified()) break;
  }
}

}  // namespace nestim

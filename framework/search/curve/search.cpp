#include <cmath>

#include <nestim/search/curve/search.hpp>

namespace nestim {

CurveSearch::CurveSearch(Landscape& landscape, Descent& descent, Judge& judge)
    : landscape_(landscape),
      descent_(descent),
      judge_(judge),
      anatomy_(landscape.model().problem()),
      symmetry_(landscape, anatomy_) {}

void CurveSearch::run(Verdict& verdict) {
  if (anatomy_.nonlinear == 0) return descent_.run(verdict);
  read_point(start_);
  first_try_.value = infinity;
  if (const ParameterSet missing = unstarted() & anatomy_.nonlinear;
      missing != anatomy_.nonlinear) {
    if (missing != 0) explore(missing);
    if (descend(verdict)) return align(verdict);
    read_point(first_try_);
    first_try_.value = verdict.value;
    first_try_.rounding = judge_.stationarity().rounding();
  }
  explore(anatomy_.nonlinear);
  // Along a ridge, the end that the starts led to is as good as any.
  if (!descend(verdict) && std::isfinite(first_try_.value) &&
      !(verdict.value < first_try_.value - negligible_gain - 4 * first_try_.rounding))
    landscape_.point().reset(first_try_.theta, first_try_.scales);
  if (!is_optimum(verdict.status)) descent_.run(verdict);
  align(verdict);
}

void CurveSearch::complete_start() {
  if (unstarted() == 0) return;
  read_point(start_);
  CurveExplorer screen = explorer();
  const Candidate& draw = screen.best_draw(start_, unstarted() & anatomy_.nonlinear);
  for (const std::size_t coefficient : landscape_.model().free()) {
    if (landscape_.model().parameter(coefficient).start) continue;
    const double theta = start_.theta[coefficient] = draw.theta[coefficient];
    start_.scales[coefficient] = theta == 0 ? draw.scales[coefficient] : std::abs(theta);
  }
  landscape_.point().reset(start_.theta, start_.scales);
}

// A compiled curve may bring starts of its own.
ParameterSet CurveSearch::unstarted() const {
  if (landscape_.model().problem().arguments[0].curve->plugin->start) return 0;
  return (anatomy_.linear | anatomy_.nonlinear) & ~anatomy_.started;
}

void CurveSearch::read_point(Candidate& candidate) const {
  const Point& point = landscape_.point();
  candidate.theta.assign(point.theta().begin(), point.theta().end());
  candidate.scales.resize(candidate.theta.size());
  for (std::size_t i = 0; i < candidate.scales.size(); ++i)
    candidate.scales[i] = point.axis(i).scale;
}

// Only all rows can tell how fast a wave may be.
CurveExplorer CurveSearch::explorer() {
  Landscape& ground = subsample_.of(landscape_);
  landmarks_.bind(anatomy_.periodic ? landscape_.model() : ground.model());
  return {ground, anatomy_, landmarks_};
}

void CurveSearch::explore(ParameterSet drawn) {
  CurveExplorer search = explorer();
  const Candidate& found = search.best_optimum(start_, drawn);
  // An amplitude may have moved by hundreds of decades.
  std::vector<double> scales = found.scales;
  for (const std::size_t coefficient : landscape_.model().free())
    if (landscape_.model().parameter(coefficient).linear && std::isnormal(found.theta[coefficient]))
      scales[coefficient] = std::abs(found.theta[coefficient]);
  landscape_.point().reset(found.theta, scales);
}

bool CurveSearch::descend(Verdict& verdict) {
  descent_.minimize();
  return judge_.certify(verdict);
}

void CurveSearch::align(Verdict& verdict) {
  if (is_optimum(verdict.status) &&
      symmetry_.align(verdict.value, judge_.stationarity().rounding()))
    descent_.run(verdict);
}

}  // namespace nestim

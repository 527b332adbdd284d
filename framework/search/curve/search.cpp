#include <cmath>

#include <nestim/search/curve/limit.hpp>
#include <nestim/search/curve/search.hpp>

namespace nestim {

constexpr std::size_t few_rows = 1024, more_rows = 8192;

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
  if (descend(verdict)) return align(verdict);
  // Along a ridge, the end that the starts led to is as good as any.
  if (std::isfinite(first_try_.value) &&
      !(verdict.value < first_try_.value - negligible_gain - 4 * first_try_.rounding))
    landscape_.point().reset(first_try_.theta, first_try_.scales);
  descent_.run(verdict);
  if (verdict.status == Status::not_converged || verdict.status == Status::not_identified)
    recognise_limit(landscape_, anatomy_, landmarks_, verdict);
  if (verdict.status == Status::not_converged) fall_back(verdict);
  align(verdict);
}

// The lowest valley has led to no end. An optimum that fits about as well is a better answer.
void CurveSearch::fall_back(Verdict& verdict) {
  constexpr double slight_loss = 2;
  Candidate lowest;
  read_point(lowest);
  Verdict other;
  for (const Candidate& valley : valleys_) {
    if (!valley.has_arrived || valley.value > valleys_.front().value + slight_loss) continue;
    stand_at(valley);
    if (!descend(other) || other.value > verdict.value + slight_loss) continue;
    verdict = other;
    return;
  }
  landscape_.point().reset(lowest.theta, lowest.scales);
}

void CurveSearch::complete_start() {
  if (unstarted() == 0) return;
  read_point(start_);
  CurveExplorer screen =
      explorer(subsample_.of(landscape_, few_rows), unstarted() & anatomy_.nonlinear);
  const Candidate& draw = screen.best_draw();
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
CurveExplorer CurveSearch::explorer(Landscape& ground, ParameterSet drawn) {
  landmarks_.bind(anatomy_.periodic ? landscape_.model() : ground.model());
  return {ground, anatomy_, landmarks_, start_, drawn};
}

// What a few rows leave in doubt, more may settle.
void CurveSearch::explore(ParameterSet drawn) {
  valleys_.clear();
  for (const std::size_t rows : {few_rows, more_rows}) {
    Landscape& ground = subsample_.of(landscape_, rows);
    CurveExplorer search = explorer(ground, drawn);
    Valleys& found = search.explore(valleys_.empty() ? nullptr : valleys_.data());
    valleys_ = found.all();
    if (&ground == &landscape_ || !found.leave_doubt()) break;
  }
  stand_at(valleys_.empty() ? start_ : valleys_.front());
}

void CurveSearch::stand_at(const Candidate& candidate) {
  // The amplitude of exp(b*year) may have moved by hundreds of decades.
  std::vector<double> scales = candidate.scales;
  for (const std::size_t i : landscape_.model().free()) {
    const double size = std::abs(candidate.theta[i]);
    if (std::isnormal(size) && (size > 1e30 * scales[i] || size < 1e-30 * scales[i]))
      scales[i] = size;
  }
  landscape_.point().reset(candidate.theta, scales);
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

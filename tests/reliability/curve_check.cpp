#include "curve_check.hpp"

#include <cmath>

#include <fmt/format.h>

#include "last_squares.hpp"

namespace nestim::reliability {
namespace {

// The value that the multistart reaches from a fit's estimates.
double polished(const CurveCase& sample, const Fit& fit) {
  std::vector<double> p(sample.nonlinear.size());
  for (std::size_t i = 0; i < p.size(); ++i) p[i] = fit[fmt::format("p{}", i)].estimate;
  sample.turn_phases(p, 1);
  return CurveMultistart(sample).descend(p, 100).value;
}

}  // namespace

CurveFit fit_curve(const CurveCase& sample, const std::string& more) {
  double squares = not_a_number;
  TimedFit timed = fit_case(sample.as_case(), more,
                            [&](std::size_t, Fitter& fitter) { squares = last_squares(fitter); });
  if (timed.fit.status != Status::unbounded) squares = timed.fit.rss;
  return {std::move(timed), CurveMultistart(sample).value_of(squares)};
}

CheckedCurve check_curve_fit(const CurveCase& sample, double best) {
  const auto [timed, value] = fit_curve(sample, no_intervals);
  const Fit& fit = timed.fit;
  if (fit.status == Status::refused) return {fit.status};
  const double loss = value - best;
  bool is_wrong = fit.status == Status::not_converged ? best < infinity : !(loss < 0);
  if (fit.status == Status::converged) {
    if (const double gain = value - polished(sample, fit); gain > curve_resolution)
      return {fit.status, fmt::format("converged, but a descent gains {:.3g}", gain), loss};
    is_wrong = !sample.has_starts && loss > curve_resolution;
  }
  if (!is_wrong) return {fit.status};
  return {fit.status,
          fmt::format("{}, {:.3g} above an optimum. {}", name_of(fit.status), loss, fit.message),
          loss};
}

}  // namespace nestim::reliability

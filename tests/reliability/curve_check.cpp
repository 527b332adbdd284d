#include "curve_check.hpp"

#include <cmath>

#include <fmt/core.h>

#include <nestim/model/problem/dataset.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/study/fitter.hpp>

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

CheckedCurve check_curve_fit(const CurveCase& sample, double best) {
  static const Registry registry;
  Table table = Table().add("y", sample.y).add("sigma", sample.sigma);
  table.add("x", sample.predictors.front().x).add("z", sample.predictors.back().x);
  const auto source = open_table(std::move(table));
  const PreparedPlan prepared(parse_plan("data.file = 'memory'\n" + sample.plan), *source,
                              registry);
  const Dataset dataset(prepared.plan(), prepared.columns(), *source, registry);
  SampleStorage storage;
  Fitter fitter(prepared, prepared.jobs().front());
  const Sample& rows = dataset.sample(dataset.groups().front(), storage);
  const Fit fit = fitter.fit(rows);
  if (fit.status == Status::refused) return {fit.status};

  Landscape& landscape = fitter.solver().landscape();
  const double value = CurveMultistart(sample).value_of(
      landscape.model().squares().rss(landscape.point().theta().data()));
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

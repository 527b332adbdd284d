#include <nestim/solve/components/sites.hpp>
#include <nestim/solve/curve_squares.hpp>

namespace nestim {

Sites::Sites(Estimation& estimation) : model_(estimation.model()) {
  const std::vector<Argument>& arguments = model_.problem().arguments;
  Indices settled;
  for (const Argument& argument : arguments)
    if (argument.is_plain()) settled.push_back(argument.parameter);
  curves_.resize(arguments.size());
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::optional<Curve>& curve = arguments[k].curve;
    const auto is_settled = [&](std::size_t i) { return std::ranges::count(settled, i) > 0; };
    if (!curve || std::ranges::all_of(curve->parameters, is_settled)) continue;
    curves_[k] = std::make_unique<CurveSquares>(model_, estimation.strategy(), k, settled);
    for (const std::size_t parameter : curve->parameters) settled.push_back(parameter);
  }
}

Sites::~Sites() = default;

void Sites::bind() {
  const Observations& observations = model_.observations();
  const bool by_row = model_.problem().has_curves();
  cells_.assign(by_row ? observations.rows() : model_.layout().cells.size(), 0);
  units_.assign(size(), size() == 1 ? 1 : 0);
  if (size() == 1) return;
  for (const Segment& segment : observations.observed_segments()) {
    for (std::size_t i = 0; i < segment.count; ++i) {
      const std::size_t site = by_row ? segment.first + i : segment.cell;
      cells_[site] = segment.cell;
      units_[site] += segment.weight(i);
    }
  }
}

Sites::Arguments Sites::arguments_at(const Vector& theta) {
  const std::vector<Argument>& declared = model_.problem().arguments;
  Arguments arguments(size(), Vector(declared.size(), not_a_number));
  if (!model_.problem().has_curves()) {
    for (std::size_t site = 0; site < size(); ++site)
      for (std::size_t k = 0; k < declared.size(); ++k)
        arguments[site][k] = theta[model_.layout().cells[site][declared[k].parameter]];
    return arguments;
  }
  Density& density = model_.density();
  density.each_block(theta.data(), 0, [&](const Segment&, std::size_t first, std::size_t count) {
    for (std::size_t row = 0; row < count; ++row)
      for (std::size_t k = 0; k < declared.size(); ++k)
        arguments[first + row][k] = density.arguments().value(k, row);
  });
  return arguments;
}

Vector Sites::mean_of(const Arguments& arguments, std::optional<std::size_t> cell) const {
  Vector mean(arguments.front().size());
  double units = 0;
  for (std::size_t site = 0; site < size(); ++site) {
    if ((cell && cells_[site] != *cell) || units_[site] == 0) continue;
    units += units_[site];
    for (std::size_t k = 0; k < mean.size(); ++k)
      mean[k] += units_[site] / units * (arguments[site][k] - mean[k]);
  }
  return mean;
}

Vector Sites::coefficients_for(const Arguments& arguments, Vector theta) {
  const std::vector<Argument>& declared = model_.problem().arguments;
  Vector units(theta.size());
  for (std::size_t site = 0; site < size(); ++site) {
    for (std::size_t k = 0; k < declared.size() && units_[site] > 0; ++k) {
      if (!declared[k].is_plain()) continue;
      const std::size_t i = model_.layout().cells[cells_[site]][declared[k].parameter];
      if (model_.parameter(i).fixed) continue;
      units[i] += units_[site];
      theta[i] = std::lerp(theta[i], arguments[site][k], units_[site] / units[i]);
    }
  }
  for (std::size_t k = 0; k < curves_.size(); ++k) {
    if (!curves_[k]) continue;
    std::vector<double> targets(size());
    for (std::size_t site = 0; site < size(); ++site) targets[site] = arguments[site][k];
    fit_curve(k, targets, {}, theta);
  }
  return theta;
}

void Sites::fit_curve(std::size_t argument, std::span<const double> targets,
                      std::span<const double> weights, Vector& theta) {
  if (curves_[argument] && curves_[argument]->bind(targets, weights)) curves_[argument]->fit(theta);
}

}  // namespace nestim

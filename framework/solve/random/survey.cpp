#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <nestim/solve/diagnosis.hpp>
#include <nestim/solve/random/level_density.hpp>
#include <nestim/solve/random/nodes.hpp>
#include <nestim/solve/random/survey.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// The joint density of each level's rows and deviations, at one place of their lines.
std::vector<double> joint_at(LevelDensity& density, const std::vector<double>& places) {
  std::vector<double> values = density.at(places);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::isnan(values[i]) ? -infinity : values[i] - places[i] * places[i] / 2;
  return values;
}

bool is_concave_on_line(LevelDensity& density, std::size_t levels) {
  constexpr double rounding = 1e-9;
  std::array<std::vector<double>, 3> last;
  for (const double place : {-3.0, -1.0, 1.0, 3.0}) {
    std::ranges::rotate(last, last.begin() + 1);
    last[2] = density.at(std::vector(levels, place));
    for (std::size_t i = 0; i < last[0].size(); ++i)
      if (last[0][i] + last[2][i] - 2 * last[1][i] > rounding * (1 + std::abs(last[1][i])))
        return false;
  }
  return true;
}

// The highest peak beside any level's mode, measured from that mode.
double highest_other_peak(LevelDensity& density, const std::vector<double>& modes) {
  constexpr double step = 0.2;  // in sds
  constexpr int reach = 30;
  const std::vector<double> at_modes = joint_at(density, modes);
  double highest = -infinity;
  std::array<std::vector<double>, 3> last;
  for (int probe = -reach; probe <= reach; ++probe) {
    std::ranges::rotate(last, last.begin() + 1);
    last[2] = joint_at(density, std::vector(modes.size(), probe * step));
    for (std::size_t i = 0; i < last[0].size(); ++i)
      if (last[1][i] > std::max(last[0][i], last[2][i]) &&
          std::abs((probe - 1) * step - modes[i]) > step)
        highest = std::max(highest, last[1][i] - at_modes[i]);
  }
  return highest;
}

// Levels of several columns share one mode, which Laplace's method takes as it finds it.
void qualify_several_columns(const Model& model, const Vector& theta, Diagnosis& diagnosis) {
  constexpr double slight_peak = -6;  // one this much lower adds about 0.002
  LevelDensity density(model, theta);
  const std::vector<RandomTerm>& terms = model.problem().random->terms;
  for (std::size_t term = 0; density.exists() && term < terms.size(); ++term) {
    for (std::size_t k = 0; k < terms[term].size(); ++k) {
      const Parameter& parameter = model.problem().parameters[terms[term].parameters[k]];
      const std::vector<double> modes = density.aim(term, k);
      if (modes.empty() ||
          ((parameter.linear || parameter.argument) && is_concave_on_line(density, modes.size())))
        continue;
      const double peak = highest_other_peak(density, modes);
      if (!(peak > slight_peak)) continue;
      if (peak > 0) diagnosis.status = Status::not_converged;
      return add_sentence(
          diagnosis.cause,
          fmt::format("The deviations of {} over {} have several modes, and Laplace's method has "
                      "left out {}. With one column and up to three effects all are integrated.",
                      parameter.name, terms[term].column,
                      peak > 0 ? "a higher one" : "one that adds to the log-likelihood"));
    }
  }
}

}  // namespace

void SurveyChoice::use(GroupRule rule) {
  marginal_.set_group_rule(rule);
  estimation_.forget();
}

void SurveyChoice::begin() {
  value_ = not_a_number;
  gain_ = change_ = 0;
  if (marginal_.group_rule().probes > 0) use({});
}

// The search treats a knot as a corner of the likelihood itself.
bool SurveyChoice::allows_trapezoid() {
  const Model& model = estimation_.model();
  const auto deviates = [&](std::size_t i) {
    return is_random(model.problem(), model.layout().coefficients[i].parameter);
  };
  return estimation_.strategy().nodes == 0 && marginal_.most_nodes() > 1 &&
         std::ranges::none_of(estimation_.criterion().knots(), deviates);
}

void SurveyChoice::use_trapezoid() {
  use({std::max(marginal_.group_rule().probes, GroupRule::least_probes), true});
}

// To about where their intervals end.
Vector SurveyChoice::with_wider_sds(Vector theta) const {
  const Model& model = estimation_.model();
  const RandomTerm& term = model.problem().random->terms.front();
  const double groups = multiple_ * static_cast<double>(marginal_.levels(0).codes.size());
  for (std::size_t i = 0; i < term.size(); ++i)
    theta[model.layout().cells[0][term.sd(i)]] *= 1 + 2 / std::sqrt(groups);
  return theta;
}

// The fewest that find what far closer ones do; or the next number, if a mode that they missed at
// another point would be a group's heaviest.
std::size_t SurveyChoice::probes_for(const Vector& theta) {
  constexpr std::size_t closer = 4;
  constexpr std::size_t close = closer * closer * GroupRule::least_probes;
  OtherModes best = marginal_.other_modes(theta.data(), close);
  const auto is_enough = [&](const OtherModes& found) {
    change_ = multiple_ * (best.log_mass - found.log_mass);
    return !(change_ > settled_change);
  };
  std::size_t probes = GroupRule::least_probes;
  while (probes < close && !is_enough(marginal_.other_modes(theta.data(), probes)))
    probes *= closer;
  if (probes == close)
    is_enough(std::exchange(best, marginal_.other_modes(theta.data(), closer * close)));
  gain_ = multiple_ * best.gain;
  return best.hold_heaviest || change_ > settled_change ? closer * probes : probes;
}

bool SurveyChoice::revise_probes(const Solution& point) {
  constexpr double no_gain = 1e-12;  // such modes will not count within any interval either
  // More nodes move the value by up to about this for each group, and the modes hardly at all.
  constexpr double same_place = 0.02;
  const GroupRule before = marginal_.group_rule();
  if (before.probes == 0) {
    const auto groups = static_cast<double>(marginal_.levels(0).codes.size());
    if (std::abs(point.value - value_) < same_place * groups) return false;
    value_ = point.value;
    if (marginal_.looks_concave(point.theta.data())) return false;
    const OtherModes others = marginal_.other_modes(point.theta.data(), GroupRule::least_probes);
    if (!others.hold_heaviest && !(others.gain > no_gain)) return false;
  }
  const std::size_t probes = probes_for(point.theta);
  if (probes > before.probes) use({probes, before.is_trapezoid});
  return probes > before.probes;
}

bool SurveyChoice::revise(const Solution& point) {
  const bool has_changed = revise_probes(point);
  const GroupRule rule = marginal_.group_rule();
  if (rule.probes == 0 || rule.is_trapezoid || !allows_trapezoid()) return has_changed;
  if (!(gain_ > settled_change ||
        multiple_ * marginal_.other_modes(with_wider_sds(point.theta).data(), rule.probes).gain >
            settled_wide_change))
    return has_changed;
  use_trapezoid();
  return true;
}

void SurveyChoice::qualify(const Vector& theta, Diagnosis& diagnosis) const {
  if (marginal_.method() == MarginalLikelihood::Method::closed_form ||
      !(is_optimum(diagnosis.status) || diagnosis.status == Status::not_converged))
    return;
  if (estimation_.model().problem().random->terms.size() > 1)
    return qualify_several_columns(estimation_.model(), theta, diagnosis);
  if (change_ > worth_a_word * settled_change) {
    diagnosis.status = Status::not_converged;
    add_sentence(diagnosis.cause,
                 fmt::format("Some groups' deviations have modes too narrow to be found for "
                             "certain: a closer search added {:.2g} to the log-likelihood.",
                             change_));
  }
  if (gain_ > worth_a_word * settled_change && !marginal_.group_rule().is_trapezoid)
    add_sentence(diagnosis.cause,
                 fmt::format("Some groups' deviations have several modes, and only the heaviest is "
                             "integrated. The others would add about {:.2g} to the log-likelihood.",
                             gain_));
}

}  // namespace nestim

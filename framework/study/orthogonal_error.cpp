#include <fmt/format.h>

#include <nestim/model/problem/compile.hpp>
#include <nestim/study/orthogonal_error.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

const char* obstacle_in(const Problem& problem) {
  if (problem.objective) return "an objective has no data";
  const std::size_t described = problem.described_argument();
  if (!problem.arguments[described].curve) return "it has no formula or curve";
  if (problem.distribution.parameters()[described].role != NESTIM_LOCATION)
    return "its formula is not the location of the response";
  if (problem.random) return "random effects give it a curve for each group";
  if (problem.censored) return "censored or rounded values are not points";
  if (least_squares_of(problem, described).has_factors()) return "'per' gives it several curves";
  return nullptr;
}

}  // namespace

std::optional<Estimator> orthogonal_measure(const Plan& plan, const Problem& problem,
                                            const Registry& registry) {
  if (!plan.inference.orthogonal_error) return std::nullopt;
  const std::string place = plan.place("inference.orthogonal_error");
  if (const char* obstacle = obstacle_in(problem))
    throw Error(place, fmt::format("{} has no orthogonal error: {}", problem.name, obstacle),
                "Leave out `orthogonal_error`.");
  return choose_estimator({std::string(orthogonal_estimator)}, registry, place);
}

OrthogonalError::OrthogonalError(const Problem& problem, const Estimator& measure)
    : curve_(least_squares_of(problem, problem.described_argument())),
      model_(curve_, lay_out(curve_, {})),
      criterion_(measure, model_, model_.likelihood()) {}

double OrthogonalError::at(const Fit& fit, const Sample& sample) {
  if (model_.bind(sample)) return not_a_number;
  Vector theta;
  for (std::size_t i = 0; i < criterion_.size(); ++i) theta.push_back(fit[model_.name(i)].estimate);
  criterion_.bind();
  const Quadratic* local = criterion_.evaluate(theta, 0);
  return local ? local->value * criterion_.scale() : not_a_number;
}

}  // namespace nestim

// Writing a minimizer:
//
//   struct Mine {
//     static constexpr auto name = "mine";
//     static constexpr auto summary = "...";
//     static constexpr unsigned needs = NESTIM_GRADIENT;     // optional
//     static constexpr unsigned takes = NESTIM_TAKES_ARROW;  // optional; see Trial::pack
//     static constexpr unsigned max_dimension = 1;           // optional
//     explicit Mine(const nestim::MinimizerSetup& setup);    // allocate here
//     nestim::Claim minimize(nestim::Objective& objective, std::span<double> x);
//   };
//   NESTIM_MINIMIZER(Mine)
//
// A plugin with several algorithms has `static std::span<const nestim_method> methods()`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <nestim/sdk/arrow.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

struct MinimizerSetup {
  std::size_t method;
  std::size_t dimension;
  const double* options;
};

struct Claim {
  bool success;
  const char* reason;  // completes "it stopped because ..."
};

inline constexpr Claim budget_spent{false, "it used up its evaluations"};
inline constexpr Claim bad_start{false, "the criterion is not finite at the start"};

// A point with room for the derivatives that a method wants there.
struct Trial {
  Trial(std::size_t dimension, unsigned wanted_derivatives)
      : wanted(wanted_derivatives),
        x(dimension),
        gradient(wanted ? dimension : 0),
        hessian(wanted & NESTIM_HESSIAN ? dimension * dimension : 0),
        root(wanted & NESTIM_ROOT ? dimension * (dimension + 1) : 0) {}

  // From now on it wants the Hessian too, packed in the objective's pattern.
  void pack(const nestim_pattern* objective_pattern) {
    wanted |= NESTIM_HESSIAN;
    pattern = objective_pattern;
    hessian.resize(pattern ? packed_length(*pattern) : x.size() * x.size());
  }

  // Differences of `value` below this mean nothing.
  double noise() const { return std::max(rounding, 2 * epsilon * std::abs(value)); }

  unsigned wanted;
  double value = infinity;
  double rounding = 0;
  std::vector<double> x, gradient, hessian, root;
  const nestim_pattern* pattern = nullptr;  // of `hessian`; null if that is dense
};

// The greatest difference in any one variable.
inline double distance(std::span<const double> a, std::span<const double> b) {
  double greatest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) greatest = std::max(greatest, std::abs(a[i] - b[i]));
  return greatest;
}

// The longest step for a local search that has come this far from its start: too short to leap
// over a near minimum, yet growing, so that a distant one takes logarithmically many steps.
constexpr double longest_step(double travelled) { return std::max(0.5, travelled / 4); }

class Objective {
 public:
  explicit Objective(const nestim_objective& host) : host_(host) {}

  std::size_t dimension() const { return host_.dimension; }
  double lower(std::size_t i) const { return host_.lower[i]; }
  double upper(std::size_t i) const { return host_.upper[i]; }
  double clamp(std::size_t i, double x) const { return std::clamp(x, lower(i), upper(i)); }
  double tolerance() const { return host_.tolerance; }
  std::uint64_t max_evaluations() const { return host_.max_evaluations; }
  std::uint64_t seed() const { return host_.seed; }
  const nestim_pattern* pattern() const { return host_.pattern; }
  // NESTIM_RAW or NESTIM_HALF_SQUARES.
  bool is(std::uint32_t flag) const {
    return host_.size > offsetof(nestim_objective, flags) && (host_.flags & flag) != 0;
  }

  // For a method that takes them: c(x) = 0 comes first, and then c(x) <= 0.
  std::size_t equalities() const { return host_.equality_count; }
  std::size_t constraint_count() const { return host_.equality_count + host_.inequality_count; }
  double constraint_tolerance() const { return host_.constraint_tolerance; }
  // With a row of slopes for each, unless `jacobian` is null. False where one is not finite.
  bool constraints(const double* x, double* values, double* jacobian) {
    return constraint_count() == 0 ||
           is_served(host_.constraints(host_.context, x, values, jacobian));
  }
  // Adds each one's Hessian, times its multiplier, to a dense one. False if that cannot be done.
  bool add_constraint_hessians(const double* x, const double* multipliers, double* hessian) {
    return constraint_count() == 0 ||
           (host_.add_constraint_hessians &&
            is_served(host_.add_constraint_hessians(host_.context, x, multipliers, hessian)));
  }

  // Evaluates at trial.x. Where there is no finite value, it is infinity and the result false.
  bool evaluate(Trial& trial) {
    nestim_evaluation evaluation{.size = sizeof(nestim_evaluation),
                                 .wanted = trial.wanted,
                                 .gradient = trial.gradient.data(),
                                 .hessian = trial.hessian.data(),
                                 .root = trial.root.data(),
                                 .pattern = trial.pattern};
    const bool finite = note(host_.evaluate(host_.context, trial.x.data(), &evaluation));
    trial.value = infinity;
    if (finite) trial.value = evaluation.value;
    trial.rounding = evaluation.rounding;
    return finite;
  }

  bool solve(std::span<double> x) { return note(host_.solve(host_.context, x.data())); }

  // Once true, nothing more is evaluated: return the best point so far.
  bool stopped() const { return stopped_; }
  bool met_finite_value() const { return met_finite_value_; }

 private:
  bool is_served(nestim_status status) {
    stopped_ |= status != NESTIM_OK && status != NESTIM_INFEASIBLE;
    return status == NESTIM_OK;
  }
  bool note(nestim_status status) {
    met_finite_value_ |= status == NESTIM_OK;
    return is_served(status);
  }

  const nestim_objective& host_;
  bool stopped_ = false;
  bool met_finite_value_ = false;
};

namespace detail {

template <class Minimizer>
struct MinimizerExport {
  static constexpr nestim_method only_method() {
    nestim_method method{.name = "", .summary = "", .min_dimension = 1, .max_dimension = ~0U};
    if constexpr (requires { Minimizer::needs; }) method.needs = Minimizer::needs;
    if constexpr (requires { Minimizer::takes; }) method.takes = Minimizer::takes;
    if constexpr (requires { Minimizer::max_dimension; })
      method.max_dimension = Minimizer::max_dimension;
    return method;
  }

  static const nestim_method* method(std::uint32_t index) noexcept {
    if constexpr (requires { Minimizer::methods(); }) {
      const std::span<const nestim_method> methods = Minimizer::methods();
      return index < methods.size() ? &methods[index] : nullptr;
    } else {
      static constexpr nestim_method only = only_method();
      return index == 0 ? &only : nullptr;
    }
  }

  static nestim_status create(std::uint32_t method, std::uint32_t dimension, const double* options,
                              void** instance) noexcept {
    return guarded([&] {
      *instance = std::make_unique<Minimizer>(MinimizerSetup{method, dimension, options}).release();
      return NESTIM_OK;
    });
  }

  static void destroy(void* instance) noexcept { delete static_cast<Minimizer*>(instance); }

  static nestim_status minimize(void* instance, const nestim_objective* host, double* x,
                                nestim_claim* claim) noexcept {
    return guarded([&] {
      Objective objective(*host);
      const Claim said =
          static_cast<Minimizer*>(instance)->minimize(objective, std::span(x, host->dimension));
      claim->success = said.success && !objective.stopped();
      claim->reason = objective.stopped() ? budget_spent.reason : said.reason;
      return objective.met_finite_value() ? NESTIM_OK : NESTIM_INFEASIBLE;
    });
  }

  static constexpr nestim_minimizer functions{sizeof(nestim_minimizer), method, create, destroy,
                                              minimize};
};

}  // namespace detail
}  // namespace nestim

#define NESTIM_MINIMIZER(Type)                                               \
  extern "C" const nestim_plugin nestim_entry = nestim::detail::entry<Type>( \
      NESTIM_KIND_MINIMIZER, &nestim::detail::MinimizerExport<Type>::functions);

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/registry/callable_entry.hpp>
#include <nestim/registry/callables.hpp>
#include <nestim/sdk/minimizer.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// A plugin's objective, for code that may step anywhere and cannot be asked to return.
class GuardedTerrain final : public Terrain {
 public:
  GuardedTerrain(const nestim_objective& host, std::span<const double> start)
      : host_(host), best_(start.begin(), start.end()) {
    lower = {host.lower, host.dimension};
    upper = {host.upper, host.dimension};
    tolerance = host.tolerance;
    max_evaluations = host.max_evaluations;
    seed = host.seed;
    equalities = host.equality_count;
    inequalities = host.inequality_count;
  }

  double value(std::span<const double> x, std::span<double> gradient,
               std::span<double> hessian) override {
    check_length("gradient", gradient.size(), lower.size());
    check_length("Hessian", hessian.size(), lower.size() * lower.size());
    if (gradient.empty() && !hessian.empty()) {
      spare_.resize(lower.size());
      gradient = spare_;
    }
    nestim_evaluation total{.size = sizeof total,
                            .wanted = (gradient.empty() ? 0U : unsigned{NESTIM_GRADIENT}) |
                                      (hessian.empty() ? 0U : unsigned{NESTIM_HESSIAN}),
                            .gradient = gradient.data(),
                            .hessian = hessian.data()};
    if (!may_evaluate(x) || !is_served(host_.evaluate(host_.context, x.data(), &total))) {
      for (const std::span each : {gradient, hessian}) std::ranges::fill(each, not_a_number);
      return infinity;
    }
    // Under constraints the lowest point says nothing, and the last is the best guess.
    if (total.value < least_ || equalities + inequalities > 0) {
      least_ = total.value;
      std::ranges::copy(x, best_.begin());
    }
    return total.value;
  }

  void constraints(std::span<const double> x, std::span<double> values,
                   std::span<double> jacobian) override {
    check_length("list of constraints", values.size(), equalities + inequalities, false);
    check_length("Jacobian", jacobian.size(), values.size() * lower.size());
    if (values.empty()) return;
    if (!may_evaluate(x) ||
        !is_served(host_.constraints(host_.context, x.data(), values.data(),
                                     jacobian.empty() ? nullptr : jacobian.data())))
      for (const std::span each : {values, jacobian}) std::ranges::fill(each, not_a_number);
  }

  nestim_status search(const CallableMinimizer& callable, std::span<double> x,
                       nestim_claim& claim) {
    bool claims = false;
    try {
      claims = callable.minimize(*this, x);
    } catch (...) {
      if (!is_over_) {
        stop_run(std::current_exception());
        throw;
      }
    }
    const bool is_lost = !std::ranges::all_of(x, [](double each) { return std::isfinite(each); });
    if (is_over_ || is_lost) std::ranges::copy(best_, x.begin());
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::clamp(x[i], lower[i], upper[i]);
    claim.success = claims && !is_over_ && !is_lost;
    claim.reason = claim.success ? "it met its own test" : "it gave up";
    if (is_over_) claim.reason = budget_spent.reason;
    // It may know an answer without looking.
    if (least_ == infinity && !is_over_) value(x, {}, {});
    return least_ < infinity ? NESTIM_OK : NESTIM_INFEASIBLE;
  }

 private:
  static void check_length(std::string_view what, std::size_t length, std::size_t needed,
                           bool may_be_empty = true) {
    if (length != needed && !(length == 0 && may_be_empty))
      throw Error("", fmt::format("the {} must have length {}, not {}", what, needed, length));
  }

  // A point outside the box takes no evaluation, so those have a budget of their own.
  bool may_evaluate(std::span<const double> x) {
    check_length("point", x.size(), lower.size(), false);
    bool is_inside = true;
    for (std::size_t i = 0; i < x.size(); ++i)
      is_inside = is_inside && std::isfinite(x[i]) && x[i] >= lower[i] && x[i] <= upper[i];
    is_over_ = is_over_ || (!is_inside && ++strays_ > max_evaluations);
    if (is_over_) throw SearchOver();
    return is_inside;
  }

  bool is_served(nestim_status status) {
    is_over_ = status != NESTIM_OK && status != NESTIM_INFEASIBLE;
    if (is_over_) throw SearchOver();
    return status == NESTIM_OK;
  }

  const nestim_objective& host_;
  std::vector<double> best_, spare_;
  double least_ = infinity;
  std::uint64_t strays_ = 0;
  bool is_over_ = false;
};

nestim_method method_of(const CallableMinimizer& callable) {
  const auto flags_if = [](bool holds, unsigned flags) { return holds ? flags : 0U; };
  return {.name = "",
          .summary = "",
          .needs = flags_if(callable.needs_gradient, NESTIM_GRADIENT) |
                   flags_if(callable.needs_hessian, NESTIM_GRADIENT | NESTIM_HESSIAN) |
                   flags_if(callable.needs_box, NESTIM_NEEDS_BOX),
          .min_dimension = 1,
          .max_dimension = ~0U,
          .takes = flags_if(callable.takes_constraints,
                            NESTIM_TAKES_EQUALITIES | NESTIM_TAKES_INEQUALITIES)};
}

// Its instance is the callable itself.
constexpr nestim_minimizer called_minimizer{
    .size = sizeof(nestim_minimizer),
    .destroy = [](void* /*callable*/) {},
    .minimize =
        [](void* callable, const nestim_objective* host, double* x, nestim_claim* claim) {
          return detail::guarded([&] {
            const std::span point(x, host->dimension);
            return GuardedTerrain(*host, point)
                .search(*static_cast<CallableMinimizer*>(callable), point, *claim);
          });
        }};

// It points into itself.
struct HeldMinimizer {
  explicit HeldMinimizer(CallableMinimizer given) : callable(std::move(given)) {}

  CallableMinimizer callable;
  nestim_method method = method_of(callable);
  nestim_plugin entry = callable_entry(NESTIM_KIND_MINIMIZER, callable.name, &called_minimizer);
  Library library{.entry = &entry,
                  .level = CpuLevel::baseline,
                  .make_instance = [this] { return &callable; },
                  .only_method = &method};
};

}  // namespace

Registry with(const Registry& registry, CallableMinimizer minimizer) {
  const std::string& name = minimizer.name;
  if (name.empty() || name == "auto" || name == "all" ||
      name.find_first_of("()[]*?,") != std::string::npos)
    throw Error("", fmt::format("a minimizer cannot be named '{}'", name),
                "Give it a name without brackets, commas or wildcards, other than auto and all.");
  for (const std::string& other : registry.installed(NESTIM_KIND_MINIMIZER))
    if (equal_ignoring_case(other, name))
      throw Error("", fmt::format("there is already a minimizer named '{}'", other),
                  fmt::format("Give yours another name, such as 'my-{}'.", name));
  if (!minimizer.minimize) throw Error("", fmt::format("the minimizer '{}' has no function", name));
  const auto held = std::make_shared<HeldMinimizer>(std::move(minimizer));
  return registry.with({held, &held->library});
}

}  // namespace nestim

#include <optional>

#include <fmt/format.h>

#include <nestim/registry/callable_entry.hpp>
#include <nestim/registry/callables.hpp>
#include <nestim/registry/gradient_box.hpp>
#include <nestim/sdk/numerical/black_box.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

// One thread's use of a callable.
class CalledObjective {
 public:
  CalledObjective(const CallableObjective& callable, std::span<const nestim_variable> variables)
      : variables_(variables),
        values_(guarded_call([&callable](auto x, auto& outputs) {
                  if (callable.residuals) return callable.residuals(x, outputs);
                  outputs.push_back(callable.value(x));
                }),
                callable.residuals != nullptr, variables) {
    if (callable.gradient)
      slopes_.emplace(guarded_call([&callable](auto x, auto& outputs) {
                        outputs.resize(x.size());
                        callable.gradient(x, outputs);
                      }),
                      variables);
  }

  static nestim_function table(bool is_squares) {
    return {.size = sizeof(nestim_function),
            .flags = NESTIM_BY_DIFFERENCES | (is_squares ? unsigned{NESTIM_SUM_OF_SQUARES} : 0U),
            .destroy = [](void* self) { delete static_cast<CalledObjective*>(self); },
            .variables =
                [](void* self, std::uint32_t* count) {
                  const std::span all = static_cast<CalledObjective*>(self)->variables_;
                  *count = static_cast<std::uint32_t>(all.size());
                  return all.data();
                },
            .evaluate =
                [](void* self, const double* x, nestim_evaluation* total) {
                  return detail::guarded([&] {
                    return static_cast<CalledObjective*>(self)->add(x, *total) ? NESTIM_OK
                                                                               : NESTIM_INFEASIBLE;
                  });
                }};
  }

 private:
  // One evaluation may call it thousands of times.
  static detail::Extension::Function guarded_call(detail::Extension::Function function) {
    return [function = std::move(function)](auto x, auto& outputs) {
      checkpoint();
      try {
        function(x, outputs);
      } catch (...) {
        stop_run(std::current_exception());
        throw;
      }
    };
  }

  bool add(const double* x, nestim_evaluation& total) {
    if (!slopes_) return values_.add(x, total);
    nestim_evaluation alone{.size = sizeof alone};
    if (!values_.add(x, alone)) return false;
    total.value += alone.value;
    total.rounding += alone.rounding;
    if (total.wanted != 0) slopes_->add(x, total);
    return true;
  }

  std::span<const nestim_variable> variables_;
  detail::BlackBox values_;
  std::optional<GradientBox> slopes_;
};

void check_callable(const CallableObjective& callable) {
  const auto refuse = [&](std::string_view cause, std::string_view remedy = {}) {
    throw Error("", fmt::format("the objective '{}' {}", callable.name, cause), remedy);
  };
  const std::size_t size = callable.start.size();
  if ((callable.value == nullptr) == (callable.residuals == nullptr))
    refuse("needs either a value or residuals");
  if (callable.gradient && callable.residuals)
    refuse("has a gradient, which goes with a value and not with residuals");
  if (size == 0) refuse("has no start", "Give a number for each variable.");
  for (const auto& [count, what] : {std::pair(callable.lower.size(), "lower bounds"),
                                    std::pair(callable.upper.size(), "upper bounds"),
                                    std::pair(callable.variables.size(), "names")})
    if (count != 0 && count != size)
      refuse(fmt::format("has a start of length {}, but {} {}", size, count, what));
}

// It points into itself.
struct HeldObjective {
  explicit HeldObjective(CallableObjective given) : callable(std::move(given)) {
    for (std::size_t k = callable.variables.size(); k < callable.start.size(); ++k)
      callable.variables.push_back(fmt::format("x{}", k + 1));
    callable.lower.resize(callable.start.size(), -infinity);
    callable.upper.resize(callable.start.size(), infinity);
    for (std::size_t k = 0; k < callable.start.size(); ++k)
      variables.push_back(
          {callable.variables[k].c_str(), callable.start[k], callable.lower[k], callable.upper[k]});
  }

  CallableObjective callable;
  std::vector<nestim_variable> variables;
  nestim_function table = CalledObjective::table(callable.residuals != nullptr);
  nestim_plugin entry = callable_entry(NESTIM_KIND_OBJECTIVE, callable.name, &table);
  Library library{.entry = &entry, .level = CpuLevel::baseline, .make_instance = [this] {
                    return new CalledObjective(callable, variables);
                  }};
};

}  // namespace

Registry with(const Registry& registry, CallableObjective objective) {
  check_callable(objective);
  const auto held = std::make_shared<HeldObjective>(std::move(objective));
  return registry.with({held, &held->library});
}

}  // namespace nestim

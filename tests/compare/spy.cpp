// Minimizers that tell what they are given, or follow a script.
#include <array>
#include <cstdio>

#include <nestim/sdk/minimizer.hpp>

namespace {

constexpr unsigned with_hessian = NESTIM_GRADIENT | NESTIM_HESSIAN;
constexpr unsigned with_root = NESTIM_GRADIENT | NESTIM_ROOT;

constexpr nestim_method scripted(const char* name, std::uint32_t needs) {
  nestim_method method{name, "follows a script", needs, 1, ~0U};
  method.takes = NESTIM_TAKES_EQUALITIES | NESTIM_TAKES_INEQUALITIES;
  return method;
}

// As a member of a JSON object, in which an infinity is null.
void tell(const char* key, const std::vector<double>& values) {
  std::fprintf(stderr, ", \"%s\": [", key);
  for (const double& value : values) {
    if (&value != values.data()) std::fputs(", ", stderr);
    if (std::isfinite(value))
      std::fprintf(stderr, "%.17g", value);
    else
      std::fputs("null", stderr);
  }
  std::fputs("]", stderr);
}

void tell_all(nestim::Objective& objective, const nestim::Trial& trial) {
  std::fprintf(stderr, R"({"raw": %d, "half": %d, "value": %.17g)", objective.is(NESTIM_RAW),
               objective.is(NESTIM_HALF_SQUARES), trial.value);
  std::vector<double> box;
  for (std::size_t i = 0; i < trial.x.size(); ++i)
    box.insert(box.end(), {objective.lower(i), objective.upper(i)});
  std::vector<double> constraints(objective.constraint_count());
  objective.constraints(trial.x.data(), constraints.data(), nullptr);
  tell("x", trial.x);
  tell("box", box);
  tell("gradient", trial.gradient);
  tell("hessian", trial.hessian);
  tell("root", trial.root);
  tell("constraints", constraints);
  std::fputs("}\n", stderr);
}

class Spy {
 public:
  static constexpr auto name = "spy";
  static constexpr auto summary = "minimizers that follow a script";

  // The first two print what they find at the start. The others walk from it to 0, halving the
  // way 20 times and then jumping; the last asks for each derivative apart.
  static std::span<const nestim_method> methods() {
    static constexpr std::array all{scripted("hessian", with_hessian), scripted("root", with_root),
                                    scripted("halve", 0), scripted("apart", with_hessian)};
    return all;
  }

  explicit Spy(const nestim::MinimizerSetup& setup) : method_(methods()[setup.method]) {}

  nestim::Claim minimize(nestim::Objective& objective, std::span<double> x) const {
    const auto evaluate = [&](unsigned wanted) {
      nestim::Trial trial(x.size(), wanted);
      std::ranges::copy(x, trial.x.begin());
      objective.evaluate(trial);
      return trial;
    };
    const std::string_view script = method_.name;
    if (script == "hessian" || script == "root") {
      tell_all(objective, evaluate(method_.needs));
      return {true, "it has seen enough"};
    }
    for (int step = 0; step <= 21; ++step) {
      evaluate(0);
      if (script == "apart" && step < 3) evaluate(NESTIM_GRADIENT);
      if (script == "apart" && step < 2) evaluate(with_hessian);
      for (double& value : x) value = step < 20 ? value / 2 : 0;
    }
    return {true, "it has arrived"};
  }

 private:
  nestim_method method_;
};

}  // namespace

NESTIM_MINIMIZER(Spy)

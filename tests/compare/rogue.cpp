// Minimizers that misbehave, each in its own way.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include <unistd.h>

#include <nestim/sdk/minimizer.hpp>

namespace {

constexpr nestim_method method(const char* name) { return {name, "misbehaves", 0, 1, ~0U}; }

class Rogue {
 public:
  static constexpr auto name = "rogue";
  static constexpr auto summary = "minimizers that misbehave";

  static std::span<const nestim_method> methods() {
    static constexpr std::array all{method("idle"),   method("plunge"), method("wander"),
                                    method("chatty"), method("throw"),  method("abort"),
                                    method("exit"),   method("sleep"),  method("deaf")};
    return all;
  }

  explicit Rogue(const nestim::MinimizerSetup& setup)
      : method_(methods()[setup.method].name), trial_(setup.dimension, 0) {}

  // Whatever it did, it claims success.
  nestim::Claim minimize(nestim::Objective& objective, std::span<double> x) {
    if (method_ == "plunge") x[0] = objective.lower(0);
    std::ranges::copy(x, trial_.x.begin());
    objective.evaluate(trial_);
    for (int step = 0; method_ == "deaf" || (method_ == "wander" && step < 12);
         step = step % 99 + 1) {
      trial_.x[0] += 1e-3;
      objective.evaluate(trial_);
    }
    if (method_ == "chatty") std::puts("hello from a minimizer");
    if (method_ == "throw") throw std::runtime_error("it lost its way");
    if (method_ == "abort") std::abort();
    if (method_ == "exit") std::_Exit(3);
    if (method_ == "sleep") pause();
    return {true, "it says so"};
  }

 private:
  std::string_view method_;
  nestim::Trial trial_;
};

}  // namespace

NESTIM_MINIMIZER(Rogue)

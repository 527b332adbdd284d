// Densities alone, on the real line, each with one thing that makes it hard to integrate.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct BareReal {
  static constexpr auto name = "bare-real";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("location", NESTIM_LOCATION),
                                         positive("scale", NESTIM_SCALE), positive("shape")};
  static constexpr std::array options{
      nestim_option{"kind", "what is hard", 0, 0, 0, "tails|kink|modes|ends|zero|underflow"}};

  explicit BareReal(const double* values) : kind(static_cast<int>(values[0])) {}

  struct Standard {
    template <class Z, class S>
    JetOf<Z, S> operator()(const Z& z, const S& shape, const auto& which) const {
      // Student's t.
      if (all(which == 0))
        return lgamma(shape / 2 + 0.5) - lgamma(shape / 2) - log(shape / 2) / 2 - log_sqrt_two_pi -
               (shape + 1) / 2 * log1p(square(z) / shape);
      // An asymmetric Laplace.
      if (all(which == 1)) return select(z > 0.0, -z * shape, z / shape) - log(shape + 1 / shape);
      // Two normals, `shape` apart.
      if (all(which == 2))
        return log_add_exp(-square(z) / 2, -square(z - shape) / 2) - log(2.0) - log_sqrt_two_pi;
      // A double Weibull, which is 0 at its centre.
      if (all(which == 4)) return log(shape / 2) + (shape - 1) * log(abs(z)) - pow(abs(z), shape);
      // A normal about `shape`, written so that its tails underflow.
      if (all(which == 5)) return log(exp(-square(z - shape) / 2)) - log_sqrt_two_pi;
      // A generalized Pareto of shape -`shape`, whose ends are not declared.
      return select(z > 0.0 && z * shape < 1.0, (1 / shape - 1) * log1p(-shape * z), -infinity);
    }
  };

  auto log_pdf(auto x, auto location, auto scale, auto shape) const {
    return out_of_line(Standard{}, (x - location) / scale, shape, kind) - log(scale);
  }

  int kind;
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::BareReal)

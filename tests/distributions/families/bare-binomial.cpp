// A mass alone, which is 0 beyond an end that it has not declared.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct BareBinomial {
  static constexpr auto name = "bare-binomial";
  static constexpr auto support = Support::counts;
  static constexpr std::array parameters{proportion("probability")};
  static constexpr std::array data{DataColumn{"trials", 12}};

  static auto log_pdf(auto x, auto p, auto n) {
    const auto ways = lgamma(n + 1) - lgamma(x + 1) - lgamma(n - x + 1);
    return select(x > n, -infinity, ways + x * log(p) + (n - x) * log1p(-p));
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::BareBinomial)

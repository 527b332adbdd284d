#include <iostream>

#include <nestim/nestim.hpp>

int main() try {
  std::vector<double> hours{41, 58, 66, 79, 85, 97, 112, 130};  // made up
  const auto plan = nestim::parse_plan("model.distribution = 'weibull'");
  const auto result = nestim::fit(plan, nestim::Table().add("hours", hours));
  const nestim::Fit& fit = result.fits.front();
  std::cout << name_of(fit.status) << ": shape " << fit["shape"].estimate << " ("
            << fit["shape"].lower << " to " << fit["shape"].upper << ")\n";

  // For many samples, compile the plan once.
  nestim::Refitter refitter(plan, {"hours"});
  for (const double more : {150, 200}) {
    hours.push_back(more);
    std::cout << "scale " << refitter.fit({hours})["scale"].estimate << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

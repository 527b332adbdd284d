// The microseconds that C++ takes to fit each line of numbers on standard input: by a whole call
// from keywords, by fit() on a plan, and by a Refitter. survey/in_python.py times Python beside it.
//
// usage: benchmark-call DISTRIBUTION INTERVALS
#include <algorithm>
#include <ctime>
#include <iostream>
#include <iterator>
#include <sstream>

#include <nestim/nestim.hpp>

namespace {

using Samples = std::vector<std::vector<double>>;

// At its best of some rounds.
double microseconds_each(const Samples& samples, const auto& fit) {
  constexpr int rounds = 15;
  double best = nestim::infinity;
  for (int round = 0; round < rounds; ++round) {
    const std::clock_t start = std::clock();
    for (const std::vector<double>& sample : samples) fit(sample);
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return 1e6 * best / static_cast<double>(samples.size());
}

}  // namespace

int main(int count, char** arguments) try {
  using namespace nestim;
  if (count != 3) throw std::invalid_argument("usage: benchmark-call DISTRIBUTION INTERVALS");
  Samples samples;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream numbers(line);
    samples.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
  }
  const auto from_keywords = [&] {
    const std::vector<Keyword> keywords{{"distribution", text_value(arguments[1])},
                                        {"intervals", text_value(arguments[2])}};
    return plan_of(overrides_of(keywords));
  };
  const Plan plan = from_keywords();
  Refitter refitter(plan, {"x"});
  const auto whole = [&](const auto& x) { fit(from_keywords(), Table().borrow("x", x)); };
  const auto planned = [&](const auto& x) { fit(plan, Table().borrow("x", x)); };
  const auto again = [&](const auto& x) { refitter.fit({x}); };
  std::cout << microseconds_each(samples, whole) << ' ' << microseconds_each(samples, planned)
            << ' ' << microseconds_each(samples, again) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Fits a curve to columns that it lends, tests it against a line, and predicts from it.
#include <iostream>

#include <nestim/nestim.hpp>

int main() try {
  const std::vector<double> dose{0.5, 1, 2, 4, 8, 16};  // made up
  const std::vector<double> rate{1.9, 3.4, 4.9, 6.8, 7.9, 9.0};
  const nestim::Data data = data_of(nestim::Table().borrow("dose", dose).borrow("rate", rate));
  const auto analysis_of = [&](const char* formula) {
    const std::vector<nestim::Keyword> keywords{{"formula", nestim::text_value(formula)},
                                                {"level", nestim::number_value(0.9)}};
    return nestim::Analysis(plan_of(overrides_of(keywords)), data);
  };
  const nestim::Analysis curve = analysis_of("rate ~ a*dose/(1 + b*dose)");
  std::cout << text_of(curve.fits());
  std::cout << "against a line: p = " << curve.test_against(analysis_of("rate ~ a*dose")).p << '\n';

  const nestim::Data doses = data_of(nestim::Table().add("dose", std::vector<double>{3, 30}));
  std::cout << text_of(curve.fits(), curve.predict(doses));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#include "nist_file.hpp"

#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace nestim::benchmark {
namespace {

std::vector<double> numbers_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<double>(stream), {}};
}

}  // namespace

NistProblem read_nist_file(const std::filesystem::path& file) {
  constexpr int first_line_of_values = 41;
  constexpr int first_line_of_data = 61;
  NistProblem problem{.name = file.stem()};
  std::ifstream input(file);
  std::string line;
  for (int number = 1; std::getline(input, line); ++number) {
    if (number < first_line_of_values) continue;
    const std::vector<double> values = numbers_in(line.substr(line.find_first_of("=:") + 1));
    if (number >= first_line_of_data && values.size() >= 2) {
      problem.y.push_back(values[0]);
      problem.x.push_back(values[1]);
      if (values.size() > 2) problem.x2.push_back(values[2]);
    } else if (values.size() == 4) {
      problem.starts[0].push_back(values[0]);
      problem.starts[1].push_back(values[1]);
      problem.certified.push_back(values[2]);
    } else if (line.starts_with("Residual Sum of Squares")) {
      problem.certified_rss = values.at(0);
    }
  }
  if (problem.y.empty() || problem.certified.empty())
    throw std::runtime_error("cannot read a NIST problem from " + file.string());
  return problem;
}

}  // namespace nestim::benchmark

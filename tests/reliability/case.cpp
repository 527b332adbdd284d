#include "case.hpp"

#include <cmath>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

namespace nestim::reliability {
namespace {

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line + ',');
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
  return cells;
}

template <class Stream>
Stream opened(const std::filesystem::path& path) {
  Stream file(path);
  if (!file) throw std::runtime_error("cannot open " + path.string());
  return file;
}

}  // namespace

void save(const Case& sample, const std::filesystem::path& folder, const std::string& name) {
  std::vector<std::string> lines(1 + sample.columns.begin()->second.size());
  for (const auto& [column, values] : sample.columns) {
    lines[0] += ',' + column;
    for (std::size_t row = 0; row < values.size(); ++row)
      lines[row + 1] += std::isnan(values[row]) ? "," : fmt::format(",{}", values[row]);
  }
  auto data = opened<std::ofstream>(folder / (name + ".csv"));
  for (const std::string& line : lines) data << line.substr(1) << '\n';
  opened<std::ofstream>(folder / (name + ".toml"))
      << fmt::format("# {}\ndata.file = '{}.csv'\n{}", sample.description, name, sample.plan);
}

Case load(const std::filesystem::path& plan) {
  Case sample;
  std::string line;
  for (auto file = opened<std::ifstream>(plan); std::getline(file, line);) {
    if (line.starts_with("# ")) {
      sample.description = line.substr(2);
    } else if (!line.starts_with("data.file")) {
      sample.plan += line + '\n';
    }
  }
  auto data = opened<std::ifstream>(std::filesystem::path(plan).replace_extension("csv"));
  std::getline(data, line);
  const std::vector<std::string> names = cells_of(line);
  while (std::getline(data, line)) {
    const std::vector<std::string> cells = cells_of(line);
    for (std::size_t k = 0; k < names.size(); ++k)
      sample.columns[names[k]].push_back(cells.at(k).empty() ? NAN : std::stod(cells[k]));
  }
  return sample;
}

}  // namespace nestim::reliability

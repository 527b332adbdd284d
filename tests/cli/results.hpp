// Reads what the program has printed.
#pragma once

#include <map>
#include <sstream>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "cli/terminal.hpp"

namespace nestim {

using nlohmann::json;

inline json fits_of(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(outcome.exit < 2);
  return json::parse(outcome.out).at("fits");
}

inline json only_fit(const Terminal& terminal, const std::string& arguments) {
  const json fits = fits_of(terminal.nestim("fit --format json " + arguments));
  REQUIRE(fits.size() == 1);
  return fits.at(0);
}

inline double estimate(const json& fit, const char* name) {
  return fit.at("parameters").at(name).at("estimate");
}

using CsvRow = std::map<std::string, std::string>;

// Of a file in which no cell is quoted.
inline std::vector<CsvRow> csv_rows(const std::string& text) {
  std::istringstream lines(text);
  std::vector<std::string> names;
  std::vector<CsvRow> rows;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line + ',');
    std::vector<std::string> values;
    for (std::string cell; std::getline(cells, cell, ',');) values.push_back(cell);
    if (names.empty()) {
      names = values;
      continue;
    }
    REQUIRE(values.size() == names.size());
    CsvRow& row = rows.emplace_back();
    for (std::size_t i = 0; i < names.size(); ++i) row[names[i]] = values[i];
  }
  return rows;
}

}  // namespace nestim

// Simulated columns, and short ways to say what to do with them.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include <doctest/doctest.h>

#include <nestim/nestim.hpp>

namespace nestim::test {

using Numbers = std::vector<double>;

inline Plan plan_with(std::initializer_list<Keyword> keywords) {
  return plan_of(overrides_of({keywords.begin(), keywords.end()}));
}

inline Plan formula_plan(const std::string& formula, const std::string& more = "") {
  return parse_plan("model.formula = \"" + formula + "\"\n" + more);
}

// y = 2 + 3x with a step for each lot and noise. The lots b, a and c take turns.
inline Table lots(std::size_t rows = 60, unsigned seed = 1) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> noise(0, 0.5);
  Numbers x;
  Numbers y;
  std::vector<std::string> lot;
  for (std::size_t row = 0; row < rows; ++row) {
    x.push_back(1 + static_cast<double>(row % 20) / 4);
    y.push_back(2 + 3 * x.back() + static_cast<double>(row % 3) + noise(engine));
    lot.emplace_back(1, "bac"[row % 3]);
  }
  return Table().add("x", x).add("y", y).add("lot", labels_from(lot));
}

inline Numbers column_of(const Table& table, const std::string& name) {
  return {table.numbers(name).begin(), table.numbers(name).end()};
}

// The least-squares line, by the textbook's sums.
struct Line {
  Line(const Numbers& x, const Numbers& y) : n(static_cast<double>(x.size())) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      mean_x += x[i] / n;
      mean_y += y[i] / n;
    }
    for (std::size_t i = 0; i < x.size(); ++i) {
      xx += (x[i] - mean_x) * (x[i] - mean_x);
      xy += (x[i] - mean_x) * (y[i] - mean_y);
      yy += (y[i] - mean_y) * (y[i] - mean_y);
    }
  }

  double at(double x) const { return mean_y + xy / xx * (x - mean_x); }
  double rss() const { return yy - xy * xy / xx; }
  double std_error(double x) const {
    return std::sqrt(rss() / (n - 2) * (1 / n + (x - mean_x) * (x - mean_x) / xx));
  }

  double n, mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
};

inline doctest::Approx near(double value, double share = 1e-7) {
  return doctest::Approx(value).epsilon(share);
}

inline Error error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  return {"", "no error"};
}

inline bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Of no class that the library knows.
struct Foreign {
  int mark;
};

inline int mark_thrown_by(const std::function<void()>& call) {
  try {
    call();
  } catch (const Foreign& foreign) {
    return foreign.mark;
  }
  return 0;
}

}  // namespace nestim::test

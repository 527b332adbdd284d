// The data from which a curve guesses its parameters, with the two tools that most guesses need.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <numbers>
#include <span>
#include <tuple>

#include <nestim/sdk/dense.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

struct Column {
  std::span<const double> values;
  double min = infinity, max = -infinity;

  Column() = default;
  Column(const double* first, std::size_t rows) : values(first, rows) {
    for (const double value : values) {
      min = std::min(min, value);
      max = std::max(max, value);
    }
  }

  double range() const { return max - min; }
  // The value that is furthest from zero.
  double extreme() const { return max >= -min ? max : min; }
};

template <std::size_t predictor_count = 1>
class Points {
 public:
  std::array<Column, predictor_count> x;
  Column y;

  Points(const double* const* predictors, const double* response, std::size_t rows)
      : y(response, rows), sampled_(std::min(rows, most_sampled)) {
    for (std::size_t k = 0; k < predictor_count; ++k) x[k] = Column(predictors[k], rows);
    for (std::size_t i = 0; i < sampled_; ++i) {
      // Steps of the golden ratio spread evenly, and fall in with no period of a design.
      const double place = std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
      const std::size_t row =
          rows == sampled_ ? i : static_cast<std::size_t>(place * static_cast<double>(rows));
      for (std::size_t k = 0; k < predictor_count; ++k) sample_[i].x[k] = predictors[k][row];
      sample_[i].y = response[row];
    }
  }

  // Linear least squares. equation(x..., y) gives an array of terms, and last the value that their
  // weighted sum should match. Rows that are not finite are left out.
  template <class Equation>
  auto regress(Equation equation) const {
    const auto terms_of = [&](const Point& point) {
      return std::apply([&](auto... at) { return equation(at..., point.y); }, point.x);
    };
    constexpr std::size_t size = std::tuple_size_v<decltype(terms_of(Point{}))> - 1;
    std::array<double, size*(size + 1)> storage{};
    const MatrixView root{storage.data(), size + 1};
    for (const Point& point : sample()) {
      auto terms = terms_of(point);
      if (std::isfinite(dot(terms.data(), terms.data(), size + 1)))
        fold_row(root, size, terms.data());
    }
    std::array<double, size> weights{};
    for (std::size_t i = 0; i < size; ++i) {
      weights[i] = root(i, size);
      if (is_dependent(root, i)) root(i, i) = infinity;  // which gives the term no weight
    }
    solve_upper(root, size, weights.data());
    return weights;
  }

  // Of the parameters guess(trial), those with which the curve is closest to the points.
  template <class Curve, class Guess>
  auto best_guess(std::initializer_list<double> trials, Guess guess) const {
    decltype(guess(0.0)) best;
    best.fill(not_a_number);
    double least = infinity;
    for (const double trial : trials) {
      const auto parameters = guess(trial);
      double squares = 0;
      for (const Point& point : sample()) {
        const double residual =
            point.y - std::apply([](auto... arguments) { return Curve::value(arguments...); },
                                 std::tuple_cat(point.x, parameters));
        squares += residual * residual;
      }
      if (squares < least) {
        least = squares;
        best = parameters;
      }
    }
    return best;
  }

 private:
  // Enough for a guess, which should cost less than the fit.
  static constexpr std::size_t most_sampled = 64;

  struct Point {
    std::array<double, predictor_count> x;
    double y;
  };

  std::span<const Point> sample() const { return {sample_.data(), sampled_}; }

  std::array<Point, most_sampled> sample_;
  std::size_t sampled_;
};

}  // namespace nestim

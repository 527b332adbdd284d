// Made-up fits, to be written out.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <nestim/report/fits.hpp>

namespace nestim {

inline Fit made_up_fit(std::vector<std::string> group = {}) {
  return {.group = std::move(group),
          .model = "weibull",
          .strategy = "default",
          .status = Status::converged,
          .units = {.exact = 64},
          .parameters = {{"scale", 101.2345, 6.789, 88.44, 115.51, false, true},
                         {"shape", 1.98765, 0.1912, 1.6321, 2.3799, false, true}},
          .covariance = {46.1, 0.4, 0.4, 0.0366},
          .objective = 331.256,
          .loglik = -331.256,
          .aic = 666.512,
          .bic = 670.83,
          .evaluations = 7};
}

inline Fits made_up_fits(std::vector<std::string> by, std::vector<Fit> fits) {
  return {.source = "trials.csv",
          .response = "rt",
          .by = std::move(by),
          .intervals = "profile",
          .fits = std::move(fits)};
}

inline std::string written(const Fits& fits, Format format) {
  std::string text;
  write_fits(fits, format, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace nestim

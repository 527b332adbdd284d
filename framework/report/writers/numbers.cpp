#include <algorithm>
#include <cmath>
#include <cstdint>

#include <fmt/compile.h>

#include <nestim/report/writers/numbers.hpp>

namespace nestim {
namespace {

constexpr int most_digits = 15;  // more would show the rounding error of a double
constexpr double largest_in_full = 1e12;

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

}  // namespace

std::optional<int> last_place(double uncertainty) {
  if (!std::isfinite(uncertainty) || uncertainty <= 0) return std::nullopt;
  return exponent_of(uncertainty / 0.995) - 1;  // 0.0996 is shown as 0.10
}

Digits::Digits(double size, std::optional<int> place) : place_(place) {
  if (!place_) return;
  exponent_ = *place_ + 1;
  if (std::isfinite(size) && size != 0) exponent_ = std::max(exponent_, exponent_of(size));
  place_ = std::max(*place_, exponent_ + 1 - most_digits);
  scientific_ = exponent_ < -4 || exponent_ >= most_digits || *place_ > 4;
}

std::string Digits::end(double value) const {
  constexpr int most_powers_beyond = 2;
  constexpr double least_far_end = 1e7;  // below it, a number is as short in full
  if (!place_ || !std::isfinite(value) || value == 0) return (*this)(value);
  const int exponent = exponent_of(value);
  const bool is_far = exponent > exponent_ + most_powers_beyond &&
                      (scientific_ || std::abs(value) >= least_far_end);
  const bool is_lost = scientific_ && exponent <= *place_;
  return is_far || is_lost ? fmt::format("{:.1e}", value) : (*this)(value);
}

std::string Digits::operator()(double value) const {
  if (!place_ || !std::isfinite(value)) return plain_number(value);
  if (value == 0 && scientific_) return "0";
  const int digits = value == 0 ? 1 : exponent_of(value) - *place_ + 1;
  if (digits > most_digits + 1) return plain_number(value);
  const bool lost_in_zeros = *place_ < -7 && value != 0 && std::abs(value) < 1e-4;
  if (scientific_ || lost_in_zeros) return fmt::format("{:.{}e}", value, std::max(digits - 1, 0));
  return with_decimals(value, std::max(-*place_, 0));
}

std::string plain_number(double value) {
  if (std::isnan(value)) return "-";
  if (value == 0) return "0";
  const bool in_full = std::abs(value) < largest_in_full;
  return fmt::format("{:.{}g}", value, in_full ? std::max(6, exponent_of(value) + 4) : 6);
}

std::string with_decimals(double value, int decimals) {
  if (!(std::abs(value) < 1e3 * largest_in_full)) return plain_number(value);
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (text.front() == '-' && text.find_first_not_of("-0.") == std::string::npos) text.erase(0, 1);
  return text;
}

// Many numbers are counts, which are spelt seven times as fast as integers.
ExactNumber::ExactNumber(double value) {
  char* const first = characters_.data();
  const auto whole =
      !std::signbit(value) && value < largest_in_full ? static_cast<std::int64_t>(value) : -1;
  size_ = (whole >= 0 && static_cast<double>(whole) == value
               ? fmt::format_to(first, FMT_COMPILE("{}"), whole)
               : fmt::format_to(first, FMT_COMPILE("{}"), value)) -
          first;
}

}  // namespace nestim

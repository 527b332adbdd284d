// Numbers as text. For people, a number that does not exist is "-".
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace nestim {

// The power of ten of the last digit worth showing: the second digit of the uncertainty.
// Nothing if that is not a positive number.
std::optional<int> last_place(double uncertainty);

// Numbers that belong together, such as an estimate, its error and its interval, written alike.
class Digits {
 public:
  // `size` is that of the number which decides between 0.00012 and 1.2e-04.
  Digits(double size, std::optional<int> place);

  std::string operator()(double value) const;
  // An interval's end, which may lie powers of ten from the rest.
  std::string end(double value) const;

 private:
  std::optional<int> place_;
  int exponent_ = 0;  // of the size, or of the uncertainty if that is greater
  bool scientific_ = false;
};

// For a number with no known uncertainty: six digits, or as many as reach the third decimal.
std::string plain_number(double value);
std::string with_decimals(double value, int decimals);

// For programs: the shortest digits that read back as the same double, without allocating.
class ExactNumber {
 public:
  explicit ExactNumber(double value);

  std::string_view text() const { return {characters_.data(), size_}; }

 private:
  std::array<char, 32> characters_{};
  std::size_t size_;
};

}  // namespace nestim

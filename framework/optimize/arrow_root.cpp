#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/optimize/arrow_root.hpp>

namespace nestim {

void RowFolder::set(std::size_t place, double value) {
  if (place >= root_.banded) {
    row_[root_.width + place - root_.banded] = value;
  } else if (value != 0) {
    in_band_.emplace_back(place, value);
  }
}

void RowFolder::fold(double residual) {
  const std::size_t border = root_.stride - root_.width - 1;
  row_.back() = residual;
  if (in_band_.empty() || fold_band())
    fold_row({root_.data + root_.banded * root_.stride + root_.width, root_.stride}, border,
             &row_[root_.width]);
  in_band_.clear();
  std::ranges::fill(row_, 0);
}

// False if the row has found an empty place, and so nothing is left of it.
bool RowFolder::fold_band() {
  const std::size_t width = root_.width;
  const std::size_t first = std::ranges::min(in_band_).first;
  for (const auto& [place, value] : in_band_) row_[place - first] = value;
  for (std::size_t k = 0; k < width; ++k) {
    if (row_[k] == 0) continue;
    double* const top = &root_(first + k, first + k);
    const bool is_empty = top[0] == 0;
    const double squares = top[0] * top[0] + row_[k] * row_[k];
    const double length = is_sound(squares) ? std::sqrt(squares) : std::hypot(top[0], row_[k]);
    const double cosine = top[0] / length;
    const double sine = row_[k] / length;
    const auto rotate = [=](double& above, double& below) {
      const double before = above;
      above = cosine * before + sine * below;
      below = cosine * below - sine * before;
    };
    for (std::size_t j = k; j < width; ++j) rotate(top[j - k], row_[j]);
    for (std::size_t j = width; j < row_.size(); ++j) rotate(top[j], row_[j]);
    if (is_empty) return false;
  }
  return true;
}

void select_packed_root(const ArrowView& from, const nestim_pattern& pattern,
                        std::span<const std::size_t> chosen, const ArrowView& to) {
  const std::size_t size = pattern.banded + pattern.border;
  std::vector<std::size_t> position_of(size, size);
  for (std::size_t k = 0; k < chosen.size(); ++k) position_of[place_in(pattern, chosen[k])] = k;
  std::fill_n(to.data, chosen.size() * to.stride, 0.0);
  RowFolder folder(to);
  for (std::size_t i = 0; i < size; ++i) {
    each_column(from, i, i, size, [&](std::size_t j) {
      if (position_of[j] < size) folder.set(position_of[j], from(i, j));
    });
    folder.fold(from(i, size));
  }
}

void unpack_root(const ArrowView& from, const nestim_pattern& pattern, std::size_t count,
                 double* to) {
  std::vector<std::size_t> first(count);
  std::iota(first.begin(), first.end(), 0);
  select_packed_root(from, pattern, first, {to, dense_pattern(count), 1});
}

bool has_lost_pivot(const ArrowView& root, std::size_t column) {
  constexpr double noise = 2e-13;  // the share of a column that rotations can leave as error
  return !(std::abs(root(column, column)) > noise * column_norm(root, column));
}

// From the last row up: each is a combination of those below it.
std::vector<double> inverse_of_packed(const ArrowView& root, std::size_t size) {
  std::vector<double> values(size * root.stride);
  ArrowView inverse = root;
  inverse.data = values.data();
  for (std::size_t i = size; i-- > 0;) {
    inverse(i, i) = 1 / root(i, i);
    each_column(root, i, i + 1, size, [&](std::size_t k) {
      if (const double share = root(i, k) / root(i, i); share != 0)
        each_column(root, i, k, size,
                    [&](std::size_t j) { inverse(i, j) -= share * inverse(k, j); });
    });
  }
  return values;
}

}  // namespace nestim

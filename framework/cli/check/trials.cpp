#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <nestim/cli/check/integral.hpp>
#include <nestim/cli/check/trials.hpp>

namespace nestim::check {
namespace {

// No value is round, or the same for two parameters, lest a mistake vanish there. A shape of either
// sign is usually an exponent, and is tame only near 0.
struct Level {
  double size, signed_size;
};
constexpr Level ordinary_level{1.63, 0.21};
constexpr Level low_level{0.57, -0.31};
constexpr Level high_level{4.7, 0.67};

bool is_signed(const nestim_parameter& domain) { return domain.lower < 0 && domain.upper > 0; }

bool is_free_location(const nestim_parameter& domain) {
  return (domain.role == NESTIM_LOCATION || domain.role == NESTIM_SHIFT) &&
         domain.lower == -infinity && domain.upper == infinity;
}

// `value` itself in a domain about 0, and otherwise so far from the edge that is nearer 0. It is
// drawn in as it nears a finite edge.
double into_domain(double value, const nestim_parameter& domain) {
  if (is_signed(domain)) return value / (1 + value / (value < 0 ? domain.lower : domain.upper));
  const double gap = value / (1 + value / (domain.upper - domain.lower));
  return domain.lower >= 0 ? domain.lower + gap : domain.upper - gap;
}

// `rank`, from 0 to below 1, tells the parameters apart.
double value_at(Level level, const nestim_parameter& domain, double rank) {
  return into_domain((is_signed(domain) ? level.signed_size : level.size) * (1 + 0.6 * rank),
                     domain);
}

double rank_of(std::size_t k, std::size_t count) {
  return static_cast<double>(k) / static_cast<double>(count);
}

// The parameters rise from number `first` on, in one direction or the other, and round again.
Values point_in_order(const Family& family, Level level, std::size_t first, bool is_reversed) {
  constexpr double apart = 5.3;  // of locations: no sample tells nearer parts of a mixture apart
  const std::size_t count = family->parameter_count;
  Values values(count);
  double location = 0.43;
  for (std::size_t place = 0; place < count; ++place) {
    const std::size_t k = (is_reversed ? first + count - place : first + place) % count;
    const nestim_parameter& domain = family->parameters[k];
    values[k] = value_at(level, domain, rank_of(place, count));
    if (is_free_location(domain)) values[k] = std::exchange(location, location + apart);
  }
  return values;
}

}  // namespace

Values ordinary_point(const Family& family) {
  constexpr double near_one = 1e-3;
  const std::size_t count = family->parameter_count;
  std::optional<Values> first_with_mass;
  for (const Level level : {ordinary_level, low_level, high_level}) {
    for (std::size_t order = 0; order < 2 * count; ++order) {
      Values point = point_in_order(family, level, order / 2, order % 2 == 1);
      try {
        const double total = Integral(family, point).total().value;
        if (std::abs(total - 1) < near_one) return point;
        if (total > 0 && !first_with_mass) first_with_mass = point;
      } catch (const Infeasible&) {
        continue;
      }
    }
    if (first_with_mass) break;
  }
  return first_with_mass.value_or(point_in_order(family, ordinary_level, 0, false));
}

std::vector<Values> points_around(const Family& family, const Values& ordinary) {
  constexpr double leftwards = 2.9;
  const std::span domains = family.parameters();
  std::vector<Values> points;
  // Locations move together, and so keep their order, until all are negative.
  Values moved = ordinary;
  double highest = 0;
  for (std::size_t k = 0; k < domains.size(); ++k)
    if (is_free_location(domains[k])) highest = std::max(highest, ordinary[k]);
  for (std::size_t k = 0; k < domains.size(); ++k)
    if (is_free_location(domains[k])) moved[k] -= highest + leftwards;
  if (moved != ordinary) points.push_back(moved);

  for (const Level level : {low_level, high_level}) {
    Values all = moved;
    for (std::size_t k = 0; k < domains.size(); ++k) {
      if (is_free_location(domains[k])) continue;
      points.emplace_back(ordinary)[k] = all[k] =
          value_at(level, domains[k], rank_of(k, domains.size()));
    }
    if (all != points.back()) points.push_back(all);
  }
  return points;
}

std::vector<Values> points_at_zero(const Family& family, const Values& ordinary) {
  std::vector<Values> points;
  for (std::size_t k = 0; k < ordinary.size(); ++k)
    if (const nestim_parameter& domain = family->parameters[k];
        is_signed(domain) && (domain.role == NESTIM_SHAPE || domain.role == NESTIM_RATE))
      points.emplace_back(ordinary)[k] = 0;
  return points;
}

std::vector<Values> points_on_grid(const Family& family, const Values& ordinary) {
  std::vector<Values> points = points_around(family, ordinary);
  for (std::size_t k = 0; k < ordinary.size(); ++k) {
    const nestim_parameter& domain = family->parameters[k];
    if (is_free_location(domain)) continue;
    for (const double size : {0.9, 1.1, 1.0, 0.7, 1.4, 0.45, 1.9, 0.3, 2.5, 0.1, 3.5, 7.0}) {
      points.emplace_back(ordinary)[k] = into_domain(size, domain);
      if (is_signed(domain)) points.emplace_back(ordinary)[k] = into_domain(-size, domain);
    }
  }
  return points;
}

std::vector<Values> data_rows(const Family& family) {
  // Whole numbers come first, since a family may count on them without saying so.
  constexpr std::array values{7.0, 12.0, 3.0, 1.0, 0.4, 0.0};
  constexpr std::size_t enough = 3;
  constexpr std::size_t most_tries = 2000;
  const std::size_t first = family->choice_count > 0 ? 1 : 0;
  std::vector<Values> rows;
  const auto offer = [&](const Values& row) {
    Values chosen = row;
    if (first > 0) chosen[0] = 0;
    const bool is_sound = std::ranges::none_of(row, [](double each) { return std::isnan(each); }) &&
                          (family->objection == nullptr ||
                           !family->objection(family->context, not_a_number, chosen.data()));
    if (is_sound && std::ranges::count(rows, row) == 0) rows.push_back(row);
  };
  for (std::size_t index = 0; index < most_tries && rows.size() + 1 < enough; ++index) {
    Values row = family.data();
    for (std::size_t j = first, digits = index; j < row.size(); ++j, digits /= values.size())
      row[j] = values[(digits + j - first) % values.size()];
    offer(row);
  }
  offer(family.data());
  expect(!rows.empty(), "it objects to every row of data that was tried, and to its defaults");
  return rows;
}

}  // namespace nestim::check

// The changes of x and the parameters under which a distribution says that it stays the same.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/cli/check/claims.hpp>
#include <nestim/support/names.hpp>

namespace nestim::check {
namespace {

using Roles = std::initializer_list<std::uint32_t>;

bool has_role(const nestim_parameter& parameter, Roles roles) {
  return std::ranges::count(roles, parameter.role) > 0;
}

// Empty if no parameter has one of the roles.
std::string names_with(const Family& family, Roles roles) {
  std::vector<std::string> names;
  for (const nestim_parameter& parameter : family.parameters())
    if (has_role(parameter, roles)) names.emplace_back(parameter.name);
  return names.empty() ? "" : list_in_words(names);
}

double log_pdf_or_nothing(const Family& family, double x, const Values& parameters) {
  try {
    return family.log_at(NESTIM_LOG_PDF, x, parameters);
  } catch (const Infeasible&) {
    return -infinity;
  }
}

double product_of(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// What is left of the last vector once the others have explained all that they can.
Values residual_of_last(std::vector<Values> vectors) {
  constexpr double noise = 1e-14;  // in a sum of squared differences
  for (std::size_t i = 0; i + 1 < vectors.size(); ++i) {
    const double length = product_of(vectors[i], vectors[i]);
    for (std::size_t j = i + 1; length > noise && j < vectors.size(); ++j)
      add(vectors[j], -product_of(vectors[i], vectors[j]) / length, vectors[i]);
  }
  return vectors.back();
}

// The slope of logs(t) at 0.
Values slopes_of(const std::function<Values(double)>& logs) {
  constexpr double step = 1e-6;
  Values slopes;
  for (const double side : {-1, 1}) add(slopes, side / (2 * step), logs(side * step));
  return slopes;
}

}  // namespace

void check_locations(const Member& member) {
  const Family& family = member.family;
  const Roles roles{NESTIM_LOCATION, NESTIM_SHIFT};
  const std::string names = names_with(family, roles);
  if (names.empty()) return;
  double offset = 3 * member.spread();
  for (std::size_t k = 0; k < member.parameters.size(); ++k)
    if (has_role(family->parameters[k], roles))
      offset = std::min(offset, (family->parameters[k].upper - member.parameters[k]) / 2);
  Values moved = member.parameters;
  for (std::size_t k = 0; k < moved.size(); ++k)
    if (has_role(family->parameters[k], roles)) moved[k] += offset;

  for (const double x : member.integral.quantiles({0.11, 0.3, 0.52, 0.7, 0.89})) {
    const double before = member.log_at(NESTIM_LOG_PDF, x);
    const double after = log_pdf_or_nothing(family, x + offset, moved);
    // Beside a pole, the last digit of the sum is worth more than the tolerance.
    const double blur =
        std::abs(member.log_at(NESTIM_LOG_PDF, x + 8 * epsilon * (std::abs(x) + offset)) - before);
    expect(std::abs(after - before) < member.slack * 1e-9 + (std::isfinite(blur) ? blur : 0),
           "adding {:g} to x = {:g} and to {} changes log_pdf from {:.7g} to {:.7g}. A fit moves "
           "the data and every NESTIM_LOCATION together, and would be wrong. A parameter that is "
           "no location is a NESTIM_SHAPE",
           offset, x, names, before, after);
  }
}

// The other parameters may answer a change of units in any way. So the change that is left, once x
// and the scales have moved, must be one that they can undo.
void check_scales(const Member& member) {
  const Family& family = member.family;
  const Roles roles{NESTIM_SCALE, NESTIM_LOG_SCALE, NESTIM_RATE};
  const std::string names = names_with(family, roles);
  if (names.empty() || family.is(NESTIM_DISCRETE)) return;
  Values x = member.integral.quantiles(even_shares(2 * std::size_t{NESTIM_MAX_PARAMETERS}));
  // A step must be slight beside the way to an end. An atom has no density to be stretched.
  for (const Side side : both_sides) {
    const double end = family.end(side, member.parameters)[0];
    const double margin = family.declared(side).kind == NESTIM_END_CONSTANT ? 0 : 0.01;
    std::erase_if(x, [&](double each) { return std::abs(each - end) <= margin; });
  }

  std::vector<Values> slopes;
  for (std::size_t k = 0; k < member.parameters.size(); ++k) {
    if (has_role(family->parameters[k], roles)) continue;
    slopes.push_back(slopes_of([&](double t) {
      Values moved = member.parameters;
      moved[k] += t * member.ruler.units[k];
      return family.logs(NESTIM_LOG_PDF, x, moved);
    }));
  }
  slopes.push_back(slopes_of([&](double t) {
    Values moved = member.parameters;
    for (std::size_t k = 0; k < moved.size(); ++k) {
      const std::uint32_t role = family->parameters[k].role;
      if (role == NESTIM_LOG_SCALE) moved[k] += t;
      if (role == NESTIM_RATE) moved[k] *= std::exp(-t);
      if (has_role(family->parameters[k], {NESTIM_SCALE, NESTIM_LOCATION, NESTIM_SHIFT}))
        moved[k] *= std::exp(t);
    }
    Values stretched;
    add(stretched, std::exp(t), x);
    Values logs = family.logs(NESTIM_LOG_PDF, stretched, moved);
    for (double& each : logs) each += t;
    return logs;
  }));

  constexpr double tolerance = 1e-3;  // a wrong role leaves about 1
  const Values left = residual_of_last(slopes);
  const double size = std::sqrt(product_of(left, left) / static_cast<double>(left.size()));
  if (!std::isfinite(size)) throw Skipped("it is too rough for differences");
  expect(size < tolerance,
         "when x grows by 1%, and {} to suit, log_pdf is off by about {:.2g}, whatever the other "
         "parameters do. A NESTIM_SCALE has the units of x, a NESTIM_LOG_SCALE is the log of one, "
         "and a NESTIM_RATE is one over it",
         names, size / 100);
}

void check_components(const Member& member) {
  const Family& family = member.family;
  const Values x = member.values(12);
  const auto given = uniform(member.parameters);
  const Block block(family, x, given);
  const Values logs = family.logs(NESTIM_LOG_PDF, x, member.parameters);
  const double tolerance = member.slack * 1e-11;
  if (family->component_count > 0) {
    Values columns = room_for(2 * std::size_t{family->component_count});
    block.require(family->shares(family->context, &block, columns.data()), "shares");
    for (std::size_t row = 0; row < x.size(); ++row) {
      double sum = 0;
      for (std::size_t at = row; at < columns.size(); at += 2 * block_rows) sum += columns[at];
      // An inflated end has mass that is no component's.
      const bool is_on_end = x[row] == family.end(Side::lower, member.parameters)[0];
      expect(sum < 1 + tolerance && sum > (is_on_end ? 0 : 1) - tolerance,
             "the shares of x = {:g} add up to {:.12g}", x[row], sum);
    }
  }
  for (std::uint32_t index = 0; index < family->exchange_count; ++index) {
    Values exchanged = member.parameters;
    family->exchange(family->context, index, exchanged.data());
    const Values after = family.logs(NESTIM_LOG_PDF, x, exchanged);
    for (std::size_t row = 0; row < x.size(); ++row)
      expect(std::abs(after[row] - logs[row]) < tolerance * (1 + std::abs(logs[row])),
             "exchange {} changes log_pdf at x = {:g} from {:.12g} to {:.12g}", index, x[row],
             logs[row], after[row]);
    const auto is_out_of_order = [&](const Values& parameters) {
      const auto columns = uniform(parameters);
      const Block one(family, {x.data(), 1}, columns);
      return family->is_out_of_order(family->context, index, &one) != 0;
    };
    expect(!is_out_of_order(member.parameters) || !is_out_of_order(exchanged),
           "the parameters are out of order both before and after exchange {}", index);
  }
}

}  // namespace nestim::check

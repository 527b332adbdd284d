// A row gets the same answer in any company, and at any CPU tier.
#include <algorithm>
#include <cmath>

#include <nestim/cli/check/claims.hpp>
#include <nestim/cli/check/trials.hpp>

namespace nestim::check {
namespace {

constexpr std::size_t few_rows = 11;  // more than the widest pack, and a multiple of none

// Every set of a few parameters. Of many, which have too many sets, each alone and all together.
std::vector<std::uint32_t> varying_masks(std::size_t count) {
  constexpr std::size_t few = 6;
  std::vector<std::uint32_t> masks{~0U >> (NESTIM_MAX_PARAMETERS - count)};
  for (std::uint32_t mask = 1; mask != 0 && mask < masks[0]; mask += count <= few ? 1 : mask)
    masks.push_back(mask);
  return masks;
}

// Where an end has moved past x there is no finite value, and only that must agree.
void compare_row(const Member& member, const Values& found, const Values& alone,
                 std::string_view where) {
  if (!std::isfinite(alone[0]) && !std::isfinite(found[0])) return;
  member.ruler.expect_close(found, alone, member.slack * 1e-11, where);
}

void compare_sums(const Member& member, const Family& family, const Family& baseline,
                  const Values& x) {
  if (family->sum == nullptr) return;
  const Values weights = draws(x.size(), 2);
  Values plain;
  Values weighted;
  for (std::size_t count = 1; count <= x.size(); ++count) {
    const Values head(x.data(), x.data() + count);
    const Values last = baseline.with_data({family.data(count - 1)})
                            .row(NESTIM_LOG_PDF, head.back(), member.parameters);
    if (!std::isfinite(last[0])) return;
    add(plain, 1, last);
    add(weighted, weights[count - 1], last);
    const double tolerance = member.slack * 1e-12;
    member.ruler.expect_close(
        family.sum(head, {}, member.parameters, static_cast<unsigned>(count % 3)), plain, tolerance,
        fmt::format("for the sum of {} rows", count));
    member.ruler.expect_close(family.sum(head, weights, member.parameters), weighted, tolerance,
                              fmt::format("for the weighted sum of {} rows", count));
  }
}

// `family` has the data of each row, and `columns` its parameters.
void compare_with_rows_alone(const Member& member, const Family& family,
                             const std::vector<Values>& columns) {
  const auto parameters_of = [&](std::size_t row) {
    Values own;
    for (const Values& column : columns) own.push_back(column[row % column.size()]);
    return own;
  };
  const Values x = member.values(few_rows);
  for (std::uint32_t function = 0; function < family.function_count(); ++function) {
    const auto found = family.rows(function, x, columns);
    for (std::size_t row = 0; row < x.size(); ++row)
      compare_row(member, found[row],
                  family.with_data({family.data(row)}).row(function, x[row], parameters_of(row)),
                  fmt::format("{}, in row {}", call_in_words(function, x[row]), row + 1));
  }
  if (family->quantile == nullptr || family.is_joint()) return;
  const Values p = draws(few_rows, 3);
  const Values found = family.quantiles(p, columns);
  for (std::size_t row = 0; row < p.size(); ++row) {
    const double alone =
        family.with_data({family.data(row)}).quantiles({p[row]}, uniform(parameters_of(row)))[0];
    expect(found[row] == alone ||
               std::abs(found[row] - alone) < member.slack * 1e-11 * (1 + std::abs(alone)),
           "quantile({:g}) is {} among other rows and {} alone", p[row], found[row], alone);
  }
}

}  // namespace

void check_blocks(const Member& member, const Family& baseline) {
  const Family& family = member.family;
  const Values x = member.values(block_rows + 2);
  const auto columns = uniform(member.parameters);
  for (std::uint32_t function = 0; function < family.function_count(); ++function) {
    // The tails are slow, and share their loop with the density.
    const std::size_t stride = function == NESTIM_LOG_PDF ? 1 : 25;
    for (std::size_t count = 1; count <= block_rows; count += count < 3 ? 1 : stride) {
      const Values head(x.data(), x.data() + count);
      const auto found = family.rows(function, head, columns, static_cast<unsigned>(count % 3));
      for (const std::size_t row : {count / 2, count - 1})
        compare_row(
            member, found[row], baseline.row(function, x[row], member.parameters),
            fmt::format("{}, row {} of {}", call_in_words(function, x[row]), row + 1, count));
    }
  }
  compare_sums(member, family, baseline, x);
}

void check_varying_parameters(const Member& member) {
  const std::size_t count = member.parameters.size();
  for (const std::uint32_t mask : varying_masks(count)) {
    auto columns = uniform(member.parameters);
    for (std::size_t row = 1; row < few_rows; ++row) {
      const Values own = member.nudged(draws(count, static_cast<unsigned>(row)));
      for (std::size_t k = 0; k < count; ++k)
        if ((mask >> k & 1U) != 0) columns[k].push_back(own[k]);
    }
    compare_with_rows_alone(member, member.family, columns);
  }
}

void check_varying_data(const Member& member) {
  std::vector<Values> rows = data_rows(member.family);
  const auto columns = uniform(member.parameters);
  compare_with_rows_alone(member, member.family.with_data(rows), columns);
  if (const std::size_t choices = member.family->choice_count; choices > 0) {
    rows.resize(choices * rows.size(), rows[0]);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row][0] = static_cast<double>(row % choices);
    compare_with_rows_alone(member, member.family.with_data(rows), columns);
  }
  // The least value is the likeliest to suit all the data.
  const Values x(few_rows, std::ranges::min(member.values(few_rows)));
  compare_sums(member, member.family.with_data(rows), member.family, x);
}

}  // namespace nestim::check

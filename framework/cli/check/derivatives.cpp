// Every derivative that a distribution gives, against differences.
#include <cmath>

#include <nestim/cli/check/claims.hpp>

namespace nestim::check {
namespace {

constexpr double derivative_tolerance = 1e-7;  // before the slack

// False if differences say nothing there.
bool compare_in_parameters(const Member& member, const Columns& columns, std::string_view where) {
  const auto where_feasible = [&](const Values& at) -> Values {
    try {
      return columns(at);
    } catch (const Infeasible&) {
      return {};
    }
  };
  return member.ruler.expect_derivatives(where_feasible, member.parameters,
                                         member.slack * derivative_tolerance, where);
}

}  // namespace

void check_derivatives(const Member& member) {
  const Family& family = member.family;
  bool is_resolved = false;
  const auto compare = [&](std::uint32_t function, double x) {
    // Whether a tail may be nothing there is another claim.
    if (!std::isfinite(member.log_at(function, x))) return;
    const auto columns = [&](const Values& at) { return family.row(function, x, at); };
    is_resolved |= compare_in_parameters(member, columns, call_in_words(function, x));
  };
  for (const double x : member.integral.quantiles({0.013, 0.21, 0.43, 0.66, 0.87, 0.991}))
    for (std::uint32_t function = 0; function < family.function_count(); ++function)
      compare(function, x);
  for (const Side side : both_sides) {
    constexpr double far_out = 1e-7;
    const double x = member.integral.quantiles({side == Side::lower ? far_out : 1 - far_out})[0];
    compare(NESTIM_LOG_PDF, x);
    if (family.is(NESTIM_HAS_CDF)) compare(side == Side::lower ? NESTIM_LOG_CDF : NESTIM_LOG_SF, x);

    const auto end = [&](const Values& at) { return family.end(side, at); };
    if (family.declared(side).kind == NESTIM_END_FUNCTION && !family.is(NESTIM_DISCRETE) &&
        std::isfinite(end(member.parameters)[0]))
      compare_in_parameters(member, end,
                            side == Side::lower ? "for the lower end" : "for the upper end");
  }
  if (!is_resolved) throw Skipped("it is too rough for differences");
}

void check_derivatives_in_x(const Member& member) {
  const Family& family = member.family;
  if (family->log_pdf_in_x == nullptr)
    throw Skipped("it has no log_pdf_in_x, and cannot be a prior");
  for (const double p : {0.053, 0.31, 0.62, 0.93}) {
    const Values near = member.integral.quantiles({p, p + 0.04});
    if (member.integral.knot_at(Side::lower, p).own > 0) continue;
    const Ruler in_x{{"x"}, {near[1] - near[0]}, 1};
    const auto columns = [&](const Values& at) { return family.in_x(at[0], member.parameters); };
    const std::string where = fmt::format("for log_pdf_in_x at x = {:g}", near[0]);
    in_x.expect_close({columns(near)[0]}, {member.log_at(NESTIM_LOG_PDF, near[0])},
                      member.slack * 1e-11, where);
    in_x.expect_derivatives(columns, {near[0]}, member.slack * derivative_tolerance, where);
  }
}

void check_penalty(const Member& member) {
  const Family& family = member.family;
  const auto columns = [&](const Values& at) {
    Values totals(column_count(at.size(), 2), not_a_number);
    require(family->penalty(family->context, at.data(), totals.data()), "penalty");
    return totals;
  };
  Values found;
  try {
    found = columns(member.parameters);
  } catch (const Infeasible& refusal) {
    throw Skipped(refusal.what());
  }
  compare_in_parameters(member, columns, "for the penalty");
  for (std::size_t k = 0; k < member.parameters.size(); ++k)
    expect((family->penalty_mask >> k & 1U) != 0 || found[1 + k] == 0,
           "the penalty depends on {}, which penalty_mask leaves out", member.ruler.variables[k]);
}

}  // namespace nestim::check

// Bundled families, each with one thing in its table made wrong.
#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <span>

#include <doctest/doctest.h>

#include <nestim/sdk/plugin.hpp>

#include "findings.hpp"

namespace nestim {
namespace {

// One row of one function, on its way back to the host.
struct Answer {
  std::uint32_t function;
  const nestim_block& block;
  std::size_t row;
  double* columns;

  double x() const { return block.x[row]; }
  double parameter(std::size_t k) const {
    return block.parameters[k][(block.varying >> k & 1U) * row];
  }
  double& operator[](std::size_t column) const { return columns[column * block_rows + row]; }
};

// The ABI's functions capture nothing, so the mistake that is being tried is kept here.
nestim_distribution right;
std::function<void(const Answer&)> spoil;

class Forgery {
 public:
  explicit Forgery(const std::string& family)
      : original_(Registry().distribution(family)),
        parameters(original_.parameters().begin(), original_.parameters().end()),
        table(right = original_.table()) {
    table.parameters = parameters.data();
    table.shifted = nullptr;
  }

  // Nothing else is left that could disagree with them.
  void spoil_rows(std::function<void(const Answer&)> change) {
    spoil = std::move(change);
    table.sum = nullptr;
    table.log_pdf_in_x = nullptr;
    table.rows = [](void* context, std::uint32_t function, const nestim_block* block,
                    std::uint32_t order, double* columns) {
      const nestim_status status = right.rows(context, function, block, order, columns);
      for (std::size_t row = 0; status == NESTIM_OK && row < block->rows; ++row)
        spoil({function, *block, row, columns});
      return status;
    };
  }

 private:
  Distribution original_;

 public:
  std::vector<nestim_parameter> parameters;
  nestim_distribution table;
  const nestim_plugin entry{.abi_version = NESTIM_ABI_VERSION,
                            .size = sizeof(nestim_plugin),
                            .kind = NESTIM_KIND_DISTRIBUTION,
                            .name = "forged",
                            .summary = "",
                            .functions = &table};
};

// The first failure must be of that claim, and have those words.
void expect_caught(const std::string& family, const std::string& claim, const std::string& words,
                   const std::function<void(Forgery&)>& plant) {
  static std::deque<Forgery> forgeries;
  plant(forgeries.emplace_back(family));
  const std::vector<std::string> failures = findings_of_family(forgeries.back().entry).failures();
  INFO(family, ", ", claim, ", ", words, ":\n", joined(failures));
  CHECK((!failures.empty() && failures[0].starts_with(claim) &&
         failures[0].find(words) != std::string::npos));
}

void expect_rows_caught(const std::string& family, const std::string& claim,
                        const std::string& words,
                        const std::function<void(const Answer&)>& change) {
  expect_caught(family, claim, words, [&](Forgery& forged) { forged.spoil_rows(change); });
}

// Calls the right member, and then changes what it wrote to its last argument.
template <auto member, auto change>
constexpr auto followed_by = []<class... Arguments>(Arguments... arguments) {
  const nestim_status status = (right.*member)(arguments...);
  if (status == NESTIM_OK) change(std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)));
  return status;
};

TEST_CASE("a wrong density is caught, wherever in its domain it is wrong") {
  const std::string total = "the density integrates to one";
  expect_rows_caught("normal", "it loads", "the normal's is",
                     [](const Answer& a) { a[0] += 0.001; });
  expect_rows_caught("logistic", total, "integrates to 1.001", [](const Answer& a) {
    if (a.function == NESTIM_LOG_PDF) a[0] += 0.001;
  });
  expect_rows_caught("weibull", total, "lack the term - log(scale)", [](const Answer& a) {
    if (a.function == NESTIM_LOG_PDF) a[0] += std::log(a.parameter(0));
  });
  expect_rows_caught("gamma", total, "shape = 0.7", [](const Answer& a) {
    if (a.function == NESTIM_LOG_PDF && a.parameter(1) < 1) a[0] -= 0.01;
  });
  expect_rows_caught("gev", total, "shape = -0.4", [](const Answer& a) {
    if (a.function == NESTIM_LOG_PDF && a.parameter(2) < 0) a[0] -= 0.01;
  });
  expect_rows_caught("logistic", "it has a density all through", "location = -2.9",
                     [](const Answer& a) { a[0] += 0 * std::log(a.parameter(0)); });
  expect_caught("poisson", total, "declared discrete",
                [](Forgery& forged) { forged.table.flags &= ~NESTIM_DISCRETE; });
  expect_caught("poisson", total, "unless it is closed",
                [](Forgery& forged) { forged.table.ends[NESTIM_LOWER].flags = 0; });
  expect_caught("exponential", total, "wrong end", [](Forgery& forged) {
    forged.table.ends[NESTIM_UPPER] = {.kind = NESTIM_END_CONSTANT, .value = 10};
  });
}

TEST_CASE("wrong tails are caught") {
  const std::string tails = "the cdf and survival agree";
  expect_rows_caught("weibull", tails, "not the integral", [](const Answer& a) {
    if (a.function == NESTIM_LOG_SF)
      for (std::size_t column = 0; column < 6; ++column) a[column] *= 1.001;
  });
  const auto with_rows = [](auto rows) {
    return [=](Forgery& forged) { forged.table.rows = rows; };
  };
  expect_caught("gumbel-max", tails, "the other tail",
                with_rows([](void* context, std::uint32_t function, const nestim_block* block,
                             std::uint32_t order, double* columns) {
                  return right.rows(context, (3 - function) % 3, block, order, columns);
                }));
  expect_caught("poisson", tails, "P(X > x)",
                with_rows([](void* context, std::uint32_t function, const nestim_block* block,
                             std::uint32_t order, double* columns) {
                  std::vector x(block->x, block->x + block->rows);
                  for (double& value : x) value -= function == NESTIM_LOG_SF ? 1 : 0;
                  nestim_block moved = *block;
                  moved.x = x.data();
                  return right.rows(context, function, &moved, order, columns);
                }));
  for (const std::uint32_t tail : {NESTIM_LOG_CDF, NESTIM_LOG_SF})
    expect_rows_caught("logistic", "far tails keep their digits",
                       tail == NESTIM_LOG_SF ? "log(1 - cdf)" : "log(1 - survival)",
                       [=](const Answer& a) {
                         if (a.function == tail && a[0] < -20)
                           a[0] = std::log(1 - (1 - std::exp(a[0])));
                       });
  expect_rows_caught("weibull", "nothing lies beyond the ends", "should be 0", [](const Answer& a) {
    if (a.function == NESTIM_LOG_SF && a.x() < 0) a[0] = not_a_number;
  });
}

TEST_CASE("wrong derivatives are caught") {
  const std::string slopes = "derivatives match differences";
  expect_rows_caught("weibull", slopes, "derivative in scale",
                     [](const Answer& a) { a[1] += 0.001; });
  expect_rows_caught("gamma", slopes, "second derivative in scale and shape", [](const Answer& a) {
    if (a.function == NESTIM_LOG_SF) a[4] *= 1.01;
  });
  expect_rows_caught("gev", slopes, "shape = 0:", [](const Answer& a) {
    if (a.parameter(2) == 0) a[3] = 0;
  });
  expect_caught("gev", slopes, "for the lower end", [](Forgery& forged) {
    forged.table.end_rows =
        followed_by<&nestim_distribution::end_rows, [](double* out) { out[2 * block_rows] *= 2; }>;
  });
  expect_caught("gamma", "derivatives in x", "derivative in x", [](Forgery& forged) {
    forged.table.log_pdf_in_x = followed_by<&nestim_distribution::log_pdf_in_x,
                                            [](double* out) { out[block_rows] += 0.01; }>;
  });
  expect_caught("weibull", "the penalty", "penalty_mask leaves out",
                [](Forgery& forged) { forged.table.penalty_mask = 1; });
}

TEST_CASE("false declarations are caught") {
  const auto with_role = [](std::size_t k, std::uint32_t role) {
    return [=](Forgery& forged) { forged.parameters[k].role = role; };
  };
  expect_caught("lognormal", "locations move", "meanlog", with_role(0, NESTIM_LOCATION));
  expect_caught("lognormal", "scales grow", "sdlog", with_role(1, NESTIM_SCALE));
  expect_caught("gompertz", "scales grow", "rate", with_role(0, NESTIM_SCALE));
  expect_caught("weibull", "scales grow", "scale", with_role(0, NESTIM_LOG_SCALE));
  expect_caught("exponential", "scales grow", "NESTIM_RATE", with_role(0, NESTIM_RATE));
  expect_caught("uniform", "locations move", "and to low", with_role(1, NESTIM_SHAPE));
  expect_caught("logistic", "it loads", "`gaussian`",
                [](Forgery& forged) { forged.table.flags |= NESTIM_GAUSSIAN; });
  expect_caught(
      "weibull", "an end that is a mode", "rises away from the lower end",
      [](Forgery& forged) { forged.table.ends[NESTIM_LOWER].flags = NESTIM_END_IS_MODE; });
  expect_caught("exponential", "nothing lies beyond", "declared closed", [](Forgery& forged) {
    forged.table.ends[NESTIM_LOWER].flags |= NESTIM_END_CLOSED;
  });
  expect_caught("student", "its limit", "Did you mean 'normal'?",
                [](Forgery& forged) { forged.table.limit = "normall"; });
  static double threshold = 0;
  for (const double wrong : {0.5, 2.0}) {
    threshold = wrong;
    expect_caught("weibull", "the density meets its ends",
                  wrong < 1 ? "says that it is zero" : "says that it is infinite",
                  [](Forgery& forged) {
                    forged.table.contact = [](void*, std::uint32_t, const double* at) {
                      return at[1] < threshold ? std::uint32_t{NESTIM_CONTACT_POLE} : 0;
                    };
                  });
  }
  expect_caught("binomial", "it objects to no possible row", "Too many", [](Forgery& forged) {
    forged.table.objection = [](void*, double x, const double* trials) {
      return x >= *trials ? "Too many" : nullptr;
    };
  });
}

TEST_CASE("wrong helpers are caught") {
  using Table = nestim_distribution;
  expect_caught("weibull", "quantiles invert", "but the density gives", [](Forgery& forged) {
    forged.table.quantile = followed_by<&Table::quantile, [](double* x) { *x *= 1.001; }>;
  });
  expect_caught("poisson", "quantiles invert", "the least x", [](Forgery& forged) {
    forged.table.quantile = followed_by<&Table::quantile, [](double* x) { *x += 1; }>;
  });
  expect_caught("exponential", "draws follow", "8000 draws", [](Forgery& forged) {
    forged.table.draw = [](void*, const nestim_block* block, const nestim_random* random,
                           double* x) {
      random->uniform(random->context, x, block->rows);
      for (double& value : std::span(x, block->rows))
        value = -std::log(value) / block->parameters[0][0];
      return nestim_status{NESTIM_OK};
    };
  });
  expect_caught("gamma", "starts are feasible", "outside the domain of shape", [](Forgery& forged) {
    forged.table.start = followed_by<&Table::start, [](double* guess) { guess[1] -= 1; }>;
  });
  expect_caught("uniform", "starts are feasible", "in its support", [](Forgery& forged) {
    forged.table.start = followed_by<&Table::start, [](double* guess) { guess[0] += 0.5; }>;
  });
  expect_caught("weibull", "closed forms", "higher below it", [](Forgery& forged) {
    forged.table.conditional = followed_by<&Table::conditional, [](double* at) { *at *= 1.001; }>;
  });
  expect_caught("exponential", "closed forms", "with censored rows", [](Forgery& forged) {
    forged.table.conditional = [](void* context, std::uint32_t k, const nestim_block* exact,
                                  const nestim_block* /*censored*/, double* at) {
      return right.conditional(context, k, exact, nullptr, at);
    };
  });
  expect_caught("gamma", "two values stand in", "`condense`", [](Forgery& forged) {
    forged.table.condense =
        followed_by<&Table::condense, [](nestim_condensed* pair) { pair->constant += 1e-4; }>;
  });
  expect_caught("poisson", "rows suggest", "suggests mean = 0", [](Forgery& forged) {
    forged.table.suggest = [](void*, const nestim_block* block, double* values, double* weights) {
      std::copy_n(block->x, block->rows, values);
      std::fill_n(weights, block->rows, 1);
      return nestim_status{NESTIM_OK};
    };
  });
}

TEST_CASE("wrong claims about components are caught") {
  const std::string mixture = "mixture(normal, normal)";
  expect_caught(mixture, "components share", "add up to", [](Forgery& forged) {
    forged.table.shares = followed_by<&nestim_distribution::shares, [](double* of) { *of /= 2; }>;
  });
  expect_caught(mixture, "components share", "exchange 0 changes", [](Forgery& forged) {
    forged.table.exchange = [](void*, std::uint32_t, double* at) { std::swap(at[0], at[2]); };
  });
  expect_caught("zero-inflated(gamma)", "the density integrates", "integrates to 0.3",
                [](Forgery& forged) { forged.table.ends[NESTIM_LOWER].flags = NESTIM_END_CLOSED; });
}

TEST_CASE("a row that depends on its company is caught") {
  expect_rows_caught("exponential", "every block length", "row 77 of 77", [](const Answer& a) {
    if (a.block.rows == 77 && a.row == 76) a[1] += 0.001;
  });
  expect_caught("logistic", "every block length", "weighted sum", [](Forgery& forged) {
    forged.table.sum = [](void* context, const nestim_block* block, std::uint32_t order,
                          double* totals) {
      nestim_block unweighted = *block;
      unweighted.weights = nullptr;
      return right.sum(context, &unweighted, order, totals);
    };
  });
  expect_rows_caught("weibull", "parameters may vary by row", "in row 2",
                     [](const Answer& a) { a[0] += a.parameter(1) - a.block.parameters[1][0]; });
  expect_rows_caught("binomial", "data may vary by row", "in row 2",
                     [](const Answer& a) { a[0] += a.block.data[0][a.row] - a.block.data[0][0]; });
  expect_rows_caught("wiener", "the choices add up", "joint", [](const Answer& a) {
    if (a.block.data[0][a.row] == 1) a[0] += 0.1;
  });
}

}  // namespace
}  // namespace nestim

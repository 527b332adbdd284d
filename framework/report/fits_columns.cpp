#include <algorithm>
#include <cmath>

#include <nestim/report/fits_columns.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/result/outline.hpp>

namespace nestim {
namespace {

template <class Test>
bool any(FitRows rows, Test test) {
  return std::ranges::any_of(rows, [&](const Fit* fit) { return test(*fit); });
}

bool strategies_differ(FitRows rows) {
  return any(rows, [&](const Fit& fit) { return fit.strategy != rows.front()->strategy; });
}

double censored(const Fit& fit) { return fit.units.censored(); }
double dropped(const Fit& fit) { return static_cast<double>(fit.dropped); }
double evaluations(const Fit& fit) { return static_cast<double>(fit.evaluations); }

// Under maximum likelihood the objective only repeats the log-likelihood.
double other_objective(const Fit& fit) {
  const bool repeats = std::abs(fit.objective + fit.loglik) <= 1e-9 * (1 + std::abs(fit.loglik));
  return repeats ? not_a_number : fit.objective;
}

class Figures {
 public:
  explicit Figures(FitRows rows) : rows_(rows) {}

  // With negative `decimals`, as many as the number needs.
  void add(std::string title, const std::function<double(const Fit&)>& value, int decimals = -1) {
    if (!any(rows_, [&](const Fit& fit) { return !std::isnan(value(fit)); })) return;
    columns.push_back({std::move(title), Align::point, [=](const Fit& fit) {
                         return decimals < 0 ? plain_number(value(fit))
                                             : with_decimals(value(fit), decimals);
                       }});
  }

  FitColumns columns;

 private:
  FitRows rows_;
};

}  // namespace

FitColumns operator+(FitColumns left, const FitColumns& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

void add_columns(TextTable& table, const FitColumns& columns) {
  for (const FitColumn& column : columns) table.add_column(column.title, column.align);
}

void add_cells(TextTable& table, const FitColumns& columns, const Fit* fit) {
  for (const FitColumn& column : columns) table.add(fit ? column.cell(*fit) : "");
}

FitColumns key_columns(const Fits& fits, FitRows rows) {
  FitColumns columns;
  for (std::size_t i = 0; i < fits.by.size(); ++i)
    columns.push_back({fits.by[i], Align::left, [i](const Fit& fit) { return fit.group.at(i); }});
  if (strategies_differ(rows)) columns.push_back({"strategy", Align::left, &Fit::strategy});
  return columns;
}

FitColumns size_columns(FitRows rows) {
  Figures figures(rows);
  figures.add("n", [](const Fit& fit) { return fit.units.total(); });
  if (any(rows, censored)) figures.add("censored", censored);
  if (any(rows, dropped)) figures.add("dropped", dropped);
  return figures.columns;
}

FitColumns figure_columns(const Fits& fits, FitRows rows, Detail detail) {
  const bool full = detail == Detail::full;
  const bool squares = any(rows, [](const Fit& fit) { return !std::isnan(fit.rss); });
  Figures figures(rows);
  const bool is_sd_known = fits.outline && !fits.outline->data.sigma.empty();
  const std::string sum_of_squares = full ? "residual sum of squares" : "rss";
  figures.add(is_sd_known ? "chi-square" : sum_of_squares, &Fit::rss);
  if (full) figures.add("residual sd", &Fit::residual_sd);
  figures.add("orthogonal error", &Fit::orthogonal_error);
  if (full || !any(rows, [](const Fit& fit) { return !std::isnan(fit.loglik); }))
    figures.add("objective", other_objective);
  if (full || !squares) figures.add(full ? "log-likelihood" : "loglik", &Fit::loglik, 2);
  if (full) {
    figures.add("AIC", &Fit::aic, 2);
    figures.add("BIC", &Fit::bic, 2);
    figures.add("KS distance", &Fit::ks_distance, 3);
  }
  if (strategies_differ(rows)) figures.add("evals", evaluations);
  return figures.columns;
}

FitColumns objective_columns(FitRows rows) {
  Figures figures(rows);
  figures.add("objective", &Fit::objective);
  figures.add("evaluations", evaluations);
  return figures.columns;
}

FitColumns ranking_columns(FitRows rows) {
  Figures figures(rows);
  figures.add("rank", [](const Fit& fit) {
    return fit.rank > 0 ? static_cast<double>(fit.rank) : not_a_number;
  });
  figures.columns.push_back({"model", Align::left, &Fit::model});
  figures.add("loglik", &Fit::loglik, 2);
  figures.add("AIC", &Fit::aic, 2);
  if (std::ranges::any_of(rows, has_jacobian)) figures.add("log-Jacobian", &Fit::log_jacobian, 2);
  figures.add("delta AIC", &Fit::delta_aic, 2);
  figures.add("KS distance", &Fit::ks_distance, 3);
  return figures.columns;
}

FitColumns status_columns(FitRows rows, Notes& notes) {
  if (!any(rows, [](auto& fit) { return fit.status != Status::converged || !fit.message.empty(); }))
    return {};
  return {{"status", Align::left, [&notes](const Fit& fit) {
             return std::string(name_of(fit.status)) + " " + notes.mark(fit.message);
           }}};
}

}  // namespace nestim

#include <algorithm>
#include <vector>

#include <nestim/report/trace_csv.hpp>
#include <nestim/support/names.hpp>

namespace nestim {

void TraceCsv::begin(std::span<const std::string> by, std::span<const std::string> parameters) {
  std::vector<std::string_view> names{"model", "strategy",  "start",       "evaluation",
                                      "phase", "estimator", "derivatives", "objective"};
  std::vector<std::string> titles(parameters.begin(), parameters.end());
  for (std::string& title : titles)
    if (std::ranges::any_of(names, [&](auto name) { return equal_ignoring_case(name, title); }))
      while (std::ranges::count(parameters, title) > 0) title.insert(0, "parameter_");
  names.insert(names.end(), titles.begin(), titles.end());
  csv_.header(by, names);
}

void TraceCsv::take(const TracedFit& fit, const TracedEvaluation& evaluation) {
  for (const std::string& label : fit.group) csv_.text(label);
  csv_.text(fit.model).text(fit.strategy);
  csv_.whole(evaluation.start).whole(evaluation.number);
  csv_.text(evaluation.phase).text(evaluation.estimator).text(evaluation.derivatives);
  csv_.number(evaluation.objective);
  for (const double value : evaluation.parameters) csv_.number(value);
  csv_.end_row();
}

}  // namespace nestim

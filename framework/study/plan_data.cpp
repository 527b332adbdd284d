#include <fmt/format.h>

#include <nestim/study/plan_data.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim {

std::unique_ptr<Source> open_data(const Plan& plan) {
  if (plan.model.is_objective()) return open_table(Table());
  if (plan.data.file.empty())
    throw Error(plan.place("data"), "the plan names no data file",
                plan.simulate ? "Give `file` in [data], or --data FILE. To draw samples instead, "
                                "run 'nestim simulate'."
                              : "Give `file` in [data], or --data FILE.");
  return open_file(plan.data.file, plan.data.format, plan.place("data.file"));
}

std::unique_ptr<Source> open_data(const Plan& plan, const Data& data) {
  if (!data.lend) return open_data(plan);
  if (!data.names.empty()) refuse_columns_of_objective(plan);
  return open_lent(data);
}

void refuse_columns_of_objective(const Plan& plan) {
  if (plan.model.is_objective())
    throw Error(plan.place("model"), "an objective has no data, but columns are given",
                "Leave them out.");
}

std::vector<std::string> notes_on_rows(const Dataset& dataset) {
  std::vector<std::string> notes = dataset.rows().notes;
  std::size_t incomplete = dataset.ungrouped();
  for (const Dataset::Group& group : dataset.groups()) incomplete += group.dropped;
  if (incomplete > 0)
    notes.push_back(fmt::format("{}: {} left out for a missing value",
                                dataset.rows().table.source(), count_of(incomplete, "row")));
  return notes;
}

}  // namespace nestim

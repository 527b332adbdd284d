#include <algorithm>

#include <nestim/model/problem/shared_rows.hpp>
#include <nestim/plan/models.hpp>
#include <nestim/study/rivals.hpp>
#include <nestim/study/tests.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// Less the columns that some model reads as numbers alone. That one predicts between and beyond
// their levels, so a value that is no level is no mistake.
Setting without_covariates(Setting setting, const std::deque<PreparedPlan>& models) {
  const auto is_covariate = [&](const auto& entry) {
    return std::ranges::any_of(models, [&](const PreparedPlan& model) {
      const Columns& columns = model.columns();
      return std::ranges::count(columns.predictors, entry.first) > 0 &&
             std::ranges::count(columns.factor_columns, std::vector{entry.first}) == 0;
    });
  };
  std::erase_if(setting.values, is_covariate);
  std::erase_if(setting.lists, is_covariate);
  return setting;
}

}  // namespace

Rivals::Rivals(const Plan& plan, Source& source, const Registry& registry)
    : notes_(compile_models(
          plan, [&](const Plan& each) { prepared_.emplace_back(each, source, registry); })) {
  std::vector<DataUse> uses;
  uses.reserve(prepared_.size());
  for (const PreparedPlan& each : prepared_) uses.push_back({&each.plan(), &each.columns()});
  datasets_ = read_shared_rows(uses, source, registry);
  for (std::size_t i = 0; i < prepared_.size(); ++i) {
    const PreparedPlan& prepared = prepared_[i];
    check_levels(without_covariates(prepared.jobs().front().request->setting, prepared_),
                 prepared.plan(), prepared.columns(), datasets_[i].rows().table);
    check_tests(prepared, datasets_[i]);
    rivals_.push_back({prepared, datasets_[i], owners_.size()});
    owners_.resize(owners_.size() + prepared.jobs().size(), i);
  }
}

std::size_t Rivals::strategies() const {
  return std::max<std::size_t>(1, prepared_.front().plan().strategies.size());
}

std::vector<std::string> Rivals::notes() const {
  std::vector<std::string> notes;
  const auto add = [&](const std::vector<std::string>& more) {
    for (const std::string& note : more) add_once(notes, note);
  };
  for (const Dataset& dataset : datasets_) add(dataset.rows().notes);
  add(notes_);
  for (const PreparedPlan& prepared : prepared_) add(prepared.notes());
  return notes;
}

}  // namespace nestim

#include <algorithm>

#include <fmt/format.h>

#include <nestim/model/problem/dataset.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/study/refitter.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

using Column = Refitter::Column;

std::unique_ptr<Source> open_columns(const std::vector<std::string>& names,
                                     std::span<const Column> columns) {
  Table table;
  for (std::size_t i = 0; i < names.size(); ++i) table.borrow(names[i], columns[i]);
  return open_table(std::move(table));
}

// Whether the plan uses a response and predictors as they stand, and nothing else.
bool takes_columns_as_given(const PreparedPlan& prepared) {
  const DataPlan& data = prepared.plan().data;
  const Columns& used = prepared.columns();
  return used.response && used.response->nodes.size() == 1 && used.factors.empty() &&
         used.count.empty() && used.sigma.empty() && data.sigma_x.empty() && data.where.empty() &&
         used.inputs.empty() && used.computed.empty() && used.indicators.empty() &&
         !data.truncates_by_row() && !data.event && !data.resolution;
}

}  // namespace

class Refitter::State {
 public:
  State(Plan plan, std::vector<std::string> names, Registry registry)
      : names_(std::move(names)),
        registry_(std::move(registry)),
        prepared_(std::move(plan), *open_columns(names_, std::vector<Column>(names_.size())),
                  registry_),
        as_given_(takes_columns_as_given(prepared_)),
        fitter_(prepared_, prepared_.jobs().front()) {
    if (prepared_.jobs().size() > 1 || !prepared_.columns().by.empty())
      throw Error(prepared_.plan().place(""), "a Refitter makes one fit, but the plan has several",
                  "Give it one model, one strategy and no `by`, or call nestim::fit.");
    if (prepared_.plan().model.is_objective())
      throw Error(prepared_.plan().place("model"), "an objective has no data to refit",
                  "Call nestim::fit.");
    sample_.predictors.resize(prepared_.columns().predictors.size());
    sample_.predictor_sigmas.resize(sample_.predictors.size());
  }

  const Fit& fit(std::span<const Column> columns) {
    if (columns.size() != names_.size())
      throw Error("", fmt::format("the Refitter takes {} column(s), but was given {}",
                                  names_.size(), columns.size()));
    if (as_given_ && take_in_place(columns)) {
      // A response with a missing value is refused, which spares looking for one.
      if (const Fit& fit = fitter_.fit(sample_); fit.status != Status::refused) return fit;
    }
    return fit_copy(columns);
  }

 private:
  bool take_in_place(std::span<const Column> columns) {
    const std::size_t rows = columns.front().size();
    if (rows == 0 || std::ranges::any_of(columns, [=](Column each) { return each.size() != rows; }))
      return false;
    const auto named = [&](const std::string& name) {
      return columns[std::ranges::find(names_, name) - names_.begin()];
    };
    const Columns& used = prepared_.columns();
    sample_.response = named(used.response->symbols.front().name);
    std::ranges::transform(used.predictors, sample_.predictors.begin(), named);
    const ColumnKernels& kernels = *prepared_.jobs().front().problem->kernels;
    return std::ranges::all_of(sample_.predictors, [&](Column predictor) {
      return kernels.all_between(predictor.data(), rows, -infinity, infinity);
    });
  }

  // Filters, censors, drops and refuses rows just as for a file.
  const Fit& fit_copy(std::span<const Column> columns) {
    const Plan& plan = prepared_.plan();
    const Dataset dataset(plan, prepared_.columns(), *open_columns(names_, columns), registry_);
    check_levels(fitter_.request().setting, plan, prepared_.columns(), dataset.rows().table);
    const Dataset::Group& rows = dataset.groups().front();
    const Sample& sample = dataset.sample(rows, storage_);
    copied_fit_ = fitter_.fit(sample);
    copied_fit_.dropped = rows.dropped;
    return copied_fit_;
  }

  std::vector<std::string> names_;
  Registry registry_;
  PreparedPlan prepared_;
  bool as_given_;
  Fitter fitter_;
  Sample sample_;
  SampleStorage storage_;
  Fit copied_fit_;
};

Refitter::Refitter(Plan plan, std::vector<std::string> names, const Registry& registry)
    : state_(std::make_unique<State>(std::move(plan), std::move(names), registry)) {}
Refitter::Refitter(Refitter&& other) noexcept = default;
Refitter& Refitter::operator=(Refitter&& other) noexcept = default;
Refitter::~Refitter() = default;

const Fit& Refitter::fit(std::span<const Column> columns) {
  return *watched({}, [&] { return &state_->fit(columns); });
}

}  // namespace nestim

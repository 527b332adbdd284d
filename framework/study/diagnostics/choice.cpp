#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include <nestim/study/diagnostics/choice.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_groups_asked_for = 100;  // a page of some 30 MB

// Fits without an optimum come first, and then those on a bound or with something to say.
int concern_about(const Fit& fit) {
  if (!is_optimum(fit.status)) return 2;
  return fit.status == Status::at_bound || !fit.message.empty() ? 1 : 0;
}

std::vector<std::size_t> groups_of_concern(const Fits& fits, std::size_t per_group,
                                           std::size_t most) {
  struct Claim {
    int concern;
    std::size_t turn;  // so that a common status cannot crowd out a rare one
    double misfit;
    std::size_t group;
  };
  std::vector<Claim> claims;
  std::array<std::size_t, status_names.size()> turns{};
  for (std::size_t group = 0; group < fits.fits.size() / per_group; ++group) {
    const auto own = std::span(fits.fits).subspan(group * per_group, per_group);
    const Fit& worst = *std::ranges::max_element(own, {}, concern_about);
    double misfit = not_a_number;  // of its best model
    for (const Fit& fit : own)
      misfit = std::fmin(misfit, fit.ks_distance * std::sqrt(fit.units.total()));
    const int concern = concern_about(worst);
    claims.push_back({concern, concern == 2 ? turns[static_cast<std::size_t>(worst.status)]++ : 0,
                      std::fmax(misfit, 0), group});
  }
  if (claims.size() > most)
    std::ranges::stable_sort(claims, {}, [](const Claim& claim) {
      return std::tuple(-claim.concern, claim.turn, -claim.misfit);
    });
  std::vector<std::size_t> groups(std::min(most, claims.size()));
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = claims[i].group;
  return groups;
}

// 2 also stands for "2.0" and "02", unless some group is spelt just so.
void spell_labels(std::vector<std::string>& labels, const std::vector<std::string>& known,
                  const std::string& column, const std::string& place) {
  for (std::string& label : labels) {
    auto found = std::ranges::find(known, label);
    if (found == known.end()) found = std::ranges::find(known, number_in(label), number_in);
    if (found == known.end())
      throw Error(place, fmt::format("no group has the label '{}' in '{}'", label, column),
                  suggestion(label, known));
    label = *found;
  }
}

std::vector<std::size_t> groups_asked_for(const FiguresPlan& figures,
                                          std::span<const std::string> by, const Dataset& dataset) {
  std::vector<std::size_t> groups;
  for (std::size_t group = 0; group < dataset.groups().size(); ++group) {
    const std::vector<std::string> own = dataset.labels(dataset.groups()[group]);
    bool is_asked = true;
    for (std::size_t i = 0; i < by.size(); ++i)
      if (const auto* labels = find_entry(figures.groups, by[i]))
        is_asked = is_asked && std::ranges::count(*labels, own[i]) > 0;
    if (is_asked) groups.push_back(group);
  }
  return groups;
}

void resolve_groups(FiguresPlan& figures, const ModelData& model) {
  const Plan& plan = model.prepared->plan();
  const std::vector<std::string>& by = model.prepared->columns().by;
  if (by.empty())
    throw Error(plan.place("figures.groups"), "figures.groups chooses groups, but there are none",
                "Give `by` under [data], or remove `groups`.");
  for (auto& [name, labels] : figures.groups) {
    const std::string place = plan.place("figures.groups." + name);
    const std::optional<std::string> column = name.empty() ? by.front() : find_column(name, by);
    if (!column)
      throw Error(place, fmt::format("'{}' is not a column of `by`", name), suggestion(name, by));
    name = *column;
    spell_labels(labels, model.dataset->rows().table.factor(name).levels, name, place);
  }
  const std::size_t count = groups_asked_for(figures, by, *model.dataset).size();
  if (count == 0)
    throw Error(plan.place("figures.groups"), "no group with rows to fit has these labels",
                "The table of estimates lists the groups that there are.");
  if (count > most_groups_asked_for)
    throw Error(plan.place("figures.groups"),
                fmt::format("figures.groups chooses {} groups, and the limit is {}", count,
                            most_groups_asked_for),
                "Name fewer labels, or labels of more columns.");
}

// What an axis or a legend can be named after.
std::vector<std::string> names_in_figures(std::span<const ModelData> models,
                                          std::span<const std::string> file_columns) {
  std::vector<std::string> names(file_columns.begin(), file_columns.end());
  const auto add = [&](const std::string& name) {
    if (!name.empty()) add_once(names, name);
  };
  for (const ModelData& model : models) {
    add(model.prepared->columns().response_text);
    for (const ComputedColumn& column : model.prepared->columns().computed) add(column.name);
    for (const auto& derived : model.prepared->plan().inference.derived) add(derived.first);
    for (const Job& job : model.prepared->jobs())
      for (const Parameter& parameter : job.problem->parameters) add(parameter.name);
  }
  return names;
}

}  // namespace

FiguresPlan resolved_figures(std::span<const ModelData> models,
                             std::span<const std::string> file_columns) {
  const Plan& plan = models.front().prepared->plan();
  FiguresPlan figures = plan.figures;
  const std::vector<std::string> known = names_in_figures(models, file_columns);
  const auto spell_names = [&](auto& entries, std::string_view key) {
    for (auto& [name, value] : entries) {
      const std::optional<std::string> found = find_column(name, known);
      if (!found)
        throw Error(plan.place(fmt::format("figures.{}.{}", key, name)),
                    fmt::format("figures.{} names '{}', which is no column, response, parameter or "
                                "derived quantity",
                                key, name),
                    suggestion(name, known));
      name = *found;
    }
  };
  spell_names(figures.titles, "titles");
  spell_names(figures.units, "units");
  spell_names(figures.is_logarithmic, "scales");
  if (!figures.groups.empty()) resolve_groups(figures, models.front());
  return figures;
}

std::vector<std::size_t> groups_to_draw(const Fits& fits, const FiguresPlan& figures,
                                        const Dataset& dataset, std::size_t most) {
  if (!figures.groups.empty()) return groups_asked_for(figures, fits.by, dataset);
  if (dataset.groups().empty()) return {};
  return groups_of_concern(fits, fits.fits.size() / dataset.groups().size(), most);
}

}  // namespace nestim

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/model/problem/inputs.hpp>
#include <nestim/plan/unsuited.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

std::string place_of_input(const Plan& plan, const std::string& name) {
  return plan.place(plan.places.contains("data." + name) ? "data." + name : "data.inputs." + name);
}

FamilyInput input_for(const Distribution& distribution, std::size_t index, const Plan& plan,
                      const Source& source, Response response) {
  const std::string name = distribution.data()[index];
  const bool is_choice = index == 0 && distribution.choice_count() > 0;
  if (is_choice && response == Response::simulated)
    return {.name = name, .value = NESTIM_ANY_CHOICE, .is_choice = true};
  if (is_choice && plan.data.choice && distribution.choice_count() == 2)
    return {.name = name,
            .column = require_column(plan.data.choice->column, source, plan.place("data.choice")),
            .is_choice = true,
            .has_labels = true};

  FamilyInput input{.name = name, .is_choice = is_choice};
  if (const auto* given = find_entry(plan.data.inputs, name)) {
    if (const auto* column = std::get_if<std::string>(given))
      input.column = require_column(*column, source, place_of_input(plan, name));
    else
      input.value = std::get<double>(*given);
    return input;
  }
  input.value = distribution.data_default(index);
  if (!std::isnan(input.value)) return input;
  throw Error(
      plan.place("model.distribution"),
      fmt::format("'{}' needs each row's {}", distribution.name, name),
      distribution.choice_count() == 2 && is_choice
          ? R"(Name it in [data], as in choice = { column = "response", upper = "word" }.)"
          : fmt::format(R"(Name its column in [data], as in inputs = {{ {0} = "{0}" }}.)", name));
}

}  // namespace

std::vector<std::size_t> choose_inputs(const Distribution& distribution, const Plan& plan,
                                       const Source& source, Response response, Columns& columns) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < distribution.data().size(); ++index)
    indices.push_back(columns.use_input(input_for(distribution, index, plan, source, response)));
  return indices;
}

void check_inputs_are_read(const Plan& plan, const Problems& problems) {
  std::vector<std::string> read;
  read.reserve(problems.columns.inputs.size());
  for (const FamilyInput& input : problems.columns.inputs) read.push_back(input.name);
  const auto refuse = [&](Unsuited::Entry entry, const std::string& name,
                          const std::string& place) {
    throw Unsuited(entry, name,
                   Error(place, fmt::format("the model reads no '{}'", name),
                         read.empty() ? "Remove it, or name a distribution that does in [model]."
                                      : suggestion(name, read)));
  };
  for (const auto& entry : plan.data.inputs)
    if (std::ranges::count(read, entry.first) == 0)
      refuse(Unsuited::Entry::input, entry.first, place_of_input(plan, entry.first));
  const auto has_two = [](const Problem& each) { return each.distribution.choice_count() == 2; };
  if (plan.data.choice && std::ranges::none_of(problems.models, has_two))
    refuse(Unsuited::Entry::choice, "choice", plan.place("data.choice"));
}

std::vector<double> choices_of(const Factor& labels, std::span<const double> upper_ends,
                               const Plan& plan) {
  std::vector<double> of_level;
  of_level.reserve(labels.levels.size());
  for (const std::string& level : labels.levels)
    of_level.push_back(same_label(level, plan.data.choice->upper, Spelling::any) ? 1 : 0);

  std::vector<double> choices(labels.codes.size(), not_a_number);
  std::vector<bool> is_chosen(labels.levels.size());
  for (std::size_t row = 0; row < choices.size(); ++row) {
    if (!upper_ends.empty() && upper_ends[row] == infinity) {
      choices[row] = NESTIM_ANY_CHOICE;
    } else if (const std::uint32_t code = labels.codes[row]; code != Factor::missing) {
      choices[row] = of_level[code];
      is_chosen[code] = true;
    }
  }

  std::vector<std::string> others;
  for (std::size_t code = 0; code < of_level.size(); ++code)
    if (is_chosen[code] && of_level[code] == 0 &&
        (others.empty() || !same_label(labels.levels[code], others.front(), Spelling::any)))
      others.push_back(labels.levels[code]);
  if (others.size() > 1 && std::ranges::count(of_level, 1.0) == 0)
    throw Error(plan.place("data.choice"),
                fmt::format("the column '{}' has no value '{}'", plan.data.choice->column,
                            plan.data.choice->upper),
                suggestion(plan.data.choice->upper, labels.levels));
  if (others.size() > 1)
    throw Error(
        plan.place("data.choice"),
        fmt::format("'{}' is the upper choice, but the column '{}' has more than one other "
                    "value: {}",
                    plan.data.choice->upper, plan.data.choice->column, list_in_words(others)),
        "It must have one value for each of the two choices. Check `upper`, and mark "
        "trials without a response as censored with `event`.");
  return choices;
}

}  // namespace nestim

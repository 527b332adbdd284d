#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <nestim/plan/models.hpp>
#include <nestim/plan/unsuited.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/remedied.hpp>

namespace nestim {
namespace {

bool is_under(std::string_view path, std::string_view table) {
  return path.starts_with(table) && (path.size() == table.size() || path[table.size()] == '.');
}

// Gives the table `to` the places of the table `from`, if the whole plan has any for that.
void copy_places(const Plan& whole, const std::string& from, const std::string& to, Plan& plan) {
  if (!whole.places.contains(from)) return;
  std::erase_if(plan.places, [&](const auto& entry) { return is_under(entry.first, to); });
  for (const auto& [path, place] : whole.places)
    if (is_under(path, from)) plan.places[to + path.substr(from.size())] = place;
}

Plan plan_of_model(const Plan& whole, const ModelPlan& model, std::size_t number) {
  Plan plan = whole;
  plan.model = model;
  plan.rivals.clear();
  plan.own_parameters.clear();
  copy_places(whole, fmt::format("model.{}", number), "model", plan);
  const Entries<ParameterPlan>* own = find_entry(whole.own_parameters, model.name);
  if (!own) return plan;
  const Plan unmerged = plan;
  for (const auto& entry : *own) {
    std::erase_if(plan.parameters, [&](const auto& shared) { return shared.first == entry.first; });
    plan.parameters.push_back(entry);
    copy_places(unmerged, "model.parameters." + entry.first, "parameters." + entry.first, plan);
  }
  return plan;
}

// False if the plan has no such entry.
bool leave_out(const Unsuited& unsuited, Plan& plan) {
  const auto erase_from = [&](auto& entries) {
    const auto is_it = [&](const auto& entry) { return entry.first == unsuited.key(); };
    return std::erase_if(entries, is_it) > 0;
  };
  using enum Unsuited::Entry;
  switch (unsuited.entry()) {
    case parameter:
      return erase_from(plan.parameters);
    case derived:
      return erase_from(plan.inference.derived);
    case at:
      return erase_from(plan.inference.at);
    case test:
      return erase_from(plan.inference.tests);
    case input:
      return erase_from(plan.data.inputs);
    case sigma_x:
      return erase_from(plan.data.sigma_x);
    case choice:
      return std::exchange(plan.data.choice, std::nullopt).has_value();
    case response:
      return !std::exchange(plan.data.response, "").empty();
  }
  return false;
}

bool suggests_a_name(const std::string& reason) {
  return reason.find("Did you mean") != std::string::npos;
}

// An entry of the plan, and the models that it does not suit.
struct Omission {
  Unsuited::Entry entry;
  std::string key;
  std::vector<std::string> models, reasons;

  // It is of one level, or some model has a name very like it.
  bool may_surprise() const {
    return key.ends_with(']') || std::ranges::any_of(reasons, suggests_a_name);
  }
};

class ModelCompiler {
 public:
  explicit ModelCompiler(const Plan& whole) : whole_(whole) {}

  void add(Plan plan, const std::function<void(const Plan&)>& compile) {
    const std::string& name = names_.emplace_back(plan.model.name);
    while (true) {
      try {
        return compile(plan);
      } catch (const Unsuited& unsuited) {
        if (is_own(unsuited, name) || !leave_out(unsuited, plan)) blame(unsuited, name);
        record(unsuited, name);
      } catch (const Error& error) {
        blame(error, name);
      }
    }
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    for (const Omission& omission : omissions_) {
      if (omission.entry != Unsuited::Entry::parameter || !omission.may_surprise()) continue;
      std::vector<std::string> having = names_;
      for (const std::string& name : omission.models) std::erase(having, name);
      notes.push_back(
          fmt::format("The settings of '{}' apply only to {}: the other models lack that "
                      "parameter, or its levels.",
                      omission.key, list_in_words(having)));
    }
    return notes;
  }

 private:
  [[noreturn]] static void blame(const Error& error, const std::string& model) {
    throw remedied(error, fmt::format("This concerns the model '{}'.", model));
  }

  bool is_own(const Unsuited& unsuited, const std::string& model) const {
    const Entries<ParameterPlan>* own = find_entry(whole_.own_parameters, model);
    return unsuited.entry() == Unsuited::Entry::parameter && own &&
           find_entry(*own, unsuited.key());
  }

  void record(const Unsuited& unsuited, const std::string& model) {
    const auto found = std::ranges::find_if(omissions_, [&](const Omission& omission) {
      return omission.entry == unsuited.entry() && omission.key == unsuited.key();
    });
    Omission& omission = found != omissions_.end()
                             ? *found
                             : omissions_.emplace_back(Omission{unsuited.entry(), unsuited.key()});
    omission.models.push_back(model);
    omission.reasons.emplace_back(unsuited.what());
    if (omission.models.size() <= whole_.rivals.size()) return;
    // The model that comes nearest to having the name knows best what was meant.
    const auto nearest = std::ranges::find_if(omission.reasons, suggests_a_name);
    const auto shown = static_cast<std::size_t>(
        nearest == omission.reasons.end() ? 0 : nearest - omission.reasons.begin());
    throw Error("", omission.reasons[shown],
                fmt::format("That is said of the model '{}', and the entry suits no other either.",
                            omission.models[shown]));
  }

  const Plan& whole_;
  std::vector<std::string> names_;
  std::vector<Omission> omissions_;
};

}  // namespace

std::vector<Plan> plans_of_models(const Plan& plan) {
  std::vector<Plan> plans{plan_of_model(plan, plan.model, 0)};
  for (const ModelPlan& rival : plan.rivals)
    plans.push_back(plan_of_model(plan, rival, plans.size()));
  return plans;
}

std::vector<std::string> compile_models(const Plan& plan,
                                        const std::function<void(const Plan&)>& compile) {
  if (plan.rivals.empty()) {
    plan.own_parameters.empty() ? compile(plan) : compile(plan_of_model(plan, plan.model, 0));
    return {};
  }
  ModelCompiler compiler(plan);
  for (Plan& each : plans_of_models(plan)) compiler.add(std::move(each), compile);
  return compiler.notes();
}

}  // namespace nestim

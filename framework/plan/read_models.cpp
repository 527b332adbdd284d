#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <nestim/plan/limits.hpp>
#include <nestim/plan/sections.hpp>

namespace nestim {
namespace {

// `earlier` are the names of the models above it.
void check_rival(const Field& field, const ModelPlan& model,
                 const std::vector<std::string>& earlier) {
  const Field name =
      field.require("name", R"(Each of several models has one, as in name = "common shape".)");
  if (std::ranges::count(earlier, model.name) > 0)
    name.fail(fmt::format("is '{}' again", model.name), "Give each model a name of its own.");
  if (model.is_empty())
    field.fail("says nothing of what to fit",
               "Give it a distribution, a formula, a curve or a log_density. It takes none from "
               "the model above.");
  if (model.is_objective())
    field.fail("is an objective, which has no data on which to rank it among other models",
               "Give each objective a plan of its own: 'nestim compare' takes several plans.");
}

}  // namespace

void read_models(const Field& models, Plan& plan) {
  const std::vector<Field> fields = models.items(plan_limits::models);
  std::vector<std::string> names;
  for (const Field& field : fields) {
    if (const auto formula = field.find("formula");
        formula && formula->node().kind == Node::Kind::list)
      formula->fail("is a list", "Several formulas each go in a [[model]], with a `name`.");
    ModelPlan model = read_model(field);
    model.name = field.text("name");
    if (fields.size() > 1) check_rival(field, model, names);
    if (const auto own = field.find("parameters"))
      plan.own_parameters.emplace_back(model.name, read_parameters(*own));
    names.push_back(model.name);
    (names.size() == 1 ? plan.model : plan.rivals.emplace_back()) = std::move(model);
  }
}

}  // namespace nestim

// The readers of a plan's tables.
#pragma once

#include <filesystem>
#include <vector>

#include <nestim/plan/field.hpp>
#include <nestim/plan/plan.hpp>

namespace nestim {

DataPlan read_data(const Field& data, const std::filesystem::path& plan_folder);
PluginPlan read_plugin(const std::optional<Field>& plugin);
ModelPlan read_model(const Field& model);
// One [model], or a list of them.
void read_models(const Field& models, Plan& plan);
Entries<ParameterPlan> read_parameters(const Field& parameters);
std::vector<StrategyPlan> read_strategies(const Field& strategies);
InferencePlan read_inference(const Field& inference);
SimulatePlan read_simulate(const Field& simulate);
FiguresPlan read_figures(const Field& figures);

}  // namespace nestim

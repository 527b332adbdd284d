#include <nestim/study/orthogonal_error.hpp>
#include <nestim/study/prepared.hpp>

namespace nestim {

PreparedPlan::PreparedPlan(Plan plan, const Source& source, const Registry& registry,
                           Response response)
    : plan_(std::move(plan)), problems_(compile_problems(plan_, source, registry, response)) {
  for (const Problem& problem : problems_.models)
    for (Strategy& strategy : compile_strategies(plan_, problem, registry))
      jobs_.push_back(
          {&problem, std::move(strategy), orthogonal_measure(plan_, problem, registry)});
}

}  // namespace nestim

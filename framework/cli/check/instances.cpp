#include <algorithm>
#include <cmath>
#include <functional>

#include <nestim/cli/check/instances.hpp>
#include <nestim/registry/search_path.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim::check {
namespace {

// The first with a cdf, at most two parameters and no data, that suits.
std::optional<Distribution> bundled_family(const Registry& registry,
                                           const std::function<bool(const Distribution&)>& suits) {
  for (const std::string& name : registry.installed(NESTIM_KIND_DISTRIBUTION)) {
    try {
      Distribution family = registry.distribution(name);
      if (family.library().path.parent_path() == locate_bundled() && family.has_cdf() &&
          family.parameters().size() <= 2 && family.data().empty() && suits(family))
        return family;
    } catch (const Error&) {
      continue;
    }
  }
  return {};
}

bool has_pole(const Distribution& family) {
  constexpr std::array small{0.1, 0.1};
  return family.shifted() && family.end(Side::upper).kind == SupportEnd::Kind::none &&
         family.contact(Side::lower, small.data()) == Contact::pole;
}

// Alike and unlike, on the real line, positive and discrete. Each list has the fewest parts first.
std::vector<std::vector<std::vector<Distribution>>> lists_of_parts(const Registry& registry) {
  std::vector<Distribution> kinds;
  for (const auto& kind :
       {bundled_family(registry, &Distribution::is_gaussian), bundled_family(registry, has_pole),
        bundled_family(registry, &Distribution::is_discrete)})
    if (kind) kinds.push_back(*kind);
  std::vector<std::vector<std::vector<Distribution>>> lists;
  lists.reserve(kinds.size() + 1);
  for (const Distribution& kind : kinds)
    lists.push_back({{kind}, {kind, kind}, {kind, kind, kind}});
  if (kinds.size() > 1) lists.push_back({{kinds[0], kinds[1]}});
  return lists;
}

}  // namespace

std::vector<double> other_values(const nestim_option& option) {
  std::vector<double> values;
  if (option.choices != nullptr) {
    values.resize(split(option.choices, '|').size());
    for (double choice = 0; double& value : values) value = choice++;
  } else {
    const double usual =
        std::isnan(option.fallback) ? std::clamp(2.0, option.lower, option.upper) : option.fallback;
    values = {usual + 1 < option.upper ? usual + 1 : (usual + option.upper) / 2,
              usual - 1 > option.lower ? usual - 1 : (usual + option.lower) / 2};
  }
  std::erase(values, option.fallback);
  return values;
}

Distribution family_with_pole(const Registry& registry) {
  if (auto family = bundled_family(registry, has_pole)) return *family;
  throw Error("", "no bundled distribution is left to try it on", "Install nestim again.");
}

std::vector<Recipe> recipes_for(const std::string& name, const Registry& registry) {
  std::vector<Recipe> recipes;
  const auto offer = [&](const Recipe& recipe) {
    try {
      registry.make_distribution(name, recipe);
      recipes.push_back(recipe);
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  if (!offer({}))
    for (const auto& list : lists_of_parts(registry))
      for (const std::vector<Distribution>& parts : list)
        if (offer({.parts = parts})) break;

  const std::span options = registry.library(NESTIM_KIND_DISTRIBUTION, name).options();
  Recipe usual = recipes.empty() ? Recipe() : recipes.front();
  for (const nestim_option& option : options) usual.options.push_back(option.fallback);
  for (std::size_t i = 0; i < options.size(); ++i) {
    for (const double value : other_values(options[i])) {
      Recipe other = usual;
      other.options[i] = value;
      offer(other);
    }
  }
  if (recipes.empty()) recipes.emplace_back();
  return recipes;
}

}  // namespace nestim::check

#include <algorithm>
#include <initializer_list>
#include <span>

#include <fmt/core.h>

#include <nestim/registry/descriptor.hpp>
#include <nestim/registry/plugin.hpp>

namespace nestim {
namespace {

constexpr std::uint32_t most_methods = 1000;

struct Member {
  const char* name;
  bool present;
};

Defect first_missing(std::initializer_list<Member> members) {
  for (const Member& member : members)
    if (!member.present) return fmt::format("it lacks '{}'", member.name);
  return {};
}

template <class Item, class Test>
bool all_present(const Item* items, std::size_t count, Test is_present) {
  return count == 0 || (items != nullptr && std::all_of(items, items + count, is_present));
}

template <class Struct>
Defect size_defect(const Struct& given, const char* type) {
  if (given.size >= sizeof(Struct)) return {};
  return fmt::format("its {} has size {}, where at least {} is needed", type, given.size,
                     sizeof(Struct));
}

Defect family_defect(const nestim_distribution& family) {
  if (auto defect = size_defect(family, "nestim_distribution")) return defect;
  if (family.parameter_count < 1 || family.parameter_count > NESTIM_MAX_PARAMETERS) {
    return fmt::format("it has {} parameters, where 1 to {} are allowed", family.parameter_count,
                       int{NESTIM_MAX_PARAMETERS});
  }
  const auto is_complete = [](const nestim_parameter& parameter) {
    return parameter.name != nullptr && parameter.lower < parameter.upper;
  };
  return first_missing(
      {{"rows", family.rows != nullptr},
       {"parameters, each with a name and a domain",
        all_present(family.parameters, family.parameter_count, is_complete)},
       {"conditional", family.conditional_mask == 0 || family.conditional != nullptr},
       {"penalty", family.penalty_mask == 0 || family.penalty != nullptr}});
}

Defect defect_of(const nestim_distribution& family) {
  if (auto defect = family_defect(family)) return defect;
  return family.shifted == nullptr ? Defect{} : family_defect(*family.shifted);
}

Defect defect_of(const nestim_curve& curve) {
  if (auto defect = size_defect(curve, "nestim_curve")) return defect;
  const auto is_name = [](const char* name) { return name != nullptr; };
  return first_missing(
      {{"parameters", all_present(curve.parameters, curve.parameter_count, is_name)},
       {"predictors", all_present(curve.predictors, curve.predictor_count, is_name)},
       {"create", curve.create != nullptr},
       {"destroy", curve.destroy != nullptr},
       {"bind", curve.bind != nullptr},
       {"set", curve.set != nullptr},
       {"rows", curve.rows != nullptr}});
}

Defect defect_of(const nestim_estimator& estimator) {
  if (auto defect = size_defect(estimator, "nestim_estimator")) return defect;
  return first_missing({{"create", estimator.create != nullptr},
                        {"destroy", estimator.destroy != nullptr},
                        {"objection", estimator.objection != nullptr},
                        {"bind", estimator.bind != nullptr},
                        {"evaluate", estimator.evaluate != nullptr},
                        {"follows_likelihood", estimator.follows_likelihood != nullptr}});
}

Defect defect_of(const nestim_minimizer& minimizer) {
  if (auto defect = size_defect(minimizer, "nestim_minimizer")) return defect;
  if (auto defect = first_missing({{"method", minimizer.method != nullptr},
                                   {"create", minimizer.create != nullptr},
                                   {"destroy", minimizer.destroy != nullptr},
                                   {"minimize", minimizer.minimize != nullptr}}))
    return defect;
  for (std::uint32_t index = 0; index <= most_methods; ++index) {
    const nestim_method* method = minimizer.method(index);
    if (method == nullptr) return index == 0 ? Defect("it has no methods") : Defect();
    if (method->name == nullptr || method->summary == nullptr)
      return "one of its methods lacks a name or a summary";
  }
  return fmt::format("it has more than {} methods", most_methods);
}

}  // namespace

std::string_view kind_name(std::uint32_t kind) {
  switch (kind) {
    case NESTIM_KIND_DISTRIBUTION:
      return "distribution";
    case NESTIM_KIND_CURVE:
      return "curve";
    case NESTIM_KIND_ESTIMATOR:
      return "estimator";
    case NESTIM_KIND_MINIMIZER:
      return "minimizer";
    case NESTIM_KIND_KERNELS:
      return "kernels";
    default:
      return "unknown";
  }
}

Defect descriptor_defect(const nestim_plugin& entry, std::uint32_t kind) {
  if (entry.abi_version != NESTIM_ABI_VERSION) {
    return fmt::format("it was built for ABI version {}, and this program has version {}",
                       entry.abi_version, NESTIM_ABI_VERSION);
  }
  if (auto defect = size_defect(entry, "nestim_plugin")) return defect;
  if (entry.kind != kind) {
    return fmt::format("its kind is '{}', but its file name says '{}'", kind_name(entry.kind),
                       kind_name(kind));
  }
  const auto is_complete = [](const nestim_option& option) {
    return option.name != nullptr && option.summary != nullptr;
  };
  if (auto defect =
          first_missing({{"name", entry.name != nullptr},
                         {"summary", entry.summary != nullptr},
                         {"functions", entry.functions != nullptr},
                         {"options", all_present(entry.options, entry.option_count, is_complete)}}))
    return defect;

  switch (kind) {
    case NESTIM_KIND_DISTRIBUTION:
      return defect_of(*static_cast<const nestim_distribution*>(entry.functions));
    case NESTIM_KIND_CURVE:
      return defect_of(*static_cast<const nestim_curve*>(entry.functions));
    case NESTIM_KIND_ESTIMATOR:
      return defect_of(*static_cast<const nestim_estimator*>(entry.functions));
    case NESTIM_KIND_MINIMIZER:
      return defect_of(*static_cast<const nestim_minimizer*>(entry.functions));
    default:
      return {};
  }
}

}  // namespace nestim

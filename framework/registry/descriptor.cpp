#include <fmt/format.h>

#include <nestim/registry/descriptor.hpp>
#include <nestim/registry/plugin.hpp>

namespace nestim {
namespace {

constexpr std::uint32_t most_methods = 1000;

constexpr std::uint32_t known_estimator_flags = NESTIM_IS_LIKELIHOOD | NESTIM_HAS_PROFILE |
                                                NESTIM_NEEDS_PILOT | NESTIM_MANY_OPTIMA |
                                                NESTIM_ARROW_ESTIMATOR | NESTIM_COUNTS_PRIORS;
constexpr std::uint32_t known_needs =
    NESTIM_GRADIENT | NESTIM_HESSIAN | NESTIM_ROOT | NESTIM_NEEDS_BOX | NESTIM_NEEDS_CLOSED_FORM;

Defect defect_of(const nestim_curve& curve) {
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

Defect defect_of(const nestim_function& objective) {
  return first_missing({{"create", objective.create != nullptr},
                        {"destroy", objective.destroy != nullptr},
                        {"variables", objective.variables != nullptr},
                        {"evaluate", objective.evaluate != nullptr}});
}

Defect defect_of(const nestim_estimator& estimator) {
  return first_missing({{"create", estimator.create != nullptr},
                        {"destroy", estimator.destroy != nullptr},
                        {"objection", estimator.objection != nullptr},
                        {"bind", estimator.bind != nullptr},
                        {"evaluate", estimator.evaluate != nullptr},
                        {"follows_likelihood", estimator.follows_likelihood != nullptr}});
}

Defect defect_of(const nestim_minimizer& minimizer) {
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

template <class Table>
Defect read_table(const void*& functions, Table& copy) {
  copy = completed(*static_cast<const Table*>(functions));
  functions = &copy;
  return defect_of(copy);
}

Defect unknown_needs(const nestim_minimizer& minimizer) {
  std::uint32_t needs = 0;
  for (std::uint32_t index = 0; const nestim_method* method = minimizer.method(index); ++index)
    needs |= method->needs;
  return unknown_flags(needs, known_needs);
}

}  // namespace

std::string_view kind_name(std::uint32_t kind) {
  switch (kind) {
    case NESTIM_KIND_DISTRIBUTION:
      return "distribution";
    case NESTIM_KIND_CURVE:
      return "curve";
    case NESTIM_KIND_OBJECTIVE:
      return "objective";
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

Defect Descriptor::read(const nestim_plugin& given, std::uint32_t kind) {
  if (given.abi_version != NESTIM_ABI_VERSION) {
    return fmt::format("it was built for ABI version {}, and this program has version {}",
                       given.abi_version, NESTIM_ABI_VERSION);
  }
  if (given.size < offsetof(nestim_plugin, options))
    return fmt::format("its nestim_plugin has size {}, too small to reach 'functions'", given.size);
  entry_ = completed(given);
  if (entry_.kind != kind) {
    return fmt::format("its kind is '{}', but its file name says '{}'", kind_name(entry_.kind),
                       kind_name(kind));
  }
  const auto is_complete = [](const nestim_option& option) {
    return option.name != nullptr && option.summary != nullptr;
  };
  if (auto defect = first_missing(
          {{"name", entry_.name != nullptr},
           {"summary", entry_.summary != nullptr},
           {"functions", entry_.functions != nullptr},
           {"options", all_present(entry_.options, entry_.option_count, is_complete)}}))
    return defect;

  switch (kind) {
    case NESTIM_KIND_DISTRIBUTION: {
      Defect defect = family_.read(*static_cast<const nestim_distribution*>(entry_.functions));
      entry_.functions = &family_.table();
      return defect;
    }
    case NESTIM_KIND_CURVE:
      return read_table(entry_.functions, curve_);
    case NESTIM_KIND_OBJECTIVE:
      return read_table(entry_.functions, objective_);
    case NESTIM_KIND_ESTIMATOR:
      return read_table(entry_.functions, estimator_);
    case NESTIM_KIND_MINIMIZER:
      return read_table(entry_.functions, minimizer_);
    case NESTIM_KIND_KERNELS:
      return {};
    default:
      return fmt::format("its kind, {}, is unknown", kind);
  }
}

Defect Descriptor::unserved() const {
  if ((entry_.flags & NESTIM_ONE_THREAD) != 0) return "it may be called from one thread only";
  if (auto flags = unknown_flags(entry_.flags, 0)) return flags;
  switch (entry_.kind) {
    case NESTIM_KIND_DISTRIBUTION:
      return family_.unserved();
    case NESTIM_KIND_CURVE:
      return unknown_flags(curve_.flags, NESTIM_LOG_RESPONSE);
    case NESTIM_KIND_OBJECTIVE:
      return unknown_flags(objective_.flags, NESTIM_SUM_OF_SQUARES | NESTIM_BY_DIFFERENCES);
    case NESTIM_KIND_ESTIMATOR:
      return unknown_flags(estimator_.flags, known_estimator_flags);
    case NESTIM_KIND_MINIMIZER:
      return unknown_needs(minimizer_);
    default:
      return {};
  }
}

}  // namespace nestim

// Builds one Problem: decides where each of the distribution's parameters comes from.
#pragma once

#include <nestim/model/problem/compile.hpp>
#include <nestim/model/problem/factors.hpp>
#include <nestim/model/problem/roles.hpp>

namespace nestim {

// What [model] says of the location: at most one of these.
struct Description {
  std::optional<ModelFormula> formula;
  std::optional<CurvePlugin> curve;
  std::optional<Formula> log_density;
};

class ProblemBuilder {
 public:
  // Adds the predictors and factors that the problem reads to `columns`.
  ProblemBuilder(const Plan& plan, const Source& source, const Registry& registry, Columns& columns)
      : plan_(plan),
        source_(source),
        registry_(registry),
        columns_(columns),
        factors_(plan, source, columns) {}

  Problem build(Distribution distribution, const Description& description);

  // Every name that [parameters] may list for the problem that was built.
  const std::vector<std::string>& names() const { return names_; }

 private:
  Argument own_argument(std::size_t index, const std::string& name);
  Argument location_argument(const Description& description);
  Formula written_out(const Formula& typed, const std::string& place);
  bool names_family(const Formula& formula, const std::string& name) const;
  Argument typed_argument(std::size_t index, Formula formula, const std::string& place);

  Curve compiled_curve(const CurvePlugin& plugin);

  void write_programs(Curve& curve, const Formula& formula, std::span<const std::size_t> parameters,
                      std::span<const std::size_t> predictors);

  KnownNames known_names() const;
  std::size_t use_parameter(const std::string& name);
  void give_levels();
  void mark_support();
  void point_out_near_columns();
  bool is_least_squares(const std::string& noise) const;

  const Plan& plan_;
  const Source& source_;
  const Registry& registry_;
  Columns& columns_;
  Problem problem_;
  std::vector<std::string> names_;
  std::vector<std::string> response_;  // its columns, as typed
  Factors factors_;
  std::vector<Formula> formulas_;  // of the arguments, written out
  // Once the model's formula or curve is built, other formulas may name the argument that it gives.
  bool has_location_ = false;
  std::vector<std::string> taken_;  // the names in it
};

}  // namespace nestim

// Parameters that have a value for each row of a block, and the curves of such parameters.
#pragma once

#include <optional>
#include <vector>

#include <nestim/model/observations.hpp>

namespace nestim {

// Each row's value of the parameters that are random or have levels.
class OwnValues {
 public:
  OwnValues(const Problem& problem, const Observations& observations);

  // As in ConditionalDensity.
  void set(const double* phi) { phi_ = phi; }
  void load(const std::uint32_t* cells, const double* const* deviations, std::size_t count);

  const Centring* centring() const { return observations_.centring(); }
  bool varies(std::size_t parameter) const { return !columns_[parameter].empty(); }
  // Measured from their origins: one for each loaded row if it varies, and otherwise one for all.
  const double* values(std::size_t parameter) const {
    return varies(parameter) ? columns_[parameter].data() : phi_ + coefficient(parameter, 0);
  }
  // As users see it, in a loaded row.
  double whole(std::size_t parameter, std::size_t row) const {
    const std::size_t cell = varies(parameter) ? cells_[row] : 0;
    return values(parameter)[varies(parameter) ? row : 0] +
           observations_.origin(coefficient(parameter, cell));
  }
  // The values, their slopes and their curvatures in the working scale. Null if that is their own.
  const double* inverse_scale(std::size_t parameter) const {
    return columns_[parameter].size() > block_rows ? columns_[parameter].data() : nullptr;
  }

 private:
  std::size_t coefficient(std::size_t parameter, std::size_t cell) const {
    return observations_.layout().cells[cell][parameter];
  }
  void leave_working_scale(std::size_t parameter, std::size_t count);

  const Problem& problem_;
  const Observations& observations_;
  const double* phi_ = nullptr;
  const std::uint32_t* cells_ = nullptr;
  std::vector<std::vector<double>> columns_;  // for each parameter of the pooled problem
};

// An argument's curve at those values. A formula reads them as further predictors, and so runs over
// a whole block at once. A compiled curve is set anew wherever they change.
class VaryingCurve {
 public:
  // All three must outlive it.
  VaryingCurve(const Problem& problem, const Argument& argument, const OwnValues& own);
  VaryingCurve(const VaryingCurve&) = delete;
  VaryingCurve& operator=(const VaryingCurve&) = delete;
  ~VaryingCurve() = default;

  // After the own values have been set.
  void set();
  // After they have been loaded. Gives the argument; NaN where the curve has no value.
  const double* load(const std::vector<std::vector<double>>& predictors, std::size_t first,
                     std::size_t count, unsigned order);

  // As RowArguments::curve_columns.
  const double* column(std::size_t index) const { return columns_[index]; }
  // As ColumnKernels::unlink gives it. Null without a link.
  const double* inverse_link() const { return unlinked_.empty() ? nullptr : unlinked_.data(); }

 private:
  bool is_centred(std::size_t parameter) const;
  void add_centred_terms(const std::vector<std::vector<double>>& predictors, std::size_t first,
                         std::size_t count);
  void load_by_stretches(std::size_t count, std::size_t width, unsigned order);
  void unlink(std::size_t count, unsigned order);

  const Problem& problem_;
  const Argument& argument_;
  const OwnValues& own_;
  std::vector<std::size_t> varying_;  // among the curve's parameters
  Curve curve_;
  CurveInstance instance_;
  bool is_set_ = false;
  std::vector<const double*> predictors_, columns_;
  std::vector<double> parameters_, wholes_, copies_, sums_, unlinked_;
};

}  // namespace nestim

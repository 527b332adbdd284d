// A fit's value at any covariates, with pointwise bands by the delta method.
#pragma once

#include <optional>
#include <vector>

#include <nestim/inference/cutoff.hpp>
#include <nestim/inference/group_estimates.hpp>
#include <nestim/inference/quantity.hpp>
#include <nestim/result/bands.hpp>

namespace nestim {

// The scale for intervals of a mean count, which lies below the greatest count if there is one.
// `link` is that of its quantiles. It overwrites the conditional's gradient.
Link link_of_mean_count(Link link, Conditional& conditional);

class Predictor {
 public:
  // The first two must outlive it, and the fit must have estimates. Without a cutoff or a
  // covariance there are no bands.
  Predictor(Solver& solver, const Fit& fit, const std::optional<Cutoff>& cutoff,
            const BandSettings& settings = {});

  // The fitted value is the median, or the mean of a count. For inputs that are not given, the
  // family's defaults stand in.
  // With random effects it is that of a group, by default the median one. Only a group with a level
  // of every random column has a band for a new response.
  Band at(std::size_t cell, Covariates covariates, GroupLevels levels = {}) {
    return at(layout_.cells[cell], std::move(covariates), std::move(levels));
  }
  // With these coefficients for the parameters, which no row need have together.
  Band at(const std::vector<std::size_t>& places, Covariates covariates, GroupLevels levels);

  // Null without random effects.
  GroupEstimates* groups() { return groups_ ? &*groups_ : nullptr; }
  // Empty without them.
  GroupLevels levels_of(std::size_t row) const {
    return groups_ ? groups_->of_row(row) : GroupLevels();
  }

 private:
  Band usual_band(const GroupLevels& levels);
  void write_confidence(Band& band, const Link& link) const;
  double std_error() const;
  double prediction_end(double fitted, double side);

  const Problem& problem_;
  const Layout& layout_;
  const Fit& fit_;
  std::optional<Cutoff> cutoff_;
  BandSettings settings_;
  Link link_;
  Conditional conditional_;
  std::vector<double> estimates_;
  std::vector<std::size_t> places_;
  std::optional<GroupEstimates> groups_;
};

}  // namespace nestim

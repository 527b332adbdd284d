// The profile of a derived quantity, which is no coordinate and so cannot be held as one. A spring
// pulls it instead: with z the quantity in standard errors from its estimate, each search minimizes
//
//   criterion + stiffness (z - position)^2 / 2
//
// Whatever z that ends at, no point with the same z has a lower criterion, so it lies exactly on
// the profile. A least-squares regression's sd is one more variable, if the quantity depends on it.
#pragma once

#include <nestim/inference/coefficient_profile.hpp>
#include <nestim/inference/quantity.hpp>

namespace nestim {

class QuantityProfile final : public Profile {
 public:
  // `estimates` are in the order of Fit::parameters. All must outlive it.
  QuantityProfile(Region& region, Quantity& quantity, Marginal& marginal,
                  std::span<const double> estimates, const Estimate& estimate);

  Station visit(double position) override;
  void keep() override { kept_ = now_; }
  void go_back() override { now_ = kept_; }

  // As for CoefficientProfile.
  std::optional<End> end(double side, const Rule& rule);
  double value_at(const Point::Saved& point);
  double edge(double side) const { return side < 0 ? link_.range.lower : link_.range.upper; }

 private:
  // A search's result.
  struct State {
    std::vector<double> x;  // the free coefficients' coordinates, then the logarithm of the sd
    double position = 0, z = 0;
    double yield = 0;  // the derivative of z in the position
  };
  // An input of the quantity that is a variable of the search.
  struct Input {
    std::size_t index, variable;
  };

  void move(const double* x);
  void take_point();
  bool search(double position);
  bool descend();
  bool run_newton();
  nestim_status serve(const double* x, nestim_evaluation& evaluation);
  bool evaluate(const double* x);
  bool take_criterion(const double* x);
  void add_sd(double logarithm);
  double measure(std::vector<double>& gradient);
  void add_spring(double z);
  void add_bend(double force);
  double slope_of(const Input& input) const;
  double value_at(double z) const;
  bool has_run_away();

  Region& region_;
  Landscape& landscape_;
  Point& point_;
  Quantity& quantity_;
  Marginal& marginal_;
  Link link_;
  double centre_, unit_, fitted_sd_;
  std::span<const std::size_t> coefficients_;
  bool moves_sd_;
  std::size_t size_;
  std::vector<Input> inputs_;
  std::optional<Frame> frame_;  // for nearly collinear coefficients

  PluginInstance newton_{nullptr, nullptr};
  Relay relay_;
  State now_, kept_;
  std::uint64_t evaluations_ = 0;
  double position_ = 0, z_at_start_ = 0;
  double criterion_ = 0, z_ = 0;  // at the last evaluation
  Local local_;                   // its last variable is the position
  std::vector<double> estimates_, lower_, upper_, gradient_, slopes_, above_, below_;
};

}  // namespace nestim

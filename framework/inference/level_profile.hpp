// The profile of one level's coefficient among hundreds. The other levels feel it only through the
// coefficients that all share, which hardly move, so a quadratic stands for them and only the
// level's own rows are evaluated. The time for all levels together is then linear in the rows.
#pragma once

#include <vector>

#include <nestim/inference/quick_profile.hpp>
#include <nestim/inference/sparse_factor.hpp>

namespace nestim {

class LevelProfile final : public QuickProfile {
 public:
  // The point must stand at an optimum of a likelihood, where `factor` is the Hessian's.
  LevelProfile(Region& region, const SparseFactor& factor);

  // Whether the coefficient's rows depend on few others.
  bool serves(std::size_t coefficient) { return choose(coefficient); }
  // The interval of one that it does not serve, if that was found. The more lopsided such intervals
  // are, the less far the quadratic holds.
  void note_shared(std::size_t coefficient, const std::optional<Interval>& ends);
  // Nothing unless both ends are found, and the other levels stayed near their optimum.
  std::optional<Interval> interval(std::size_t coefficient, const Rule& rule);

  Station visit(double position) override;
  void keep() override { kept_ = moves_; }
  void go_back() override { moves_ = kept_; }

 private:
  void start_over() override { moves_.assign(moves_.size(), 0); }
  bool is_trusted() const override;
  bool choose(std::size_t coefficient);
  bool fit_quadratic();
  bool evaluate_own_rows();
  bool evaluate();
  bool descend();

  Region& region_;
  Model& model_;
  const Point& point_;
  const SparseFactor& factor_;
  std::vector<std::size_t> variable_of_;           // in the factor, for each coefficient
  std::vector<std::vector<Segment>> segments_of_;  // each coefficient of a level
  double variance_ = 1;                            // in least squares

  // The variables are the coefficients of the level's rows, with the held one last.
  std::vector<std::size_t> coefficients_, inner_;
  std::vector<double> moves_, kept_, step_;  // in u, from the optimum
  Local others_, local_;
  double rise_of_others_ = 0, skew_ = not_a_number;
  Elimination elimination_;
  std::vector<double> theta_, gradient_, hessian_;  // over all coefficients
};

}  // namespace nestim

// The one recursion. A chain is a list of levels, each with its own variables, criterion and
// minimizer; a level presents everything inside it as an ordinary function of its own variables
// and those outside, with exact derivatives. With u outside and v inside, at the inner optimum
//
//   same criterion F:        gradient F_u - F_uv F_vv^-1 F_v,  Hessian F_uu - F_uv F_vv^-1 F_vu
//   inner criterion G:       gradient F_u + S' F_v, where S = -G_vv^-1 G_vu;  Hessian by
//   differences
//
// A flat search is a chain of one level. A profile is a chain whose outermost level is held.
#pragma once

#include <deque>
#include <vector>

#include <nestim/strategy/criterion.hpp>
#include <nestim/strategy/elimination.hpp>
#include <nestim/strategy/frame.hpp>

namespace nestim {

struct LevelSetup {
  std::vector<std::size_t> coefficients;
  Criterion* criterion = nullptr;
  const Minimizer* minimizer = nullptr;  // null for an outermost level that the caller moves
  bool named = false;                    // by the plan, so that nothing may help it along
};

class Chain {
 public:
  // Levels come outermost first. Coefficients in none of them stay where they are.
  Chain(Model& model, Point& point, std::vector<LevelSetup> levels, std::uint64_t seed);
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  // Searches from where the point stands, and leaves it at the result. False if the criterion is
  // not finite there. `budget` caps the evaluations of minimizers that the plan did not name.
  bool minimize(double tolerance, std::uint64_t budget = 200);
  // What a level's minimizer said of its last run.
  const nestim_claim& claim(std::size_t level = 0) const { return levels_[level].claim; }

  // A level's function where the point stands, after solving the levels inside it; null where it
  // is not finite. Its variables are coefficients(level) and then those outside.
  const Local* evaluate(unsigned wanted, std::size_t index = 0);
  std::span<const std::size_t> coefficients(std::size_t level = 0) const {
    return std::span(order_).subspan(levels_[level].first, levels_[level].count);
  }
  std::size_t depth() const { return levels_.size(); }

  // For a chain that is held: how closely its inner levels are solved.
  void set_tolerance(double tolerance, std::uint64_t budget = 200);
  // Inner levels next start from where the point stands, not from their last optimum.
  void forget();
  // Makes the outermost minimizer give up once it tries a coefficient outside a range of u.
  void fence(std::size_t coefficient, Interval range) { fence_ = {coefficient, range}; }
  void remove_fence() { fence_.reset(); }

 private:
  struct Level {
    LevelSetup setup;
    Chain* chain = nullptr;
    std::size_t index = 0;
    std::size_t first = 0, count = 0;  // its own variables in order_

    PluginInstance instance{nullptr, nullptr};
    nestim_objective objective{};
    nestim_claim claim{};
    std::vector<double> x, lower, upper;
    std::optional<Frame> frame;  // where the minimizer's x is not u
    std::uint64_t evaluations = 0;
    double least_value = infinity;  // of this run

    Local local;
    std::uint64_t version = 0;  // of the point at which the inner levels were last solved
    std::vector<double> spare_gradient, spare_hessian;
    Point::Saved saved;

    // Its own variables eliminated from `local`, for the level outside.
    Elimination elimination;
    std::vector<std::size_t> free, outer;
    std::vector<double> step, sensitivity;  // the latter has a row for each outer variable

    // The optimum from which it starts again, with the outer variables there.
    bool has_anchor = false, anchor_has_slope = false;
    std::vector<double> anchor, anchor_slope;
  };

  struct Fence {
    std::size_t coefficient;
    Interval range;
  };

  void prepare(Level& level, std::uint64_t seed);
  bool run(Level& level);
  bool enter_frame(Level& level);
  bool solve_inner(Level& inner);
  void warm_start(const Level& inner, bool extrapolate);
  void remember(Level& inner, bool eliminated);
  bool gather(Level& level, unsigned wanted);
  bool reduce(Level& level, unsigned wanted);
  bool follow_inner(Level& level, unsigned wanted);
  bool difference_gradient(Level& level);
  void eliminate(Level& level);
  void move(const Level& level, const double* x);

  nestim_status serve_evaluation(Level& level, const double* x, nestim_evaluation& evaluation);
  nestim_status serve_closed_form(Level& level, double* x);
  bool solve_linear(Level& level, bool may_start_over = true);
  bool solve_conditionals(const Level& level);

  Model& model_;
  Point& point_;
  std::vector<std::size_t> order_;  // the coefficient of each variable, innermost level first
  std::deque<Level> levels_;
  std::optional<Fence> fence_;
  Relay relay_;
  std::vector<double> scratch_, slopes_, theta_;
};

}  // namespace nestim

// The one recursion. A nesting is a list of levels, each with its own variables, function and
// minimizer; a level presents everything inside it as an ordinary function of its own variables
// and those outside, with exact derivatives. With u outside and v inside, at the inner optimum
//
//   same function F:   gradient F_u - F_uv F_vv^-1 F_v,  Hessian F_uu - F_uv F_vv^-1 F_vu
//   inner function G:  gradient F_u + S' F_v, where S = -G_vv^-1 G_vu;  Hessian by differences
//
// A flat search has one level. A profile adds a level outside, whose variable the caller sets.
// The object keeps memory for reuse, but no call's result depends on an earlier call.
#pragma once

#include <deque>
#include <map>

#include <nestim/optimize/active_set.hpp>
#include <nestim/optimize/minimizer.hpp>
#include <nestim/optimize/objective.hpp>
#include <nestim/optimize/preconditioner.hpp>
#include <nestim/optimize/schur.hpp>
#include <nestim/optimize/space.hpp>
#include <nestim/registry/relay.hpp>

namespace nestim {

// What the runs of one minimizer have come to.
struct RunTally {
  const Minimizer* minimizer;
  std::uint64_t runs = 0, successes = 0, evaluations = 0;
  std::string reason{};  // for the end of the last run
};

struct Level {
  std::vector<std::size_t> variables;
  ObjectiveFunction* objective = nullptr;
  const Minimizer* minimizer = nullptr;
  bool is_named = false;                     // by the user, so that nothing may help it along
  std::vector<RunTally>* tallies = nullptr;  // if they are kept
};

struct Effort {
  double tolerance;             // the gain that may be left
  std::uint64_t budget = 200;   // evaluations, of each minimizer that is not named
  bool stops_at_range = false;  // give up as soon as a range limit is tried
  unsigned wanted = 0;          // the derivatives that the caller will ask for at the solution
  bool falls_back = false;      // the outermost level runs its fall-back alone
  bool looks_ahead = false;     // a short last step is taken unseen, for the caller to evaluate
};

class Nesting {
 public:
  // Levels come outermost first. Variables that are in none, or held, stay as they start.
  Nesting(std::vector<Level> levels, std::uint64_t seed);
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

  Solution minimize(const Space& space, const Vector& start, const Effort& effort);
  // Whether the outermost level has run its fall-back in the last minimization.
  bool has_fallen_back() const { return has_fallen_back_; }
  // The minimum with one variable held at the coordinate t.
  std::optional<ProfilePoint> profile(const Space& space, const Vector& start, std::size_t variable,
                                      double t, const Effort& effort);

  // The number of levels that have variables to move.
  std::size_t depth(const Space& space);
  // The function of one of those, in u, after the levels inside it are solved; null where it is not
  // finite. Its variables are variables(index) and then those outside. Lasts until the next call.
  const Quadratic* expand(const Space& space, const Vector& theta, unsigned wanted,
                          std::size_t index = 0);
  std::span<const std::size_t> variables(std::size_t index = 0) const {
    return std::span(order_).subspan(active_[index]->first, active_[index]->count);
  }

  // The coordinate of each of those, at the point last expanded.
  const double* coordinates(std::size_t index) const { return u_.data() + active_[index]->first; }

  // The level's own constraints, and those of them that hold the point last expanded. The last two
  // fail unless they are met.
  const Linearization& constraints(std::size_t index) const { return active_[index]->constraints; }
  bool is_feasible(std::size_t index);
  const ActiveSet* active_set(std::size_t index);

  const Minimizer& innermost_minimizer() const { return *states_.end()[-2].level.minimizer; }
  // That of the outermost level.
  ObjectiveFunction& objective() const { return objective_; }
  bool is_least_squares() const { return has_one_objective_ && objective().is_least_squares(); }
  // How to ask for second derivatives: as a root if there is one.
  unsigned curvature(const Space& space) const {
    return is_least_squares() || may_factor(space) ? with_root : with_hessian;
  }

 private:
  struct State {
    Level level;
    Nesting* nesting = nullptr;
    std::size_t index = 0;             // in active_
    std::size_t first = 0, count = 0;  // its own variables in order_

    std::map<std::pair<const Minimizer*, std::size_t>, PluginInstance> instances;  // by dimension
    void* instance = nullptr;  // of its first minimizer, in the present dimension
    double tolerance = 0;
    std::uint64_t budget = 0;
    nestim_objective view{};
    nestim_pattern pattern{};         // of its own variables, for a minimizer that takes one
    const Minimizer* last = nullptr;  // that ran
    nestim_claim claim{};
    Vector x, lower, upper;
    std::optional<Preconditioner> preconditioner;  // where the minimizer's x is not u
    std::uint64_t evaluations = 0;
    double least_value = infinity, least_rounding = 0;  // of this run

    Quadratic model;
    std::uint64_t version = 0;  // of the point at which the inner levels were last solved

    Linearization constraints;
    std::uint64_t linearized = 0;  // the version of the point at which they were
    bool has_slopes = false;
    Vector weights;
    ActiveSet active_set;

    // Its own variables eliminated from `model`, for the level outside.
    SchurComplement schur;
    Indices free, outer;
    Vector step, sensitivity;  // the latter has a row for each outer variable
    bool owes_step = false;    // of its closed form, which the level outside has allowed for

    // Its optimum at the best outer point so far, with the outer variables there.
    bool has_anchor = false, anchor_has_slope = false;
    Vector anchor, anchor_slope;
  };

  bool may_factor(const Space& space) const {
    return space.is_collinear && has_one_objective_ && !is_constrained_;
  }
  void arrange(const Space& space, std::optional<std::size_t> profiled);
  void rearrange(const Space& space);
  void prepare(State& state);
  void load(const Space& space, const Vector& theta, const Effort& effort,
            std::optional<std::size_t> profiled = {});
  const Transform& transform(std::size_t position) const { return (*space_)[order_[position]]; }
  void move(std::size_t position, double u);
  void move(const State& state, const double* x);
  void read_stop(const State& state, Solution& solution) const;
  std::optional<ProfilePoint> read_point(const Quadratic& model);

  static void* instance_of(State& state, const Minimizer& minimizer);
  bool run(State& state, bool falls_back = false);
  bool run_chain(State& state, const Minimizer& first);
  static void tally(const State& state);
  bool run_one(State& state, const Minimizer& minimizer);
  bool run_on_blocks(State& state);
  bool solve_inner(State& inner);
  void warm_start(const State& inner, bool extrapolate);
  void note_value(State& state, bool has_slope);
  nestim_status serve_evaluation(State& state, const double* x, nestim_evaluation& evaluation);
  nestim_status serve_closed_form(State& state, double* x);
  bool solve_linear(State& state, bool may_start_over = true);
  bool may_owe_step(const State& state) const;
  void take_last_steps(bool looks_ahead);
  bool solve_conditionals(const State& state);

  const Quadratic* evaluate(State& state, unsigned wanted);
  bool gather(State& state, unsigned wanted);
  void change_coordinates(const Quadratic& raw, Quadratic& model, std::size_t size);
  void factor(State& state);
  bool reduce(State& state, unsigned wanted);
  bool follow_inner(State& state, unsigned wanted);
  bool difference_gradient(State& state);
  bool eliminate(State& state);
  static bool trusts_model(const State& state);
  void carry_inward(std::size_t index, Vector& moves, double most_gain) const;
  double pressure();
  static const Quadratic& eliminated(const State& state) {
    return state.constraints.empty() ? state.model : state.active_set.reduced();
  }

  void assign_constraints();
  bool linearize(State& state, bool with_slopes);
  void weigh_constraints(State& state);
  nestim_status serve_constraints(State& state, const double* x, double* values, double* jacobian);
  nestim_status serve_constraint_hessians(State& state, const double* x, const double* multipliers,
                                          double* hessian);

  bool has_fallen_back_ = false;
  std::deque<State> states_;  // the last is the level that a caller moves
  ObjectiveFunction& objective_;
  bool has_one_objective_, is_constrained_;
  Relay relay_;

  // The arrangement, which is kept while the same variables are held.
  SmallVector<State*, 4> active_;
  Indices order_;  // the variable at each position, innermost first
  SmallVector<bool, 8> is_held_;
  std::optional<std::size_t> profiled_;
  bool is_factored_ = false;

  // Of the call that is under way.
  const Space* space_ = nullptr;
  bool stops_at_range_ = false;
  Vector theta_;
  Vector u_, slopes_, scratch_;  // by position
  std::uint64_t version_ = 0;
};

}  // namespace nestim

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/model/blocks.hpp>
#include <nestim/solve/explanation.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

class Explainer {
 public:
  Explainer(Solver& solver, const Account& account)
      : solver_(solver),
        account_(account),
        estimation_(solver.estimation()),
        model_(estimation_.model()),
        strategy_(estimation_.strategy()),
        diagnosis_(solver.diagnosis()) {}

  std::string text() {
    if (strategy_.levels.empty())
      return "Every parameter is fixed, so there was nothing to search.";
    if (strategy_.names_a_minimizer()) {
      tell_of_minimizers();
    } else {
      tell_of_default_search();
    }
    if (strategy_.starts > 1) tell_of_starts();
    tell_of_status();
    return std::move(text_);
  }

 private:
  template <class... Values>
  void say(fmt::format_string<Values...> sentence, Values&&... values) {
    if (!text_.empty() && text_.back() != '\n') text_ += ' ';
    text_ += fmt::format(sentence, std::forward<Values>(values)...);
  }
  void end_paragraph() { text_ += '\n'; }

  std::string coefficients(const std::vector<std::size_t>& which) const {
    std::vector<std::string> names;
    names.reserve(which.size());
    for (const std::size_t i : which) names.push_back(model_.name(i));
    return list_in_words(names);
  }

  std::string parameters(const Strategy::Level& level) const {
    std::vector<std::string> names;
    names.reserve(level.parameters.size());
    for (const std::size_t i : level.parameters)
      names.push_back(model_.problem().parameters[i].name);
    return list_in_words(names);
  }

  std::string having(Finding::Kind kind) const {
    return list_in_words(names_with(kind, diagnosis_.findings, model_));
  }

  // Nothing unless the levels differ in it.
  std::string under(const Estimator& estimator) const {
    return strategy_.is_mixed() ? " under " + estimator.plugin.name : "";
  }

  void tell_of_default_search() {
    if (strategy_.levels.size() > estimation_.stages().size()) {
      std::vector<std::string> levels;
      levels.reserve(strategy_.levels.size());
      for (const Strategy::Level& level : strategy_.levels) levels.push_back(parameters(level));
      say("The plan's levels ran first: {}. The default search then took over.",
          fmt::join(levels, ", outside "));
    } else {
      say("No minimizer is named, so the default search ran.");
    }
    if (account_.route) say("{}", account_.route);
    tell_of_local_method();
    end_paragraph();
    for (const std::string& step : account_.steps) say("{}", step);
    if (!account_.steps.empty()) end_paragraph();
  }

  void tell_of_local_method() {
    const std::vector<std::size_t>& free = model_.free();
    if (estimation_.criterion().constraints())
      return say("Each descent is by sequential quadratic programming, in {}.", coefficients(free));
    if (!estimation_.is_least_squares()) {
      std::vector<std::string> levels;
      for (const Level& level : estimation_.stages())
        levels.push_back(coefficients(level.variables) +
                         under(static_cast<const Criterion*>(level.objective)->estimator()));
      return say("Each descent is by Newton's method, in {}.", fmt::join(levels, ", outside "));
    }
    std::vector<std::size_t> linear;
    std::vector<std::size_t> nonlinear;
    for (const std::size_t i : free) (model_.parameter(i).linear ? linear : nonlinear).push_back(i);
    if (nonlinear.empty()) return say("The curve is linear, so linear algebra solves it.");
    // As LocalSearch has it.
    if (has_many_levels(model_.layout()) &&
        std::ranges::any_of(nonlinear, [&](auto i) { return is_in_block(model_.layout(), i); })) {
      nonlinear = free;
      linear.clear();
    }
    say("Each descent is by Levenberg-Marquardt, in {}, and ends with Newton's method.",
        coefficients(nonlinear));
    if (!linear.empty())
      say("An inner level solves for {} at each step, by variable projection.",
          coefficients(linear));
  }

  void tell_of_minimizers() {
    say("The plan names its own search{}.", strategy_.is_raw ? ", in the raw mode" : "");
    for (const Strategy::Level& level : strategy_.levels) {
      if (strategy_.levels.size() > 1)
        say("Level {} has {}{}.", &level - strategy_.levels.data() + 1, parameters(level),
            under(strategy_.estimators[level.estimator]));
      if (level.minimizer) {
        tell_of_chain(*level.minimizer, "The minimizer");
        tell_of_fallback(*level.minimizer, &level == strategy_.levels.data());
      } else {
        say("It names no minimizer, and so has the default search's local method.");
      }
      end_paragraph();
    }
  }

  const RunTally* tally_of(const Minimizer& minimizer) const {
    const auto found = std::ranges::find(account_.runs, &minimizer, &RunTally::minimizer);
    return found == account_.runs.end() ? nullptr : &*found;
  }

  void tell_of_chain(const Minimizer& first, std::string_view lead) {
    for (const Minimizer* link = &first; link; link = link->next.get()) {
      const std::string subject =
          fmt::format("{} {}", link == &first ? lead : "From where that ended,", link->plugin.name);
      const RunTally* const tally = tally_of(*link);
      if (!tally) {
        say("{} did not run.", subject);
      } else if (tally->runs > 1) {
        say("{} ran {} times, asked for {}, and claimed success in {} of the runs.", subject,
            tally->runs, count_of(tally->evaluations, "evaluation"), tally->successes);
      } else {
        say("{} asked for {} and claimed {}{}{}.", subject,
            count_of(tally->evaluations, "evaluation"),
            tally->successes > 0 ? "success" : "no success", tally->reason.empty() ? "" : ": ",
            tally->reason);
      }
    }
  }

  void tell_of_fallback(const Minimizer& first, bool is_outermost) {
    if (!first.fallback) return;
    if (!tally_of(*first.fallback)) return say("The fall-back was not needed.");
    if (is_outermost && account_.false_claims > 0) {
      if (strategy_.starts == 1) {
        say("That claim failed the test of optimality.");
      } else {
        say("Of those claims, {} failed the test of optimality.", account_.false_claims);
      }
    }
    tell_of_chain(*first.fallback, "So the fall-back");
  }

  void tell_of_starts() {
    std::size_t minima = 0;
    std::size_t failed = 0;
    for (const LocalOptimum& end : solver_.optima().listed()) {
      minima += is_minimum(end.status) ? 1 : 0;
      failed += is_minimum(end.status) ? 0 : end.starts;
    }
    say("Beside the usual start, {} scattered as a Latin hypercube{}.",
        strategy_.starts == 2 ? "1 was" : fmt::format("{} were", strategy_.starts - 1),
        strategy_.names_a_minimizer() ? "" : ", with one descent from each");
    if (minima == 0) {
      say("None of them led to an optimum.");
    } else {
      say("They led to {}{}.",
          minima == 1 ? "1 optimum" : fmt::format("{} distinct optima", minima),
          failed > 0 ? fmt::format(", but {} of them to none", failed) : "");
    }
    say("The result is that of start {}.", account_.leading_start);
    end_paragraph();
  }

  void tell_of_status() {
    say("After {} the status is {}.", count_of(solver_.evaluations(), "evaluation"),
        name_of(diagnosis_.status));
    if (strategy_.names_a_minimizer()) {
      say("It comes from a test of the point, whatever was claimed.");
      if (account_.route)
        say("The default search ran too, only to tell whether an optimum exists.");
    }
    if (is_optimum(diagnosis_.status)) {
      tell_of_optimum();
    } else if (diagnosis_.status == Status::not_identified) {
      say("Nothing is left to gain, but the objective stays level along a ridge in {}.",
          having(Finding::Kind::trades_off));
    } else if (diagnosis_.status == Status::unbounded) {
      say("The objective kept falling for as far as it was followed.");
    } else {
      tell_of_failure();
    }
  }

  void tell_of_optimum() {
    using enum Finding::Kind;
    const bool has_constraints = estimation_.criterion().constraints() != nullptr;
    if (has_constraints)
      say("Every constraint is met{}.",
          diagnosis_.constraints.empty()
              ? ""
              : ", and the multipliers show that leaving an active one would cost");
    if (diagnosis_.has(on_bound)) say("The slope presses {} against a bound.", having(on_bound));
    if (diagnosis_.has(at_edge))
      say("The objective levels off at the edge of the range of {}.", having(at_edge));
    if (diagnosis_.has(at_breakpoint))
      say("The slope in {} jumps here, from falling to rising.", having(at_breakpoint));
    if (diagnosis_.has(meets_rows)) say("An end of the support has come up to some values.");
    const Optimality& at = solver_.conclusion().at;
    const bool is_held = has_constraints || diagnosis_.status == Status::at_bound;
    if (at.is_certified) {
      say("The Hessian is positive definite{}, and a Newton step from the tested point gains {}.",
          is_held ? " in any direction that is left free" : "", gain());
    } else if (diagnosis_.status == Status::converged || !diagnosis_.constraints.empty()) {
      say("The derivatives alone leave a doubt, so the ground on each side was searched. No lower "
          "point was found there.");
    }
  }

  void tell_of_failure() {
    if (!diagnosis_.constraints.empty()) {
      say("No point that was reached meets all the constraints.");
    } else if (!std::isfinite(diagnosis_.value)) {
      say("No point was reached at which the objective and its slope are finite.");
    } else if (diagnosis_.gain >= negligible_gain) {
      say("From the last point a further descent gains {}.", gain());
    } else {
      say("The curvature at the last point does not show a minimum.");
    }
  }

  std::string gain() const {
    const double amount = std::abs(diagnosis_.gain * estimation_.criterion().scale());
    return amount > 0 ? fmt::format("about {:.1g}", amount) : "nothing";
  }

  Solver& solver_;
  const Account& account_;
  Estimation& estimation_;
  const Model& model_;
  const Strategy& strategy_;
  const Diagnosis& diagnosis_;
  std::string text_;
};

}  // namespace

std::string explain_search(Solver& solver, const Account& account) {
  if (solver.diagnosis().status == Status::refused) return "It was refused before any search.";
  return Explainer(solver, account).text();
}

}  // namespace nestim

// Fits one job to sample after sample. It belongs to one thread, and reuses its memory.
#pragma once

#include <memory>

#include <nestim/inference/inference.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/orthogonal_error.hpp>
#include <nestim/study/prepared.hpp>
#include <nestim/support/team.hpp>

namespace nestim {

class Tester;

class Fitter {
 public:
  // All must outlive it. `threads` and `team` serve the bootstrap.
  Fitter(const PreparedPlan& prepared, const Job& job, std::size_t threads = 1,
         Team& team = alone(), const Audience& audience = {});

  // Everything but the group's labels, its dropped rows and its rank. Lasts until the next call.
  // Fits with different `stream` get independent resamples.
  const Fit& fit(const Sample& sample, std::uint64_t stream = 0);
  const Fit& last() const { return fit_; }
  // For a caller that reads no tests.
  void skip_tests() { tester_.reset(); }
  // Null if there is nothing to test.
  Tester* tester() { return tester_.get(); }

  const PreparedPlan& prepared() const { return prepared_; }
  const Request& request() const { return request_; }
  Solver& solver() { return solver_; }
  Inference& inference() { return inference_; }

 private:
  void write_solution(const Sample& sample);
  void note_lower_point(const Solution& point, bool is_untried);
  void write_parameters();
  void write_figures();
  void write_constraints();

  const PreparedPlan& prepared_;
  const Problem& problem_;
  const Strategy& strategy_;
  const Request& request_;
  const Account* account_;
  Solver solver_;
  Inference inference_;
  std::shared_ptr<Tester> tester_;
  std::optional<OrthogonalError> orthogonal_error_;
  Fit fit_;
};

}  // namespace nestim

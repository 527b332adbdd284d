// Ranks models by AIC, among those of one response, on the scale on which it was recorded.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <nestim/result/fit.hpp>
#include <nestim/study/rivals.hpp>

namespace nestim {

class Ranking {
 public:
  // Throws an Error if [data] would mean different things to the models.
  explicit Ranking(const Rivals& rivals);

  // What a job's model gives the likelihood of, in words.
  const std::string& subject(std::size_t job) const { return entrants_[job].subject; }
  // `fits` are those of one group. Only an optimum is ranked.
  void rank(std::size_t group, std::span<Fit> fits) const;

 private:
  struct Entrant {
    std::string subject;
    bool has_rivals = false;
    bool needs_jacobian = false;  // its response is transformed, and some rival's is not so
  };

  // False if the transformation has none.
  bool find_jacobian(std::size_t job, std::size_t group, Fit& fit) const;

  const Rivals& rivals_;
  std::vector<Entrant> entrants_;  // one for each job
};

}  // namespace nestim

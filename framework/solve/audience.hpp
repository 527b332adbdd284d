// What users may ask to see of a search: its evaluations, and an account of its steps.
#pragma once

#include <string>
#include <vector>

#include <nestim/optimize/multistart.hpp>

namespace nestim {

class Criterion;
class Estimation;
struct Diagnosis;

// The searches that make up a fit: its own, and those that find starts for that.
enum class Phase { search, pilot, unconstrained, some_rows };

class Tracer {
 public:
  // After each evaluation while it listens. Infinity where there is no value.
  virtual void note(Phase phase, const Criterion& criterion, const double* theta, unsigned wanted,
                    double value) = 0;

  bool is_listening = false;
  std::size_t start = 1;  // of the strategy's several

 protected:
  ~Tracer() = default;
};

struct Account {
  const char* route = nullptr;     // a sentence, if the default search has run
  std::vector<std::string> steps;  // and one for each of its sources of starts
  std::vector<RunTally> runs;      // of the levels as the plan wrote them
  std::size_t false_claims = 0;    // of success, after which a fall-back ran
  std::size_t leading_start = 1;
};

// Each is null unless it was asked for.
struct Audience {
  Tracer* tracer = nullptr;
  Account* account = nullptr;
  Phase phase = Phase::search;

  // That of a search within this one.
  Audience of(Phase inner) const { return {tracer, nullptr, inner}; }
  // Only the fit's own solver decides that.
  void listen(bool is_on) const {
    if (tracer && phase == Phase::search) tracer->is_listening = is_on;
  }
};

// These add a step to the account, if one is kept.
void tell(Estimation& estimation, const char* sentence);
void tell_outcome(Estimation& estimation, const char* subject, const Diagnosis& diagnosis);

// Tells what the sources of a multistart have found.
class SourceTeller {
 public:
  SourceTeller(Estimation& estimation, const Multistart& multistart);

  // Names the source of all offers since the last call. It says nothing of one that made none.
  void operator()(const char* source) {
    if (account_) tell(source);
  }

 private:
  void tell(const char* source);
  double least() const;

  Estimation& estimation_;
  const Multistart& multistart_;
  Account* account_;
  std::size_t offers_, minima_;
  double least_;
};

}  // namespace nestim

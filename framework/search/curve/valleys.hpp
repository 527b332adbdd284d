// The valleys that a search has met, and how much longer it should look for a lower one.
#pragma once

#include <nestim/search/curve/scrutiny.hpp>

namespace nestim {

struct Candidate {
  std::vector<double> theta;
  std::vector<double> scales;  // the coefficients' sizes where its descent began
  double value = infinity, rounding = 0;
  bool has_arrived = false;  // its descent ended for lack of any further gain
};

// Descents are stopped early, so values this close are taken for one valley.
inline constexpr double same_valley = 1e-3;

class Valleys {
 public:
  // `chain` moves the coefficients of the `drawn` parameters, of which this is the number.
  Valleys(Landscape& landscape, Projection& projection, Chain& chain, std::size_t drawn)
      : landscape_(landscape), scrutiny_(landscape, projection), chain_(chain), drawn_(drawn) {}

  // True if it is a new valley, lower than all before.
  bool record(const Candidate& bottom);
  // The lowest comes first.
  const std::vector<Candidate>& all() const { return all_; }
  // A value below this one would rival the lowest.
  double rival_value() const;

  // After so many heats without a lower valley. These two may move the point.
  bool are_enough(std::size_t idle);
  // Whether the noise could have decided which valley is the lowest.
  bool leave_doubt();
  bool is_scrutinized() const { return trust_ != Trust::unknown; }

 private:
  enum class Trust { unknown, doubtful, incomplete, convincing };

  std::size_t rivals() const;
  void scrutinize();

  Landscape& landscape_;
  Scrutiny scrutiny_;
  Chain& chain_;
  std::size_t drawn_;
  std::vector<Candidate> all_;
  Trust trust_ = Trust::unknown;  // in the lowest, rivals aside
  double unit_ = 1;               // of log-likelihood
};

}  // namespace nestim

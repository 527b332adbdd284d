// What the likelihoods share that integrate over all levels at once.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include <nestim/model/random/precision.hpp>
#include <nestim/support/parallel.hpp>

namespace nestim {

class AllLevelsMarginal : public MarginalLikelihood {
 public:
  void bind() final;
  std::optional<std::string> objection() const final;

 protected:
  // An entry of L, between two effects, and its place in phi.
  struct RootEntry {
    std::size_t row, column, place;
  };
  // In units of a variable's scale. Central differences then keep about eight digits.
  static constexpr double difference_step = 1e-4;

  AllLevelsMarginal(const Problem& problem, const Observations& observations);

  virtual void bind_rows() = 0;
  void set_root(const double* phi, double unit = 1);
  // From the modes of u and the factor there, whose L is in that unit.
  std::vector<TermModes> modes_from(const std::vector<double>& u, double unit = 1);
  // Calls body(index, this or a twin of it) for each index below `count`, on several threads if
  // each call takes enough multiplications. What a call gives must not depend on those before it.
  // False if any is.
  template <class Own, class Body>
  bool share_out(std::size_t count, double work, Body body) {
    constexpr double worth_a_thread = 3e5;   // which takes about 30 microseconds to start
    constexpr std::size_t most_workers = 8;  // since each has a factor of its own
    const std::size_t workers =
        work < worth_a_thread ? 1 : std::min(worker_count(threads()), most_workers);
    twins_.resize(std::max(twins_.size(), workers));
    std::atomic<bool> is_sound = true;
    parallel_for(count, workers, [&](std::size_t index, std::size_t worker) {
      std::unique_ptr<AllLevelsMarginal>& twin = twins_[worker];
      if (worker > 0 && !twin) {
        twin = std::make_unique<Own>(problem_, observations_);
        twin->copy_levels(*this);
        twin->bind();
      }
      if (is_sound && !body(index, static_cast<Own&>(worker > 0 ? *twin : *this))) is_sound = false;
    });
    return is_sound;
  }
  // Differences leave the two halves a little apart.
  static void symmetrize(std::vector<double>& hessian, std::size_t size);

  JointPrecision precision_;
  std::vector<RootEntry> entries_;

 private:
  void add_covariances(double unit, std::vector<TermModes>& all);

  bool is_too_large_ = false;
  std::vector<std::unique_ptr<AllLevelsMarginal>> twins_;  // by worker; the first is this itself
};

}  // namespace nestim

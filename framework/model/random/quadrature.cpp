#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <utility>

#include <nestim/model/random/integrator.hpp>
#include <nestim/model/random/quadrature.hpp>
#include <nestim/support/parallel.hpp>

namespace nestim {
namespace {

class QuadratureLikelihood final : public MarginalLikelihood {
 public:
  QuadratureLikelihood(const Problem& problem, const Observations& observations)
      : MarginalLikelihood(problem, observations), rule_(1, terms().front().size()) {}

  void bind() override {
    grouped_.arrange(problem_, observations_, levels(0));
    phi_of_modes_.clear();
  }

  Method method() const override { return nodes_ == 1 ? Method::laplace : Method::quadrature; }
  std::size_t nodes() const override { return nodes_; }
  void set_nodes(std::size_t nodes) override {
    if (std::exchange(nodes_, nodes) != nodes) rule_ = HermiteRule(nodes, terms().front().size());
  }
  std::size_t most_nodes() const override {
    constexpr std::array<std::size_t, 3> by_effects{255, 75, 31};  // some thousands of points
    const std::size_t effects = terms().front().size();
    return effects > by_effects.size() ? 1 : by_effects[effects - 1];
  }

 private:
  bool integrate(const double* phi, unsigned order, MarginalSum& sum) override {
    // On average over the groups. Louis's Hessian is off by a few times as much.
    constexpr double slight_defect = 3e-4;
    constexpr std::size_t least_for_louis = 3;  // which integrate a normal's fourth moments
    const unsigned direct = nodes_ < least_for_louis ? std::min(order, 1U) : order;
    if (!sum_at(phi, direct, total_)) return false;
    sum = total_;
    sum.rounding += 32 * epsilon * observations_.summary().units;
    if (order < 2 ||
        (direct == 2 && total_.defect < slight_defect * static_cast<double>(grouped_.groups())))
      return true;
    return difference_gradient(phi, sum.hessian);
  }

  // Modes are always sought from 0, so that no value depends on those before it.
  bool sum_at(const double* phi, unsigned order, QuadratureSum& total) {
    const bool are_known = std::ranges::equal(phi_of_modes_, std::span(phi, size_));
    phi_of_modes_.clear();
    if (!are_known) modes_.assign(grouped_.groups() * grouped_.effects, 0);
    if (!sum_batches(phi, modes_, !are_known, order, total)) return false;
    phi_of_modes_.assign(phi, phi + size_);
    return true;
  }

  // The shares, and the order in which they are added, do not depend on the threads.
  bool sum_batches(const double* phi, std::vector<double>& modes, bool seeks_modes, unsigned order,
                   QuadratureSum& total) {
    constexpr std::size_t most_shares = 32;
    constexpr std::size_t most_entries = 1 << 22;    // of all the shares' Hessians
    constexpr std::size_t worth_a_thread = 100'000;  // rows times points: about a millisecond
    const std::size_t batches = grouped_.batches.size();
    shares_.resize(
        std::min(batches, std::clamp<std::size_t>(most_entries / (size_ * size_), 1, most_shares)));
    const std::size_t work = observations_.rows() * (rule_.log_weights.size() + 4);
    const std::size_t workers = work < worth_a_thread ? 1 : worker_count(threads());
    integrators_.resize(std::max(integrators_.size(), workers));
    std::atomic<bool> exists = true;
    parallel_for(shares_.size(), workers, [&](std::size_t share, std::size_t worker) {
      auto& integrator = integrators_[worker];
      if (!integrator)
        integrator = std::make_unique<BatchIntegrator>(problem_, observations_, grouped_);
      integrator->set(phi);
      shares_[share].clear(size_, order);
      for (std::size_t index = share; index < batches && exists; index += shares_.size()) {
        const GroupedRows::Batch& batch = grouped_.batches[index];
        if ((seeks_modes && !integrator->find_modes(batch, modes)) ||
            !integrator->integrate(batch, modes, rule_, order, shares_[share]))
          exists = false;
      }
    });
    total.clear(size_, order);
    for (const QuadratureSum& share : shares_) total.add(share);
    return exists;
  }

  // With few nodes the rule's value has a curvature of its own, which only its gradient shows.
  bool difference_gradient(const double* phi, std::vector<double>& hessian) {
    constexpr double share = 1e-5;  // of the standard error that one group would give
    // The slopes in an sd of 0 vanish, and the curvature given z must then give the scale.
    constexpr double least_information = 1e-4;
    hessian.assign(size_ * size_, 0);
    std::vector<double> moved(phi, phi + size_);
    for (std::size_t i = 0; i < size_; ++i) {
      const double information =
          std::max(total_.squared_slopes[i], least_information * total_.curvatures[i]) /
          static_cast<double>(grouped_.groups());
      if (is_constant(i) || !(information > 0)) continue;
      const double step = std::max(share / std::sqrt(information), 64 * epsilon * std::abs(phi[i]));
      const auto exists_at = [&](double value) {
        moved[i] = value;
        moved_modes_ = modes_;
        return sum_batches(moved.data(), moved_modes_, true, 1, moved_total_);
      };
      if (!exists_at(phi[i] + step) && !exists_at(phi[i] - step)) return false;
      for (std::size_t j = 0; j < size_; ++j) {
        const double slope = (moved_total_.gradient[j] - total_.gradient[j]) / (moved[i] - phi[i]);
        hessian[i * size_ + j] += slope / 2;
        hessian[j * size_ + i] += slope / 2;
      }
      moved[i] = phi[i];
    }
    return true;
  }

  std::vector<TermModes> modes_at(const double* phi) override {
    const std::size_t effects = grouped_.effects;
    BatchIntegrator integrator(problem_, observations_, grouped_);
    integrator.set(phi);
    std::vector<double> z(grouped_.groups() * effects);
    std::vector<double> spreads;
    for (const GroupedRows::Batch& batch : grouped_.batches)
      if (!integrator.find_modes(batch, z) || !integrator.write_spreads(batch, z, spreads))
        return {};

    TermModes found{std::vector<double>(z.size()), std::vector<double>(spreads.size())};
    std::vector<double> scaled;  // L C
    for (std::size_t first = 0; first < z.size(); first += effects) {
      scaled.assign(effects * effects, 0);
      for (const auto& [row, column, place] : grouped_.entries) {
        found.modes[first + row] += phi[place] * z[first + column];
        for (std::size_t k = 0; k < effects; ++k)
          scaled[row * effects + k] += phi[place] * spreads[(first + column) * effects + k];
      }
      for (std::size_t at = 0; at < scaled.size(); ++at)
        for (std::size_t k = 0; k < effects; ++k)
          found.covariances[first * effects + at] +=
              scaled[at / effects * effects + k] * scaled[at % effects * effects + k];
    }
    return {std::move(found)};
  }

  GroupedRows grouped_;
  std::size_t nodes_ = 1;
  HermiteRule rule_;
  std::vector<std::unique_ptr<BatchIntegrator>> integrators_;  // for each thread
  std::vector<double> modes_, phi_of_modes_, moved_modes_;
  std::vector<QuadratureSum> shares_;
  QuadratureSum total_, moved_total_;
};

}  // namespace

std::unique_ptr<MarginalLikelihood> quadrature_likelihood(const Problem& problem,
                                                          const Observations& observations) {
  return std::make_unique<QuadratureLikelihood>(problem, observations);
}

}  // namespace nestim

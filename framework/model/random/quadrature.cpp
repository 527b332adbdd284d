#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <utility>

#include <nestim/model/random/integrator.hpp>
#include <nestim/model/random/quadrature.hpp>
#include <nestim/model/random/working_point.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/parallel.hpp>

namespace nestim {
namespace {

constexpr std::size_t least_for_louis = 3;  // nodes, which integrate a normal's fourth moments

class QuadratureLikelihood final : public MarginalLikelihood {
 public:
  QuadratureLikelihood(const Problem& problem, const Observations& observations)
      : MarginalLikelihood(problem, observations), rule_(1, terms().front().size()) {}

  void bind() override {
    grouped_.arrange(problem_, observations_, levels(0));
    phi_of_modes_.clear();
    reported_modes_.clear();
  }

  Method method() const override {
    if (group_rule_.is_trapezoid) return Method::trapezoid;
    return nodes_ == 1 ? Method::laplace : Method::quadrature;
  }
  std::size_t nodes() const override { return nodes_; }
  void set_nodes(std::size_t nodes) override {
    if (std::exchange(nodes_, nodes) != nodes) rule_ = HermiteRule(nodes, terms().front().size());
  }
  std::size_t most_nodes() const override {
    constexpr std::array<std::size_t, 3> by_effects{255, 75, 31};  // some thousands of points
    const std::size_t effects = terms().front().size();
    return effects > by_effects.size() ? 1 : by_effects[effects - 1];
  }

  void set_rough(bool is_rough) override { is_rough_ = is_rough; }
  GroupRule group_rule() const override { return group_rule_; }
  void set_group_rule(GroupRule rule) override {
    group_rule_ = rule;
    phi_of_modes_.clear();
  }

  OtherModes other_modes(const double* theta, std::size_t probes) override {
    const WorkingPoint point(problem_, observations_, theta);
    if (!point.exists()) return {};
    each_batch(point.phi(), 0, probes, moved_total_, [&](auto& integrator, auto& batch, auto& sum) {
      return integrator.add_other_modes(batch, probes, sum.others);
    });
    return moved_total_.others;
  }

  // A few batches show it, unless an effect bends the curve: that may be level but for one spot.
  bool looks_concave(const double* theta) override {
    constexpr std::size_t some_batches = 3;
    if (std::ranges::any_of(problem_.random->parameters, [&](std::size_t index) {
          return !problem_.parameters[index].linear && !problem_.parameters[index].argument;
        }))
      return false;
    integrators_.resize(std::max<std::size_t>(integrators_.size(), 1));
    const WorkingPoint point(problem_, observations_, theta);
    if (!point.exists()) return true;
    BatchIntegrator& integrator = integrator_at(0, point.phi());
    const std::size_t batches = grouped_.batches.size();
    for (std::size_t index = 0; index < batches; index += 1 + batches / some_batches)
      if (!integrator.looks_concave(grouped_.batches[index])) return false;
    return true;
  }

 private:
  BatchIntegrator& integrator_at(std::size_t worker, const double* phi) {
    auto& integrator = integrators_[worker];
    if (!integrator)
      integrator = std::make_unique<BatchIntegrator>(problem_, observations_, grouped_);
    integrator->set(phi);
    return *integrator;
  }

  bool integrate(const double* phi, unsigned order, MarginalSum& sum) override {
    // On average over the groups. Louis's Hessian is off by a few times as much.
    constexpr double slight_defect = 3e-4;

    const unsigned direct =
        nodes_ < least_for_louis && !group_rule_.is_trapezoid ? std::min(order, 1U) : order;
    if (!sum_at(phi, direct, total_)) return false;
    sum = total_;
    sum.rounding += 32 * epsilon * (observations_.summary().units + total_.narrowing);
    if (order < 2 ||
        (direct == 2 && total_.defect < slight_defect * static_cast<double>(grouped_.groups())))
      return true;
    return (method() == Method::laplace && is_rough_ && borrow_hessian(phi, sum.hessian)) ||
           difference_gradient(phi, sum.hessian);
  }

  // From the fewest nodes that give one, at a third of the cost of differences.
  bool borrow_hessian(const double* phi, std::vector<double>& hessian) {
    constexpr double small_defect = 0.03;  // on average, so that a step still gains about a digit
    if (most_nodes() == 1) return false;
    if (!least_rule_) least_rule_.emplace(least_for_louis, grouped_.effects);
    const auto add = [&](auto& integrator, auto& batch, auto& sum) {
      return integrator.integrate(batch, modes_, *least_rule_, 2, sum, /*needs_gradient=*/false);
    };
    if (!each_batch(phi, 2, least_rule_->log_weights.size(), moved_total_, add) ||
        !(moved_total_.defect < small_defect * static_cast<double>(grouped_.groups())))
      return false;
    hessian = moved_total_.hessian;
    return true;
  }

  // Modes are always sought afresh, so that no value depends on those before it.
  bool sum_at(const double* phi, unsigned order, QuadratureSum& total) {
    if (group_rule_.is_trapezoid) return sum_on_lattices(phi, order, total);
    const bool are_known = std::ranges::equal(phi_of_modes_, std::span(phi, size_));
    phi_of_modes_.clear();
    modes_.resize(grouped_.groups() * grouped_.effects);
    const auto add = [&](auto& integrator, auto& batch, auto& sum) {
      return (are_known || integrator.find_modes(batch, group_rule_.probes, modes_)) &&
             integrator.integrate(batch, modes_, rule_, order, sum);
    };
    if (!each_batch(phi, order, rule_.log_weights.size() + group_rule_.probes, total, add))
      return false;
    phi_of_modes_.assign(phi, phi + size_);
    return true;
  }

  bool sum_on_lattices(const double* phi, unsigned order, QuadratureSum& total) {
    constexpr std::size_t usual_points = 300;
    return each_batch(
        phi, order, usual_points, total, [&](auto& integrator, auto& batch, auto& sum) {
          checkpoint();
          return integrator.integrate_on_lattices(batch, group_rule_.probes, order, sum);
        });
  }

  // Beside the point that was last summed, into `moved_total_`.
  bool sum_beside(const double* phi) {
    if (group_rule_.is_trapezoid) return sum_on_lattices(phi, 1, moved_total_);
    moved_modes_ = modes_;
    return each_batch(phi, 1, rule_.log_weights.size(), moved_total_,
                      [&](auto& integrator, auto& batch, auto& sum) {
                        return (integrator.follow_modes(batch, moved_modes_) ||
                                integrator.find_modes(batch, group_rule_.probes, moved_modes_)) &&
                               integrator.integrate(batch, moved_modes_, rule_, 1, sum);
                      });
  }

  // Calls add(integrator, batch, sum), which evaluates at about so many points, until it is false.
  // The shares, and the order in which they are added, do not depend on the threads.
  template <class Add>
  bool each_batch(const double* phi, unsigned order, std::size_t points, QuadratureSum& total,
                  Add add) {
    constexpr std::size_t most_shares = 32;
    constexpr std::size_t most_entries = 1 << 22;    // of all the shares' Hessians
    constexpr std::size_t worth_a_thread = 100'000;  // rows times points: about a millisecond
    const std::size_t batches = grouped_.batches.size();
    shares_.resize(
        std::min(batches, std::clamp<std::size_t>(most_entries / (size_ * size_), 1, most_shares)));
    const std::size_t work = observations_.rows() * (points + 4);
    const std::size_t workers = work < worth_a_thread ? 1 : worker_count(threads());
    integrators_.resize(std::max(integrators_.size(), workers));
    std::atomic<bool> exists = true;
    parallel_for(shares_.size(), workers, [&](std::size_t share, std::size_t worker) {
      BatchIntegrator& integrator = integrator_at(worker, phi);
      shares_[share].clear(size_, order);
      for (std::size_t index = share; index < batches && exists; index += shares_.size())
        if (!add(integrator, std::as_const(grouped_.batches[index]), shares_[share]))
          exists = false;
    });
    total.clear(size_, order);
    for (std::size_t share = 0; exists && share < shares_.size(); ++share)
      total.add(shares_[share]);
    return exists;
  }

  // With few nodes the rule's value has a curvature of its own, which only its gradient shows. On a
  // lattice the differences are central, and long enough to carry a corner past several points.
  bool difference_gradient(const double* phi, std::vector<double>& hessian) {
    constexpr double lost = 2e3;  // by the third derivatives in the gradient
    const double noise = lost * epsilon * total_.narrowing / static_cast<double>(grouped_.groups());
    // Of the standard error that one group would give.
    constexpr double on_lattice = 0.03;
    constexpr double on_nodes = 1e-5;
    const double share =
        std::max(group_rule_.is_trapezoid ? on_lattice : on_nodes, std::sqrt(noise));
    // The slopes in an sd of 0 vanish, and its parameter's curvature must then give the scale.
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
        return sum_beside(moved.data());
      };
      const bool is_central = group_rule_.is_trapezoid && exists_at(phi[i] - step);
      const double from = is_central ? moved[i] : phi[i];
      const std::vector<double> before = (is_central ? moved_total_ : total_).gradient;
      if (!exists_at(phi[i] + step) && !exists_at(is_central ? phi[i] : phi[i] - step))
        return false;
      for (std::size_t j = 0; j < size_; ++j) {
        const double slope = (moved_total_.gradient[j] - before[j]) / (moved[i] - from);
        hessian[i * size_ + j] += slope / 2;
        hessian[j * size_ + i] += slope / 2;
      }
      moved[i] = phi[i];
    }
    return true;
  }

  // Modes without covariances serve differences, which must follow those that were reported.
  std::vector<TermModes> modes_at(const double* phi) override {
    const std::size_t effects = grouped_.effects;
    BatchIntegrator integrator(problem_, observations_, grouped_);
    integrator.set(phi);
    const bool are_known = std::ranges::equal(phi_of_modes_, std::span(phi, size_));
    const bool follows = !are_known && !needs_covariances() && !reported_modes_.empty();
    std::vector<double> z = follows ? reported_modes_ : modes_;
    z.resize(grouped_.groups() * effects);
    for (const GroupedRows::Batch& batch : grouped_.batches)
      if (!are_known && !(follows && integrator.follow_modes(batch, z)) &&
          !integrator.find_modes(batch, group_rule_.probes, z))
        return {};
    if (needs_covariances()) reported_modes_ = z;
    std::vector<double> spreads;
    for (const GroupedRows::Batch& batch : grouped_.batches)
      if ((needs_covariances() || !grouped_.ends.empty()) &&
          !integrator.write_spreads(batch, z, spreads))
        return {};

    TermModes found{std::vector<double>(z.size()), std::vector<double>(spreads.size())};
    std::vector<double> scaled;  // L C
    for (std::size_t first = 0; first < z.size(); first += effects) {
      scaled.assign(effects * effects, 0);
      for (const auto& [row, column, place] : grouped_.entries) {
        found.modes[first + row] += phi[place] * z[first + column];
        for (std::size_t k = 0; !spreads.empty() && k < effects; ++k)
          scaled[row * effects + k] += phi[place] * spreads[(first + column) * effects + k];
      }
      for (std::size_t at = 0; !spreads.empty() && at < scaled.size(); ++at)
        for (std::size_t k = 0; k < effects; ++k)
          found.covariances[first * effects + at] +=
              scaled[at / effects * effects + k] * scaled[at % effects * effects + k];
    }
    return {std::move(found)};
  }

  GroupedRows grouped_;
  std::size_t nodes_ = 1;
  HermiteRule rule_;
  std::optional<HermiteRule> least_rule_;
  GroupRule group_rule_;
  bool is_rough_ = false;
  std::vector<std::unique_ptr<BatchIntegrator>> integrators_;  // for each thread
  std::vector<double> modes_, phi_of_modes_, moved_modes_;
  std::vector<double> reported_modes_;  // the last that were given with covariances
  std::vector<QuadratureSum> shares_;
  QuadratureSum total_, moved_total_;
};

}  // namespace

std::unique_ptr<MarginalLikelihood> quadrature_likelihood(const Problem& problem,
                                                          const Observations& observations) {
  return std::make_unique<QuadratureLikelihood>(problem, observations);
}

}  // namespace nestim

// The density of one row as a function of x alone, for the sums and integrals of a numerical cdf.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include <nestim/sdk/ends.hpp>

namespace nestim::detail {

// Whole packs at every CPU tier, with room for the nodes of one panel.
using Batch = std::array<double, 40>;

// A term that is so far below a sum, in the logarithm, changes none of its digits.
inline constexpr double log_negligible = -38;

struct Nodes {
  std::size_t count = 0;
  Batch x{};
  Batch pull{};   // the share of a moving end's motion that each follows
  Batch terms{};  // the logarithm of each one's term, and after `scale` its ratio to the top

  double top() const { return *std::max_element(terms.begin(), terms.begin() + count); }
  void scale(double top) {
    for (std::size_t n = 0; n < count; n += lanes) store(&terms[n], exp(load(&terms[n]) - top));
  }
};

template <class Family>
class RowDensity {
 public:
  using Plain = Form<Family, false>;
  using Number = Jet<double, dense_slots(Plain::count)>;

  // Its parameters, and then its data.
  using Arguments = std::array<double, argument_count<Family>>;

  RowDensity(const Family& family, const Arguments& arguments, bool has_derivatives)
      : family_(family), arguments_(arguments), has_derivatives_(has_derivatives) {}

  const Arguments& arguments() const { return arguments_; }
  bool has_derivatives() const { return has_derivatives_; }
  RowDensity with(const Arguments& arguments) const { return {family_, arguments, false}; }

  // As the family declares it.
  [[gnu::flatten, gnu::noinline]] Number end(Side side) const {
    const auto in_lane = [](const auto& end) {
      return make_jet<double, slots_of<Number>>(
          [&](auto slot) { return Pack(stored(part<slot>(end)))[0]; });
    };
    return side == Side::lower ? in_lane(own_end_at<Plain, Side::lower>(family_, jets<true>()))
                               : in_lane(own_end_at<Plain, Side::upper>(family_, jets<true>()));
  }

  // Sets the terms to the log-density, or to minus infinity where that is not finite.
  [[gnu::flatten, gnu::noinline]] void evaluate(Nodes& nodes) const {
    const auto argument = jets<false>();
    for (std::size_t n = 0; n < nodes.count; n += lanes) {
      const Constant<Pack> x = load_row(nodes.x.data(), n, nodes.count);
      const Pack value = value_of(log_pdf(x, argument));
      store(&nodes.terms[n], select(value < infinity, value, -infinity));
    }
  }

  double at(double x) const {
    Nodes one{.count = 1, .x = {x}};
    evaluate(one);
    return one.terms[0];
  }

  [[gnu::flatten, gnu::noinline]] Taylor<double> in_x(double x) const {
    const auto jet = Jet<Pack, dense_slots(1)>(log_pdf(variable<0>(Pack(x)), jets<false>()));
    return {jet.parts[0][0], jet.parts[1][0], jet.parts[2][0]};
  }

  // The logarithm of the sum of scaled terms. `motion` has the derivatives of an end that moves.
  [[gnu::noinline]] Number log_sum(const Nodes& nodes, double top, const Number* motion) const {
    const auto terms = [&](std::size_t n) {
      return load_weights(nodes.terms.data(), n, nodes.count);
    };
    double sum = 0;
    for (std::size_t n = 0; n < nodes.count; n += lanes) sum += sum_lanes(terms(n));
    if (!has_derivatives_) return top + log(sum);

    // Its slopes are the mean slopes, and its curvatures the mean ones plus the slopes' covariance.
    Jets at_nodes;
    motion == nullptr ? differentiate<false>(nodes, {}, at_nodes)
                      : differentiate<true>(nodes, *motion, at_nodes);
    const auto mean_of = [&](auto summand) {
      Wide total = 0.0;
      for (std::size_t n = 0; n < nodes.count; n += lanes) {
        const Pack share = terms(n) / sum;
        total += select(share > least_share, share * summand(at_nodes[n / lanes]), 0.0);
      }
      return make_jet<double, slots_of<Number>>(
          [&](auto slot) { return sum_lanes(part<slot>(total)); });
    };
    const Number mean = mean_of([](const Wide& jet) { return jet; });
    Number result = mean + mean_of([&](const Wide& jet) {
                      return chain(Taylor<double>{0, 0, 1}, jet - mean);
                    });
    result.parts[0] = top + log(sum);
    return result;
  }

 private:
  using Wide = Jet<Pack, slots_of<Number>>;
  using Jets = std::array<Wide, std::tuple_size_v<Batch> / lanes>;
  static constexpr double least_share = 1e-30;  // below which derivatives may have overflowed

  // The function from Index<k> to argument k, on a copy that no store can alias.
  template <bool derivatives>
  auto jets() const {
    return [values = arguments_](auto k) {
      if constexpr (k < Plain::count) {
        return seed<derivatives, k>(values[k]);
      } else {
        return Constant<Pack>(values[k]);
      }
    };
  }

  auto log_pdf(const auto& x, const auto& argument) const {
    return Plain::with_arguments(argument,
                                 [&](const auto&... own) { return family_.log_pdf(x, own...); });
  }

  template <bool follows_end>
  [[gnu::flatten, gnu::noinline]] void differentiate(const Nodes& nodes,
                                                     [[maybe_unused]] Number motion,
                                                     Jets& found) const {
    const auto argument = jets<true>();
    for (std::size_t n = 0; n < nodes.count; n += lanes) {
      const Constant<Pack> x = load_row(nodes.x.data(), n, nodes.count);
      if constexpr (follows_end && !Plain::is_discrete) {
        found[n / lanes] = log_pdf(x + load(&nodes.pull[n]) * motion, argument);
      } else {
        found[n / lanes] = log_pdf(x, argument);
      }
    }
  }

  const Family& family_;
  Arguments arguments_;
  bool has_derivatives_;
};

// Adds a term to a sum, where both are logarithms and may be minus infinity.
template <class Number>
[[gnu::noinline]] void add_log(Number& sum, const Number& term) {
  if (term > -infinity) sum = sum > -infinity ? Number(log_add_exp(sum, term)) : term;
}

constexpr double outward(Side side) { return side == Side::lower ? -1 : 1; }

}  // namespace nestim::detail

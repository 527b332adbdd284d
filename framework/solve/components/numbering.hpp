// Components of one family can change places. The distribution says how, but such an exchange is a
// symmetry of a model only if it leaves the criterion as it was: otherwise the plan has told the
// components apart.
#pragma once

#include <nestim/solve/components/sites.hpp>

namespace nestim {

class ComponentOrder {
 public:
  ComponentOrder(Estimation& estimation, Sites& sites) : estimation_(estimation), sites_(sites) {}

  // The nearest point to that with an exchange made, in one cell or in all.
  Vector exchanged(const Space& space, const Vector& theta, std::size_t index,
                   std::optional<std::size_t> cell = {});
  // The equivalent of an optimum that is nearest to `like` or, without that, is in the usual order.
  Vector ordered(const Space& space, const Vector& theta, const Vector& like = {});

  // Tells the points near an optimum's equivalents from those near itself.
  std::function<bool(const Vector&)> test_for_equivalents(const Space& space,
                                                          const Vector& optimum);

 private:
  bool are_equivalent(const Space& space, const Vector& theta, const Vector& other);
  bool is_out_of_order(std::size_t index, const Vector& arguments) const;
  bool brings_nearer(std::size_t index, const Sites::Arguments& arguments,
                     const Sites::Arguments& goal, std::optional<std::size_t> cell = {}) const;

  Estimation& estimation_;
  Sites& sites_;
};

}  // namespace nestim

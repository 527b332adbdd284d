#include <stdexcept>

#include <nestim/result/fit.hpp>

namespace nestim {

const Estimate& Fit::operator[](std::string_view name) const {
  for (const auto* estimates : {&parameters, &derived})
    for (const Estimate& estimate : *estimates)
      if (estimate.name == name) return estimate;
  throw std::out_of_range("the fit has no estimate named " + std::string(name));
}

}  // namespace nestim

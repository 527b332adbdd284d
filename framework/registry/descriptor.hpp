// What a plugin says that it offers, checked, and copied into structs of this program's sizes.
#pragma once

#include <cstdint>

#include <nestim/abi/nestim.h>
#include <nestim/registry/defect.hpp>
#include <nestim/registry/family_table.hpp>

namespace nestim {

// It points into itself, and so must stay where it was read.
class Descriptor {
 public:
  // What breaks the ABI, for a plugin that should be of `kind`.
  Defect read(const nestim_plugin& given, std::uint32_t kind);
  // What the ABI allows but the framework cannot serve.
  Defect unserved() const;

  const nestim_plugin& entry() const { return entry_; }

 private:
  nestim_plugin entry_{};
  // The one of the entry's kind is in use.
  FamilyTable family_;
  nestim_curve curve_{};
  nestim_function objective_{};
  nestim_estimator estimator_{};
  nestim_minimizer minimizer_{};
};

}  // namespace nestim

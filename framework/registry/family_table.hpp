// A nestim_distribution, checked, and copied with its parameters and its shifted form.
#pragma once

#include <vector>

#include <nestim/abi/nestim.h>
#include <nestim/registry/defect.hpp>

namespace nestim {

class FamilyTable {
 public:
  FamilyTable() = default;
  // It points into itself.
  FamilyTable(const FamilyTable&) = delete;
  FamilyTable& operator=(const FamilyTable&) = delete;

  // What breaks the ABI.
  Defect read(const nestim_distribution& given);
  // What the ABI allows but the framework cannot serve.
  Defect unserved() const;

  const nestim_distribution& table() const { return plain_.table; }

 private:
  struct Form {
    Defect read(const nestim_distribution& given);

    nestim_distribution table{};
    std::vector<nestim_parameter> parameters;
  };

  Form plain_, shifted_;
};

}  // namespace nestim

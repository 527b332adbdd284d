// What was fitted, and how the data were read.
#pragma once

#include <string>
#include <vector>

#include <nestim/plan/plan.hpp>

namespace nestim {

// One family of one [[model]]. Text that does not apply is empty.
struct ModelOutline {
  std::string name;  // as in Fit::model
  std::string family;
  std::string formula;  // or the name of a compiled curve
  std::string link;
  std::string described;  // what the formula gives, such as "log(scale)"
  std::string response;
  std::vector<std::string> predictors;
  std::vector<std::string> settings;  // that shape the model, such as "shape per lot"
  // What it gives the likelihood of, such as "the density of rt". Models are ranked together only
  // if that is the same.
  std::string subject;
  std::string random{};  // such as "a and b over Subject, correlated"
};

struct Outline {
  std::vector<ModelOutline> models;  // in the order of a group's fits
  DataPlan data;
  Entries<AtPlan> at;
  std::string derived_for{};  // with random effects: whom the derived quantities describe
};

}  // namespace nestim

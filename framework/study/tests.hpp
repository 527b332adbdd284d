// The tests of a whole plan: which jobs have them, and their sums over groups.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <nestim/model/layout.hpp>
#include <nestim/model/problem/dataset.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/study/prepared.hpp>

namespace nestim {

// Gives each job its hypotheses. Mistakes throw an Error with their place in the plan.
void add_hypotheses(const Plan& plan, const Problems& problems, const Source& source,
                    const Registry& registry, std::span<Job> jobs);

// Throws an Error for a test that can be put to no group, as one of a level that no row has.
void check_tests(const PreparedPlan& prepared, const Dataset& dataset);
// The same for the one layout of a plan with one model.
void check_tests(const PreparedPlan& prepared, const Layout& layout);

// For each test of each model and strategy, if at least two groups give it a chi-square.
std::vector<OverallTest> overall_tests(const Fits& fits);

}  // namespace nestim

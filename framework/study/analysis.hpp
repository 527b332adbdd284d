// A plan fitted to its data, which it keeps for what is asked afterwards.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/data/data.hpp>
#include <nestim/result/bands.hpp>
#include <nestim/result/diagnostics.hpp>
#include <nestim/study/fit.hpp>

namespace nestim {

// Cheap to copy, and safe to use from several threads. Columns that were borrowed without an owner
// must outlive it. None may change while it lasts: a call that finds so throws an Error.
class Analysis {
 public:
  // As fit() does.
  explicit Analysis(Plan plan, const Data& data = {}, const Resources& resources = {},
                    const Insight& insight = {});
  // From the same plan and data, and what saved() gave. It fits again only if those bytes are
  // damaged, or come from another version.
  static Analysis restored(Plan plan, const Data& data, std::string_view saved,
                           const Resources& resources = {});
  std::string saved() const;
  // The fits alone, which need no data. Nothing where restored() would fit again.
  static std::optional<Fits> fits_in(const Plan& plan, std::string_view saved);

  const Plan& plan() const;
  const Fits& fits() const;

  // These three give an entry for each fit, which is empty if that has no estimates. The first such
  // call searches for each optimum again, without its intervals and tests.
  // At the rows that were fitted, with their residuals.
  std::vector<Bands> fitted(const BandSettings& settings = {}, const Watcher& watcher = {}) const;
  // Along the one covariate.
  std::vector<Bands> bands(const BandSettings& settings = {}, const Watcher& watcher = {}) const;
  // At new rows, which need no response. With `by`, a row goes to the fits of its own group; if the
  // data lack those columns, to all. A row with a missing value is left out: see Bands::lines.
  // A level or a group that was not fitted is an Error, but for a random effect, where it stands
  // for the median group, as it does if the column is absent.
  std::vector<Bands> predict(const Data& data, const BandSettings& settings = {},
                             const Watcher& watcher = {}) const;

  // What the figures draw: see <nestim/report/pictures/layers.hpp>.
  Diagnostics diagnostics(const Watcher& watcher = {}) const;

  // Of fit number `index` against one of another analysis, where the caller knows that the model
  // with fewer parameters is a special case of the other: the F test if both are least squares with
  // an estimated sd, and otherwise the likelihood-ratio test. Throws an Error if their responses
  // differ, or if one is not by maximum likelihood. Without a p-value the message says why.
  TestResult test_against(const Analysis& other, std::size_t index = 0,
                          std::size_t other_index = 0) const;

 private:
  struct State;
  explicit Analysis(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace nestim

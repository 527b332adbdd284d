// The tests of `fit`, in its table, its JSON and its CSV.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <nestim/report/fits_prose.hpp>
#include <nestim/report/writers/csv_writer.hpp>
#include <nestim/report/writers/json_writer.hpp>

namespace nestim {

// Each fit's tests, and then their sums over the groups. Nothing if there are none.
void write_tests(const Fits& fits, Notes& notes, const Sink& sink);

// These add their key to the open object, if they have anything to say.
void write_tests(const Fit& fit, JsonWriter& json);
void write_overall_tests(const Fits& fits, JsonWriter& json);

// Columns such as tests.NAME.p, which like `loglik` are the same in all the rows of a fit.
class TestColumns {
 public:
  // The fits must outlive it.
  explicit TestColumns(const Fits& fits);

  const std::vector<std::string>& titles() const { return titles_; }
  void write(const Fit& fit, CsvWriter& csv) const;

 private:
  std::vector<std::string_view> names_;
  std::vector<std::string> titles_;
  // By model, strategy and name.
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, const OverallTest*>
      overall_;
};

}  // namespace nestim

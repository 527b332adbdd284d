// A distribution reached through the ABI, with the data of its rows. A status that the ABI does not
// allow throws.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <nestim/abi/nestim.h>
#include <nestim/cli/check/ruler.hpp>
#include <nestim/sdk/side.hpp>

namespace nestim::check {

inline constexpr std::array function_names{"log_pdf", "log_cdf", "log_sf"};

// Thrown where the plugin says so. It is a failure unless a check expects it.
struct Infeasible : std::runtime_error {
  using runtime_error::runtime_error;
};

// Throws unless the status is NESTIM_OK.
void require(nestim_status status, std::string_view member);

// One column of one value for each parameter.
std::vector<Values> uniform(const Values& parameters);

class Family {
 public:
  // Its rows have the default data, and any choice.
  explicit Family(const nestim_distribution* table);

  const nestim_distribution* operator->() const { return table_; }
  bool is(std::uint32_t flag) const { return (table_->flags & flag) != 0; }
  std::span<const nestim_parameter> parameters() const {
    return {table_->parameters, table_->parameter_count};
  }
  const nestim_end& declared(Side side) const {
    return table_->ends[static_cast<std::size_t>(side)];
  }
  bool has(Side side, std::uint32_t flag) const { return (declared(side).flags & flag) != 0; }
  // NESTIM_LOG_PDF, and those up to this count.
  std::uint32_t function_count() const { return is(NESTIM_HAS_CDF) ? 3 : 1; }

  // Rows take these data in turn, each with one value of every column.
  Family with_data(std::vector<Values> rows) const;
  const Values& data(std::size_t row = 0) const { return data_[row % data_.size()]; }
  Family with_choice(double choice) const;
  // Whether its functions are the joint ones of x and a choice.
  bool is_joint() const { return table_->choice_count > 0 && data()[0] >= 0; }

  // Each row's columns. A parameter varies if it has more than one value.
  std::vector<Values> rows(std::uint32_t function, const Values& x,
                           const std::vector<Values>& parameters, std::uint32_t order = 2) const;
  Values row(std::uint32_t function, double x, const Values& parameters) const;
  // The values alone, of any number of rows.
  Values logs(std::uint32_t function, const Values& x, const Values& parameters) const;
  double log_at(std::uint32_t function, double x, const Values& parameters) const {
    return logs(function, {x}, parameters)[0];
  }
  // The log-density, with its slope and curvature in x.
  Values in_x(double x, const Values& parameters) const;
  // Empty where infeasible. No weights stand for ones.
  Values sum(const Values& x, const Values& weights, const Values& parameters,
             std::uint32_t order = 2) const;
  Values quantiles(const Values& p, const std::vector<Values>& parameters) const;
  // Where the support ends, with the derivatives of an end that is a function.
  Values end(Side side, const Values& parameters) const;

  // The change in each parameter that counts as large, by which its derivatives are compared.
  Values units(const Values& parameters) const;
  Ruler ruler(const Values& parameters) const;
  // The parameters and the data.
  std::string in_words(const Values& parameters) const;

 private:
  const nestim_distribution* table_;
  std::vector<Values> data_;
};

// A block with memory of its own. `x` and `parameters` must outlive it.
class Block : public nestim_block {
 public:
  // Its data are those of the family's rows from `first` on.
  Block(const Family& family, std::span<const double> values, const std::vector<Values>& columns,
        std::size_t first = 0);
  Block(const Block&) = delete;

  // After a call: throws unless it went well, and kept within its scratch.
  void require(nestim_status status, std::string_view member) const;
  // Its rows, unweighted, with their moments.
  nestim_sample described() const;

 private:
  std::vector<Values> data_;
  std::vector<const double*> parameter_pointers_, data_pointers_;
  Values scratch_;
};

// Room for so many columns, in which what is left unwritten shows as NaN.
Values room_for(std::size_t columns);

}  // namespace nestim::check

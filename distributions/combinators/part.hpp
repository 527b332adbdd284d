// One family within a combination, reached through the ABI alone. Its functions take the blocks and
// the parameters of the whole.
#pragma once

#include <span>
#include <string>

#include "log_sum.hpp"

namespace nestim {

inline constexpr std::size_t most_data_columns = 32;

inline double value_at(const nestim_block& block, std::size_t parameter, std::size_t row) {
  return block.parameters[parameter][(block.varying >> parameter & 1U) * row];
}

// A block with lists of its own.
struct BlockView {
  // So many rows of another, from `first`.
  BlockView(const nestim_block& whole, const nestim_distribution& family, std::size_t first,
            std::size_t count);
  // Some parameters and data columns of another.
  BlockView(const nestim_block& whole, const Places& its_parameters, const Places& its_data);
  BlockView(const BlockView&) = delete;
  BlockView& operator=(const BlockView&) = delete;

  nestim_block block;
  std::array<const double*, NESTIM_MAX_PARAMETERS> parameters;
  std::array<const double*, most_data_columns> data;
};

// A row of a sample, from which a part is to be guessed as if it had this value.
struct Member {
  std::size_t row;
  double x;
};

class Part {
 public:
  // `family` is the plugin's table, or its shifted form.
  Part(const nestim_plugin& plugin, const nestim_distribution& family);

  const nestim_distribution* operator->() const { return family_; }
  const std::string& name() const { return name_; }
  const nestim_parameter& parameter(std::size_t k) const;
  bool is(std::uint32_t flag) const { return (family_->flags & flag) != 0; }
  bool has_role(std::uint32_t role) const;
  bool can_draw() const { return family_->draw || family_->quantile; }
  std::size_t scratch_size() const { return room() + family_->scratch_size; }

  // These count the parameters of the whole.
  nestim_end end(std::uint32_t side) const { return placed(family_->ends[side]); }
  std::vector<nestim_component> components() const;

  // NESTIM_LOG_PDF or a tail, at x less the `step`.
  Factor factor(std::uint32_t function, double step = 0) const;
  // The log-density and the log-survival as functions of x.
  Factor density_in_x() const;
  Factor survival_in_x() const;

  // As the family's own, for at most block_rows rows. Any kind of end is served.
  nestim_status end_rows(std::uint32_t side, const nestim_block& whole, double* columns) const;
  nestim_status draw(const nestim_block& whole, const nestim_random& random, double* values) const;
  nestim_status shares(const nestim_block& whole, double* columns) const;
  nestim_status suggest(const nestim_block& whole, double* values, double* weights) const;
  std::uint32_t contact(std::uint32_t side, const double* parameters) const;
  const char* objection(double x, const double* data) const;
  void exchange(std::uint32_t index, double* parameters) const;
  bool is_out_of_order(std::uint32_t index, const nestim_block& whole) const;
  // Of a block of one row: its median and, to break ties, the parameter that a formula describes.
  std::pair<double, double> rank(const nestim_block& whole) const;

  // Writes its guess number `index` from those of these rows that it could have given, or failing
  // that from the whole sample. False past its last guess.
  bool start(const nestim_sample& sample, std::span<const Member> members, std::uint32_t index,
             double* parameters) const;

  Places places, data_places;  // among those of the whole
  bool shares_shift = false;   // its first parameter is the shift of the whole
  // Where the whole has a choice and this has none, the number of choices: all are equally likely.
  std::uint32_t blind_choices = 0;

 private:
  using Values = std::array<double, NESTIM_MAX_PARAMETERS>;

  std::size_t room() const { return column_count(places.size(), 2) * block_rows; }
  std::uint32_t described() const { return parameter(0).role == NESTIM_SHIFT ? 1 : 0; }
  nestim_end placed(nestim_end end) const;
  Values own_of(const double* parameters) const;
  void put_back(const Values& own, double* parameters) const;
  // The call's scratch starts with room() for its caller, which this passes over.
  template <class Call>
  auto call(const nestim_block& whole, Call function) const;
  void spread_over_choices(const nestim_block& whole, double* logs) const;
  double median(const nestim_block& whole) const;
  bool could_give(const nestim_sample& sample, const Member& member) const;

  const nestim_distribution* family_;
  std::string name_;
};

}  // namespace nestim

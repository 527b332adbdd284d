// What every distribution that is made of others has in common: its parameters and data columns,
// its support, its components, and its table. A combinator derives from it and says how its
// functions are made of those of the parts.
#pragma once

#include <deque>
#include <memory>
#include <stdexcept>

#include "support.hpp"

namespace nestim {

// Why a recipe does not suit.
struct Unsuitable : std::invalid_argument {
  using invalid_argument::invalid_argument;
};

// Whether on every row these parameters are positive, and add up to less than 1. A curve may
// reach those edges, by rounding.
bool are_probabilities(const nestim_block& block, std::span<const std::uint32_t> places);

// The logarithm of one such parameter, and of what some leave of 1. As functions of x they are
// constant.
Factor probability(std::uint32_t place, bool in_x = false);
Factor complement(const Places& places, bool in_x = false);

class Combination {
 public:
  virtual ~Combination() = default;
  Combination(const Combination&) = delete;
  Combination& operator=(const Combination&) = delete;

  // Kind(recipe, is_shifted) throws Unsuitable.
  template <class Kind>
  static nestim_status create(const nestim_recipe* recipe,
                              const nestim_distribution** instance) noexcept {
    return detail::guarded([&] {
      try {
        std::unique_ptr<Combination> made = std::make_unique<Kind>(*recipe, false);
        if (Kind::can_shift && made->has_shifted_parts()) {
          made->shifted_ = std::make_unique<Kind>(*recipe, true);
          made->table_.shifted = &made->shifted_->table_;
        }
        *instance = &made.release()->table_;
        return NESTIM_OK;
      } catch (const Unsuitable& reason) {
        detail::fail(reason.what());
        return NESTIM_UNSUPPORTED;
      }
    });
  }

 protected:
  // Lists the parts' parameters, numbered if there are several. The shifted form has one shift for
  // all of them.
  Combination(const nestim_recipe& recipe, bool is_shifted);

  std::uint32_t add_probability(const std::string& name);
  std::size_t parameter_count() const { return parameters_.size(); }
  bool all_parts_have(std::uint32_t flag) const;
  bool all_parts_serve_x() const;
  void require_one_kind() const;
  // Completes the table, once the sums are set. The upper end is the parts' least, or their
  // greatest.
  void publish(bool ends_with_first);

  virtual bool start(const nestim_sample& sample, std::uint32_t index,
                     double* parameters) const = 0;
  // Makes the values of at most block_rows rows from `draws`, which has a column for each part and
  // then one that is free.
  virtual nestim_status choose(const nestim_block& block, const nestim_random& random,
                               double* draws, double* values) const = 0;
  // Of what is not the parts' own.
  virtual void exchange_rest(std::size_t /*first*/, std::size_t /*second*/,
                             double* /*parameters*/) const {}
  virtual const char* objection(double x, const double* data) const;
  virtual nestim_status suggest(const nestim_block& block, double* values, double* weights) const {
    return parts_[0].suggest(block, values, weights);
  }

  std::vector<Part> parts_;
  // By NESTIM_LOG_PDF, NESTIM_LOG_CDF and NESTIM_LOG_SF. Part j has the density's term j, and its
  // own density is factor j.
  std::array<LogSum, 3> sums_;
  LogSum density_in_x_;
  nestim_distribution table_{};

 private:
  // Of two parts, or else number `second` of those within the first.
  struct Exchange {
    std::uint32_t first, second;
    bool is_within;
  };

  bool has_shifted_parts() const;
  std::uint32_t add_parameter(nestim_parameter parameter, const std::string& name);
  void list_data();
  bool has_local_roles() const;
  void list_components();
  void serve();
  std::size_t room() const { return column_count(parameters_.size(), 2) * block_rows; }

  nestim_status rows(std::uint32_t function, const nestim_block& block, std::uint32_t order,
                     double* columns) const;
  nestim_status sum(const nestim_block& block, std::uint32_t order, double* totals) const;
  nestim_status draw(const nestim_block& block, const nestim_random& random, double* values) const;
  nestim_status shares(const nestim_block& block, double* columns) const;
  void exchange(std::uint32_t index, double* parameters) const;
  bool is_out_of_order(std::uint32_t index, const nestim_block& block) const;

  std::vector<nestim_parameter> parameters_;
  std::deque<std::string> names_;
  std::vector<const char*> data_;
  std::vector<double> data_defaults_;
  std::vector<CombinedEnd> ends_;
  std::vector<nestim_component> components_;
  std::vector<Exchange> exchanges_;
  std::unique_ptr<Combination> shifted_;
};

template <class Kind>
inline constexpr nestim_distribution maker_of{.size = sizeof(nestim_distribution),
                                              .create = Combination::create<Kind>};

}  // namespace nestim

#define NESTIM_COMBINATOR(Kind)                                         \
  extern "C" NESTIM_EXPORT constinit const nestim_plugin nestim_entry = \
      ::nestim::detail::entry<Kind>(NESTIM_KIND_DISTRIBUTION, &::nestim::maker_of<Kind>);

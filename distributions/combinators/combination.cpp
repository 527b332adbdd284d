#include "combination.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include <nestim/sdk/summary.hpp>

namespace nestim {
namespace {

Pack pack_at(const nestim_block& block, std::size_t k, std::size_t row) {
  return (block.varying >> k & 1U) != 0 ? detail::load_row(block.parameters[k], row, block.rows)
                                        : Pack(*block.parameters[k]);
}

bool any_varies(const nestim_block& block, std::span<const std::uint32_t> places) {
  return std::ranges::any_of(places, [&](std::uint32_t k) { return block.varying >> k & 1U; });
}

// The logarithm of the sum of some parameters, or of what that leaves of 1, in so many columns.
void write_log_of_sum(const nestim_block& block, const Places& places, bool is_complement,
                      std::size_t count, double* columns) {
  // Rows that share their parameters are one step.
  const std::size_t step = any_varies(block, places) ? lanes : block.rows;
  for (std::size_t first = 0; first < block.rows; first += step) {
    Pack sum = 0.0;
    for (const std::uint32_t k : places) sum += pack_at(block, k, first);
    const Pack value = is_complement ? log1p(-sum) : log(sum);
    const Pack slope = 1.0 / (is_complement ? sum - 1.0 : sum);
    for (std::size_t column = 0; column < count; ++column) {
      const Pack derivative = column <= places.size() ? slope : -slope * slope;
      for (std::size_t row = first; row < first + step; row += lanes)
        store(columns + column * block_rows + row, column == 0 ? value : derivative);
    }
  }
}

Factor linear_factor(const Places& places, bool is_complement, bool in_x) {
  return {in_x ? Places() : places,
          [=](const nestim_block& block, std::uint32_t order, double* columns) {
            if (!are_probabilities(block, places)) return NESTIM_INFEASIBLE;
            write_log_of_sum(block, places, is_complement,
                             in_x ? 1 : column_count(places.size(), order), columns);
            return NESTIM_OK;
          }};
}

// Row 0 of `columns` becomes log(1 - exp(other)).
void write_complement(const double* other, std::size_t count, std::uint32_t order,
                      double* columns) {
  const auto in = [&](std::size_t column) { return other[column * block_rows]; };
  const double slope = -1 / std::expm1(-in(0));
  columns[0] = std::log1p(-std::exp(in(0)));
  for (std::size_t i = 0; order > 0 && i < count; ++i) {
    columns[(1 + i) * block_rows] = slope == 0 ? 0 : slope * in(1 + i);
    for (std::size_t j = 0; order > 1 && j <= i; ++j) {
      const std::size_t at = second_column(count, i, j);
      columns[at * block_rows] =
          slope == 0 ? 0 : slope * (in(at) + (1 - slope) * in(1 + i) * in(1 + j));
    }
  }
}

const nestim_distribution& family_of(const nestim_plugin& plugin) {
  return *static_cast<const nestim_distribution*>(plugin.functions);
}

bool has_atom(const Part& part) { return (part.end(NESTIM_LOWER).flags & NESTIM_END_IS_ATOM) != 0; }

}  // namespace

bool are_probabilities(const nestim_block& block, std::span<const std::uint32_t> places) {
  const bool varies = any_varies(block, places);
  const std::size_t rows = varies ? block.rows : 1;
  for (std::size_t row = 0; row < rows; row += lanes) {
    Pack sum = 0.0;
    for (const std::uint32_t k : places) {
      const Pack value = pack_at(block, k, row);
      sum += value;
      if (!all(varies ? value >= 0.0 && sum <= 1.0 : value > 0.0 && sum < 1.0)) return false;
    }
  }
  return true;
}

Factor probability(std::uint32_t place, bool in_x) { return linear_factor({place}, false, in_x); }
Factor complement(const Places& places, bool in_x) { return linear_factor(places, true, in_x); }

Combination::Combination(const nestim_recipe& recipe, bool is_shifted) {
  if (is_shifted) add_parameter({nullptr, NESTIM_SHIFT, -infinity, infinity}, "shift");
  for (const nestim_plugin* plugin : std::span(recipe.parts, recipe.part_count)) {
    const nestim_distribution& family = family_of(*plugin);
    if (family.size < sizeof(nestim_distribution))
      throw Unsuitable("it was built for a later version of nestim");
    Part& part = parts_.emplace_back(*plugin, is_shifted ? *family.shifted : family);
    part.shares_shift = is_shifted;
    if (is_shifted) part.places.push_back(0);
    const std::string suffix = recipe.part_count > 1 ? "_" + std::to_string(parts_.size()) : "";
    for (std::size_t k = part.places.size(); k < part->parameter_count; ++k) {
      nestim_parameter parameter = part.parameter(k);
      if (parameter.role == NESTIM_SHIFT) parameter.role = NESTIM_LOCATION;
      part.places.push_back(add_parameter(parameter, parameter.name + suffix));
    }
  }
  list_data();
}

bool Combination::has_shifted_parts() const {
  return parameters_.size() < NESTIM_MAX_PARAMETERS &&
         std::ranges::all_of(parts_, [](const Part& part) { return part->shifted != nullptr; });
}

std::uint32_t Combination::add_parameter(nestim_parameter parameter, const std::string& name) {
  if (parameters_.size() == NESTIM_MAX_PARAMETERS)
    throw Unsuitable("it would have more than " + std::to_string(NESTIM_MAX_PARAMETERS) +
                     " parameters. Give it fewer parts");
  if (std::ranges::count(names_, name) > 0)
    throw Unsuitable("it would have two parameters named '" + name + "'");
  parameter.name = names_.emplace_back(name).c_str();
  parameters_.push_back(parameter);
  return static_cast<std::uint32_t>(parameters_.size() - 1);
}

std::uint32_t Combination::add_probability(const std::string& name) {
  return add_parameter({nullptr, NESTIM_SHAPE, 0, 1}, name);
}

// Parts that read a column of the same name read the same column. A choice must come first.
void Combination::list_data() {
  const auto place_of = [&](const Part& part, std::size_t k) {
    const std::string_view name = part->data[k];
    const auto place = static_cast<std::uint32_t>(std::ranges::find(data_, name) - data_.begin());
    if (place < data_.size()) return place;
    if (place == most_data_columns) throw Unsuitable("its parts read too many columns");
    data_.push_back(part->data[k]);
    data_defaults_.push_back(part->data_defaults ? part->data_defaults[k] : not_a_number);
    return place;
  };
  std::uint32_t& choices = table_.choice_count;
  for (const Part& part : parts_) {
    if (part->choice_count == 0) continue;
    if (place_of(part, 0) != 0 || (choices != 0 && choices != part->choice_count))
      throw Unsuitable("its parts do not have the same choices");
    choices = part->choice_count;
  }
  for (Part& part : parts_) {
    for (std::size_t k = 0; k < part->data_count; ++k)
      part.data_places.push_back(place_of(part, k));
    if (part->choice_count == 0) part.blind_choices = choices;
  }
}

bool Combination::all_parts_have(std::uint32_t flag) const {
  return std::ranges::all_of(parts_, [=](const Part& part) { return part.is(flag); });
}

bool Combination::all_parts_serve_x() const {
  return std::ranges::all_of(parts_,
                             [](const Part& part) { return part->log_pdf_in_x != nullptr; });
}

void Combination::require_one_kind() const {
  for (const Part& part : parts_) {
    if (has_atom(part))
      throw Unsuitable(part.name() +
                       " has a mass beside its density. Put zero-inflated outside instead");
    if (part.is(NESTIM_DISCRETE) == parts_[0].is(NESTIM_DISCRETE)) continue;
    const bool is_mass = part.is(NESTIM_DISCRETE);
    throw Unsuitable((is_mass ? part : parts_[0]).name() + " has a mass and " +
                     (is_mass ? parts_[0] : part).name() +
                     " a density, which cannot be compared. Use parts of one kind");
  }
}

// The whole follows a change of the units only if each part does.
bool Combination::has_local_roles() const {
  const auto differ = [&](std::initializer_list<std::uint32_t> roles) {
    const auto has_one = [&](const Part& part) {
      return std::ranges::any_of(roles, [&](std::uint32_t role) { return part.has_role(role); });
    };
    return std::ranges::any_of(parts_, has_one) && !std::ranges::all_of(parts_, has_one);
  };
  return differ({NESTIM_LOCATION, NESTIM_SHIFT}) ||
         differ({NESTIM_SCALE, NESTIM_LOG_SCALE, NESTIM_RATE}) ||
         std::ranges::any_of(parts_, [](const Part& part) { return part.is(NESTIM_LOCAL_ROLES); });
}

void Combination::list_components() {
  for (std::uint32_t j = 0; j < parts_.size(); ++j) {
    std::ranges::copy(parts_[j].components(), std::back_inserter(components_));
    for (std::uint32_t index = 0; index < parts_[j]->exchange_count; ++index)
      exchanges_.push_back({j, index, true});
    for (std::uint32_t k = 0; k < j; ++k)
      if (parts_[k].name() == parts_[j].name()) exchanges_.push_back({k, j, false});
  }
}

void Combination::publish(bool ends_with_first) {
  ends_.emplace_back(parts_, NESTIM_LOWER, true);
  ends_.emplace_back(parts_, NESTIM_UPPER, ends_with_first);
  list_components();

  table_.size = sizeof(nestim_distribution);
  for (const std::uint32_t flag : {NESTIM_HAS_CDF, NESTIM_DISCRETE})
    if (all_parts_have(flag)) table_.flags |= flag;
  for (const Part& part : parts_) table_.flags |= part->flags & NESTIM_NUMERICAL_CDF;
  if (has_local_roles()) table_.flags |= NESTIM_LOCAL_ROLES;
  table_.parameter_count = static_cast<std::uint32_t>(parameters_.size());
  table_.parameter_size = sizeof(nestim_parameter);
  table_.parameters = parameters_.data();
  std::ranges::transform(ends_, table_.ends, &CombinedEnd::declared);
  table_.data = data_.data();
  table_.data_count = static_cast<std::uint32_t>(data_.size());
  table_.data_defaults = data_defaults_.data();
  table_.components = components_.data();
  table_.component_count = static_cast<std::uint32_t>(components_.size());
  table_.exchange_count = static_cast<std::uint32_t>(exchanges_.size());

  // A call takes room() for itself, then that of a sum, and lends the rest to a part.
  std::size_t own = density_in_x_.scratch_size();
  std::size_t lent = 0;
  for (const LogSum& each : sums_) own = std::max(own, each.scratch_size());
  for (const Part& part : parts_) lent = std::max(lent, part.scratch_size());
  table_.scratch_size = room() + own + lent;
  serve();
}

void Combination::serve() {
  static constexpr auto self = [](void* context) { return static_cast<Combination*>(context); };
  table_.context = this;
  table_.destroy = [](void* context) { delete self(context); };
  table_.rows = [](void* context, std::uint32_t function, const nestim_block* block,
                   std::uint32_t order, double* columns) {
    return self(context)->rows(function, *block, order, columns);
  };
  table_.sum = [](void* context, const nestim_block* block, std::uint32_t order, double* totals) {
    return self(context)->sum(*block, order, totals);
  };
  table_.end_rows = [](void* context, std::uint32_t side, const nestim_block* block,
                       std::uint32_t /*order*/, double* columns) {
    return self(context)->ends_[side].rows(*block, self(context)->parameter_count(), columns);
  };
  table_.contact = [](void* context, std::uint32_t side, const double* parameters) {
    return self(context)->ends_[side].contact(parameters);
  };
  table_.start = [](void* context, const nestim_sample* sample, std::uint32_t index,
                    double* parameters) {
    return detail::guarded([&] {
      return self(context)->start(*sample, index, parameters) ? NESTIM_OK : NESTIM_UNSUPPORTED;
    });
  };
  table_.shares = [](void* context, const nestim_block* block, double* columns) {
    return self(context)->shares(*block, columns);
  };
  table_.exchange = [](void* context, std::uint32_t index, double* parameters) {
    self(context)->exchange(index, parameters);
  };
  table_.is_out_of_order = [](void* context, std::uint32_t index, const nestim_block* block) {
    return static_cast<std::uint32_t>(self(context)->is_out_of_order(index, *block));
  };
  if (density_in_x_.term_count() > 0)
    table_.log_pdf_in_x = [](void* context, const nestim_block* block, double* columns) {
      return self(context)->density_in_x_.rows(*block, 2, columns);
    };
  if (std::ranges::all_of(parts_, &Part::can_draw))
    table_.draw = [](void* context, const nestim_block* block, const nestim_random* random,
                     double* values) { return self(context)->draw(*block, *random, values); };
  if (std::ranges::any_of(parts_, [](const Part& part) { return part->objection != nullptr; }))
    table_.objection = [](void* context, double x, const double* data) {
      return self(context)->objection(x, data);
    };
  if (parts_[0]->suggest)
    table_.suggest = [](void* context, const nestim_block* block, double* values, double* weights) {
      return self(context)->suggest(*block, values, weights);
    };
}

// A sum that is nearly 1 has lost the digits of its logarithm, which the other tail still has.
nestim_status Combination::rows(std::uint32_t function, const nestim_block& block,
                                std::uint32_t order, double* columns) const {
  constexpr double nearly_one = -1e-3;  // costs three digits
  if (function > NESTIM_LOG_SF) return NESTIM_UNSUPPORTED;
  if (const nestim_status status = sums_[function].rows(block, order, columns)) return status;
  const auto has_lost_digits = [](double value) { return value > nearly_one; };
  if (function == NESTIM_LOG_PDF || sums_[function].term_count() == 1 || table_.choice_count > 0 ||
      std::none_of(columns, columns + block.rows, has_lost_digits))
    return NESTIM_OK;

  double* const other = block.scratch;
  nestim_block lent = block;
  lent.scratch += room();
  const LogSum& other_tail = sums_[function == NESTIM_LOG_SF ? NESTIM_LOG_CDF : NESTIM_LOG_SF];
  if (const nestim_status status = other_tail.rows(lent, order, other)) return status;
  for (std::size_t row = 0; row < block.rows; ++row)
    if (has_lost_digits(columns[row]))
      write_complement(other + row, parameters_.size(), order, columns + row);
  return NESTIM_OK;
}

nestim_status Combination::sum(const nestim_block& block, std::uint32_t order,
                               double* totals) const {
  if (block.varying != 0) return NESTIM_UNSUPPORTED;
  std::fill_n(totals, column_count(parameters_.size(), 2), 0.0);
  for (std::size_t first = 0; first < block.rows; first += block_rows) {
    const BlockView some(block, table_, first, std::min(block_rows, block.rows - first));
    if (const nestim_status status = sums_[NESTIM_LOG_PDF].add(some.block, order, totals))
      return status;
  }
  return std::isfinite(totals[0]) ? NESTIM_OK : NESTIM_INFEASIBLE;
}

nestim_status Combination::draw(const nestim_block& block, const nestim_random& random,
                                double* values) const {
  for (std::size_t first = 0; first < block.rows; first += block_rows) {
    BlockView some(block, table_, first, std::min(block_rows, block.rows - first));
    some.block.scratch += room();
    for (std::size_t j = 0; j < parts_.size(); ++j)
      if (const nestim_status status =
              parts_[j].draw(some.block, random, block.scratch + j * block_rows))
        return status;
    if (const nestim_status status = choose(some.block, random, block.scratch, values + first))
      return status;
  }
  return NESTIM_OK;
}

nestim_status Combination::shares(const nestim_block& block, double* columns) const {
  const LogSum& density = sums_[NESTIM_LOG_PDF];
  if (const nestim_status status = density.evaluate(block, 0)) return status;
  nestim_block lent = block;
  lent.scratch += density.scratch_size();
  for (std::size_t j = 0; j < parts_.size(); ++j) {
    const double* const share = LogSum::share(block, j);
    if (parts_[j]->component_count == 0) {
      std::copy_n(share, block.rows, columns);
      std::copy_n(density.factor(block, j), block.rows, columns + block_rows);
      columns += 2 * block_rows;
    } else if (const nestim_status status = parts_[j].shares(lent, columns)) {
      return status;
    }
    for (std::size_t k = 0; k < parts_[j]->component_count; ++k, columns += 2 * block_rows)
      for (std::size_t row = 0; row < block.rows; ++row) columns[row] *= share[row];
  }
  return NESTIM_OK;
}

// Every part must be able to read the row's data, but one is enough to give its value.
const char* Combination::objection(double x, const double* data) const {
  for (const Part& part : parts_)
    if (const char* reason = part.objection(not_a_number, data)) return reason;
  const auto objects = [&](const Part& part) { return part.objection(x, data) != nullptr; };
  return std::ranges::all_of(parts_, objects) ? parts_[0].objection(x, data) : nullptr;
}

void Combination::exchange(std::uint32_t index, double* parameters) const {
  const auto [first, second, is_within] = exchanges_[index];
  if (is_within) return parts_[first].exchange(second, parameters);
  for (std::size_t k = 0; k < parts_[first].places.size(); ++k)
    std::swap(parameters[parts_[first].places[k]], parameters[parts_[second].places[k]]);
  exchange_rest(first, second, parameters);
}

bool Combination::is_out_of_order(std::uint32_t index, const nestim_block& block) const {
  const auto [first, second, is_within] = exchanges_[index];
  if (is_within) return parts_[first].is_out_of_order(second, block);
  return parts_[first].rank(block) > parts_[second].rank(block);
}

}  // namespace nestim

#include "part.hpp"

#include <algorithm>
#include <cmath>

#include <nestim/sdk/inversion.hpp>

namespace nestim {
namespace {

// Rows with the summary that a family's `start` takes.
struct Subset {
  void add(const nestim_sample& sample, const Member& member, const Places& data_places) {
    x.push_back(member.x);
    weights.push_back(sample.weights ? sample.weights[member.row] : 1);
    data.resize(data_places.size());
    for (std::size_t k = 0; k < data.size(); ++k)
      data[k].push_back(sample.data[data_places[k]][member.row]);
  }

  nestim_sample summary(double fallback_sd) {
    for (const std::vector<double>& column : data) columns.push_back(column.data());
    const auto [least, most] = std::ranges::minmax(x);
    nestim_sample sample{.rows = x.size(),
                         .x = x.data(),
                         .weights = weights.data(),
                         .min = least,
                         .max = most,
                         .size = sizeof(nestim_sample),
                         .data = columns.data()};
    for (std::size_t i = 0; i < x.size(); ++i) {
      sample.units += weights[i];
      sample.mean += weights[i] * (x[i] - least);
    }
    sample.mean = least + sample.mean / sample.units;
    const double range = most - least;
    sample.sd = fallback_sd;
    if (range == 0) return sample;
    double squares = 0;
    double cubes = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double z = (x[i] - sample.mean) / range;
      squares += weights[i] * z * z;
      cubes += weights[i] * z * z * z;
    }
    sample.sd = range * std::sqrt(squares / sample.units);
    sample.skewness = cubes / squares * range / sample.sd;
    return sample;
  }

  std::vector<double> x, weights;
  std::vector<std::vector<double>> data;
  std::vector<const double*> columns;
};

// For a family without a guess of its own.
double guess_by_role(const nestim_parameter& parameter, double mean, double size) {
  if (parameter.role == NESTIM_LOCATION) return mean;
  if (parameter.role == NESTIM_SCALE) return size;
  if (parameter.role == NESTIM_RATE) return 1 / size;
  if (parameter.role == NESTIM_LOG_SCALE) return std::log(size);
  if (parameter.lower == -infinity) return parameter.upper == infinity ? 0 : parameter.upper - 1;
  return std::min(parameter.lower + 1, (parameter.lower + parameter.upper) / 2);
}

}  // namespace

BlockView::BlockView(const nestim_block& whole, const nestim_distribution& family,
                     std::size_t first, std::size_t count)
    : block(whole) {
  block.rows = count;
  if (whole.x) block.x += first;
  if (whole.weights) block.weights += first;
  for (std::size_t k = 0; k < family.parameter_count; ++k)
    parameters[k] = whole.parameters[k] + (whole.varying >> k & 1U) * first;
  for (std::size_t k = 0; k < family.data_count; ++k) data[k] = whole.data[k] + first;
  block.parameters = parameters.data();
  block.data = data.data();
}

BlockView::BlockView(const nestim_block& whole, const Places& its_parameters,
                     const Places& its_data)
    : block(whole) {
  block.varying = 0;
  for (std::size_t k = 0; whole.parameters && k < its_parameters.size(); ++k) {
    parameters[k] = whole.parameters[its_parameters[k]];
    block.varying |= (whole.varying >> its_parameters[k] & 1U) << k;
  }
  for (std::size_t k = 0; k < its_data.size(); ++k) data[k] = whole.data[its_data[k]];
  block.parameters = parameters.data();
  block.data = data.data();
}

Part::Part(const nestim_plugin& plugin, const nestim_distribution& family)
    : family_(&family), name_(plugin.name) {}

const nestim_parameter& Part::parameter(std::size_t k) const {
  const auto* bytes = reinterpret_cast<const char*>(family_->parameters);
  return *reinterpret_cast<const nestim_parameter*>(bytes + k * family_->parameter_size);
}

bool Part::has_role(std::uint32_t role) const {
  for (std::size_t k = 0; k < family_->parameter_count; ++k)
    if (parameter(k).role == role) return true;
  return false;
}

nestim_end Part::placed(nestim_end end) const {
  if (end.kind == NESTIM_END_PARAMETER) end.parameter = places[end.parameter];
  return end;
}

std::vector<nestim_component> Part::components() const {
  std::vector<nestim_component> list(family_->components,
                                     family_->components + family_->component_count);
  const std::uint32_t first = shares_shift ? 1 : 0;
  if (list.empty())
    list.push_back({first,
                    family_->parameter_count - first,
                    described(),
                    {family_->ends[NESTIM_LOWER], family_->ends[NESTIM_UPPER]}});
  for (nestim_component& component : list) {
    component.first = places[component.first];
    component.described = places[component.described];
    for (nestim_end& each : component.ends) each = placed(each);
  }
  return list;
}

Part::Values Part::own_of(const double* parameters) const {
  Values own{};
  for (std::size_t k = 0; k < places.size(); ++k) own[k] = parameters[places[k]];
  return own;
}

void Part::put_back(const Values& own, double* parameters) const {
  for (std::size_t k = 0; k < places.size(); ++k) parameters[places[k]] = own[k];
}

template <class Call>
auto Part::call(const nestim_block& whole, Call function) const {
  BlockView own(whole, places, data_places);
  own.block.scratch += room();
  return function(own.block);
}

void Part::spread_over_choices(const nestim_block& whole, double* logs) const {
  if (blind_choices == 0) return;
  const double log_count = std::log(blind_choices);
  for (std::size_t row = 0; row < whole.rows; ++row)
    if (whole.data[0][row] != double{NESTIM_ANY_CHOICE}) logs[row] -= log_count;
}

Factor Part::factor(std::uint32_t function, double step) const {
  return {places, [=, this](const nestim_block& whole, std::uint32_t order, double* columns) {
            const nestim_status status = call(whole, [&](nestim_block& own) {
              if (step != 0) {
                for (std::size_t row = 0; row < own.rows; ++row)
                  whole.scratch[row] = own.x[row] - step;
                own.x = whole.scratch;
              }
              return family_->rows(family_->context, function, &own, order, columns);
            });
            spread_over_choices(whole, columns);
            return status;
          }};
}

Factor Part::density_in_x() const {
  return {{0}, [this](const nestim_block& whole, std::uint32_t /*order*/, double* columns) {
            const nestim_status status = call(whole, [&](const nestim_block& own) {
              return family_->log_pdf_in_x(family_->context, &own, columns);
            });
            spread_over_choices(whole, columns);
            return status;
          }};
}

// Its slope is minus the hazard.
Factor Part::survival_in_x() const {
  return {{0}, [this](const nestim_block& whole, std::uint32_t /*order*/, double* columns) {
            double* const log_sf = whole.scratch;
            const nestim_status status = call(whole, [&](const nestim_block& own) {
              const nestim_status first = family_->log_pdf_in_x(family_->context, &own, columns);
              return first ? first
                           : family_->rows(family_->context, NESTIM_LOG_SF, &own, 0, log_sf);
            });
            for (std::size_t row = 0; row < whole.rows; ++row) {
              const double hazard = std::exp(columns[row] - log_sf[row]);
              columns[2 * block_rows + row] = -hazard * (hazard + columns[block_rows + row]);
              columns[block_rows + row] = -hazard;
              columns[row] = log_sf[row];
            }
            return status;
          }};
}

nestim_status Part::end_rows(std::uint32_t side, const nestim_block& whole, double* columns) const {
  const nestim_end& its = family_->ends[side];
  return call(whole, [&](const nestim_block& own) -> nestim_status {
    if (its.kind == NESTIM_END_FUNCTION)
      return family_->end_rows(family_->context, side, &own, 2, columns);
    std::fill_n(columns, room(), 0.0);
    const double none = side == NESTIM_LOWER ? -infinity : infinity;
    std::fill_n(columns, own.rows, its.kind == NESTIM_END_NONE ? none : its.value);
    for (std::size_t row = 0; its.kind == NESTIM_END_PARAMETER && row < own.rows; ++row) {
      columns[row] = value_at(own, its.parameter, row);
      columns[(1 + its.parameter) * block_rows + row] = 1;
    }
    return NESTIM_OK;
  });
}

nestim_status Part::draw(const nestim_block& whole, const nestim_random& random,
                         double* values) const {
  return call(whole, [&](nestim_block& own) {
    if (family_->draw) return family_->draw(family_->context, &own, &random, values);
    random.uniform(random.context, whole.scratch, own.rows);
    own.x = whole.scratch;
    return family_->quantile(family_->context, &own, values);
  });
}

nestim_status Part::shares(const nestim_block& whole, double* columns) const {
  return call(whole, [&](const nestim_block& own) {
    return family_->shares(family_->context, &own, columns);
  });
}

nestim_status Part::suggest(const nestim_block& whole, double* values, double* weights) const {
  return call(whole, [&](const nestim_block& own) {
    return family_->suggest(family_->context, &own, values, weights);
  });
}

std::uint32_t Part::contact(std::uint32_t side, const double* parameters) const {
  if (family_->contact) return family_->contact(family_->context, side, own_of(parameters).data());
  return (end(side).flags & NESTIM_END_IS_MODE) != 0 ? NESTIM_CONTACT_FINITE : NESTIM_CONTACT_ZERO;
}

const char* Part::objection(double x, const double* data) const {
  if (!family_->objection) return nullptr;
  std::array<double, most_data_columns> own{};
  for (std::size_t k = 0; k < data_places.size(); ++k) own[k] = data[data_places[k]];
  return family_->objection(family_->context, x, own.data());
}

void Part::exchange(std::uint32_t index, double* parameters) const {
  Values own = own_of(parameters);
  family_->exchange(family_->context, index, own.data());
  put_back(own, parameters);
}

bool Part::is_out_of_order(std::uint32_t index, const nestim_block& whole) const {
  return call(whole, [&](const nestim_block& own) {
    return family_->is_out_of_order(family_->context, index, &own) != 0;
  });
}

// It is 0 without a cdf.
double Part::median(const nestim_block& whole) const {
  return call(whole, [&](nestim_block& own) {
    const std::array<double, lanes> half{0.5};
    std::array<double, lanes> found{};
    own.x = half.data();
    if (family_->quantile) {
      family_->quantile(family_->context, &own, found.data());
    } else if (is(NESTIM_HAS_CDF)) {
      detail::TableInverter(*family_, whole.scratch)
          .invert(own, found.data(), [](const nestim_block& /*rows*/, double* /*starts*/) {});
    }
    return found[0];
  });
}

std::pair<double, double> Part::rank(const nestim_block& whole) const {
  return {median(whole), *whole.parameters[places[described()]]};
}

bool Part::could_give(const nestim_sample& sample, const Member& member) const {
  for (const std::uint32_t side : {NESTIM_LOWER, NESTIM_UPPER}) {
    const nestim_end& its = family_->ends[side];
    const double gap = side == NESTIM_LOWER ? member.x - its.value : its.value - member.x;
    if (its.kind == NESTIM_END_CONSTANT && (its.flags & NESTIM_END_CLOSED ? gap < 0 : gap <= 0))
      return false;
  }
  if (data_places.empty() || !family_->objection) return true;
  std::array<double, most_data_columns> data{};
  for (const std::uint32_t k : data_places) data[k] = sample.data[k][member.row];
  return objection(member.x, data.data()) == nullptr;
}

bool Part::start(const nestim_sample& sample, std::span<const Member> members, std::uint32_t index,
                 double* parameters) const {
  // In standard deviations. So far below the least value, a shift leaves a bell with no pole.
  constexpr double gap_of_shift = 0.5;
  Subset subset;
  subset.x.reserve(members.size());
  subset.weights.reserve(members.size());
  for (const Member& member : members)
    if (could_give(sample, member)) subset.add(sample, member, data_places);
  for (std::size_t row = 0, found = subset.x.size(); found == 0 && row < sample.rows; ++row)
    if (could_give(sample, {row, sample.x[row]}))
      subset.add(sample, {row, sample.x[row]}, data_places);
  const bool has_rows = !subset.x.empty();
  const nestim_sample rows = has_rows ? subset.summary(sample.sd) : sample;

  Values own = own_of(parameters);
  if (described() == 1 && !shares_shift) own[0] = rows.min - gap_of_shift * rows.sd;
  const bool is_guessed = has_rows && family_->start &&
                          family_->start(family_->context, &rows, index, own.data()) == NESTIM_OK;
  if (!is_guessed && index > 0) return false;
  const nestim_end& lower = family_->ends[NESTIM_LOWER];
  const double above_end = rows.mean - (described() == 1 ? own[0] : lower.value);
  const bool starts_at_end = described() == 1 || lower.kind == NESTIM_END_CONSTANT;
  for (std::size_t k = described(); k < places.size(); ++k)
    if (!is_guessed || !(own[k] > parameter(k).lower && own[k] < parameter(k).upper))
      own[k] = guess_by_role(parameter(k), rows.mean,
                             starts_at_end && above_end > 0 ? above_end : rows.sd);
  put_back(own, parameters);
  return true;
}

}  // namespace nestim

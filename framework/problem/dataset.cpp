#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include <nestim/problem/curve_instance.hpp>
#include <nestim/problem/dataset.hpp>
#include <nestim/problem/partition.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// `columns` has one for each of the formula's symbols.
std::vector<double> transformed(const Formula& formula, std::vector<const double*> columns,
                                std::size_t rows, const Registry& registry) {
  Curve curve{.plugin = registry.formula_evaluator()};
  curve.predictors.resize(columns.size());
  std::iota(curve.predictors.begin(), curve.predictors.end(), 0);
  curve.program = std::make_shared<Program>(formula, curve.parameters, curve.predictors, false);
  CurveInstance instance(curve);
  std::vector<double> values(rows, not_a_number);
  instance.bind(columns.data(), values.size());
  instance.set(nullptr);
  for (std::size_t first = 0; first < values.size(); first += block_rows) {
    const std::size_t count = std::min(block_rows, values.size() - first);
    if (const double* const* block = instance.rows(first, count, 0))
      std::copy_n(block[0], count, &values[first]);
  }
  return values;
}

// An end that is open, or outside the domain, is open afterwards. Where the formula falls, the two
// change places.
void transform_ends(const Formula& formula, const Registry& registry, std::vector<double>& lower,
                    std::vector<double>& upper) {
  const auto image_of = [&](const Formula& function, const std::vector<double>& ends) {
    std::vector<double> images = transformed(function, {ends.data()}, ends.size(), registry);
    for (std::size_t row = 0; row < ends.size(); ++row)
      if (std::isinf(ends[row])) images[row] = not_a_number;
    return images;
  };
  const std::vector<double> from = image_of(formula, lower);
  std::vector<double> to = image_of(formula, upper);
  std::vector<double> inside = upper;
  for (std::size_t row = 0; row < to.size(); ++row) {
    // In vector code the last bit of a result may depend on its neighbours.
    if (lower[row] == upper[row]) to[row] = from[row];
    if (std::isnan(to[row])) inside[row] = lower[row];
  }
  const std::vector<double> slopes = image_of(formula.derivative(0), inside);
  for (std::size_t row = 0; row < to.size(); ++row) {
    if (lower[row] == -infinity && upper[row] == infinity) continue;
    const bool falls = slopes[row] < 0;
    lower[row] = falls ? to[row] : from[row];
    upper[row] = falls ? from[row] : to[row];
    if (std::isnan(upper[row]) && !std::isnan(lower[row])) upper[row] = infinity;
    if (std::isnan(lower[row]) && !std::isnan(upper[row])) lower[row] = -infinity;
  }
}

bool same_label(const std::string& a, const std::string& b) {
  const auto number = [](const std::string& text) {
    double value = 0;
    const char* const end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, value);
    return parsed.ec == std::errc() && parsed.ptr == end ? value : not_a_number;
  };
  return equal_ignoring_case(a, b) || number(a) == number(b);
}

// Whether each level of the event column means that the value was observed.
std::vector<bool> observed_levels(const Factor& events, const Plan& plan) {
  const EventPlan& event = *plan.data.event;
  std::vector<bool> observed;
  std::vector<std::string> others;
  for (const std::string& level : events.levels) {
    observed.push_back(same_label(level, event.observed));
    if (!observed.back() && (others.empty() || !same_label(level, others.front())))
      others.push_back(level);
  }
  if (others.size() > 1)
    throw Error(plan.place("data.event"),
                fmt::format("'{}' means observed, but the column '{}' has more than one other "
                            "value: {}",
                            event.observed, event.column, list_in_words(others)),
                "It must have one value for observed and one for censored. Check `observed`, or "
                "leave rows out with `where`.");
  return observed;
}

template <class Value>
std::span<const Value> gather(std::span<const Value> column, std::span<const std::uint32_t> rows,
                              std::vector<Value>& storage) {
  if (column.empty()) return {};
  storage.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) storage[i] = column[rows[i]];
  return storage;
}

}  // namespace

Dataset::Dataset(const Plan& plan, const Columns& columns, Source& source, const Registry& registry)
    : rows_(source.read(columns.selection(plan))) {
  const Table& table = rows_.table;
  if (table.rows() >= Factor::missing)
    throw Error(table.source(), "it has more than 4 billion rows", "Split the file.");
  const auto numbers = [&](const std::string& name) {
    return name.empty() ? std::span<const double>() : table.numbers(name);
  };
  whole_.table = &table;
  whole_.counts = numbers(columns.count);
  whole_.sigma = numbers(columns.sigma);
  for (const std::string& name : columns.predictors) whole_.predictors.push_back(numbers(name));
  for (const std::string& name : columns.predictor_sigmas)
    whole_.predictor_sigmas.push_back(numbers(name));
  for (const std::string& name : columns.factors)
    whole_.factors.push_back({table.factor(name).codes, &table.factor(name).levels});
  read_response(plan, columns, registry);
  split(columns, incomplete_rows(plan, columns));
}

// Turns every way of giving a response into the two ends of Sample.
void Dataset::read_response(const Plan& plan, const Columns& columns, const Registry& registry) {
  const Table& table = rows_.table;
  const std::optional<Formula>& response = columns.response;
  const bool is_transformed = response && response->nodes.size() > 1;
  if (!response && columns.lower.empty()) {
    whole_.response = lower_ = std::vector<double>(table.rows());
  } else if (plan.data.interval || plan.data.resolution || plan.data.event) {
    read_ends(plan, columns);
    if (is_transformed) transform_ends(*response, registry, lower_, upper_);
    whole_.response = lower_;
    whole_.upper = upper_;
  } else if (is_transformed) {
    std::vector<const double*> inputs;
    inputs.reserve(response->symbols.size());
    for (const Symbol& symbol : response->symbols)
      inputs.push_back(table.numbers(symbol.name).data());
    whole_.response = lower_ = transformed(*response, std::move(inputs), table.rows(), registry);
  } else {
    whole_.response = table.numbers(response->symbols.front().name);
  }
}

// In the units of the file.
void Dataset::read_ends(const Plan& plan, const Columns& columns) {
  const Table& table = rows_.table;
  if (plan.data.interval) {
    const auto with_open_ends = [&](const std::string& name, double open) {
      const auto column = table.numbers(name);
      std::vector<double> ends(column.begin(), column.end());
      std::ranges::replace_if(
          ends, [](double end) { return std::isnan(end); }, open);
      return ends;
    };
    lower_ = with_open_ends(columns.lower, -infinity);
    upper_ = with_open_ends(columns.upper, infinity);
    return;
  }
  const auto values = table.numbers(columns.response->symbols.front().name);
  lower_.assign(values.begin(), values.end());
  upper_ = lower_;
  const double half_step = plan.data.resolution.value_or(0) / 2;
  const Factor* events = plan.data.event ? &table.factor(columns.event) : nullptr;
  const std::vector<bool> observed = events ? observed_levels(*events, plan) : std::vector<bool>();
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (events && (events->codes[row] == Factor::missing || !observed[events->codes[row]])) {
      upper_[row] = infinity;
    } else {
      lower_[row] -= half_step;
      upper_[row] += half_step;
    }
  }
}

std::vector<bool> Dataset::incomplete_rows(const Plan& plan, const Columns& columns) const {
  const Table& table = rows_.table;
  const Selection selection = columns.selection(plan);
  std::vector<bool> incomplete(table.rows());
  const auto mark = [&](auto is_missing) {
    for (std::size_t row = 0; row < table.rows(); ++row)
      if (is_missing(row)) incomplete[row] = true;
  };
  for (const std::string& name : selection.numbers)
    mark([values = table.numbers(name)](std::size_t row) { return std::isnan(values[row]); });
  for (const std::string& name : selection.labels)
    mark([&codes = table.factor(name).codes](std::size_t row) {
      return codes[row] == Factor::missing;
    });
  if (!columns.lower.empty())
    mark([&](std::size_t row) { return lower_[row] == -infinity && upper_[row] == infinity; });
  return incomplete;
}

void Dataset::split(const Columns& columns, const std::vector<bool>& incomplete) {
  const Table& table = rows_.table;
  if (columns.by.empty() && std::ranges::count(incomplete, true) == 0) {
    groups_.push_back({.count = table.rows()});
    return;
  }
  std::vector<std::uint32_t> group_of(table.rows(), 0);
  for (const std::string& name : columns.by) refine(group_of, table.factor(name).codes);

  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (group_of[row] == Factor::missing) {
      ++ungrouped_;
      continue;
    }
    if (group_of[row] == groups_.size()) {
      Group& group = groups_.emplace_back();
      for (const std::string& name : columns.by)
        group.labels.push_back(table.factor(name).levels[table.factor(name).codes[row]]);
    }
    Group& group = groups_[group_of[row]];
    ++(incomplete[row] ? group.dropped : group.count);
  }
  if (groups_.empty())
    throw Error(table.source(), fmt::format("no row has a label in {}", list_in_words(columns.by)));

  std::vector<std::size_t> next;
  std::size_t total = 0;
  for (Group& group : groups_) {
    next.push_back(group.first = total);
    total += group.count;
  }
  order_.resize(total);
  for (std::uint32_t row = 0; row < table.rows(); ++row)
    if (!incomplete[row]) order_[next[group_of[row]]++] = row;
}

const Sample& Dataset::sample(const Group& group, SampleStorage& storage) const {
  if (group.count == whole_.size()) return whole_;
  return gather_rows(whole_, std::span(order_).subspan(group.first, group.count), storage);
}

const Sample& gather_rows(const Sample& whole, std::span<const std::uint32_t> rows,
                          SampleStorage& storage) {
  Sample& sample = storage.sample = whole;
  sample.rows = rows;
  storage.numbers.resize(4 + sample.predictors.size() + sample.predictor_sigmas.size());
  storage.codes.resize(sample.factors.size());
  auto numbers = storage.numbers.begin();
  for (auto* column : {&sample.response, &sample.upper, &sample.counts, &sample.sigma})
    *column = gather(*column, sample.rows, *numbers++);
  for (auto* list : {&sample.predictors, &sample.predictor_sigmas})
    for (auto& column : *list) column = gather(column, sample.rows, *numbers++);
  auto codes = storage.codes.begin();
  for (Labels& labels : sample.factors) labels.codes = gather(labels.codes, sample.rows, *codes++);
  return sample;
}

}  // namespace nestim

#include "slow_model.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>
#include <stdexcept>

namespace nestim::reliability {
namespace {

constexpr Range whole_line;

// A plan's lines. Each key can be taken once, so that any which is left over shows.
class Keys {
 public:
  explicit Keys(const std::string& plan) {
    std::istringstream lines(plan);
    for (std::string line; std::getline(lines, line);) {
      const std::size_t sign = line.find(" = ");
      std::string& value = values_[line.substr(0, sign)] = line.substr(sign + 3);
      std::erase(value, '\'');
    }
  }

  std::optional<std::string> text(const std::string& key) {
    const auto node = values_.extract(key);
    return node ? std::optional(node.mapped()) : std::nullopt;
  }
  std::optional<double> number(const std::string& key) {
    const auto value = text(key);
    return value ? std::optional(std::stod(*value)) : std::nullopt;
  }
  Range range(const std::string& table) {
    return {number(table + ".lower").value_or(whole_line.lower),
            number(table + ".upper").value_or(whole_line.upper)};
  }
  void require_none_left() const {
    if (!values_.empty())
      throw std::invalid_argument("the slow model does not know " + values_.begin()->first);
  }

 private:
  std::map<std::string, std::string> values_;
};

std::vector<SlowModel::Row> read_rows(const Case& sample, Keys& keys, Range window) {
  // The columns' names say what they hold.
  for (const char* key : {"data.response", "data.interval", "data.event", "data.count"})
    keys.text(key);
  const double half_step = keys.number("data.resolution").value_or(0) / 2;
  std::vector<SlowModel::Row> rows;
  for (const double x : sample.columns.at("x")) {
    const auto cell = [&](const char* name, double otherwise) {
      return sample.columns.contains(name) ? sample.columns.at(name)[rows.size()] : otherwise;
    };
    Range ends{x - half_step, cell("upper", x + half_step)};
    if (cell("event", 1) == 0) ends = {.lower = x};
    // fmax and fmin pass over the NaN of an open end.
    rows.push_back({{std::fmax(ends.lower, window.lower), std::fmin(ends.upper, window.upper)},
                    cell("count", 1),
                    cell("z", 0),
                    static_cast<std::size_t>(cell("level", 0))});
  }
  return rows;
}

void read_coefficients(SlowModel& model, Keys& keys) {
  using Kind = SlowModel::Coefficient::Kind;
  std::set<std::size_t> levels;
  for (const SlowModel::Row& row : model.rows) levels.insert(row.level);
  for (std::size_t k = 0; k < model.family->arguments.size(); ++k) {
    const std::string& name = model.family->arguments[k].name;
    const std::string table = "parameters." + name;
    if (keys.text(table + ".formula")) {
      model.coefficients.push_back({"a", k, Kind::intercept});
      model.coefficients.push_back({"b", k, Kind::slope});
    } else if (keys.text(table + ".per")) {
      for (const std::size_t level : levels)
        model.coefficients.push_back({name + '[' + std::to_string(level) + ']', k, {}, level});
    } else {
      model.coefficients.push_back({.name = name,
                                    .argument = k,
                                    .fixed = keys.number(table + ".fixed"),
                                    .bounds = keys.range(table)});
    }
  }
  model.is_identical = model.coefficients.size() == model.family->arguments.size();
}

// The least upper end, which a shift must stay below.
void find_origins(SlowModel& model) {
  for (SlowModel::Coefficient& coefficient : model.coefficients) {
    if (!model.family->arguments[coefficient.argument].is_position() ||
        coefficient.kind == SlowModel::Coefficient::Kind::slope)
      continue;
    const auto serves = [&](const SlowModel::Row& row) {
      return coefficient.level.value_or(row.level) == row.level;
    };
    double least = whole_line.upper;
    for (const SlowModel::Row& row : model.rows)
      if (serves(row)) least = std::min(least, row.ends.upper);
    coefficient.origin = std::isfinite(least) ? least : 0;
    for (SlowModel::Row& row : model.rows)
      if (serves(row)) row.origin = coefficient.origin;
  }
}

void find_typical_values(SlowModel& model) {
  double floor = whole_line.lower;
  if (model.family->is_shifted()) {
    floor = 0;
  } else if (model.family->is_positive) {
    floor = std::ranges::min(model.rows, {}, [](auto& row) { return row.ends.upper; }).ends.upper;
    floor /= 1000;  // for an interval that reaches down to zero
  }
  for (const SlowModel::Row& row : model.rows) {
    const auto [lower, upper] = row.ends;
    const double x =
        std::isinf(lower) ? upper : lower + (std::isinf(upper) ? 0 : upper - lower) / 2;
    model.typical.push_back({std::max(floor, x - row.origin), row.weight});
  }
  std::ranges::sort(model.typical, {}, &Value::x);
}

}  // namespace

SlowModel::SlowModel(const Case& sample) {
  Keys keys(sample.plan);
  family = &family_named(keys.text("model.distribution").value());
  estimator = keys.text("strategy.estimator").value_or(estimator);
  window = keys.range("data.truncate");
  rows = read_rows(sample, keys, window);
  read_coefficients(*this, keys);
  keys.require_none_left();
  find_origins(*this);
  find_typical_values(*this);
}

bool SlowModel::may_have_pole() const {
  return estimator == "ml" && family->is_shifted() && std::ranges::any_of(rows, [](const Row& row) {
           return row.ends == Range{row.origin, row.origin};
         });
}

}  // namespace nestim::reliability

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <nestim/model/censoring.hpp>
#include <nestim/model/random/centring.hpp>
#include <nestim/model/random/conditional.hpp>
#include <nestim/model/random/pairs.hpp>
#include <nestim/model/random/varying_curve.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

struct SortedTerm {
  std::uint32_t batch, kind, key, segment, offset;

  auto operator<=>(const SortedTerm&) const = default;
};

std::vector<SortedTerm> sorted_terms(Segments segments, std::span<const std::uint32_t> batch_of_row,
                                     std::span<const std::uint32_t> key_of_row) {
  std::vector<SortedTerm> terms;
  for (std::uint32_t index = 0; index < segments.size(); ++index) {
    const Segment& segment = segments[index];
    const std::uint32_t kind =
        2 * static_cast<std::uint32_t>(segment.known) + (segment.is_window ? 1 : 0);
    for (std::uint32_t offset = 0; offset < segment.count; ++offset) {
      const std::size_t row = segment.first + offset;
      terms.push_back({batch_of_row.empty() ? 0 : batch_of_row[row], kind,
                       key_of_row.empty() ? 0 : key_of_row[row], index, offset});
    }
  }
  if (!std::ranges::is_sorted(terms)) std::ranges::sort(terms);
  return terms;
}

// The parameter that is simply added to the family's only location, and does nothing else.
std::optional<std::size_t> intercept_of_location(const Problem& problem) {
  const auto is_location = [](const nestim_parameter& each) {
    return each.role == NESTIM_LOCATION || each.role == NESTIM_SHIFT;
  };
  const auto declared = problem.distribution.parameters();
  if (problem.distribution.has_local_roles() || problem.distribution.is_discrete() ||
      std::ranges::count_if(declared, is_location) != 1)
    return std::nullopt;
  const Argument& location =
      problem.arguments[std::ranges::find_if(declared, is_location) - declared.begin()];
  if (!location.curve || !location.curve->typed || location.link != LinkFunction::identity)
    return std::nullopt;
  for (std::size_t i = 0; i < location.curve->parameters.size(); ++i) {
    const std::size_t parameter = location.curve->parameters[i];
    const TypedCurve& typed = *location.curve->typed;
    const nestim_operation slope = typed.formula.derivative(typed.parameters[i]).nodes.back();
    if (slope.code == NESTIM_OP_CONSTANT && slope.constant == 1 &&
        !problem.parameters[parameter].argument && !problem.is_shared(parameter))
      return parameter;
  }
  return std::nullopt;
}

// A deviation that is added to a large offset loses its digits, and the modes are then never found.
void take_off_offset(const Problem& problem, const nestim_sample& values, ConditionalRows& rows) {
  constexpr double large_offset = 1e3;  // in sds of the values
  rows.origin = 0;
  if (!(std::abs(values.mean) > large_offset * values.sd)) return;
  const std::optional<std::size_t> intercept = intercept_of_location(problem);
  if (!intercept) return;
  rows.origin = values.mean;
  rows.intercept = *intercept;
  for (auto* column : {&rows.x, &rows.upper})
    for (double& value : *column) value -= rows.origin;
}

// result = a b c, or result += a b c. Null stands for ones, but `a` is never null.
void put_product(double* result, const double* a, const double* b, const double* c,
                 std::size_t count, bool adds) {
  const auto put = [=](auto term) {
    if (adds)
      write_rows(result, count, [=](auto at) { return at(result) + term(at); });
    else
      write_rows(result, count, term);
  };
  if (!b) std::swap(b, c);
  if (c)
    put([=](auto at) { return at(a) * at(b) * at(c); });
  else if (b)
    put([=](auto at) { return at(a) * at(b); });
  else
    put([=](auto at) { return at(a); });
}

}  // namespace

void ConditionalRows::arrange(const Problem& problem, const Observations& observations,
                              std::span<const std::uint32_t> batch_of_row,
                              std::span<const std::uint32_t> key_of_row) {
  const Segments segments = observations.segments();
  const std::vector<SortedTerm> terms = sorted_terms(segments, batch_of_row, key_of_row);
  const auto any = [&](const double* Segment::*member) {
    return std::ranges::any_of(segments, [=](const Segment& each) { return each.*member; });
  };
  runs.clear();
  row.resize(terms.size());
  cell.resize(terms.size());
  x.resize(terms.size());
  upper.assign(any(&Segment::upper) ? terms.size() : 0, 0);
  weights.assign(any(&Segment::weights) ? terms.size() : 0, 1);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const SortedTerm& term = terms[i];
    const Segment& segment = segments[term.segment];
    if (i == 0 || runs.back().count == block_rows || term.batch != terms[i - 1].batch ||
        term.kind != terms[i - 1].kind)
      runs.push_back({segment.known, segment.is_window, term.batch, i, 0});
    ++runs.back().count;
    row[i] = static_cast<std::uint32_t>(segment.first + term.offset);
    cell[i] = static_cast<std::uint32_t>(segment.cell);
    x[i] = segment.x[term.offset];
    if (segment.upper) upper[i] = segment.upper[term.offset];
    if (segment.weights) weights[i] = segment.weights[term.offset];
  }

  take_off_offset(problem, observations.summary(), *this);

  const Design design = observations.design();
  const auto gather = [&](const double* column, std::vector<double>& copy) {
    copy.resize(column ? row.size() : 0);
    for (std::size_t i = 0; i < copy.size(); ++i) copy[i] = column[row[i]];
  };
  const auto gather_each = [&](const double* const* columns, std::span<const std::size_t> used,
                               std::vector<std::vector<double>>& copies) {
    for (const std::size_t index : used) {
      copies.resize(std::max(copies.size(), index + 1));
      gather(columns[index], copies[index]);
    }
  };
  gather(design.sigma, sigma);
  gather_each(design.inputs, problem.inputs, inputs);
  for (const Argument& argument : problem.arguments)
    if (argument.curve) gather_each(design.predictors, argument.curve->predictors, predictors);
  if (!observations.centring()) return;
  for (const Centring::Column& column : observations.centring()->columns()) {
    predictors.resize(std::max(predictors.size(), column.predictor + 1));
    gather(column.values.data(), predictors[column.predictor]);
  }
}

class ConditionalDensity::Work {
 public:
  Work(const Problem& problem, const Observations& observations, const ConditionalRows& rows)
      : problem_(problem),
        layout_(observations.layout()),
        rows_(rows),
        own_(problem, observations),
        curves_(problem.arguments.size()),
        values_(problem.arguments.size()),
        data_(problem.inputs.size()),
        any_choice_(block_rows, NESTIM_ANY_CHOICE) {
    for (std::size_t k = 0; k < curves_.size(); ++k) {
      const Argument& argument = problem.arguments[k];
      if (argument.curve) curves_[k] = std::make_unique<VaryingCurve>(problem, argument, own_);
      if (!argument.is_plain() || own_.varies(argument.parameter)) varying_ |= 1U << k;
    }
    for (auto* each : {&columns_, &other_, &spare_, &single_})
      each->resize((column_count(curves_.size(), 2) + 1) * block_rows);
  }

  void set(const double* phi) {
    if (rows_.origin != 0) {
      phi_.assign(phi, phi + layout_.coefficients.size());
      for (std::size_t i = 0; i < phi_.size(); ++i)
        if (layout_.coefficients[i].parameter == rows_.intercept) phi_[i] -= rows_.origin;
    }
    own_.set(rows_.origin != 0 ? phi_.data() : phi);
    for (const auto& curve : curves_)
      if (curve) curve->set();
  }

  const double* const* evaluate(const ConditionalRows::Run& run, const double* const* deviations,
                                std::span<const std::size_t> variables, unsigned order) {
    own_.load(&rows_.cell[run.first], deviations, run.count);
    load_arguments(run, order);
    KnownRows known{problem_, columns_.data(), other_.data(), spare_.data()};
    if (!known.evaluate(run.known, block_at(run, 0, run.count), upper_at(run.first), order))
      take_singly(run, order);
    if (!rows_.weights.empty())
      problem_.kernels->weigh(columns_.data(), column_count(curves_.size(), order),
                              &rows_.weights[run.first], run.count);
    return carry_to_variables(run, variables, order);
  }

  const double* const* evaluate_argument(const ConditionalRows::Run& run,
                                         const double* const* deviations,
                                         std::span<const std::size_t> variables, std::size_t k) {
    own_.load(&rows_.cell[run.first], deviations, run.count);
    load_arguments(run, 2);
    std::ranges::fill(columns_, 0);
    std::copy_n(values_[k], run.count, columns_.begin());
    std::fill_n(&columns_[(1 + k) * block_rows], run.count, 1);
    return carry_to_variables(run, variables, 2);
  }

 private:
  // From the columns, which have derivatives in the arguments.
  const double* const* carry_to_variables(const ConditionalRows::Run& run,
                                          std::span<const std::size_t> variables, unsigned order) {
    const ColumnKernels& kernels = *problem_.kernels;

    const std::size_t width = column_count(variables.size(), order);
    if (results_.size() < width * block_rows) results_.resize(width * block_rows);
    pointers_.resize(width);
    pointers_[0] = columns_.data();
    for (std::size_t i = 1; i < width; ++i) pointers_[i] = result(i);
    if (order == 0) return pointers_.data();

    for (std::size_t k = 0; k < curves_.size(); ++k)
      if (const double* link = curves_[k] ? curves_[k]->inverse_link() : nullptr)
        kernels.chain(columns_.data(), curves_.size(), k, link, order, run.count);
    find_paths(variables);
    for (std::size_t i = 0; i < variables.size(); ++i) {
      write_slope(i, run.count);
      for (std::size_t j = 0; order == 2 && j <= i; ++j)
        write_curvature(i, j, result(second_column(variables.size(), i, j)), run.count);
    }
    for (std::size_t i = 0; i < variables.size(); ++i)
      if (const double* scale = own_.inverse_scale(variables[i]))
        kernels.chain(results_.data(), variables.size(), i, scale, order, run.count);
    return pointers_.data();
  }

  // One way in which a variable enters: as an argument, or as a variable of an argument's curve.
  struct Path {
    std::size_t argument, variable;
    const double* slope;  // null for ones
  };

  double* result(std::size_t index) { return &results_[index * block_rows]; }
  const double* column(std::size_t index) const { return &columns_[index * block_rows]; }
  const double* upper_at(std::size_t term) const {
    return rows_.upper.empty() ? nullptr : &rows_.upper[term];
  }

  void load_arguments(const ConditionalRows::Run& run, unsigned order) {
    for (std::size_t k = 0; k < curves_.size(); ++k) {
      const Argument& argument = problem_.arguments[k];
      if (argument.is_known_sigma)
        values_[k] = &rows_.sigma[run.first];
      else if (curves_[k])
        values_[k] = curves_[k]->load(rows_.predictors, run.first, run.count, order);
      else
        values_[k] = own_.values(argument.parameter);
    }
  }

  nestim_block block_at(const ConditionalRows::Run& run, std::size_t offset, std::size_t count) {
    shifted_ = values_;
    for (std::size_t k = 0; k < shifted_.size(); ++k)
      if ((varying_ >> k & 1U) != 0) shifted_[k] += offset;
    for (std::size_t k = 0; k < data_.size(); ++k)
      data_[k] = &rows_.inputs[problem_.inputs[k]][run.first + offset];
    if ((run.is_window || run.known == Known::above) && problem_.distribution.choice_count() > 0)
      data_[0] = any_choice_.data();
    return {.rows = count,
            .x = &rows_.x[run.first + offset],
            .parameters = shifted_.data(),
            .varying = varying_,
            .data = data_.data()};
  }

  // A family refuses a whole block for one row.
  void take_singly(const ConditionalRows::Run& run, unsigned order) {
    KnownRows known{problem_, single_.data(), other_.data(), spare_.data()};
    const std::size_t end = column_count(curves_.size(), order) * block_rows;
    for (std::size_t row = 0; row < run.count; ++row) {
      const bool exists =
          known.evaluate(run.known, block_at(run, row, 1), upper_at(run.first + row), order);
      for (std::size_t at = 0; at < end; at += block_rows)
        columns_[at + row] = exists ? single_[at] : not_a_number;
    }
  }

  void find_paths(std::span<const std::size_t> variables) {
    if (paths_.size() < variables.size()) paths_.resize(variables.size());
    for (std::size_t i = 0; i < variables.size(); ++i) {
      paths_[i].clear();
      for (std::size_t k = 0; k < curves_.size(); ++k) {
        const Argument& argument = problem_.arguments[k];
        if (argument.is_plain() && argument.parameter == variables[i])
          paths_[i].push_back({k, 0, nullptr});
        if (!argument.curve) continue;
        const std::vector<std::size_t>& used = argument.curve->parameters;
        const std::size_t at = index_in(used, variables[i]);
        if (const double* slope = at < used.size() ? curves_[k]->column(1 + at) : nullptr)
          paths_[i].push_back({k, at, slope});
      }
    }
  }

  void write_slope(std::size_t i, std::size_t count) {
    bool adds = false;
    for (const Path& path : paths_[i])
      put_product(result(1 + i), column(1 + path.argument), path.slope, nullptr, count,
                  std::exchange(adds, true));
    if (!adds) std::fill_n(result(1 + i), count, 0);
  }

  void write_curvature(std::size_t i, std::size_t j, double* out, std::size_t count) {
    const auto second = [](std::size_t size, std::size_t a, std::size_t b) {
      return second_column(size, std::max(a, b), std::min(a, b));
    };
    bool adds = false;
    for (const Path& one : paths_[i]) {
      for (const Path& other : paths_[j]) {
        put_product(out, column(second(curves_.size(), one.argument, other.argument)), one.slope,
                    other.slope, count, std::exchange(adds, true));
        if (one.argument != other.argument || !one.slope) continue;
        const std::size_t size = problem_.arguments[one.argument].curve->parameters.size();
        if (const double* bend =
                curves_[one.argument]->column(second(size, one.variable, other.variable)))
          put_product(out, column(1 + one.argument), bend, nullptr, count, true);
      }
    }
    if (!adds) std::fill_n(out, count, 0);
  }

  const Problem& problem_;
  const Layout& layout_;
  const ConditionalRows& rows_;
  std::vector<double> phi_;  // measured from the rows' origin, if they have one
  OwnValues own_;
  std::vector<std::unique_ptr<VaryingCurve>> curves_;  // for each argument
  std::uint32_t varying_ = 0;
  std::vector<const double*> values_, shifted_, data_, pointers_;
  std::vector<std::vector<Path>> paths_;  // of each variable
  std::vector<double> any_choice_, columns_, other_, spare_, single_, results_;
};

ConditionalDensity::ConditionalDensity(const Problem& problem, const Observations& observations,
                                       const ConditionalRows& rows)
    : work_(std::make_unique<Work>(problem, observations, rows)) {}

ConditionalDensity::~ConditionalDensity() = default;

void ConditionalDensity::set(const double* phi) { work_->set(phi); }

const double* const* ConditionalDensity::evaluate(const ConditionalRows::Run& run,
                                                  const double* const* deviations,
                                                  std::span<const std::size_t> variables,
                                                  unsigned order) {
  return work_->evaluate(run, deviations, variables, order);
}

const double* const* ConditionalDensity::evaluate_argument(const ConditionalRows::Run& run,
                                                           const double* const* deviations,
                                                           std::span<const std::size_t> variables,
                                                           std::size_t argument) {
  return work_->evaluate_argument(run, deviations, variables, argument);
}

}  // namespace nestim

#include <fmt/format.h>

#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/solve/criterion.hpp>
#include <nestim/study/trace.hpp>
#include <nestim/support/checkpoint.hpp>

namespace nestim {
namespace {

// A thread takes the lock once for a batch, and may run ahead by some hundreds of them.
constexpr std::size_t bytes_of_batch = std::size_t{1} << 16U;
constexpr std::size_t most_bytes_waiting = std::size_t{1} << 24U;

constexpr std::size_t most_traced_parameters = 10'000;

std::string_view name_of_derivatives(unsigned wanted) {
  if (wanted & NESTIM_ROOT) return wanted & NESTIM_HESSIAN ? "jacobian+hessian" : "jacobian";
  if (wanted & NESTIM_HESSIAN) return "hessian";
  return wanted & NESTIM_GRADIENT ? "gradient" : "none";
}

// The sd of least squares is solved for, and has no part in a search.
void add_names(const Problem& problem, const Sample& sample,
               std::map<std::string, std::size_t>& columns) {
  for (const Coefficient& coefficient : lay_out(problem, sample).coefficients)
    if (coefficient.parameter != problem.residual_sd)
      columns.try_emplace(coefficient.name, columns.size());
}

}  // namespace

std::size_t TraceBatch::bytes() const {
  return sizeof(TraceBatch) + evaluations.size() * sizeof(TracedEvaluation) +
         (columns.size() + points.size()) * sizeof(double);
}

TraceQueue::TraceQueue(TraceSink& sink, const Rivals& rivals) : sink_(sink) {
  SampleStorage storage;
  for (std::size_t number = 0; number < rivals.jobs(); number += rivals.strategies()) {
    const Job& job = rivals.job(number);
    const Rival& rival = rivals.owner(number);
    if (!job.problem->has_factors()) add_names(*job.problem, {}, columns_);
    for (std::size_t k = 0; job.problem->has_factors() && k < rivals.groups(); ++k) {
      add_names(*job.problem, rival.sample(k, storage), columns_);
      if (columns_.size() > most_traced_parameters)
        throw Error(rival.prepared.plan().place("data.by"),
                    fmt::format("a trace has a column for each parameter, and the limit is {}",
                                most_traced_parameters),
                    "Trace fewer groups or levels, with `where`.");
    }
  }
  std::vector<std::string> names(columns_.size());
  for (const auto& [name, column] : columns_) names[column] = name;
  sink_.begin(rivals.owner(0).prepared.columns().by, names);
}

void TraceQueue::push(TraceBatch batch) {
  std::unique_lock lock(mutex_);
  const auto may_go_on = [&] {
    return batch.index == turn_ || bytes_waiting_ < most_bytes_waiting || is_abandoned_;
  };
  while (!has_moved_on_.wait_for(lock, Vigil::period, may_go_on)) {
    lock.unlock();
    checkpoint();
    lock.lock();
  }
  if (is_abandoned_) return;
  bytes_waiting_ += batch.bytes();
  waiting_.emplace(batch.index, std::move(batch));
  while (!waiting_.empty() && waiting_.begin()->first == turn_) {
    const TraceBatch next = std::move(waiting_.extract(waiting_.begin()).mapped());
    bytes_waiting_ -= next.bytes();
    deliver(next);
    if (next.is_last) ++turn_;
  }
  has_moved_on_.notify_all();
}

void TraceQueue::abandon() {
  const std::scoped_lock lock(mutex_);
  is_abandoned_ = true;
  has_moved_on_.notify_all();
}

void TraceQueue::deliver(const TraceBatch& batch) {
  std::vector<double> row(columns_.size(), not_a_number);
  const double* point = batch.points.data();
  for (TracedEvaluation evaluation : batch.evaluations) {
    for (const std::size_t column : batch.columns) row[column] = *point++;
    evaluation.parameters = row;
    sink_.take(batch.fit, evaluation);
  }
}

void FitTracer::begin(std::size_t index, const TracedFit& fit) {
  batch_ = {index, fit};
  count_ = 0;
  start = 1;
}

void FitTracer::note(Phase phase, const Criterion& criterion, const double* theta, unsigned wanted,
                     double value) {
  constexpr auto phases =
      std::to_array<std::string_view>({"search", "pilot", "unconstrained", "some rows"});
  const Model& model = criterion.model();
  // The pilot of a fit with random effects has fewer coefficients, and a batch has one set.
  if (!batch_.columns.empty() && batch_.columns.size() != criterion.size())
    queue_.push(std::exchange(batch_, {batch_.index, batch_.fit}));
  for (std::size_t i = 0; i < criterion.size(); ++i) {
    if (i == batch_.columns.size()) batch_.columns.push_back(queue_.column_of(model.name(i)));
    batch_.points.push_back(model.parameter(i).fixed.value_or(theta[i] + model.origin(i)));
  }
  make_spreads_own(model, batch_.points.data() + (batch_.points.size() - criterion.size()));

  batch_.evaluations.push_back(
      {.start = start,
       .number = ++count_,
       .phase = phases[static_cast<std::size_t>(phase)],
       .derivatives = name_of_derivatives(wanted),
       .estimator = model.problem().objective ? "" : criterion.estimator().plugin.name,
       .objective = value * criterion.scale()});
  if (batch_.bytes() > bytes_of_batch)
    queue_.push(std::exchange(batch_, {batch_.index, batch_.fit}));
}

void FitTracer::end() {
  batch_.is_last = true;
  queue_.push(std::exchange(batch_, {}));
}

}  // namespace nestim

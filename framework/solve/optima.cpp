#include <nestim/solve/optima.hpp>

namespace nestim {
namespace {

// The longest move of one coefficient, as a share of a large change.
double distance_between(const Space& space, const Vector& one, const Vector& other) {
  double distance = 0;
  for (std::size_t i = 0; i < space.size(); ++i) {
    if (space[i].is_held) continue;
    const double u = space[i].u_at(one[i]);
    distance = std::fmax(distance, std::abs(space[i].u_at(other[i]) - u) / space[i].size_at(u));
  }
  return distance;
}

}  // namespace

Optima::Entry Optima::entry_of(Estimation& estimation, const Conclusion& end, ShownEnd shown) {
  const double unit = estimation.model().likelihood().unit();
  return {{end.diagnosis.status, shown.objective, 0, std::move(shown.estimates)},
          end.at.theta,
          end.diagnosis.value * unit,
          (same_minimum + 4 * end.at.rounding) * unit};
}

// The hill-valley test (Ursem, 1999): two ends are of one minimum unless a hill lies between them,
// or ground that the constraints forbid. No distance alone would do, as a flat minimum is wide.
bool Optima::are_one(Estimation& estimation, const Space& space, const Entry& one,
                     const Entry& other) {
  constexpr double same_point = 1e-9;
  constexpr double nearby = 1e-3;  // so that a chord may leave a curved constraint
  const double distance = distance_between(space, one.theta, other.theta);
  if (distance < same_point) return true;
  const double noise = std::max(one.noise, other.noise);
  if (distance > nearby && !(std::abs(one.value - other.value) < noise)) return false;
  // A ridge may bend.
  if (!is_optimum(one.shown.status) && !is_optimum(other.shown.status)) return true;

  // No simple ratios, lest they meet the minima of a periodic function.
  return std::ranges::all_of(std::array{0.382, 0.707}, [&](double share) {
    Vector theta = one.theta;
    for (const std::size_t i : space.moving())
      theta[i] = std::lerp(one.theta[i], other.theta[i], share);
    const double value = estimation.local().value(space, theta);
    if (value == infinity) return distance <= nearby;
    return value * estimation.model().likelihood().unit() <=
           std::max(one.value, other.value) + noise;
  });
}

// Adds it unless it is known. Only the nearest minimum, or a ridge, can be the same.
std::size_t Optima::place_of(Estimation& estimation, const Space& space, const Entry& entry) {
  const auto nearest = std::ranges::min_element(minima_, {}, [&](const Entry& known) {
    return distance_between(space, entry.theta, known.theta);
  });
  for (auto known = minima_.begin(); known != minima_.end(); ++known)
    if ((known == nearest ||
         (!is_optimum(known->shown.status) && !is_optimum(entry.shown.status))) &&
        are_one(estimation, space, entry, *known))
      return known - minima_.begin();
  minima_.push_back(entry);
  return minima_.size() - 1;
}

void Optima::add_failure(Estimation& estimation, const Diagnosis& diagnosis, std::size_t starts) {
  auto same = std::ranges::find(failures_, diagnosis.status, &LocalOptimum::status);
  if (same == failures_.end()) same = failures_.insert(same, {.status = diagnosis.status});
  same->starts += starts;
  const double value = diagnosis.value * estimation.model().likelihood().unit();
  least_failure_ = std::isnan(value) ? -infinity : std::min(least_failure_, value);
}

void Optima::add(Estimation& estimation, const Conclusion& end, ShownEnd shown) {
  if (!is_minimum(end.diagnosis.status)) return add_failure(estimation, end.diagnosis, 1);
  const Entry entry = entry_of(estimation, end, std::move(shown));
  const std::size_t place = place_of(estimation, end.space, entry);
  ++minima_[place].shown.starts;
}

void Optima::add_first(Estimation& estimation, const Conclusion& end, ShownEnd shown,
                       std::size_t starts) {
  has_first_ = is_minimum(end.diagnosis.status);
  if (!has_first_) return add_failure(estimation, end.diagnosis, starts);
  Entry entry = entry_of(estimation, end, std::move(shown));
  const std::size_t place = place_of(estimation, end.space, entry);
  entry.shown.starts = minima_[place].shown.starts + starts;
  minima_[place] = std::move(entry);
  std::swap(minima_[place], minima_.front());
}

std::vector<LocalOptimum> Optima::listed() const {
  std::vector<const Entry*> order;
  order.reserve(minima_.size());
  for (const Entry& entry : minima_) order.push_back(&entry);
  std::ranges::stable_sort(order.begin() + (has_first_ ? 1 : 0), order.end(), {}, &Entry::value);
  std::vector<LocalOptimum> list;
  list.reserve(order.size() + failures_.size());
  for (const Entry* entry : order) list.push_back(entry->shown);
  std::ranges::copy_if(failures_, std::back_inserter(list), &LocalOptimum::starts);
  return list;
}

bool Optima::is_first_undercut() const {
  return has_first_ && least_failure_ < minima_.front().value - minima_.front().noise;
}

}  // namespace nestim

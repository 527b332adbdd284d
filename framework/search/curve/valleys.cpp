#include <algorithm>
#include <cmath>

#include <nestim/search/curve/valleys.hpp>

namespace nestim {

bool Valleys::record(const Candidate& bottom) {
  if (!std::isfinite(bottom.value)) return false;
  const auto same = std::ranges::find_if(all_, [&](const Candidate& valley) {
    return std::abs(valley.value - bottom.value) < same_valley + 2 * bottom.rounding;
  });
  const bool is_new = same == all_.end();
  if (!is_new && same->value <= bottom.value) return false;
  if (!is_new) all_.erase(same);
  const auto place = std::ranges::upper_bound(all_, bottom.value, {}, &Candidate::value);
  const bool leads = is_new && place == all_.begin();
  all_.insert(place, bottom);
  if (leads) trust_ = Trust::unknown;
  return leads;
}

double Valleys::rival_value() const {
  return all_.empty() ? +infinity : all_.front().value + 5 * unit_;
}

// The numbers come from benchmarks/curve_reliability.cpp. One coefficient needs little patience,
// since its transect shows every valley.
bool Valleys::are_enough(std::size_t idle) {
  const std::size_t cells = landscape_.model().layout().cells.size();
  const std::size_t for_levels = cells > 1 ? 4 * cells * drawn_ : 0;
  const std::size_t usual =
      (3 + drawn_ * drawn_ + for_levels) * std::clamp<std::size_t>(all_.size(), 1, 6);
  if (all_.empty()) return idle >= 4 * usual;
  if (idle == 0) return landscape_.model().squares().is_exact(all_.front().theta.data());
  if (idle < 4 * drawn_ - 2 + for_levels) return false;
  const bool is_single = drawn_ == 1 && cells == 1;
  if (leave_doubt())
    return idle >= usual * std::min<std::size_t>((is_single ? 1 : 2) + rivals(), 6);
  return trust_ == Trust::convincing || idle >= (is_single ? 3 : 3 * usual / 2);
}

bool Valleys::leave_doubt() {
  if (all_.empty()) return true;
  if (!is_scrutinized()) scrutinize();
  return trust_ == Trust::doubtful || rivals() > 0;
}

std::size_t Valleys::rivals() const {
  return std::count_if(all_.begin() + 1, all_.end(), [&](const Candidate& valley) {
    return valley.has_arrived && valley.value < rival_value();
  });
}

void Valleys::scrutinize() {
  const Candidate& lowest = all_.front();
  unit_ = scrutiny_.unit_at(lowest.theta);
  landscape_.point().reset(lowest.theta, lowest.scales);
  chain_.forget();
  if (!scrutiny_.is_firm(chain_, unit_)) {
    trust_ = Trust::doubtful;
  } else {
    trust_ = scrutiny_.leaves_only_noise(lowest.theta) ? Trust::convincing : Trust::incomplete;
  }
}

}  // namespace nestim

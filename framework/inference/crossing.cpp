#include <algorithm>
#include <cmath>
#include <optional>

#include <nestim/inference/crossing.hpp>

namespace nestim {
namespace {

using Kind = Crossing::Kind;

constexpr int most_visits = 100;
// The last Newton step is taken unchecked, and leaves an error of about the square of this.
constexpr double last_step = 2e-3;
// Halley's leaves the cube of this, if it differs little from Newton's.
constexpr double last_halley_step = 0.025;
constexpr double last_correction = 1e-4;

// Positions are distances from the start.
class Walk {
 public:
  Walk(Profile& profile, const Station& start, const Course& course, const Rule& rule)
      : profile_(profile),
        course_(course),
        rule_(rule),
        origin_(start.position),
        length_(course.direction * (course.limit - origin_)),
        inside_{0, start.rise, course.direction * start.slope} {}

  Crossing run() {
    profile_.keep();
    if (!(length_ > 0)) return give_up(Kind::open);
    double next = std::min(course_.first_step, course_.longest_step);
    for (int visits = 0; visits < most_visits; ++visits) {
      const Station here = visit(std::min(next, length_));
      const auto [step, is_last] = step_from(here);
      if (is_last) return {Kind::found, position_at(std::min(here.position + step, length_))};
      take(here);
      if (inside_.position == length_ || (std::isnan(here.rise) && has_levelled_off_))
        return give_up(Kind::open);
      if (outside_ && has_closed_in()) {
        if (checked_ == outside_->position) return conclude();
        // The search there may only have started too far away.
        profile_.go_back();
        next = checked_ = outside_->position;
      } else {
        next = outside_ ? narrow(here.position, step) : advance(step);
      }
    }
    return give_up(has_levelled_off_ ? Kind::open : Kind::broken);
  }

 private:
  double position_at(double distance) const {
    return distance == length_ ? course_.limit : origin_ + course_.direction * distance;
  }

  Station visit(double distance) {
    Station station = profile_.visit(position_at(distance));
    station.position = distance;
    station.slope *= course_.direction;
    return station;
  }

  struct Step {
    double length = not_a_number;  // unless the profile is rising
    bool is_last = false;
  };

  Step step_from(const Station& from) const {
    const bool is_rising = from.slope > 0 && from.rise > 0;
    if (!is_rising) return {};
    const double root = rule_.root(from.rise);
    const double slope = rule_.root_growth(from.rise) * from.slope / root;
    const double newton = (rule_.critical() - root) / slope;
    // The root's curvature over its slope.
    const double bend =
        from.curvature / from.slope + rule_.growth_rate() * from.slope - slope / root;
    const double halley = newton / (1 + newton * bend / 2);
    const bool has_halley = std::abs(newton * bend) < 0.5;
    const double share =
        std::max(std::abs(newton) / from.position, std::abs(root / rule_.critical() - 1));
    const bool is_close = has_halley && share < last_halley_step &&
                          std::abs(halley - newton) < last_correction * from.position;
    return {has_halley ? halley : newton, share < last_step || is_close};
  }

  void take(const Station& station) {
    if (station.rise < rule_.rise()) {
      inside_ = station;
      has_levelled_off_ |= is_level();
      profile_.keep();
      if (outside_ && outside_->position <= station.position) outside_.reset();
      return;
    }
    outside_ = station;
    if (!(station.rise < 2 * rule_.rise())) profile_.go_back();
  }

  double advance(double step) const {
    const double longest =
        std::min(course_.longest_step, std::max(2 * inside_.position, course_.first_step));
    return inside_.position + std::fmin(step, longest);
  }

  double narrow(double from, double step) {
    const double newton = from + step;
    const bool is_sound = newton > inside_.position && newton < outside_->position &&
                          std::abs(step) < previous_step_ / 2;
    const double next = is_sound ? newton : (inside_.position + outside_->position) / 2;
    previous_step_ = is_sound ? std::abs(step) : infinity;
    return next;
  }

  // Overflow or a jump far out on a plateau is the end of the arithmetic, not of the interval.
  bool is_level() const {
    return inside_.position > 5 * course_.first_step && inside_.rise > 1e-3 &&
           std::abs(inside_.slope) * inside_.position < 1e-3 * (rule_.rise() - inside_.rise);
  }

  bool has_closed_in() const {
    const double share = std::isnan(outside_->rise) ? 1e-3 : 1e-6;
    return outside_->position - inside_.position <
           share * std::max(outside_->position, 1e-6 * course_.first_step);
  }

  // A jump is an end too.
  Crossing conclude() {
    if (has_levelled_off_) return give_up(Kind::open);
    if (!std::isnan(outside_->rise)) return give_up(Kind::found);
    return give_up(outside_->is_pole ? Kind::pole : Kind::broken);
  }

  Crossing give_up(Kind kind) {
    profile_.go_back();
    return {kind, position_at(inside_.position)};
  }

  Profile& profile_;
  const Course& course_;
  const Rule& rule_;
  double origin_, length_;
  Station inside_;
  std::optional<Station> outside_;
  bool has_levelled_off_ = false;
  double previous_step_ = infinity, checked_ = not_a_number;
};

}  // namespace

Crossing find_crossing(Profile& profile, const Station& start, const Course& course,
                       const Rule& rule) {
  return Walk(profile, start, course, rule).run();
}

}  // namespace nestim

// The nearest point of the curve along one predictor, by branch and bound. It lies no farther to
// either side than the nearest point known. A stretch on which the curve bends one way stays
// within a band about its chord, and is dropped if the band is no nearer. Any other stretch may
// hide a peak, a pole or the end of the domain, and is halved for as long as it is within reach.
#pragma once

#include <algorithm>
#include <optional>

#include "probe.hpp"

namespace nestim::odr {

template <std::size_t extent>
class Scan {
 public:
  void bind(const BoundModel& model) {
    ranges_.clear();
    for (const double* x : std::span(model->predictors, model->predictor_count)) {
      const auto [least, most] = std::ranges::minmax(std::span(x, model->rows));
      ranges_.push_back(most - least);
    }
    stack_.reserve(block_rows * (most_depth + 4));
  }

  // Moves each foot along `axis`, wherever that brings it nearer.
  void run(Probe<extent>& probe, std::size_t axis, Feet& feet) {
    probe_ = &probe;
    feet_ = &feet;
    axis_ = axis;
    start();
    while (!stack_.empty()) {
      std::size_t lanes = 0;
      for (; lanes < block_rows && !stack_.empty(); stack_.pop_back()) {
        const std::optional<double> cut = cut_of(stack_.back());
        if (!cut) continue;
        place(lanes, stack_.back().row, *cut);
        halved_[lanes++] = stack_.back();
      }
      if (lanes > 0) probe.evaluate(lanes);
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const Stretch& whole = halved_[lane];
        const Node middle = visit(lane, whole.row);
        stack_.push_back({whole.left, middle, whole.row, whole.depth + 1});
        stack_.push_back({middle, whole.right, whole.row, whole.depth + 1});
      }
    }
  }

 private:
  static constexpr std::size_t most_depth = 64;
  // Bounds the work on a curve that oscillates without end.
  static constexpr std::size_t most_visits = 4000;

  struct Node {
    double x, offset, residual, slope, bend, blur;
    bool is_on_curve;
  };
  struct Stretch {
    Node left, right;
    std::size_t row, depth;
  };
  struct Line {
    double elsewhere;  // the squared offset along the other axes
    double widest;     // of a stretch whose ends are trusted to tell what lies between
    std::size_t visits;
  };

  void place(std::size_t lane, std::size_t row, double x) {
    probe_->place(lane, row, *feet_);
    probe_->x(lane, axis_) = x;
  }

  Node visit(std::size_t lane, std::size_t row) {
    const double distance = probe_->distance(lane);
    if (distance < feet_->distance[row]) probe_->keep(lane, distance, *feet_);
    ++lines_[row].visits;
    return {probe_->x(lane, axis_),     probe_->offset(lane, axis_),      probe_->residual(lane),
            probe_->slope(lane, axis_), probe_->bend(lane, axis_, axis_), probe_->blur(lane),
            distance < infinity};
  }

  void start() {
    std::array<std::size_t, block_rows> rows;
    std::size_t lanes = 0;
    for (std::size_t row = 0; row < probe_->rows(); ++row)
      if (!feet_->is_settled[row]) rows[lanes++] = row;
    if (lanes == 0) return;
    const auto visit_all = [&](auto x_of, auto take) {
      for (std::size_t lane = 0; lane < lanes; ++lane) place(lane, rows[lane], x_of(rows[lane]));
      probe_->evaluate(lanes);
      for (std::size_t lane = 0; lane < lanes; ++lane) take(lane, visit(lane, rows[lane]));
    };
    const auto reach = [&](std::size_t row) {
      const double distance = feet_->distance[row];
      if (distance == infinity) return ranges_[axis_];
      return std::sqrt(std::max(0.0, distance - lines_[row].elsewhere)) * probe_->sigma(row, axis_);
    };
    visit_all([&](std::size_t row) { return probe_->observed(row, axis_); },
              [&](std::size_t lane, const Node& node) {
                Line& line = lines_[rows[lane]] = {.elsewhere = probe_->squared_offset(lane)};
                line.widest = std::max(ranges_[axis_], reach(rows[lane])) / 128;
                halved_[lane].left = node;
              });
    for (const double side : {-1, 1})
      visit_all(
          [&](std::size_t row) { return probe_->observed(row, axis_) + side * reach(row); },
          [&](std::size_t lane, const Node& end) {
            const Node& centre = halved_[lane].left;
            stack_.push_back({side < 0 ? end : centre, side < 0 ? centre : end, rows[lane], 0});
          });
  }

  // Where to divide a stretch; nothing if it cannot hold a nearer point.
  std::optional<double> cut_of(const Stretch& stretch) {
    const auto& [left, right, row, depth] = stretch;
    const Line& line = lines_[row];
    const double to_beat = feet_->distance[row] * (1 - 1e-9) - line.elsewhere;
    const double nearest = std::clamp(0.0, left.offset, right.offset);
    if (!(nearest * nearest < to_beat) || line.visits > most_visits) return std::nullopt;
    const double width = right.x - left.x;
    const double middle = left.x + width / 2;
    if (depth == most_depth || middle <= left.x || middle >= right.x) {
      take_asymptote(stretch);
      return std::nullopt;
    }
    const bool is_whole = left.is_on_curve && right.is_on_curve;
    // Powers and logarithms end at zero, which halving would never hit.
    if (!is_whole && left.x < 0 && right.x > 0) return 0;
    if (width > line.widest) return middle;
    if (!left.is_on_curve && !right.is_on_curve) return std::nullopt;
    return is_whole ? cut_by_chord(stretch, to_beat) : middle;
  }

  // The same for a stretch with both ends on the curve.
  std::optional<double> cut_by_chord(const Stretch& stretch, double to_beat) const {
    const Node& left = stretch.left;
    const Node& right = stretch.right;
    const double width = right.x - left.x;
    const double run = width / probe_->sigma(stretch.row, axis_);
    const double chord = (right.residual - left.residual) / run;
    const double turn_in = chord - left.slope;
    const double turn_out = right.slope - chord;
    const double band = run * std::max(std::abs(turn_in), std::abs(turn_out)) / 2;
    const auto [least, most] = std::minmax({turn_in, turn_out, left.bend, right.bend});
    const bool is_straight = band <= 8 * (left.blur + right.blur);
    if (!std::isfinite(band) || (least < 0 && most > 0 && !is_straight)) return left.x + width / 2;

    // The nearest point of the band, `along` from the left end, is on the edge that faces the row.
    const double margin = is_straight ? 0 : band;
    const double edge =
        left.residual - std::clamp(left.residual - chord * left.offset, -margin, margin);
    const double along = std::clamp(-(left.offset + edge * chord) / (1 + chord * chord), 0.0, run);
    const double rise = std::max(0.0, std::abs(left.residual + chord * along) - margin);
    if (std::pow(left.offset + along, 2) + rise * rise >= to_beat) return std::nullopt;
    if (!is_straight) return left.x + width * std::clamp(along / run, 0.05, 0.95);

    // On a straight stretch that point is the curve's, and new unless it is an end.
    const double x = left.x + width * along / run;
    const bool is_new = std::min(along, run - along) * std::hypot(1.0, chord) > 8 * left.blur;
    return is_new && left.x < x && x < right.x ? std::optional(x) : std::nullopt;
  }

  // A logarithm passes the row's height closer to its asymptote than numbers can tell.
  void take_asymptote(const Stretch& stretch) {
    const Node& inside = stretch.left.is_on_curve ? stretch.left : stretch.right;
    const double distance = lines_[stretch.row].elsewhere + inside.offset * inside.offset;
    const double outward = stretch.left.is_on_curve ? 1 : -1;
    const bool passes = inside.residual * inside.slope * outward < 0 &&
                        stretch.left.residual * stretch.right.residual == -infinity;
    if (!inside.is_on_curve || !passes || distance >= feet_->distance[stretch.row]) return;
    feet_->distance[stretch.row] = distance;
    feet_->x[axis_][stretch.row] = inside.x;
  }

  Probe<extent>* probe_ = nullptr;
  Feet* feet_ = nullptr;
  std::size_t axis_ = 0;
  std::vector<double> ranges_;  // of each predictor
  std::vector<Stretch> stack_;
  std::array<Stretch, block_rows> halved_{};  // the stretch of each lane
  std::array<Line, block_rows> lines_{};
};

}  // namespace nestim::odr

// Minus the log-likelihood of a sample: what estimators, searches and intervals know of a model.
#pragma once

#include <nestim/model/arguments.hpp>
#include <nestim/model/observations.hpp>

namespace nestim {

class LeastSquares;

class Likelihood {
 public:
  virtual ~Likelihood() = default;
  Likelihood(const Likelihood&) = delete;
  Likelihood& operator=(const Likelihood&) = delete;

  // After the observations have changed.
  virtual void bind() = 0;
  // Adds that of some of the observations' segments. False where the result is not finite.
  virtual bool add(const double* theta, Segments segments, nestim_evaluation& total) = 0;
  bool add_all(const double* theta, nestim_evaluation& total) {
    return add(theta, observations_.segments(), total);
  }

  // It is a function of so many of the leading coefficients. Any other is concentrated out: it is
  // taken to be at its best, and complete() puts it there.
  std::size_t size() const { return size_; }
  virtual void complete(Vector& /*theta*/) {}
  // Null unless it is the sum of squares of a regression.
  virtual LeastSquares* least_squares() { return nullptr; }
  // Whether it gives its curvature as a root, and whether all those squares then vanish.
  virtual bool is_sum_of_squares() const { return false; }
  virtual bool is_exact(const double* /*theta*/) { return false; }
  // What it is divided by. Only an objective without data has any other than 1.
  double unit() const { return unit_; }
  void set_unit(double unit) { unit_ = unit; }

  RowArguments& arguments() { return arguments_; }
  // Loads the arguments for each block of rows, and calls body(segment, first row, count). False
  // if rows had to be skipped because a curve could not be evaluated.
  template <class Body>
  bool each_block(const double* theta, unsigned order, Body body) {
    bool is_complete = true;
    for (const Segment& segment : observations_.observed_segments()) {
      const auto take = [&](std::size_t offset, std::size_t count) {
        body(segment, segment.first + offset, count);
        return true;
      };
      is_complete &= enter(theta, segment) && each_block(segment, order, take);
    }
    return is_complete;
  }

 protected:
  Likelihood(const Problem& problem, const Observations& observations, std::size_t arguments,
             std::size_t size)
      : problem_(problem),
        observations_(observations),
        arguments_(problem, arguments),
        size_(size) {}

  bool enter(const double* theta, const Segment& segment) {
    return arguments_.set(theta, observations_.layout().cells[segment.cell]);
  }
  template <class Body>
  bool each_block(const Segment& segment, unsigned order, Body body) {
    return arguments_.each_block(segment.first, segment.count, order, body);
  }

  const Problem& problem_;
  const Observations& observations_;
  RowArguments arguments_;
  std::size_t size_;
  double unit_ = 1;
};

}  // namespace nestim

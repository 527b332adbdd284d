#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include <nestim/model/blocks.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/curve/levels.hpp>
#include <nestim/solve/curve/search.hpp>

namespace nestim {
namespace {

// What is held must not be projected out.
Problem with_shared_held(const Model& whole, ParameterSet& held) {
  Problem problem = whole.problem();
  for (std::size_t k = 0; k < problem.arguments[0].curve->parameters.size(); ++k) {
    if (is_in_block(whole.layout(), whole.layout().cells[0][k])) continue;
    problem.parameters[k].linear = false;
    held |= only(k);
  }
  return problem;
}

class LevelSearch {
 public:
  explicit LevelSearch(Estimation& whole)
      : whole_(whole.model()),
        problem_(with_shared_held(whole_, held_)),
        strategy_(plain_strategy(problem_, whole.strategy())),
        rows_(whole_.layout().banded / whole_.layout().width) {
    for (std::uint32_t row = 0; row < whole_.sample().size(); ++row)
      rows_[block_of_cell(whole_.layout(), whole_.layout().cell_of(row))].push_back(row);
  }

  // Moves each level that has a better minimum, and says whether there was one.
  bool improve(Vector& theta) {
    LeastSquares& squares = *whole_.likelihood().least_squares();
    const double least_gain = 2 * same_minimum * squares.variance_for(squares.rss(theta.data()));
    bool has_moved = false;
    loose_.clear();
    for (std::size_t block = 0; block < rows_.size(); ++block) {
      if (!bind(rows_[block])) continue;
      has_moved |= improve_level(theta, least_gain);
      if (!settles(theta)) loose_.push_back(block);
    }
    return has_moved;
  }

  // Those of the levels in which that has found no plain minimum.
  Indices loose_coefficients() const {
    const Layout& layout = whole_.layout();
    Indices loose;
    for (const std::size_t i : whole_.free())
      if (is_in_block(layout, i) &&
          std::ranges::binary_search(loose_, layout.places[i] / layout.width))
        loose.push_back(i);
    return loose;
  }

  // What runs away in those levels.
  std::vector<Finding> runaways(const Vector& theta) {
    std::vector<Finding> findings;
    for (const std::size_t block : loose_) {
      if (!bind(rows_[block])) continue;
      const Start start = start_in(theta);
      Conclusion own = conclude(*own_, start.space, start.theta);
      if (!is_optimum(own.diagnosis.status)) search_->finish(own);
      if (own.diagnosis.status != Status::unbounded) continue;
      for (const Finding& finding : own.diagnosis.findings)
        findings.push_back({finding.kind, places_[finding.coefficient], finding.value});
    }
    return findings;
  }

 private:
  bool bind(const std::vector<std::uint32_t>& rows) {
    const Sample& sample = gather_rows(whole_.sample(), rows, storage_);
    Layout layout = lay_out(problem_, sample);
    places_.resize(layout.coefficients.size());
    for (std::size_t row = 0; row < rows.size(); ++row)
      for (std::size_t k = 0; k < problem_.parameters.size(); ++k)
        places_[layout.cells[layout.cell_of(row)][k]] =
            whole_.layout().cells[whole_.layout().cell_of(rows[row])][k];
    // Most levels differ only in their names.
    for (Coefficient& coefficient : layout.coefficients) coefficient.name.clear();
    layout.cell_of_row.clear();
    if (!own_ || layout.cells.size() > 1 || layout != own_->model().layout()) {
      if (layout.cells.size() > 1) layout = lay_out(problem_, sample);
      search_.reset();
      own_ = std::make_unique<Estimation>(problem_, strategy_, std::move(layout));
      search_ = std::make_unique<CurveSearch>(*own_);
    }
    if (own_->model().bind(sample, places_.size() - whole_.layout().width)) return false;
    own_->bind_criteria({});
    return true;
  }

  // The bound level's part of a point of the whole.
  Start start_in(const Vector& theta) {
    const Model& model = own_->model();
    Vector point;
    for (const std::size_t i : places_) point.push_back(theta[i]);
    Indices held;
    for (const std::size_t i : model.free())
      if (parameter_of(model, i) & held_) held.push_back(i);
    return {start_anew(*own_, point, {}).space.holding(held), point};
  }

  void put_back(const Vector& point, Vector& theta) const {
    for (std::size_t i = 0; i < places_.size(); ++i)
      if (is_in_block(whole_.layout(), places_[i])) theta[places_[i]] = point[i];
  }

  bool improve_level(Vector& theta, double least_gain) {
    LeastSquares& squares = *own_->model().likelihood().least_squares();
    const Start start = start_in(theta);
    const double before = squares.rss(start.theta.data());
    const std::vector<Vector> found = search_->survey(start, held_, false);
    if (found.empty() || !(squares.rss(found[0].data()) < before - least_gain)) return false;
    put_back(found[0], theta);
    return true;
  }

  // Takes the level as far down as it goes.
  bool settles(Vector& theta) {
    const Start start = start_in(theta);
    const Optimality end = own_->local().descend(start.space, start.theta);
    if (end.exists()) put_back(end.theta, theta);
    return end.is_certified;
  }

  Model& whole_;
  ParameterSet held_ = 0;
  Problem problem_;
  Strategy strategy_;
  std::vector<std::vector<std::uint32_t>> rows_;  // of each block
  std::vector<std::size_t> loose_;                // blocks, in order
  // Of the level that is bound.
  SampleStorage storage_;
  std::unique_ptr<Estimation> own_;
  std::unique_ptr<CurveSearch> search_;
  std::vector<std::size_t> places_;  // of its coefficients among the whole model's
};

}  // namespace

bool has_levels_to_search(const Model& model) {
  return has_many_levels(model.layout()) && std::ranges::any_of(model.free(), [&](std::size_t i) {
           return is_in_block(model.layout(), i) && !model.parameter(i).linear;
         });
}

std::optional<Conclusion> restart_each_level(Estimation& estimation, Multistart& multistart) {
  constexpr int most_rounds = 3;  // what is shared hardly moves after the first
  if (multistart.minima().empty()) return std::nullopt;
  LocalSearch& local = estimation.local();
  LevelSearch search(estimation);
  Minimum end = multistart.minima().front();
  bool is_settled = false;
  for (int round = 0; round < most_rounds && !is_settled; ++round) {
    Vector theta = end.at.theta;
    is_settled = !search.improve(theta) && round > 0;
    const Start start = start_anew(estimation, theta, {});
    const Space rest = start.space.holding(search.loose_coefficients());
    const double before = end.at.value;
    end = {start.space, {local.minimize(rest, start.theta, effort_before_levels)}};
    is_settled |= !(end.at.value < before - same_minimum);
  }
  if (std::vector<Finding> findings = search.runaways(end.at.theta);
      !findings.empty() && (is_settled || end.at.has_converged()))
    return Conclusion{end, {Status::unbounded, std::move(findings), false, end.at.value}};
  end.at = local.descend(end.space, Vector(end.at.theta));
  multistart.offer(end.space, end.at);
  return std::nullopt;
}

}  // namespace nestim

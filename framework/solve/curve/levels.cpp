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
    for (const std::vector<std::uint32_t>& rows : rows_)
      has_moved |= bind(rows) && improve_level(theta, least_gain);
    return has_moved;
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

  bool improve_level(Vector& theta, double least_gain) {
    Model& model = own_->model();
    Vector point;
    for (const std::size_t i : places_) point.push_back(theta[i]);
    Indices held;
    for (const std::size_t i : model.free())
      if (parameter_of(model, i) & held_) held.push_back(i);
    LeastSquares& squares = *model.likelihood().least_squares();
    const double before = squares.rss(point.data());
    const Start start{start_anew(*own_, point, {}).space.holding(held), point};
    const std::vector<Vector> found = search_->survey(start, held_, false);
    if (found.empty() || !(squares.rss(found[0].data()) < before - least_gain)) return false;
    for (std::size_t i = 0; i < places_.size(); ++i)
      if (is_in_block(whole_.layout(), places_[i])) theta[places_[i]] = found[0][i];
    return true;
  }

  Model& whole_;
  ParameterSet held_ = 0;
  Problem problem_;
  Strategy strategy_;
  std::vector<std::vector<std::uint32_t>> rows_;  // of each block
  // Of the level that is bound.
  SampleStorage storage_;
  std::unique_ptr<Estimation> own_;
  std::unique_ptr<CurveSearch> search_;
  std::vector<std::size_t> places_;  // of its coefficients among the whole model's
};

}  // namespace

void restart_each_level(Estimation& estimation, Multistart& multistart) {
  constexpr int most_rounds = 3;  // what is shared hardly moves after the first
  const Model& model = estimation.model();
  if (!has_many_levels(model.layout()) || multistart.minima().empty() ||
      std::ranges::none_of(model.free(), [&](std::size_t i) {
        return is_in_block(model.layout(), i) && !model.parameter(i).linear;
      }))
    return;
  LevelSearch search(estimation);
  for (int round = 0; round < most_rounds; ++round) {
    Vector theta = multistart.minima().front().at.theta;
    if (!search.improve(theta)) return;
    const Start start = start_anew(estimation, theta, {});
    if (!multistart.offer(start.space, estimation.local().descend(start.space, start.theta)))
      return;
  }
}

}  // namespace nestim

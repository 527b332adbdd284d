// A plan's simulation, checked and cut into chunks. It never changes and is shared by all threads.
#pragma once

#include <optional>
#include <vector>

#include <nestim/model/draw.hpp>
#include <nestim/result/simulation.hpp>
#include <nestim/study/prepared.hpp>

namespace nestim {

// Whether samples take their predictors, levels, censoring or size from [data].
bool needs_design(const Plan& plan);

class Experiment {
 public:
  struct Cell {
    std::vector<double> truth;         // one for each key of the plan's
    std::vector<double> coefficients;  // as Drawer::set takes them
    std::vector<double> true_terms;
    std::size_t n = 0;
    std::uint64_t stream = 0;  // depends on the coefficients and n alone
    std::size_t first_chunk = 0;
  };

  // Some replications of one cell. How a cell is cut depends on nothing but its n.
  struct Chunk {
    std::size_t cell, first, count;
  };

  // `source` is read only if the plan needs a design. Every mistake throws its Error here.
  Experiment(const Plan& plan, Source& source, const Registry& registry);

  const Plan& plan() const { return prepared_.plan(); }
  const PreparedPlan& prepared() const { return prepared_; }
  // The result before any cell is finished.
  const Simulation& outline() const { return outline_; }
  const std::vector<Cell>& cells() const { return cells_; }
  // For each term that is not derived, its place among a fit's parameters.
  const std::vector<std::size_t>& free_parameters() const { return free_parameters_; }

  std::size_t chunk_count() const { return chunk_count_; }
  Chunk chunk(std::size_t index) const;

  // The problem that samples come from. Unlike the fitted one, it fixes nothing that has a truth.
  const Problem& true_problem() const { return true_problem_; }
  // Makes a drawer of true_problem() ready for a cell.
  void aim(Drawer& drawer, const Cell& cell) const;

 private:
  void read_design(Source& source, const Registry& registry);
  std::vector<std::size_t> sample_sizes() const;
  void check_sizes(const std::vector<std::size_t>& sizes) const;
  void span_grid(Drawer& drawer);

  PreparedPlan prepared_;
  Problem true_problem_;
  std::optional<Dataset> dataset_;
  SampleStorage storage_;
  const Sample* design_ = nullptr;
  std::size_t design_units_ = 1;

  Simulation outline_;
  std::vector<std::size_t> free_parameters_;
  std::vector<Cell> cells_;
  std::size_t chunk_count_ = 0;
};

}  // namespace nestim

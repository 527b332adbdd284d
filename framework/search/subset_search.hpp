// The search of a regression whose criterion has many optima, one for each set of rows that it
// might trust. It starts from the least-squares fit and from curves through as many rows as there
// are coefficients, since some such subset is free of outliers.
#pragma once

#include <vector>

#include <nestim/search/descent.hpp>
#include <nestim/search/solver.hpp>
#include <nestim/search/start.hpp>

namespace nestim {

class SubsetSearch {
 public:
  SubsetSearch(Landscape& landscape, Start& start, Descent& descent)
      : landscape_(landscape), start_(start), descent_(descent) {}

  // Whether the outermost criterion asks for this search.
  bool applies() const;
  // The point must stand at the start.
  void run(Verdict& verdict);

 private:
  struct Candidate {
    std::size_t index;  // into `starts_`
    double value;
  };

  void order_rows();
  void fit_subsets();
  void search_subsets();
  bool choose_subset(std::size_t number, bool takes_all);
  void draw_from_box();
  void screen();
  double value_here();
  std::span<const double> start_of(const Candidate& candidate) const;
  void stand_at(std::span<const double> theta);
  void rescale();

  Landscape& landscape_;
  Start& start_;
  Descent& descent_;
  // Rows are taken in the order of their values, so that the order in the file does not matter.
  std::vector<std::size_t> points_;   // the distinct rows
  std::vector<std::size_t> jury_;     // the rows that rank the starts; empty for all
  std::vector<std::size_t> subset_;   // positions in `points_`
  std::vector<std::size_t> focused_;  // their rows
  std::vector<double> starts_;        // every coefficient of each start
  std::vector<Candidate> candidates_;
  std::vector<double> best_;
  Point::Saved at_pilot_;
  std::unique_ptr<Solver> solver_;  // of subsets, made when first needed
};

}  // namespace nestim

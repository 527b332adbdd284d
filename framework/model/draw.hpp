// Draws sample after sample from a problem. It belongs to one thread, and reuses its memory.
//
//   Drawer drawer(problem);  drawer.bind(design);  drawer.set(coefficients);  drawer.draw(random);
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nestim/model/arguments.hpp>
#include <nestim/model/layout.hpp>
#include <nestim/model/problem/dataset.hpp>
#include <nestim/model/recorder.hpp>

namespace nestim {

inline constexpr std::size_t most_drawn_units = 100'000'000;

class Centring;
class DrawnGroups;

class Drawer {
 public:
  // The problem must outlive it. Throws an Error at `place` if nothing can be drawn from it.
  explicit Drawer(const Problem& problem, std::string place = {});
  Drawer(const Drawer&) = delete;
  Drawer& operator=(const Drawer&) = delete;
  ~Drawer();

  // Samples will have the design's predictors, factors and censoring, and a row for each unit that
  // it counts, `repeats` times over, with new groups for random effects. The design is copied, but
  // not its factors' levels. Throws an Error for too many units.
  void bind(const Sample& design, std::size_t repeats = 1);
  // Samples will have so many rows, all alike. The problem must be identical, and none of the
  // `inputs` a column.
  void bind(std::size_t rows, std::span<const FamilyInput> inputs = {});
  const Layout& layout() const { return layout_; }
  std::size_t rows() const { return design_.size(); }

  // The coefficients of the layout as users see them, but for the spreads that a centring moves.
  // Says why not, if nothing can be drawn there.
  std::optional<std::string> set(std::span<const double> coefficients,
                                 const Centring* centring = nullptr);

  // Lasts until the next call. A typed density has no response to draw, so its rows are resampled.
  const Sample& draw(RandomStream& random) {
    if (problem_.is_typed) return resample_rows(random);
    draw_values(random);
    return record(random);
  }
  // The two halves of draw(), between which the values may be changed.
  std::span<double> draw_values(RandomStream& random);
  const Sample& record(RandomStream& random);

 private:
  void prepare();
  void take_arguments(std::span<const double> coefficients);
  bool is_feasible_at(std::size_t row);
  bool is_in_domain(std::size_t argument, std::size_t row);
  std::optional<std::string> outside_domain();
  void draw_groups(RandomStream& random);
  nestim_block block_at(std::size_t first, std::size_t count, const double* x);
  std::vector<double> logarithms_at(std::uint32_t function, std::span<const double> x);
  std::vector<double> cdf_at(double Interval::*end);
  void draw_choices(RandomStream& random);
  const Sample& resample_rows(RandomStream& random);
  void draw_predictors(RandomStream& random);
  void take_quantiles(const nestim_block& block, std::vector<double>& quantiles) const;

  const Problem& problem_;
  std::string place_;
  SampleStorage storage_;
  Sample& design_ = storage_.sample;
  Layout layout_;
  Recorder recorder_;
  RowArguments evaluator_;
  std::unique_ptr<DrawnGroups> groups_;  // null without random effects
  std::vector<double> coefficients_;     // kept only with them

  std::vector<std::vector<double>> arguments_;  // each one value, or one for each row
  std::uint32_t varying_ = 0;
  std::vector<const double*> parameters_, data_;     // of the last block
  std::vector<double> cdf_at_lower_, cdf_at_upper_;  // of the windows of truncation, or the one

  Sample drawn_;
  std::vector<double> probabilities_, values_, upper_, choices_, counts_;
  std::vector<std::vector<double>> predictors_;
};

}  // namespace nestim

#include <algorithm>

#include <nestim/search/curve/subsample.hpp>
#include <nestim/support/random.hpp>

namespace nestim {
namespace {

constexpr std::size_t enough_rows = 1024;
constexpr std::size_t enough_rows_of_cell = 64;

}  // namespace

Landscape& Subsample::of(Landscape& whole) {
  const Model& model = whole.model();
  if (model.observations().rows() <= 2 * enough_rows) return whole;
  choose_rows(whole);
  copy_rows(model.sample());
  Layout layout = lay_out(model.problem(), sample_);
  if (layout.cells != model.layout().cells) return whole;
  landscape_ = std::make_unique<Landscape>(model.problem(), whole.strategy(), std::move(layout));
  if (landscape_->model().bind(sample_)) return whole;
  landscape_->bind_criteria();
  return *landscape_;
}

// One row from each stretch: they cover sorted data evenly, yet form no grid that could hide a
// wave.
void Subsample::choose_rows(const Landscape& whole) {
  const Observations& observations = whole.model().observations();
  RandomStream random(whole.strategy().seed, 1);
  rows_.clear();
  for (const Segment& segment : observations.segments()) {
    const std::size_t share = enough_rows * segment.count / observations.rows();
    const std::size_t count = std::min(segment.count, std::max(share, enough_rows_of_cell));
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t first = segment.count * i / count;
      const std::size_t end = segment.count * (i + 1) / count;
      rows_.push_back(observations.source_row(segment.first + first + random.below(end - first)));
    }
  }
}

void Subsample::copy_rows(const Sample& from) {
  columns_.clear();
  codes_.clear();
  const auto chosen = [&](auto column, auto& storage) -> decltype(column) {
    if (column.empty()) return column;
    auto& copy = storage.emplace_back();
    for (const std::size_t row : rows_) copy.push_back(column[row]);
    return copy;
  };
  sample_ = {.response = chosen(from.response, columns_),
             .counts = chosen(from.counts, columns_),
             .sigma = chosen(from.sigma, columns_)};
  for (const auto& predictor : from.predictors)
    sample_.predictors.push_back(chosen(predictor, columns_));
  for (const Labels& factor : from.factors)
    sample_.factors.push_back({chosen(factor.codes, codes_), factor.levels});
}

}  // namespace nestim

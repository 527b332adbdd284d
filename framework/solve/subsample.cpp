#include <algorithm>
#include <bit>
#include <map>

#include <nestim/model/blocks.hpp>
#include <nestim/solve/subsample.hpp>

namespace nestim {
namespace {

constexpr std::size_t enough_rows_of_cell = 64;  // to fit a curve of its own to

// Each bit of the value reaches all of the result.
std::uint64_t stirred(std::uint64_t ticket, double value) {
  ticket ^= std::bit_cast<std::uint64_t>(value);
  for (int round = 0; round < 2; ++round) ticket = (ticket ^ ticket >> 32) * 0x9e3779b97f4a7c15;
  return ticket;
}

}  // namespace

Estimation& CountedRows::estimation_for(Estimation& whole) {
  gather_rows(whole.model().sample(), rows_, storage_);
  storage_.sample.counts = counts_;
  estimation_ = whole.on(storage_.sample);
  return estimation_ ? *estimation_ : whole;
}

Estimation& Subsample::of(Estimation& whole, std::size_t rows) {
  const Model& model = whole.model();
  if (model.observations().rows() <= 2 * rows) return whole;
  if (has_many_levels(model.layout()) &&
      model.observations().rows() <= 2 * enough_rows_of_cell * model.layout().cells.size())
    return whole;
  choose_rows(whole, rows);
  return rows_.estimation_for(whole);
}

// Each row holds a ticket made from its values, so their order does not matter, and the lowest
// tickets win. Equal rows win together, and become one with a count.
void Subsample::choose_rows(const Estimation& whole, std::size_t rows) {
  struct Winner {
    std::size_t row;
    double count = 0;
  };
  const Observations& observations = whole.model().observations();
  const Sample& sample = whole.model().sample();
  rows_.clear();
  for (const Segment& segment : observations.observed_segments()) {
    const std::size_t share =
        std::max(rows * segment.count / observations.rows(), enough_rows_of_cell);
    std::map<std::uint64_t, Winner> winners;
    std::uint64_t highest = -1;
    for (std::size_t i = 0; i < segment.count; ++i) {
      const std::size_t row = observations.source_row(segment.first + i);
      std::uint64_t ticket = stirred(whole.strategy().seed, sample.response[row]);
      for (const auto& predictor : sample.predictors) ticket = stirred(ticket, predictor[row]);
      for (const auto& input : sample.inputs) ticket = stirred(ticket, input[row]);
      for (const auto& column : {sample.sigma, sample.window_lower, sample.window_upper})
        if (!column.empty()) ticket = stirred(ticket, column[row]);
      if (ticket > highest) continue;
      winners.try_emplace(ticket, Winner{row}).first->second.count += sample.count(row);
      if (winners.size() > share) winners.erase(std::prev(winners.end()));
      if (winners.size() == share) highest = winners.rbegin()->first;
    }
    for (const auto& [ticket, winner] : winners) rows_.add(winner.row, winner.count);
  }
}

}  // namespace nestim

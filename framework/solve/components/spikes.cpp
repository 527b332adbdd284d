#include <map>

#include <nestim/solve/components/spikes.hpp>

namespace nestim {
namespace {

constexpr double many_values = 12;
// As shares of the main component's width.
constexpr double narrow = 0.1;
constexpr double needle = 1e-3;

// What a component of that width can gain from the closest cluster that chance makes among so many
// units. It has about units / width places to look, and the factor is a margin.
double gain_by_chance(double units, double width) {
  return 2 * std::log(units / std::max(width, needle));
}

}  // namespace

// The exact rows of one component, each counted by the probability that it came from it.
struct Spikes::Tally {
  void add(double x, double weight, double share, double log_density) {
    constexpr std::size_t most_kept = 64;  // the rest hold too little to make a few values many
    if (!(share > 0)) return;
    units += weight * share;
    log_densities += weight * share * log_density;
    gain -= weight * (std::log1p(-std::min(share, 1.0)) + share);
    const std::pair entry(share, x);
    const auto place = std::ranges::lower_bound(highest, entry, std::greater());
    if (is_many() || (place == highest.end() ? highest.size() == most_kept : *place == entry))
      return;
    highest.insert(place, entry);
    total += share;
    if (highest.size() <= most_kept) return;
    total -= highest.back().first;
    highest.pop_back();
  }

  bool is_many() const { return total >= many_values; }
  // The distinct values that it rests on.
  double values() const { return highest.empty() ? 0 : total / highest.front().first; }
  double log_width() const { return -log_densities / units; }

  double units = 0, log_densities = 0;
  double gain = 0;  // in log-likelihood, over the other components alone
  std::vector<std::pair<double, double>> highest;  // shares with their values, without ties
  double total = 0;                                // of those shares
};

Spikes::Spikes(Model& model) : model_(model) {
  const Distribution& distribution = model.problem().distribution;
  for (const nestim_component& component : distribution.components())
    freedoms_.push_back(freedom_of(component));
  // A probability cannot pass 1.
  if (distribution.is_discrete() || std::ranges::none_of(freedoms_, &Freedom::can_shrink))
    freedoms_.clear();
}

// The described argument places a component, and the others give it its width.
Spikes::Freedom Spikes::freedom_of(const nestim_component& component) const {
  const Problem& problem = model_.problem();
  Freedom freedom;
  for (std::size_t k = component.first; k < component.first + component.count; ++k) {
    for (const std::size_t index : problem.arguments[k].parameters()) {
      const Parameter& parameter = problem.parameters[index];
      if (parameter.fixed) continue;
      ++freedom.unknowns;
      if (k == component.described) continue;
      freedom.can_shrink = true;
      freedom.is_restrained &=
          !parameter.bounds.is_everything() || parameter.prior || problem.is_shared(index);
      if (parameter.factor) freedom.per_level = index;
    }
  }
  return freedom;
}

// Widths are compared on a scale that has no ends: that of the logarithm, for positive values.
double Spikes::log_stretch(double x) const {
  double sum = 0;
  for (const Side side : both_sides)
    if (const SupportEnd& end = model_.problem().distribution.end(side);
        end.kind == SupportEnd::Kind::constant && x != end.value)
      sum += std::log(std::abs(x - end.value));
  return sum;
}

// Further rows cannot change that.
bool Spikes::is_surely_none(const Tally& own) const {
  return own.is_many() && own.gain > gain_by_chance(model_.observations().summary().units, needle);
}

bool Spikes::is_spike(const Tally& own, const Tally& main, const Freedom& freedom) const {
  constexpr double half = 0.5;  // of a row or a value, for rounding
  if (!freedom.can_shrink || own.units < half || is_surely_none(own)) return false;
  const double width = std::exp(own.log_width() - main.log_width());
  if (width < needle && own.values() < many_values) return true;
  if (freedom.is_restrained) return false;
  if (own.values() < static_cast<double>(freedom.unknowns) + half) return width <= 1;
  return width < narrow && own.gain < gain_by_chance(model_.observations().summary().units, width);
}

bool Spikes::at(const Vector& theta) {
  const std::size_t count = freedoms_.size();
  if (count == 0) return false;
  columns_.resize(2 * count * block_rows);
  std::vector<Tally> pooled(count);
  std::map<std::pair<std::size_t, std::size_t>, Tally> of_levels;  // by component and coefficient
  const bool has_levels = std::ranges::any_of(
      freedoms_, [](const Freedom& each) { return each.per_level.has_value(); });
  const auto is_cleared = [&](const Tally& tally) { return is_surely_none(tally); };
  Density& density = model_.density();
  density.each_block(
      theta.data(), 0, [&](const Segment& segment, std::size_t first, std::size_t rows) {
        const std::size_t offset = first - segment.first;
        const double* const x = segment.x + offset;
        if (segment.known != Known::exactly ||
            (!has_levels && std::ranges::all_of(pooled, is_cleared)) ||
            !model_.problem().distribution.shares(density.arguments().block(x, rows),
                                                  columns_.data()))
          return;
        for (std::size_t row = 0; row < rows; ++row) {
          const double weight = segment.weight(offset + row);
          const double stretch = log_stretch(x[row]);
          for (std::size_t c = 0; c < count; ++c) {
            const double share = columns_[2 * c * block_rows + row];
            const double log_density = columns_[(2 * c + 1) * block_rows + row] + stretch;
            pooled[c].add(x[row], weight, share, log_density);
            if (const auto parameter = freedoms_[c].per_level)
              of_levels[{c, model_.layout().cells[segment.cell][*parameter]}].add(
                  x[row], weight, share, log_density);
          }
        }
      });

  const Tally& main = *std::ranges::max_element(pooled, {}, [](const Tally& each) {
    return std::pair(std::min(each.total, many_values), each.units);
  });
  for (std::size_t c = 0; c < count; ++c)
    if (is_spike(pooled[c], main, freedoms_[c])) return true;
  return std::ranges::any_of(of_levels, [&](const auto& entry) {
    return is_spike(entry.second, main, freedoms_[entry.first.first]);
  });
}

}  // namespace nestim

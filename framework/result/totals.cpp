#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include <nestim/result/outline.hpp>
#include <nestim/result/totals.hpp>

namespace nestim {
namespace {

std::size_t fits_in_first_group(std::span<const Fit* const> fits) {
  const auto is_of_another = [&](const Fit* fit) { return fit->group != fits.front()->group; };
  return static_cast<std::size_t>(std::ranges::find_if(fits, is_of_another) - fits.begin());
}

}  // namespace

std::string subject_of(const Fit& fit, const Fits& fits) {
  if (!fits.outline) return "";
  const auto found = std::ranges::find(fits.outline->models, fit.model, &ModelOutline::name);
  return found == fits.outline->models.end() ? "" : found->subject;
}

std::vector<std::vector<const Fit*>> contests_of(const Fits& fits) {
  std::vector<std::vector<const Fit*>> contests;
  if (fits.outline && fits.outline->models.size() == 1) return contests;
  std::map<std::pair<std::string, std::string>, std::size_t> numbers;
  for (const Fit& fit : fits.fits) {
    const auto [entry, is_new] =
        numbers.try_emplace({subject_of(fit, fits), fit.strategy}, contests.size());
    if (is_new) contests.emplace_back();
    contests[entry->second].push_back(&fit);
  }
  std::erase_if(contests, [](const auto& contest) { return fits_in_first_group(contest) < 2; });
  return contests;
}

ContestTotals totals_of(const std::vector<const Fit*>& contest, const Fits& fits) {
  const std::size_t count = fits_in_first_group(contest);
  ContestTotals totals{subject_of(*contest.front(), fits), contest.front()->strategy, 0,
                       std::vector<ModelTotal>(count)};
  std::vector<std::size_t> entrants;
  for (std::size_t model = 0; model < count; ++model) {
    totals.models[model].model = contest[model]->model;
    bool is_ever_ranked = false;
    for (std::size_t index = model; index < contest.size(); index += count) {
      is_ever_ranked = is_ever_ranked || contest[index]->rank > 0;
      if (contest[index]->rank == 1) ++totals.models[model].best;
    }
    if (is_ever_ranked) entrants.push_back(model);
  }

  for (std::size_t first = 0; first < contest.size() && !entrants.empty(); first += count) {
    const auto is_ranked = [&](std::size_t model) { return contest[first + model]->rank > 0; };
    if (!std::ranges::all_of(entrants, is_ranked)) continue;
    for (const std::size_t model : entrants) {
      ModelTotal& total = totals.models[model];
      if (totals.groups == 0) total.aic = total.log_jacobian = total.delta_aic = 0;
      total.aic += contest[first + model]->aic;
      total.log_jacobian += contest[first + model]->log_jacobian;
      total.delta_aic += contest[first + model]->delta_aic;
    }
    ++totals.groups;
  }

  std::ranges::stable_sort(totals.models, {}, [](const ModelTotal& total) {
    return std::isnan(total.delta_aic) ? +infinity : total.delta_aic;
  });
  const double least = totals.models.front().delta_aic;
  for (std::size_t place = 0; totals.groups > 0 && place < entrants.size(); ++place) {
    totals.models[place].rank = place + 1;
    totals.models[place].delta_aic -= least;
  }
  return totals;
}

}  // namespace nestim

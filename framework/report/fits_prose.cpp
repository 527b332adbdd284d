#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <nestim/report/fits_prose.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {

std::string_view meaning_of(Status status) {
  constexpr std::array<std::string_view, status_names.size()> meanings{
      "the slope and curvature at these estimates confirm an optimum",
      "an optimum, with a parameter on the edge of its range",
      "the fit can always be improved, so no best estimate exists",
      "the data cannot tell some parameters apart",
      "the search stopped short of an optimum, so do not use the estimates",
      "these data cannot be fitted"};
  return meanings[static_cast<std::size_t>(status)];
}

std::string_view meaning_of(const Fit& fit, const Fits& fits) {
  using enum Status;
  if (fit.status == at_bound && !fit.constraints.empty())
    return "an optimum, held by a constraint or a bound";
  if (!fits.is_objective) return meaning_of(fit.status);
  switch (fit.status) {
    case converged:
      return "this is a local minimum, as no point nearby is lower";
    case unbounded:
      return "the objective can always be lowered, so it has no minimum";
    case not_identified:
      return "the minimum is not one point, but a ridge of them";
    case refused:
      return "this problem cannot be searched";
    default:
      return meaning_of(fit.status);
  }
}

std::string interval_title(const Fits& fits, bool is_wald) {
  return fmt::format("{:.10g}% {} interval", 100 * fits.level,
                     is_wald || fits.intervals == "wald" ? "Wald" : fits.intervals);
}

std::string status_summary(const Fits& fits) {
  std::vector<std::string> counts;
  std::string meanings;
  for (std::size_t i = 0; i < status_names.size(); ++i) {
    const auto status = static_cast<Status>(i);
    const auto count = std::ranges::count(fits.fits, status, &Fit::status);
    if (count == 0) continue;
    counts.push_back(fmt::format("{} {}", count, name_of(status)));
    if (status != Status::converged)
      meanings +=
          fmt::format("  {}: {}.\n", name_of(status),
                      meaning_of(*std::ranges::find(fits.fits, status, &Fit::status), fits));
  }
  if (meanings.empty()) return fmt::format("All {} fits converged.\n", fits.fits.size());
  return paragraph(fmt::format("{} fits: {}.", fits.fits.size(), list_in_words(counts))) + meanings;
}

std::string Notes::mark(std::string_view message) {
  if (message.empty()) return "";
  const auto [entry, is_new] = numbers_.emplace(message, messages_.size() + 1);
  if (is_new) messages_.push_back(message);
  return fmt::format("[{}]", entry->second);
}

void Notes::write(const Sink& sink) const {
  if (!messages_.empty()) sink("\n");
  for (std::size_t i = 0; i < messages_.size(); ++i)
    sink(paragraph(messages_[i], fmt::format("[{}] ", i + 1)));
}

}  // namespace nestim

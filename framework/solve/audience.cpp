#include <fmt/format.h>

#include <nestim/solve/diagnosis.hpp>
#include <nestim/solve/estimation.hpp>
#include <nestim/support/text.hpp>

namespace nestim {

void tell(Estimation& estimation, const char* sentence) {
  if (Account* const account = estimation.audience().account) account->steps.emplace_back(sentence);
}

void tell_outcome(Estimation& estimation, const char* subject, const Diagnosis& diagnosis) {
  Account* const account = estimation.audience().account;
  if (!account) return;
  const double objective = diagnosis.value * estimation.criterion().scale();
  account->steps.push_back(fmt::format(
      "{} ended {}{}.", subject, name_of(diagnosis.status),
      std::isfinite(objective) ? fmt::format(", with an objective of {:.7g}", objective) : ""));
}

SourceTeller::SourceTeller(Estimation& estimation, const Multistart& multistart)
    : estimation_(estimation),
      multistart_(multistart),
      account_(estimation.audience().account),
      offers_(multistart.offers()),
      minima_(multistart.minima().size()),
      least_(least()) {}

double SourceTeller::least() const {
  return multistart_.minima().empty() ? +infinity : multistart_.minima().front().at.value;
}

void SourceTeller::tell(const char* source) {
  const std::size_t offers = multistart_.offers() - std::exchange(offers_, multistart_.offers());
  const std::size_t known = std::exchange(minima_, multistart_.minima().size());
  const double before = std::exchange(least_, least());
  if (offers == 0) return;
  std::string found = minima_ > known ? "ended elsewhere, but no lower" : "found nothing new";
  if (least_ == infinity) found = "found no minimum";
  if (least_ < before - same_minimum)
    found = fmt::format("{} {:.7g}", known == 0 ? "reached an objective of" : "lowered that to",
                        least_ * estimation_.criterion().scale());
  account_->steps.push_back(
      fmt::format("From {}, {} {}.", source, count_of(offers, "descent"), found));
}

}  // namespace nestim

#include <nestim/study/compare/attempt.hpp>
#include <nestim/support/wire.hpp>

namespace nestim {

void carry(Wire& wire, Attempt& attempt) {
  Verdict& verdict = attempt.verdict;
  wire(verdict.status, verdict.findings, verdict.has_estimates, verdict.value, verdict.gain,
       verdict.cause);
  wire(attempt.failed, attempt.message, attempt.claimed_success, attempt.scale, attempt.estimates,
       attempt.optimum, attempt.floor, attempt.rounding, attempt.evaluations,
       attempt.evaluations_to_floor, attempt.seconds, attempt.seconds_to_floor, attempt.trace);
}

std::string encode(const Attempt& attempt) { return packed(attempt); }

Attempt decode(std::string_view bytes) { return unpacked<Attempt>(std::string(bytes)); }

}  // namespace nestim

#include <type_traits>

#include <nestim/study/attempt.hpp>

namespace nestim {
namespace {

void for_each_member(auto& attempt, auto visit) {
  const auto visit_all = [&](auto&... members) { (visit(members), ...); };
  auto& verdict = attempt.verdict;
  visit_all(verdict.status, verdict.findings, verdict.has_estimates, verdict.value, verdict.gain,
            verdict.cause);
  visit_all(attempt.failed, attempt.message, attempt.claimed_success, attempt.scale,
            attempt.estimates, attempt.optimum, attempt.floor, attempt.rounding,
            attempt.evaluations, attempt.evaluations_to_floor, attempt.seconds,
            attempt.seconds_to_floor, attempt.trace);
}

}  // namespace

std::string encode(const Attempt& attempt) {
  std::string bytes;
  const auto put = [&](const auto* items, std::size_t count) {
    if (count > 0) bytes.append(reinterpret_cast<const char*>(items), count * sizeof *items);
  };
  for_each_member(attempt, [&]<class Member>(const Member& member) {
    if constexpr (std::is_scalar_v<Member>) {
      put(&member, 1);
    } else {
      const std::size_t count = member.size();
      put(&count, 1);
      put(member.data(), count);
    }
  });
  return bytes;
}

Attempt decode(std::string_view bytes) {
  Attempt attempt;
  const auto get = [&](auto* items, std::size_t count) {
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items), count * sizeof *items));
  };
  for_each_member(attempt, [&]<class Member>(Member& member) {
    if constexpr (std::is_scalar_v<Member>) {
      get(&member, 1);
    } else {
      std::size_t count = 0;
      get(&count, 1);
      member.resize(count);
      get(member.data(), count);
    }
  });
  return attempt;
}

}  // namespace nestim

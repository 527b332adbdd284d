#include <cmath>

#include <fmt/core.h>

#include <nestim/study/attempt.hpp>
#include <nestim/study/compare.hpp>
#include <nestim/study/scoring.hpp>

namespace nestim {
namespace {

// Runs the given bouts. Nothing but their numbers and the encoded attempts cross between processes.
std::vector<Attempt> attempt_all(const Contest& contest, const std::vector<Bout>& bouts,
                                 const std::vector<Attempt>& surveys, std::size_t processes,
                                 const std::function<void()>& count_one) {
  std::vector<Attempt> attempts(bouts.size());
  const auto survey_of = [&](std::size_t index) {
    return surveys.empty() ? nullptr : &surveys[bouts[index].survey];
  };
  const auto keep = [&](std::size_t index, Attempt attempt) {
    attempts[index] = std::move(attempt);
    count_one();
  };
  run_isolated(
      {.count = bouts.size(),
       .work =
           [&](std::size_t index, Pulse& pulse) {
             return encode(attempt(contest, bouts[index], survey_of(index), pulse));
           },
       // On many rows one evaluation, or finding the start, can itself take long.
       .patience =
           [&](std::size_t index) {
             const Attempt* survey = survey_of(index);
             return survey ? contest.settings().patience + std::fmax(0, 10 * survey->seconds)
                           : infinity;
           },
       .take = [&](std::size_t index, std::string_view bytes) { keep(index, decode(bytes)); },
       .lose =
           [&](std::size_t index, std::string_view fate) {
             keep(index, failed_attempt(fmt::format("The search {}.", fate)));
           }},
      processes);
  return attempts;
}

}  // namespace

Comparison compare(std::vector<Plan> plans, const CompareSettings& settings,
                   const Resources& resources, const std::function<void(double)>& progress) {
  const Contest contest(std::move(plans), settings, resources.registry);
  const auto total = static_cast<double>(contest.surveys().size() + contest.bouts().size());
  double done = 0;
  const auto count_one = [&] {
    if (progress) progress(++done / total);
  };
  const auto surveys = attempt_all(contest, contest.surveys(), {}, resources.threads, count_one);
  return score(contest, surveys,
               attempt_all(contest, contest.bouts(), surveys, resources.threads, count_one));
}

}  // namespace nestim

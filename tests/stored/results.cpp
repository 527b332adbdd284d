// Plans and results in format 1 keep their meaning. Each COMMAND/NAME.json is what version 0.1.0
// printed for `nestim COMMAND NAME.toml --format json`, on the simulated files in data/. Add to
// them, but do not make them anew: a difference is a change that users would see.
#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "cli/terminal.hpp"

namespace nestim {
namespace {

using Json = nlohmann::ordered_json;

// An optimum is certified to this much of log-likelihood, and AIC doubles that.
constexpr double criterion_tolerance = 2e-6;
constexpr std::array criteria{"objective", "best_known", "loglik", "aic", "bic", "delta_aic"};
// Relative, for every other number. So much of log-likelihood is 0.0014 standard errors, which are
// up to a third of these estimates.
constexpr double tolerance = 5e-4;

// These tell how the search went, and not what it found.
bool is_effort(const std::string& key) {
  return std::ranges::any_of(std::array{"evaluations", "seconds", "digits", "cost_ratio", "trace"},
                             [&](const char* word) { return holds(key, word); });
}

// Against the two standard errors, since some covariances are zero but for rounding.
void check_covariance(const Json& given, const Json& stored) {
  const auto entry = [](const Json& matrix, std::size_t i, std::size_t j) -> double {
    return matrix.at(i).at(j);
  };
  REQUIRE(given.size() == stored.size());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    for (std::size_t j = 0; j < stored.size(); ++j) {
      REQUIRE(given[i].at(j).is_null() == stored[i][j].is_null());
      if (stored[i][j].is_null()) continue;
      const double scale = std::sqrt(entry(stored, i, i) * entry(stored, j, j));
      CHECK(std::abs(entry(given, i, j) - entry(stored, i, j)) <= 2 * tolerance * scale);
    }
  }
}

void check_holds(const Json& given, const Json& stored, const std::string& path) {
  CAPTURE(path);
  if (stored.is_object()) {
    for (const auto& [key, value] : stored.items()) {
      REQUIRE_MESSAGE(given.contains(key), key);
      if (!is_effort(key)) check_holds(given[key], value, std::string(path).append("/" + key));
    }
  } else if (stored.is_array() && path.ends_with("/covariance")) {
    check_covariance(given, stored);
  } else if (stored.is_array()) {
    REQUIRE(given.is_array());
    REQUIRE(given.size() == stored.size());
    for (std::size_t i = 0; i < stored.size(); ++i)
      check_holds(given[i], stored[i], path + '/' + std::to_string(i));
  } else if (stored.is_number() && given.is_number()) {
    const double value = given;
    const double expected = stored;
    const bool is_criterion = std::ranges::count(criteria, path.substr(path.rfind('/') + 1)) > 0;
    CHECK_MESSAGE(std::abs(value - expected) <=
                      (is_criterion ? criterion_tolerance : tolerance * std::abs(expected)),
                  given.dump(), " was ", stored.dump());
  } else {
    CHECK(given.dump() == stored.dump());
  }
}

void check_command(const std::string& command) {
  const Terminal terminal;
  int plans = 0;
  for (const auto& entry : std::filesystem::directory_iterator(NESTIM_STORED "/" + command)) {
    std::filesystem::path file = entry.path();
    if (file.extension() != ".toml") continue;
    ++plans;
    const Outcome outcome = terminal.nestim(command + " '" + file.string() + "' --format json");
    REQUIRE_MESSAGE(Json::accept(outcome.out), file.string(), ": ", outcome.err);
    const Json stored = Json::parse(std::ifstream(file.replace_extension("json")));
    check_holds(Json::parse(outcome.out), stored, file.stem());
  }
  CHECK(plans > 0);
}

}  // namespace

TEST_CASE("stored fits come out as they did") { check_command("fit"); }
TEST_CASE("a stored simulation comes out as it did") { check_command("simulate"); }
TEST_CASE("a stored comparison comes out as it did") { check_command("compare"); }

}  // namespace nestim

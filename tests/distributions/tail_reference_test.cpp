// Values and derivatives against the high-precision table that make_tail_reference.py writes.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "library.hpp"
#include "member.hpp"

namespace nestim::loaded {
namespace {

struct TailReference {
  std::string line;
  Member member;
  std::uint32_t function = 0;
  double x = 0;
  Values options, columns;
};

std::vector<TailReference> tail_references(const Registry& tier) {
  std::vector<TailReference> references;
  std::ifstream file(NESTIM_TAIL_REFERENCE_FILE);
  for (TailReference entry; std::getline(file, entry.line); entry = {}) {
    std::istringstream fields(entry.line);
    const auto read = [&](std::size_t count) {
      Values values(count);
      for (double& value : values) fields >> value;
      return values;
    };
    std::string name;
    fields >> name >> entry.function;
    entry.options = read(tier.distribution(name).library().options().size());
    const Distribution& family = entry.member.family =
        tier.make_distribution(name, {.options = entry.options});
    fields >> entry.x;
    entry.member.parameters = read(family.parameters().size());
    entry.member.data = read(family.data().size());
    entry.columns = read(column_count(family.parameters().size(), 2));
    REQUIRE(!fields.fail());
    references.push_back(entry);
  }
  REQUIRE(references.size() > 400);
  return references;
}

void for_each_tail_reference(auto check) {
  for (const std::string& suffix : testing::runnable_levels()) {
    const auto is_named = [&](CpuLevel level) { return suffix.ends_with(name_of(level)); };
    const CpuLevel level =
        suffix.empty() ? CpuLevel::baseline : *std::ranges::find_if(cpu_levels, is_named);
    for (const TailReference& entry :
         tail_references(Registry({.directories = {NESTIM_TEST_FAMILY_DIR}, .level = level}))) {
      INFO(suffix, " ", entry.line);
      check(entry);
    }
  }
}

// The columns, with each derivative times the changes in its parameters that count as large.
Values in_natural_units(const TailReference& entry, Values columns) {
  const std::size_t count = entry.member.parameters.size();
  Values units(count);
  for (std::size_t i = 0; i < count; ++i) {
    const nestim_parameter& domain = entry.member.family.parameters()[i];
    const double value = entry.member.parameters[i];
    units[i] = std::min(value - domain.lower, domain.upper - value);
    if (units[i] == infinity)
      units[i] = domain.role == NESTIM_SHAPE ? 1 : std::abs(entry.x - value);
    columns[1 + i] *= units[i];
    for (std::size_t j = 0; j <= i; ++j) columns[second_column(count, i, j)] *= units[i] * units[j];
  }
  return columns;
}

// The value's error as a share of it, less what the parameters' last bits are worth, and the
// derivatives' as a share of the largest of them.
std::array<double, 2> errors_at(const TailReference& entry, bool varies) {
  Member member = entry.member;
  member.varies = varies;
  const Values found = in_natural_units(entry, member.row(entry.function, entry.x));
  const Values due = in_natural_units(entry, entry.columns);
  double rounding = 0;
  for (std::size_t k = 0; k < member.parameters.size(); ++k)
    rounding += 8 * epsilon * std::abs(entry.columns[1 + k] * member.parameters[k]);
  const double value_error = std::max(std::abs(found[0] - due[0]),
                                      std::abs(member.log_at(entry.function, entry.x) - due[0]));
  // Near 0 the logarithm of a tail must keep its digits, for they are those of its complement.
  const bool is_joint = member.family.choice_count() > 0 && member.data[0] >= 0;
  const double size =
      std::max(entry.function == NESTIM_LOG_PDF || is_joint ? 1 : 1e-290, std::abs(due[0]));
  double largest = member.family.has_numerical_cdf() ? std::min(size, 1.0) : 1e-290;
  double error = 0;
  for (std::size_t k = 1; k < due.size(); ++k) {
    largest = std::max(largest, std::abs(due[k]));
    error += std::abs(found[k] - due[k]);
  }
  return {(value_error - rounding) / size, error / largest};
}

TEST_CASE("masses, first passages and their tails are accurate, at huge counts too") {
  for_each_tail_reference([](const TailReference& entry) {
    if (entry.member.family.has_numerical_cdf()) return;
    for (const bool varies : {false, true}) {
      const auto [of_value, of_derivatives] = errors_at(entry, varies);
      CHECK(of_value < 1e-12);
      CHECK(of_derivatives < 1e-10);
    }
  });
}

TEST_CASE("a numerical cdf is accurate in both tails, at poles, kinks and undeclared ends") {
  for_each_tail_reference([](const TailReference& entry) {
    if (!entry.member.family.has_numerical_cdf()) return;
    const auto [of_value, of_derivatives] = errors_at(entry, false);
    // Half the digits are lost at a pole that is not at 0, in the differences of an undeclared end,
    // and where a long sum becomes an integral.
    const bool is_hard =
        entry.member.family.contact(Side::upper, entry.member.parameters.data()) == Contact::pole ||
        (entry.line.starts_with("bare-real") && entry.options == Values{3}) ||
        entry.line.starts_with("bare-race");
    CHECK(of_value < (is_hard ? 1e-8 : 1e-10));
    CHECK(of_derivatives < (is_hard ? 1e-5 : 1e-9));
  });
}

TEST_CASE("the negative binomial's derivatives in a huge size are not noise") {
  int seen = 0;
  for_each_tail_reference([&](const TailReference& entry) {
    if (!entry.line.starts_with("negative-binomial 0") || entry.member.parameters[1] != 1e12)
      return;
    ++seen;
    const Values found = entry.member.row(NESTIM_LOG_PDF, entry.x);
    for (const std::size_t k : {2, 4, 5}) CHECK(std::abs(found[k] / entry.columns[k] - 1) < 1e-12);
  });
  CHECK(seen >= 3);
}

}  // namespace
}  // namespace nestim::loaded

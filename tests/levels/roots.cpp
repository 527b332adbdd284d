// Each routine on a root in blocks, against the same routine on the dense one.
#include <numeric>

#include <nestim/optimize/arrow_root.hpp>
#include <nestim/optimize/schur.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {
namespace {

// One problem of least squares, with a small remainder, held both ways. Its variables are reversed.
struct BothRoots {
  // Each `twin`-th block repeats its first column in its last.
  explicit BothRoots(std::uint64_t seed, std::size_t twin = 0) {
    RandomStream random(seed);
    nestim_pattern pattern = dense_pattern(random.below(4));
    pattern.width = static_cast<std::uint32_t>((twin ? 2 : 1) + random.below(3));
    pattern.banded = pattern.width * static_cast<std::uint32_t>(3 + random.below(6));
    size = pattern.banded + pattern.border;
    for (std::size_t i = 0; i < size; ++i) {
      places.push_back(static_cast<std::uint32_t>(size - 1 - i));
      order.push_back(size - 1 - i);
    }
    pattern.places = places.data();
    packed.resize(pattern, true);
    dense.resize(dense_pattern(size), true);
    packed.filled = dense.filled = with_root | with_hessian;

    RowFolder folder(packed.packed_root());
    for (std::size_t row = 0; row < std::size_t{4} * pattern.banded; ++row) {
      const std::size_t block = row % (pattern.banded / pattern.width);
      std::vector<double> entries(size + 1);
      for (std::size_t place = 0; place < size; ++place)
        if (place >= pattern.banded || place / pattern.width == block)
          entries[order[place]] = standard_normal(random);
      if (const std::size_t first = block * pattern.width; twin && block % twin == 0)
        entries[order[first + pattern.width - 1]] = entries[order[first]];
      add_remainder(entries, 0.02 * standard_normal(random));
      for (std::size_t i = 0; i < size; ++i) folder.set(places[i], entries[i]);
      folder.fold(entries[size] = standard_normal(random));
      fold_row(dense.root_matrix(), size, entries.data());
    }
  }

  void add_remainder(const std::vector<double>& entries, double share) const {
    for (std::size_t i = 0; i < size; ++i)
      for (std::size_t j = 0; j <= i; ++j)
        for (const Quadratic* each : {&packed, &dense})
          if (entries[i] * entries[j] != 0)
            each->hessian_matrix().add(i, j, share * entries[i] * entries[j]);
  }

  std::size_t size;
  std::vector<std::uint32_t> places;
  std::vector<std::size_t> order;  // the variable at each place
  Quadratic packed, dense;
};

void check_alike(const auto& packed, const auto& dense) {
  REQUIRE(packed.size() == dense.size());
  for (std::size_t i = 0; i < dense.size(); ++i)
    CHECK(packed[i] == doctest::Approx(dense[i]).epsilon(1e-9));
}

constexpr std::uint64_t root_seeds = 40;

TEST_CASE("a root in blocks gives the steps and variances of the dense one") {
  for (std::uint64_t seed = 0; seed < root_seeds; ++seed) {
    BothRoots both(seed);
    for (std::size_t i = 0; i < both.size; ++i)
      CHECK(both.packed.curvature(i) == near(both.dense.curvature(i)));
    both.order.erase(both.order.begin() + 1);  // as one that is held leaves a hole in its block
    SchurComplement packed;
    SchurComplement dense;
    packed.run(both.packed, both.order, {});
    dense.run(both.dense, both.order, {});
    CHECK(packed.matrix().banded == both.packed.pattern.banded - 1);
    CHECK(packed.gain() == near(dense.gain()));
    check_alike(packed.variances(), dense.variances());
    Vector step(both.order.size());
    Vector expected(both.order.size());
    packed.step(step.data());
    dense.step(expected.data());
    check_alike(step, expected);
    CHECK(packed.exact_step(both.packed, step.data()) ==
          near(dense.exact_step(both.dense, expected.data())));
    check_alike(step, expected);
  }
}

TEST_CASE("a variable of a block can be profiled") {
  for (std::uint64_t seed = 0; seed < root_seeds; ++seed) {
    BothRoots both(seed);
    const std::size_t outer = both.order[2];
    std::erase(both.order, outer);
    std::vector<Vector> results;
    for (const Quadratic* model : {&both.packed, &both.dense}) {
      SchurComplement schur;
      schur.run(*model, both.order, {&outer, 1});
      Quadratic left(1, true);
      schur.reduce(left);
      Vector& result = results.emplace_back(both.order.size());
      schur.sensitivity(0, result.data());
      result.push_back(left.gradient[0]);
      result.push_back(left.curvature(0));
    }
    check_alike(results[0], results[1]);
  }
}

TEST_CASE("the same columns are dependent, in any number of blocks") {
  for (std::uint64_t seed = 0; seed < root_seeds; ++seed) {
    const BothRoots both(seed, 1 + seed % 3);
    SchurComplement packed;
    SchurComplement dense;
    packed.run(both.packed, both.order, {});
    dense.run(both.dense, both.order, {});
    CHECK(!dense.dependent().empty());
    CHECK(std::ranges::equal(packed.kept(), dense.kept()));
    CHECK(packed.gain() == near(dense.gain()));
  }
}

}  // namespace
}  // namespace nestim::test

// Each routine on a block-arrow Hessian, against the same routine on the dense one.
#include <numeric>

#include <nestim/support/random.hpp>

#include "functions.hpp"

namespace nestim::test {
namespace {

using Positions = std::vector<std::size_t>;

// A sum of terms cosh(a'x - 1), each in one block and the border. The variables are shuffled.
class Terms {
 public:
  explicit Terms(std::uint64_t seed) : random_(seed), pattern_(dense_pattern(below(4))) {
    pattern_.width = 1 + below(3);
    pattern_.banded = pattern_.width * (2 + below(6));
    in_order_.resize(pattern_.banded + pattern_.border);
    std::iota(in_order_.begin(), in_order_.end(), 0);
    for (std::uint32_t i = 0; i < size(); ++i) std::swap(in_order_[i], in_order_[below(i + 1)]);
    places_.resize(size());
    for (std::uint32_t place = 0; place < size(); ++place) places_[in_order_[place]] = place;
    pattern_.places = places_.data();

    for (std::size_t term = 0; term < std::size_t{5} * pattern_.banded; ++term) {
      Vector& weights = weights_.emplace_back(size());
      for (std::size_t place = 0; place < size(); ++place)
        if (place >= pattern_.banded || place / pattern_.width == term / 5 / pattern_.width)
          weights[in_order_[place]] = 2 * random_.uniform() - 1;
    }
  }

  std::size_t size() const { return in_order_.size(); }
  const nestim_pattern& pattern() const { return pattern_; }
  const Positions& in_order() const { return in_order_; }
  std::uint32_t below(std::uint32_t count) {
    return static_cast<std::uint32_t>(random_.uniform() * count);
  }

  void add(const double* theta, nestim_evaluation& total) const {
    for (const Vector& a : weights_) {
      const double z = dot(a.data(), theta, size()) - 1;
      total.value += std::cosh(z);
      for (std::size_t i = 0; total.wanted && i < size(); ++i) {
        total.gradient[i] += a[i] * std::sinh(z);
        for (std::size_t j = 0; (total.wanted & NESTIM_HESSIAN) && j <= i; ++j)
          if (a[i] * a[j] != 0) HessianView(total, size()).add(i, j, a[i] * a[j] * std::cosh(z));
      }
    }
  }

 private:
  RandomStream random_;
  nestim_pattern pattern_;
  Positions in_order_;
  std::vector<std::uint32_t> places_;
  std::vector<Vector> weights_;
};

class Sum final : public ObjectiveFunction {
 public:
  Sum(const Terms& terms, bool is_packed)
      : ObjectiveFunction(terms.size(), false,
                          is_packed ? terms.pattern() : dense_pattern(terms.size())),
        terms_(terms) {}

  bool add(const double* theta, nestim_evaluation& total) override {
    terms_.add(theta, total);
    return true;
  }

 private:
  const Terms& terms_;
};

void check_same(const auto& packed, const auto& dense) {
  REQUIRE(packed.size() == dense.size());
  for (std::size_t i = 0; i < dense.size(); ++i) CHECK(packed[i] == about(dense[i], 1e-10));
}

constexpr std::uint64_t seeds = 40;

TEST_CASE("a packed Hessian has the entries and the quadratic form of the dense one") {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const Terms terms(seed);
    const std::size_t size = terms.size();
    const Quadratic packed = *Sum(terms, true).evaluate(Vector(size), with_hessian);
    Quadratic dense = *Sum(terms, false).evaluate(Vector(size), with_hessian);
    CHECK(packed.hessian.size() == size * (terms.pattern().width + terms.pattern().border));
    Vector by_place(size);
    double form = 0;
    for (std::size_t i = 0; i < size; ++i) {
      by_place[terms.pattern().places[i]] = dense.gradient[i];
      for (std::size_t j = 0; j < size; ++j) {
        CHECK(packed.hessian_matrix()(i, j) == dense.hessian[i * size + j]);
        form += dense.gradient[i] * dense.hessian[i * size + j] * dense.gradient[j];
      }
    }
    std::vector<double> values = packed.hessian;
    CHECK(quadratic_form({values.data(), packed.pattern}, {by_place.data(), size}) == about(form));
  }
}

TEST_CASE("the band lasts while the chosen variables keep their order in it") {
  const nestim_pattern whole{.banded = 6, .width = 2, .border = 2};
  const auto banded = [&](const Positions& chosen, std::size_t most) {
    const nestim_pattern part = pattern_among(whole, chosen, most);
    CHECK(part.banded + part.border == chosen.size());
    return part.banded;
  };
  CHECK(banded({0, 1, 3, 4, 5, 6, 7, 2}, 8) == 5);
  CHECK(banded({0, 1, 2, 3, 4, 5}, 3) == 3);
  CHECK(banded({0, 4, 2, 5}, 4) == 2);
  CHECK(banded({6, 0, 1, 2}, 4) == 0);
}

TEST_CASE("the Schur complement of a packed Hessian is that of the dense one") {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Terms terms(seed);
    // Some variables are outer, some are held, and now and then two are out of order.
    Positions inner;
    Positions outer;
    for (const std::size_t i : terms.in_order())
      if (const auto lot = inner.empty() ? 2 : terms.below(7); lot > 0)
        (lot == 1 ? outer : inner).push_back(i);
    if (seed % 4 == 0) std::swap(inner[inner.size() / 2], inner.back());

    std::array<std::vector<double>, 2> figures;
    for (const bool is_packed : {false, true}) {
      Quadratic model = *Sum(terms, is_packed).evaluate(Vector(terms.size()), with_hessian);
      const bool drops = seed % 3 == 0 && inner.size() > 1;
      if (drops) model.hessian_matrix().add(inner[1], inner[1], -1000);
      SchurComplement schur;
      schur.run(model, inner, outer);
      CHECK(schur.dependent().size() == (drops ? 1 : 0));

      const auto note = [&](const auto& values) {
        std::ranges::copy(values, std::back_inserter(figures[is_packed ? 1 : 0]));
      };
      Vector move(schur.kept().size());
      schur.step(move.data());
      note(move);
      for (std::size_t j = 0; j < outer.size(); ++j) {
        schur.sensitivity(j, move.data());
        note(move);
      }
      Quadratic rest(outer.size(), false);
      schur.reduce(rest);
      note(rest.gradient);
      note(rest.hessian);
      note(std::array{schur.gain(), schur.pivot(move.size() - 1)});
      note(schur.inverse());
      note(schur.inverse_of_root());
      note(schur.conjugate_direction(move.size() - 1));
    }
    check_same(figures[1], figures[0]);
  }
}

TEST_CASE("Newton's method and a profile go the same way on a packed Hessian") {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    const Terms terms(seed);
    Space space = plain_space(terms.size());
    space[terms.in_order()[1]] = positive_from(1);
    space[terms.in_order()[1]].set_bound(-1, 0.5);
    const Vector start(terms.size(), 3);

    Sum packed(terms, true);
    Sum dense(terms, false);
    Nesting on_packed({{terms.in_order(), &packed, &toolkit().newton}}, 0);
    Nesting on_dense({{terms.in_order(), &dense, &toolkit().newton}}, 0);
    CHECK(on_packed.expand(space, start, with_hessian)->pattern.banded == terms.pattern().banded);
    // A few evaluations leave it among the damped steps.
    for (const Effort effort : {Effort{1e-9, 4}, close_effort})
      check_same(on_packed.minimize(space, start, effort).theta,
                 on_dense.minimize(space, start, effort).theta);
    CHECK(on_packed.minimize(space, start, close_effort).has_converged());

    const std::size_t held = terms.in_order()[0];
    const auto point = on_packed.profile(space, start, held, 0.3, close_effort);
    const auto expected = on_dense.profile(space, start, held, 0.3, close_effort);
    REQUIRE((point && expected));
    check_same(std::array{point->value, point->slope, point->curvature},
               std::array{expected->value, expected->slope, expected->curvature});
    check_same(point->tangent, expected->tangent);
  }
}

}  // namespace
}  // namespace nestim::test
